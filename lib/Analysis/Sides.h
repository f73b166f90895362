// The `#if` branches that the host, or the device, compiles in no build.
#ifndef CUAHEAD_ANALYSIS_SIDES_H
#define CUAHEAD_ANALYSIS_SIDES_H

#include "Analysis/Words.h"

namespace cuahead {

enum class Side : uint8_t {
  Host,
  Device,
  /// For a C or C++ file, which no CUDA compiler reads.
  HostCompiler
};

/// Those of a whole file that `__CUDA_ARCH__` or `__CUDACC__` closes to the
/// side, whatever the architecture and the other macros are.
std::vector<Span> branchesClosedTo(Side Reader, Words Text);

} // namespace cuahead

#endif
