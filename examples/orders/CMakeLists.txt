find_package(nlohmann_json 3.11 REQUIRED)

add_library(orders-plumbing STATIC
  plumbing/client.cpp plumbing/http.cpp plumbing/journal.cpp plumbing/server.cpp plumbing/settings.cpp)
target_include_directories(orders-plumbing PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(orders-plumbing PUBLIC cxx_std_20)

add_executable(orders-old old/main.cpp)
add_executable(orders-new new/api.cpp new/bugs.cpp new/checkout.cpp new/ledger.cpp new/main.cpp)

foreach(program orders-old orders-new)
  target_link_libraries(${program} PRIVATE orders-plumbing nlohmann_json::nlohmann_json)
  # Every story starts both programs, and loading libstdc++ would be most of their start-up.
  target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc)
  # They spend their time in system calls, so optimising them only slows the build.
  target_compile_options(${program} PRIVATE -O0)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/examples)
endforeach()
