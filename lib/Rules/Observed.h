// What a profile says of the kernels in the source.
#ifndef CUAHEAD_RULES_OBSERVED_H
#define CUAHEAD_RULES_OBSERVED_H

#include "Model/Profile.h"
#include "Rules/Evidence.h"

namespace cuahead {

struct Observation {
  std::shared_ptr<const Profile> Source;
  /// None, if it did not run.
  std::vector<const TimedKernel *> Instances;

  int64_t nanoseconds() const;
  double share() const { return 1.0 * nanoseconds() / Source->Nanoseconds; }
  /// Whether it takes enough of the time to be worth an edit.
  bool matters() const;
  /// The launches that took longest, or null.
  const TimedLaunches *usualLaunches() const;
};

/// By where each kernel is defined. One that no profile covers is missing.
using Observations = std::map<Location, Observation>;

/// Tells which kernels in the source a symbol may stand for.
class KernelIndex {
public:
  explicit KernelIndex(const Evidence &Known);

  std::vector<const DeviceFunction *>
  definitionsOf(const LaunchedName &Launched) const;
  bool isCoarsened(Name Kernel) const;
  /// The instances of each kernel, by where it is defined.
  using Instances = std::map<Location, std::vector<const Entry *>>;
  const Instances &all() const { return All; }

private:
  Instances All;
  std::multimap<Name, const DeviceFunction *> ByName;
};

/// Its name in a symbol, where an `extern "C"` function has no namespace.
Name linkedName(const DeviceFunction &Kernel);
bool isSameInstance(llvm::StringRef First, llvm::StringRef Second);

/// `12%`, `0.4%` or `under 0.1%`.
std::string describeShare(double Share);
/// `850 ns`, `2.4 us`, `31 ms`.
std::string describeTime(double Nanoseconds);

} // namespace cuahead

#endif
