add_library(helpers STATIC helpers.cpp)
target_link_libraries(helpers PRIVATE example::image)
add_executable(checks main.cpp)
target_link_libraries(checks PRIVATE helpers)
