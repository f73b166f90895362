// How many threads a kernel's resources leave room for, and how many it gets.
#ifndef CUAHEAD_RULES_OCCUPANCY_H
#define CUAHEAD_RULES_OCCUPANCY_H

#include "Model/Finding.h"
#include "Proof/Launches.h"

namespace cuahead {

/// In threads, on every GPU.
inline constexpr int64_t LargestBlock = 1024, Warp = 32;

/// The largest GPU of an architecture. All but the count are of one
/// multiprocessor.
struct Gpu {
  unsigned Architecture;
  int64_t Multiprocessors, Threads, Blocks, SharedKibibytes;

  /// The most threads that a sparse launch has.
  int64_t sparseLimit() const { return Multiprocessors * Threads / 2; }
};

enum class Fill : uint8_t {
  Sparse, ///< Too few threads to hide the latency of a load.
  Unknown,
  Mixed, ///< Some launches are sparse, and others full.
  Full,
};

struct LaunchSize {
  Gpu On;
  Fill Fills = Fill::Unknown;
  /// The largest of the launches, if all of them are known.
  std::optional<int64_t> Threads, ThreadsPerBlock;
  /// Blocks wait for one another, so all must stay resident.
  bool Cooperates = false;
};

LaunchSize sizeOf(llvm::ArrayRef<const Entry *> Kernels, unsigned Architecture);
/// `Complete`: there are no other launches.
LaunchSize sizeOf(llvm::ArrayRef<LaunchShape> Shapes, bool Complete, Gpu On);

/// The threads of one multiprocessor that its registers have room for.
int64_t threadsThatFit(unsigned Registers);
/// The most that a thread may have, for the launch to succeed.
int64_t registersAllowed(const LaunchSize &Size);
/// The threads of one multiprocessor that all its resources have room for.
int64_t residentThreads(const Resources &Kernel, const LaunchSize &Size);
/// Those of them that the launch can use.
int64_t usedThreads(const Resources &Kernel, const LaunchSize &Size);
/// Whether a launch that worked with the first could fail with the second.
bool mayFailToLaunch(const Resources &Before, const Resources &After,
                     const LaunchSize &Size);

} // namespace cuahead

#endif
