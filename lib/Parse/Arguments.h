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

inline constexpr Architecture HostPass;

std::vector<std::string> clangArguments(const Command &Compile,
                                        const Translation &Flags,
                                        const Toolkit &Cuda, Architecture Pass);

/// Those that the command compiles for, ascending.
std::vector<Architecture> architecturesOf(const Translation &Flags,
                                          const Toolkit &Cuda);

/// Those, highest first, and then the host's, which the proof expects last.
std::vector<Architecture> passesOf(const Translation &Flags,
                                   const Toolkit &Cuda);

/// Whether a system header belongs to the toolkit, the compiler or the C and
/// C++ libraries, whose functions do what their manuals say in every build.
bool isPlatformHeader(Name File, const Toolkit &Cuda);

} // namespace cuahead

#endif
