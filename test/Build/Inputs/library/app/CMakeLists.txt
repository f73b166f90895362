add_executable(app main.cu)
target_link_libraries(app PRIVATE example::image)
cuahead_optimize(app ${options})
