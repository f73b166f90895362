// The ways to break the promise of a `__restrict__` or of an `__ldg`.
#ifndef CUAHEAD_RULES_WARNINGS_PROMISES_H
#define CUAHEAD_RULES_WARNINGS_PROMISES_H

#include "Rules/Warnings/Kernels.h"

namespace cuahead::warnings {

/// The first evidence against each.
using Breaches = std::map<PromiseId, std::vector<Reason>>;

/// An element is reached through the pointer and by another way.
void findAliases(const TracedKernel &Each, Breaches &Found);
/// One thread reads what another wrote, after a barrier or a flag.
void findHandOffs(const TracedKernel &Each, Breaches &Found);

/// What nvcc takes the promise for: `restrict` or `__ldg`.
inline llvm::StringRef wordFor(const Promise &Made) {
  return Made.ByLoad ? "__ldg" : "restrict";
}

} // namespace cuahead::warnings

#endif
