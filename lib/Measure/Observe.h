// Matches profiles with the source as it is now.
#ifndef CUAHEAD_MEASURE_OBSERVE_H
#define CUAHEAD_MEASURE_OBSERVE_H

#include "Plan/Plan.h"
#include "llvm/Support/Error.h"

namespace cuahead {

/// Fills in what the request's kernels were seen to do, and warns of each
/// profile that is stale.
llvm::Error observe(PlanRequest &Request);

/// Records in the profiles that `Changed` came of following them, so that they
/// are not stale for that.
llvm::Error keepProfilesCurrent(const PlanRequest &Request,
                                const Files &Changed);

} // namespace cuahead

#endif
