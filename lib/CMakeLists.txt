# Turns a text file into `std::string_view NAME()` in namespace cuahead.
function(cuahead_embed name input)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${input}")
  file(READ "${input}" text)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp")
  file(CONFIGURE OUTPUT "${output}" @ONLY CONTENT [[
#include <string_view>
namespace cuahead {
std::string_view @name@() { return R"embedded(@text@)embedded"; }
}
]])
  target_sources(cuaheadCore PRIVATE "${output}")
endfunction()

add_library(cuaheadSettings INTERFACE)
target_include_directories(cuaheadSettings INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(cuaheadSettings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(cuaheadSettings INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${CUAHEAD_WERROR}>:-Werror>
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
  $<$<CXX_COMPILER_ID:Clang>:-fpch-instantiate-templates>)
target_compile_definitions(cuaheadSettings INTERFACE
  CUAHEAD_VERSION="${PROJECT_VERSION}"
  CUAHEAD_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
target_link_libraries(cuaheadSettings INTERFACE "${CUAHEAD_CLANG_LIBRARY}" LLVM)

file(GLOB core_sources CONFIGURE_DEPENDS
  Model/*.cpp Proof/*.cpp Edit/*.cpp Nvcc/*.cpp Plan/*.cpp Driver/*.cpp Tune/*.cpp Build/*.cpp)
add_library(cuaheadCore OBJECT ${core_sources})
target_link_libraries(cuaheadCore PUBLIC cuaheadSettings)
target_precompile_headers(cuaheadCore PRIVATE
  <map> <set> <mutex> <llvm/ADT/STLExtras.h> <llvm/ADT/StringExtras.h>
  <llvm/Support/FileSystem.h> <llvm/Support/FormatVariadic.h>
  <llvm/Support/JSON.h> <llvm/Support/Path.h>)
# dtl 1.20 has a member function, unused here, that does not compile.
set_source_files_properties(Edit/Diff.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20>")
cuahead_embed(helperHeaderText "${CMAKE_CURRENT_SOURCE_DIR}/Runtime/cuahead.cuh")
cuahead_embed(nvccDialectText "${CMAKE_CURRENT_SOURCE_DIR}/Parse/nvcc-dialect.cuh")
include(Tune/EmbedRunner.cmake)

# Only these stages see Clang's AST.
file(GLOB ast_sources CONFIGURE_DEPENDS Parse/*.cpp Analysis/*.cpp Rules/*.cpp
  Rules/LocalMemory/*.cpp)
add_library(cuaheadAST OBJECT ${ast_sources})
target_link_libraries(cuaheadAST PUBLIC cuaheadSettings)
target_precompile_headers(cuaheadAST PRIVATE
  <map> <set> <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h>
  <clang/AST/DeclTemplate.h> <clang/AST/StmtCXX.h> <clang/AST/TypeLoc.h>
  <clang/Lex/Lexer.h> <llvm/Support/FormatVariadic.h>)
