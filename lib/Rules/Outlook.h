// The launches that some code is expected to run in: those that a profile
// timed, or else those in sight. For guesses only.
#ifndef CUAHEAD_RULES_OUTLOOK_H
#define CUAHEAD_RULES_OUTLOOK_H

#include "Rules/Observed.h"
#include "Rules/Occupancy.h"

namespace cuahead {

struct Outlook {
  struct Launch {
    const Entry *Kernel;
    LaunchShape Shape;
  };

  std::vector<Launch> Launches;
  /// There may be other launches; and of some kernel, none is known.
  bool Open = true, Blind = true;
  /// Set if they were timed, with those of them that took longest.
  const Profile *Source = nullptr;
  const TimedLaunches *Usual = nullptr;
  unsigned Registers = 0;
  /// Set if the kernels take next to no time.
  std::optional<Reason> Negligible;

  /// `Proved` is what `sizeOf` gives for the same kernels.
  LaunchSize size(const LaunchSize &Proved) const;
  /// Whether the usual launch is large, and goes nearly as fast as the GPU can
  /// start blocks.
  bool hasBriefBlocks() const;
  /// Whether it is near enough to that for fewer blocks to be worth a try.
  bool mayGainFromFewerBlocks() const;
  /// How long a block of the usual launch stays on its multiprocessor. It needs
  /// a `Source`.
  double blockNanoseconds() const;
};

Outlook outlookFor(llvm::ArrayRef<const Entry *> Runners,
                   const Observations &Observed);

/// Set if the kernels around some code were profiled, and nothing in sight
/// leads from a kernel to it.
std::optional<Reason> whyUncalled(llvm::ArrayRef<const Entry *> Runners,
                                  const Evidence &Known,
                                  const Observations &Observed);

/// For the first thread of a launch.
std::optional<int64_t> valueAt(const LaunchShape &Launch,
                               const Factor &Unknown);

/// The size of launches that a profile timed.
LaunchSize sizeOf(const TimedLaunches &Timed, const Profile &Source);

} // namespace cuahead

#endif
