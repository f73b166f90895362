cmake_minimum_required(VERSION 3.25)
project(example LANGUAGES CXX CUDA)
find_package(cuahead REQUIRED)

add_executable(app src/main.cu src/scale.cu src/bystander.cu src/host.cpp)
cuahead_optimize(app --prefetch-loops=all --strict --no-verify)

# Whatever is set after the call counts too.
add_custom_command(OUTPUT factor.h generated.cu
  COMMAND "${CMAKE_COMMAND}" -E copy "${PROJECT_SOURCE_DIR}/factor.h.in" factor.h
  COMMAND "${CMAKE_COMMAND}" -E copy "${PROJECT_SOURCE_DIR}/generated.cu.in" generated.cu)
target_sources(app PRIVATE factor.h generated.cu)
target_include_directories(app PRIVATE include "${PROJECT_BINARY_DIR}")
target_compile_options(app PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-keep>")
set_source_files_properties(src/scale.cu PROPERTIES COMPILE_DEFINITIONS "LANE=threadIdx.x")
target_link_libraries(app PRIVATE m)
