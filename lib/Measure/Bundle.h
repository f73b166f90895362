// Writes everything that measuring needs to a folder: the candidates, and the
// program in Measure/runner that builds, times and chooses among them. That
// folder runs with `python3 FOLDER`, on a machine that need not have LLVM.
#ifndef CUAHEAD_MEASURE_BUNDLE_H
#define CUAHEAD_MEASURE_BUNDLE_H

#include "Measure/Candidates.h"
#include "llvm/Support/Error.h"

namespace cuahead {

struct BundleRequest {
  std::string Folder;
  /// The project's folder, which is copied for each build. The bundle's paths
  /// are relative to it.
  Name Root;
  /// The runner's own, which it takes as defaults.
  std::vector<std::string> Arguments;
};

/// Fails if the folder holds anything but an earlier bundle.
llvm::Error checkBundleFolder(llvm::StringRef Folder);

/// Keeps an interrupted run's work in the folder. Fails if a site lies outside
/// the root.
llvm::Error writeBundle(const BundleRequest &Bundle, const PlanRequest &Request,
                        llvm::ArrayRef<Site> Sites);

} // namespace cuahead

#endif
