find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

if(ORDEAL_SANITIZE)
  # UBSan's vptr check writes to a pipe, which a keeper's thread cannot do once its disk filter has lost its listener.
  target_compile_options(ordeal PRIVATE -fno-sanitize=vptr)
  target_compile_options(ordeal_internals INTERFACE -fno-sanitize=vptr)
endif()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
# Optimising the tests would take longer than running them.
target_compile_options(unit_tests PRIVATE -O0)
target_compile_definitions(unit_tests PRIVATE ORDEAL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ORDEAL_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(unit_tests PRIVATE ordeal_internals rapidcheck GTest::gmock GTest::gtest_main)
add_test(NAME unit COMMAND unit_tests)
set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")

add_executable(noise_pairs noise/pairs.cpp)
target_link_libraries(noise_pairs PRIVATE ordeal_internals)
add_test(NAME noise_sample COMMAND noise_pairs 60)

add_subdirectory(fuzz)

# Debian's Python has pytest, and starts ten times as fast as a version manager's shim.
find_program(ORDEAL_PYTHON python3 HINTS /usr/bin REQUIRED)
cmake_path(GET ORDEAL_PYTHON PARENT_PATH python_folder)
file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
foreach(test IN LISTS system_tests)
  cmake_path(GET test STEM name)
  string(REPLACE test_ system. name ${name})
  add_test(NAME ${name} COMMAND ${ORDEAL_PYTHON} -B -m pytest -q -p no:cacheprovider -p no:hypothesispytest ${test})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT_MODIFICATION
    "ORDEAL_BUILD=set:${PROJECT_BINARY_DIR};PATH=path_list_prepend:${python_folder};PATH=path_list_append:/usr/sbin")
endforeach()
