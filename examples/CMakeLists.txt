if(ORDEAL_SANITIZE)
  # Every story starts these programs, and a sanitizer would make that many times slower.
  add_compile_options(-fno-sanitize=all)
  add_link_options(-fno-sanitize=all)
endif()

add_subdirectory(classes)
add_subdirectory(orders)
