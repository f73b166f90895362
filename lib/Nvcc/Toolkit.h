// Finds the CUDA Toolkit that an nvcc belongs to.
#ifndef CUAHEAD_NVCC_TOOLKIT_H
#define CUAHEAD_NVCC_TOOLKIT_H

#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace cuahead {

struct Toolkit {
  /// Absolute paths.
  std::string Nvcc, Root;
  /// The folders that nvcc adds to every compile.
  std::vector<std::string> Includes;
  unsigned Major = 0, Minor = 0, Build = 0;
  /// What it compiles for when no flag says: 75 for sm_75.
  unsigned DefaultArchitecture = 0;
};

/// `Compiler` is a path or a name; empty for the default nvcc. Thread-safe, and
/// asks each nvcc once. The error says what to install.
llvm::Expected<const Toolkit &> findToolkit(llvm::StringRef Compiler);

/// What this nvcc makes of `-arch=native`, `all` or `all-major`.
std::vector<unsigned> expandArchitectures(const Toolkit &Cuda,
                                          llvm::StringRef Keyword);

} // namespace cuahead

#endif
