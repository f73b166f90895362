// Writes the candidates to a folder, with the runner that builds, times and
// chooses among them.
#ifndef CUAHEAD_MEASURE_BUNDLE_H
#define CUAHEAD_MEASURE_BUNDLE_H

#include "Measure/Candidates.h"
#include "Measure/Runner.h"

namespace cuahead {

/// Keeps an interrupted run's work in the folder. Fails if a site lies outside
/// the root.
llvm::Error writeBundle(const BundleRequest &Bundle, const PlanRequest &Request,
                        llvm::ArrayRef<Site> Sites);

} // namespace cuahead

#endif
