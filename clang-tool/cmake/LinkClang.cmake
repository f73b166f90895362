# Defines cuaheadClang. Clang's static libraries leave out the code generators,
# and with them Z3 and ICU, so the tool is a third of the size and starts sooner.
find_library(CUAHEAD_CLANG_BASIC libclangBasic.a PATHS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH)
find_library(CUAHEAD_LLVM_SUPPORT libLLVMSupport.a PATHS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH)
include(CMakeDependentOption)
cmake_dependent_option(CUAHEAD_STATIC_LLVM "Link LLVM's static libraries" ON
  "CUAHEAD_CLANG_BASIC;CUAHEAD_LLVM_SUPPORT" OFF)

add_library(cuaheadClang INTERFACE)
if(CUAHEAD_STATIC_LLVM)
  # Not by LLVM's targets, which ask for the shared library and for packages
  # that only their unused parts need.
  file(GLOB archives "${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a" "${LLVM_LIBRARY_DIR}/libLLVM[A-Z]*.a")
  find_library(CUAHEAD_ZLIB NAMES z libz.so.1 HINTS "${LLVM_LIBRARY_DIR}" REQUIRED)
  target_link_libraries(cuaheadClang INTERFACE
    -Wl,--gc-sections,--start-group ${archives} -Wl,--end-group "${CUAHEAD_ZLIB}")
  if(LLVM_ENABLE_ZSTD)
    find_library(CUAHEAD_ZSTD NAMES zstd libzstd.so.1 HINTS "${LLVM_LIBRARY_DIR}" REQUIRED)
    target_link_libraries(cuaheadClang INTERFACE "${CUAHEAD_ZSTD}")
  endif()
else()
  find_library(CUAHEAD_CLANG_LIBRARY clang-cpp REQUIRED PATHS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH)
  target_link_libraries(cuaheadClang INTERFACE "${CUAHEAD_CLANG_LIBRARY}" LLVM)
endif()
