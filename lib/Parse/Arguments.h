// The command line that makes Clang read a file as its own compiler does.
#ifndef CUAHEAD_PARSE_ARGUMENTS_H
#define CUAHEAD_PARSE_ARGUMENTS_H

#include "Model/Summary.h"
#include "Nvcc/Flags.h"
#include "Nvcc/Toolkit.h"

namespace cuahead {

/// Exists only in the frontend's file system.
inline constexpr llvm::StringLiteral DialectFolder = "/cuahead-dialect";
inline constexpr llvm::StringLiteral DialectHeader =
    "/cuahead-dialect/nvcc-dialect.cuh";

inline constexpr unsigned HostPass = 0;

/// `Architecture` is 90 for sm_90, or HostPass.
std::vector<std::string> clangArguments(const Command &Compile,
                                        const Translation &Flags,
                                        const Toolkit &Cuda,
                                        unsigned Architecture);

/// Those that the command compiles for, ascending.
std::vector<unsigned> architecturesOf(const Translation &Flags,
                                      const Toolkit &Cuda);

} // namespace cuahead

#endif
