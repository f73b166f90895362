#include "Rules/Observed.h"
#include "Analysis/Functions.h"
#include "Model/Twin.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

int64_t Observation::nanoseconds() const {
  return sum_of(map_range(Instances, std::mem_fn(&TimedKernel::Nanoseconds)),
                int64_t(0));
}

/// The second limit is for a program whose time is spread over many kernels.
bool Observation::matters() const {
  return !Instances.empty() &&
         nanoseconds() >=
             std::min(Source->Nanoseconds / 100, Source->Longest / 10);
}

const TimedLaunches *Observation::usualLaunches() const {
  const TimedLaunches *Longest = nullptr;
  for (const TimedKernel *Instance : Instances)
    for (const TimedLaunches &Each : Instance->Shapes)
      if (!Longest || Each.Nanoseconds > Longest->Nanoseconds)
        Longest = &Each;
  return Longest;
}

Name linkedName(const DeviceFunction &Kernel) {
  StringRef Plain = Kernel.Spelling.text();
  Plain = Plain.substr(Plain.rfind(':') + 1);
  return Kernel.Symbol == symbolInC(Plain) ? Name(Plain) : Kernel.Spelling;
}

bool KernelIndex::isCoarsened(Name Kernel) const {
  return ByName.contains(Name(twinOf(Kernel.text())));
}

KernelIndex::KernelIndex(const Evidence &Known) {
  for (const Entry &Each : Known.Prover.entries())
    if (const DeviceFunction *Written = Known.functionAt(Each.Code->Where);
        Written && Each.Code->Kernel) {
      if (!All.contains(Written->Where))
        ByName.emplace(linkedName(*Written), Written);
      All[Written->Where].push_back(&Each);
    }
}

/// Demanglers differ in their spaces.
bool isSameInstance(StringRef First, StringRef Second) {
  auto Letters = [](StringRef Text) {
    return make_filter_range(Text, [](char Each) { return Each != ' '; });
  };
  return equal(Letters(First), Letters(Second));
}

std::vector<const DeviceFunction *>
KernelIndex::definitionsOf(const LaunchedName &Launched) const {
  std::vector<const DeviceFunction *> Exact, Alike;
  for (auto [Spelling, Each] : make_range(ByName.equal_range(Launched.Kernel)))
    if (isSameInstance(Spelling.str() + Each->Signature.str(),
                       Launched.Instance))
      Exact.push_back(Each);
    else if (!Launched.Parameters || !Each->Parameters ||
             Launched.Parameters == Each->Parameters)
      Alike.push_back(Each);
  return Exact.empty() ? Alike : Exact;
}

std::string describeShare(double Share) {
  return Share < 0.001 ? "under 0.1%"
         : Share < 0.1 ? formatv("{0:P1}", Share).str()
                       : formatv("{0:P0}", Share).str();
}

std::string describeTime(double Nanoseconds) {
  static constexpr std::array Units = {"ns", "us", "ms", "s"};
  size_t Unit = 0;
  for (; Nanoseconds >= 1000 && Unit + 1 < Units.size(); ++Unit)
    Nanoseconds /= 1000;
  return formatv(Nanoseconds < 10 ? "{0:F1} {1}" : "{0:F0} {1}", Nanoseconds,
                 Units[Unit]);
}

} // namespace cuahead
