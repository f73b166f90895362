# Turns a text file into `std::string_view NAME()` in namespace cuahead.
function(cuahead_embed target name input)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${input}")
  file(READ "${input}" text)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp")
  file(CONFIGURE OUTPUT "${output}" @ONLY CONTENT [[
#include <string_view>
namespace cuahead {
std::string_view @name@() { return R"embedded(@text@)embedded"; }
}
]])
  target_sources(${target} PRIVATE "${output}")
endfunction()

add_library(cuaheadSettings INTERFACE)
target_include_directories(cuaheadSettings INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(cuaheadSettings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(cuaheadSettings INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${CUAHEAD_WERROR}>:-Werror>
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
  $<$<CXX_COMPILER_ID:Clang>:-fpch-instantiate-templates>)
# Warnings are of no use in the log of a project that only fetches cuahead, and
# GCC 12 gives dozens of false ones about its own library.
if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  target_compile_options(cuaheadSettings INTERFACE -w)
endif()
target_compile_definitions(cuaheadSettings INTERFACE
  CUAHEAD_VERSION="${PROJECT_VERSION}"
  CUAHEAD_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
target_link_libraries(cuaheadSettings INTERFACE cuaheadClang)

# A library for each folder, which may include only those that it USES, directly or not.
# AST marks one that sees Clang's AST. test/Design/layers.test checks both.
function(cuahead_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 library AST "" USES)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/[A-Z]*/*.cpp)
  add_library(cuahead${folder} STATIC ${sources})
  list(TRANSFORM library_USES PREPEND cuahead)
  target_link_libraries(cuahead${folder} PUBLIC cuaheadSettings ${library_USES})
  if(folder STREQUAL Support)
    target_precompile_headers(cuaheadSupport PRIVATE
      <map> <set> <mutex> <llvm/ADT/STLExtras.h> <llvm/ADT/StringExtras.h>
      <llvm/Support/FileSystem.h> <llvm/Support/FormatVariadic.h>
      <llvm/Support/JSON.h> <llvm/Support/Path.h>)
  elseif(folder STREQUAL Parse)
    target_precompile_headers(cuaheadParse PRIVATE
      <map> <set> <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h>
      <clang/AST/DeclTemplate.h> <clang/AST/StmtCXX.h> <clang/AST/TypeLoc.h>
      <clang/Lex/Lexer.h> <llvm/Support/FormatVariadic.h>)
  elseif(library_AST)
    target_precompile_headers(cuahead${folder} REUSE_FROM cuaheadParse)
  else()
    target_precompile_headers(cuahead${folder} REUSE_FROM cuaheadSupport)
  endif()
endfunction()

cuahead_library(Support)
cuahead_library(Model USES Support)
cuahead_library(Proof USES Model)
cuahead_library(Edit USES Model)
cuahead_library(Nvcc USES Edit)
cuahead_library(Parse AST USES Nvcc)
cuahead_library(Analysis AST USES Parse)
cuahead_library(Lower AST USES Analysis)
cuahead_library(Rules AST USES Lower Proof)
cuahead_library(Validate AST USES Analysis)
cuahead_library(Plan USES Rules Validate)
cuahead_library(Measure USES Plan)
cuahead_library(Driver USES Measure)
cuahead_library(Build USES Driver)

# dtl 1.20 has a member function, unused here, that does not compile.
set_source_files_properties(Edit/Diff.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20>")
cuahead_embed(cuaheadEdit helperHeaderText "${CMAKE_CURRENT_SOURCE_DIR}/Runtime/cuahead.cuh")
cuahead_embed(cuaheadParse nvccDialectText "${CMAKE_CURRENT_SOURCE_DIR}/Parse/nvcc-dialect.cuh")
include(Measure/EmbedRunner.cmake)
