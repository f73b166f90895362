// Which arguments of a launch are slices of one buffer that the kernel keeps
// apart:
//   k<<<...>>>(n, f, f + n)      if (i < n) y[i] = x[i];
#ifndef CUAHEAD_ANALYSIS_SLICES_H
#define CUAHEAD_ANALYSIS_SLICES_H

#include "Analysis/Body.h"
#include "clang/AST/ExprCXX.h"

namespace cuahead {

/// Pairs of positions, the lesser first. They hold in every build.
std::vector<std::pair<int, int>>
apartSlices(const clang::CUDAKernelCallExpr &Launch, const Body &Host,
            Bodies &Indexed);

} // namespace cuahead

#endif
