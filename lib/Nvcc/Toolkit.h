// Asks nvcc, and the host compiler that it drives, how they read a source.
#ifndef CUAHEAD_NVCC_TOOLKIT_H
#define CUAHEAD_NVCC_TOOLKIT_H

#include "Nvcc/Flags.h"

namespace cuahead {

struct Toolkit {
  /// Absolute paths.
  std::string Nvcc, Root;
  /// The folders that nvcc adds to every compile.
  std::vector<std::string> Includes;
  /// The host compiler's folders for the C++ and the C library, in its order.
  std::vector<std::string> CxxIncludes, CIncludes;
  /// What it compiles for when no flag says: 75 for sm_75.
  unsigned DefaultArchitecture = 0;
  /// As `NAME=VALUE`, what nvcc defines on each side, whatever the GPU.
  std::vector<std::string> HostMacros, DeviceMacros;
  /// What it adds for the command's architectures that are not portable.
  std::map<Architecture, std::vector<std::string>> FeatureMacros;
  /// The `#define` lines that the host compiler starts with.
  std::string Predefined;
  CUAHEAD_FIELDS(Nvcc, Root, Includes, CxxIncludes, CIncludes,
                 DefaultArchitecture, HostMacros, DeviceMacros, FeatureMacros,
                 Predefined)
};

/// Thread-safe, and asks once for commands that are alike. The error says what
/// to install.
llvm::Expected<const Toolkit &> findToolkit(const Command &Compile);

/// What the command's nvcc makes of `-arch=native`, `all` or `all-major`.
std::vector<unsigned> expandArchitectures(const Command &Compile,
                                          llvm::StringRef Keyword);

} // namespace cuahead

#endif
