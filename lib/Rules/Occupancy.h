// How many threads a kernel's registers leave room for, and how many it gets.
// The figures are those of current data-centre GPUs; docs/rules/prefetch.md
// has the measurements behind the thresholds.
#ifndef CUAHEAD_RULES_OCCUPANCY_H
#define CUAHEAD_RULES_OCCUPANCY_H

#include "Model/Finding.h"
#include "Proof/Launches.h"

namespace cuahead {

enum class Fill : uint8_t {
  Sparse, ///< Too few threads to hide the latency of a load.
  Unknown,
  Full,
};

struct LaunchSize {
  Fill Fills = Fill::Unknown;
  /// The largest of the launches, if all of them are known.
  std::optional<int64_t> Threads, ThreadsPerBlock;
  /// Blocks wait for one another, so all must stay resident.
  bool Cooperates = false;
};

LaunchSize sizeOf(llvm::ArrayRef<const Entry *> Kernels);

/// The most that a thread may have, for the launch to succeed.
int64_t registersAllowed(const LaunchSize &Size);
/// The threads that one multiprocessor can hold.
int64_t residentThreads(unsigned Registers, const LaunchSize &Size);
/// Those of them that the launch can use.
int64_t usedThreads(unsigned Registers, const LaunchSize &Size);
/// Whether a launch that worked with the first could fail with the second.
bool mayFailToLaunch(const Resources &Before, const Resources &After,
                     const LaunchSize &Size);

} // namespace cuahead

#endif
