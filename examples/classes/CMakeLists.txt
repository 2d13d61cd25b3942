# The adapter is one header, so there is nothing to link.
add_executable(shelf shelf.cpp)
target_compile_features(shelf PRIVATE cxx_std_20)
target_include_directories(shelf PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/../../include")
set_target_properties(shelf PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/examples")
