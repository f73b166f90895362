cmake_minimum_required(VERSION 3.20)
project(cuahead VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Rewrites CUDA kernels to run faster, with proof")

option(CUAHEAD_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Release flags" FORCE)
  endif()
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
include(clang-tool/cmake/LinkClang.cmake)

add_subdirectory(lib)
add_subdirectory(clang-tool)
