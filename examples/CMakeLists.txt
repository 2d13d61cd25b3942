add_subdirectory(classes)
add_subdirectory(orders)
