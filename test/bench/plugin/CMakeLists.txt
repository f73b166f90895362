# Builds each workload twice: NAME through the plugin, and NAME-plain without it.
# Each program prints its time in milliseconds and a digest of its output.
cmake_minimum_required(VERSION 3.25)
project(workloads LANGUAGES CUDA)
find_package(cuahead REQUIRED)
add_compile_options(-O3)

file(GLOB workloads CONFIGURE_DEPENDS ../workloads/*.cu)
foreach(source IN LISTS workloads)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  add_executable(${name}-plain "${source}")
  cuahead_optimize(${name} --strict)
endforeach()
