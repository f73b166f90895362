// Reads nvcc's command line.
#ifndef CUAHEAD_NVCC_FLAGS_H
#define CUAHEAD_NVCC_FLAGS_H

#include "Model/Summary.h"

namespace cuahead {

/// What a command's flags mean for the text that is compiled.
struct Translation {
  /// Include folders, macros, forced includes, the language standard and the
  /// like, spelled for Clang. Nothing about CUDA itself.
  std::vector<std::string> ClangFlags;
  /// Ascending virtual architectures, 90 for compute_90. Empty if none is
  /// given.
  std::vector<unsigned> Architectures;
  bool Relocatable = false, ExtendedLambda = false, RelaxedConstexpr = false;
};

/// Also reads the host compiler's flags of a C or C++ command.
Translation translateFlags(const Command &Compile);

} // namespace cuahead

#endif
