// Writes the program in Measure/runner to a folder, with all that it needs. The
// folder runs with `python3 FOLDER`, on a machine that need not have LLVM.
#ifndef CUAHEAD_MEASURE_RUNNER_H
#define CUAHEAD_MEASURE_RUNNER_H

#include "Support/Name.h"
#include "llvm/Support/JSON.h"

namespace cuahead {

enum class Job : uint8_t { Profiling, Tuning };

struct BundleRequest {
  std::string Folder;
  /// The project's folder. The bundle's paths are relative to it.
  Name Root;
  /// The runner's own, which it takes as defaults.
  std::vector<std::string> Arguments;
};

/// Fails if the folder holds anything but an earlier bundle for that job.
llvm::Error checkBundleFolder(llvm::StringRef Folder, Job Wanted);

llvm::Error writeRunner(const BundleRequest &Bundle, Job Wanted,
                        llvm::json::Object Description);

} // namespace cuahead

#endif
