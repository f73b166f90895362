#include "kernels/Account.h"
#include "Rules/Outlook.h"
#include "Support/Path.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace {

const TimedKernel *longestOf(const Observation &Seen) {
  return Seen.Instances.empty()
             ? nullptr
             : *max_element(Seen.Instances, [](auto *Left, auto *Right) {
                 return Left->Nanoseconds < Right->Nanoseconds;
               });
}

/// Failing a profile's word, the instance that asks for most.
const KernelReport *chooseInstance(ArrayRef<const KernelReport *> Compiled,
                                   const std::optional<Observation> &Seen) {
  const TimedKernel *Timed = Seen ? longestOf(*Seen) : nullptr;
  auto Rank = [&](const KernelReport *Each) {
    return std::tuple(Timed && isSameInstance(Each->Instance, Timed->Instance),
                      Seen && Each->Architecture == Seen->Source->Architecture,
                      Each->Architecture, Each->After.Stack,
                      Each->After.Registers);
  };
  return Compiled.empty()
             ? nullptr
             : *max_element(Compiled, [&](auto *Left, auto *Right) {
                 return Rank(Left) < Rank(Right);
               });
}

std::optional<Occupancy> occupancyOf(const KernelAccount &Kernel,
                                     ArrayRef<const Entry *> Instances) {
  const TimedKernel *Timed = Kernel.Seen ? longestOf(*Kernel.Seen) : nullptr;
  if (!Kernel.Compiled && !(Timed && Timed->Registers))
    return std::nullopt;
  Resources Uses =
      Kernel.Compiled
          ? Kernel.Compiled->After
          : Resources{.Registers = static_cast<unsigned>(Timed->Registers)};
  LaunchSize Size;
  if (Timed) {
    const TimedLaunches &Usual = *Kernel.Seen->usualLaunches();
    Size = sizeOf(Usual, *Kernel.Seen->Source);
    Uses.Shared = std::max<int64_t>(Uses.Shared, Usual.SharedBytes);
  } else {
    Size = sizeOf(Instances, Kernel.Compiled->Architecture);
  }
  const double Room = 1.0 * residentThreads(Uses, Size) / Size.On.Threads,
               Whole = Size.On.Threads * Size.On.Multiprocessors;
  return Occupancy{Room,
                   Size.Threads ? std::min(Room, *Size.Threads / Whole) : Room,
                   Uses.Registers, Size};
}

class Accountant {
public:
  explicit Accountant(const Report &Found)
      : Found(Found), Request(Found.Request), Known(*Request.Known),
        Index(Known) {}

  Accounts run() && {
    for (const auto *Kind : {&Found.Planned.Kernels, &Found.Planned.Explained})
      for (const KernelReport &Each : *Kind)
        Compiled[Each.Where].push_back(&Each);
    for (Location Where : make_first_range(Index.all()))
      if (Request.Editable(Where.File))
        open(Where);
    distribute();
    for (auto &[Where, Kernel] : Own) {
      Kernel.Fills = occupancyOf(Kernel, Index.all().at(Where));
      findHoldbacks(Kernel);
      // A coarse twin is told with its kernel.
      if (!Known.functionAt(Where)->Signature.text().starts_with("(cuahead::"))
        Result.Kernels.push_back(std::move(Kernel));
    }
    addStrangers();
    sort(Result.Kernels, [](const auto &Left, const auto &Right) {
      return std::tuple(Left.share(), Left.Changes.size(), Right.Where,
                        Right.Title) > std::tuple(Right.share(),
                                                  Right.Changes.size(),
                                                  Left.Where, Left.Title);
    });
    KernelAccount Loose{"Functions that no kernel in these files calls"};
    for (const Finding &Each : Found.Planned.Findings)
      if (Each.Result == Outcome::Rewrite &&
          none_of(Each.KernelPlaces,
                  [&](Location Where) { return Own.contains(Where); }))
        Loose.Changes.push_back(&Each);
    if (!Loose.Changes.empty())
      Result.Kernels.push_back(std::move(Loose));
    Result.Causes = findRootCauses(Found.Planned.Findings);
    return std::move(Result);
  }

private:
  void open(Location Where) {
    KernelAccount &Kernel =
        Own[Where] = {Known.functionAt(Where)->Spelling.str(), Where};
    if (auto Seen = Request.Observed.find(Where);
        Seen != Request.Observed.end())
      Kernel.Seen = Seen->second;
    if (auto Gains = Request.Gains.find(Where); Gains != Request.Gains.end())
      Kernel.Gains = Gains->second;
    Kernel.Coarsened = Index.isCoarsened(Name(Kernel.Title));
    Kernel.Compiled = chooseInstance(Compiled[Where], Kernel.Seen);
  }

  void distribute() {
    for (const Finding &Each : Found.Planned.Findings) {
      for (Location Where : Each.KernelPlaces)
        if (auto Kernel = Own.find(Where); Kernel != Own.end())
          (Each.Result == Outcome::Rewrite ? Kernel->second.Changes
                                           : Kernel->second.Others)
              .push_back(&Each);
      // What was measured for a stale choice no longer holds.
      if (Each.Result == Outcome::Warning && Each.Key.Function)
        for (auto &[Where, Kernel] : Own)
          if (Where.File == Each.Key.File &&
              Kernel.Title == Each.Key.Function.text())
            Kernel.Gains.clear();
    }
    for (const Advice &Each : Found.Advised) {
      std::set<Location> Told;
      for (const Entry *Runner : Known.Prover.reaching(Each.Function))
        if (auto Kernel = Own.find(Runner->Code->Where);
            Kernel != Own.end() && Told.insert(Kernel->first).second)
          Kernel->second.Advised.push_back(&Each);
    }
  }

  /// The kernels of libraries and other files, where they take much time.
  void addStrangers() {
    std::set<const TimedKernel *> Told;
    std::set<std::shared_ptr<const Profile>> Sources;
    for (const KernelAccount &Each : Result.Kernels)
      if (Each.Seen) {
        Sources.insert(Each.Seen->Source);
        Told.insert(Each.Seen->Instances.begin(), Each.Seen->Instances.end());
      }
    for (const auto &Source : Sources) {
      Result.Sources.insert(Source.get());
      for (const TimedKernel &Each : Source->Kernels)
        if (Observation Seen{Source, {&Each}};
            !Told.contains(&Each) && Seen.matters()) {
          KernelAccount &Kernel = Result.Kernels.emplace_back(
              KernelAccount{Each.Kernel.str(), {}, Seen});
          Kernel.Fills = occupancyOf(Kernel, {});
        }
    }
  }

  const Report &Found;
  const PlanRequest &Request;
  const Evidence &Known;
  const KernelIndex Index;
  std::map<Location, std::vector<const KernelReport *>> Compiled;
  std::map<Location, KernelAccount> Own;
  Accounts Result;
};

std::string describeTiming(const Observation &Seen) {
  if (Seen.Instances.empty())
    return "it did not run";
  int64_t Launches = 0;
  for (const TimedKernel *Each : Seen.Instances)
    Launches += Each->Launches;
  const TimedLaunches &Usual = *Seen.usualLaunches();
  return formatv(
      "{0}, {1} in {2} launch{3}; {4:F0} block{5} of {6}, {7} a block",
      describeShare(Seen.share()), describeTime(Seen.nanoseconds()), Launches,
      Launches == 1 ? "" : "es", Usual.blocks(), Usual.blocks() == 1 ? "" : "s",
      Usual.threadsPerBlock(), describeTime(Usual.nanosecondsPerBlock()));
}

} // namespace

std::vector<std::pair<StringRef, std::string>> KernelAccount::figures() const {
  std::vector<std::pair<StringRef, std::string>> All;
  if (Seen)
    All.emplace_back("time", describeTiming(*Seen));
  if (Fills)
    All.emplace_back("occupancy",
                     formatv("{0}{1}, with {2} registers{3}",
                             Fills->Size.Threads ? "" : "up to ",
                             describeShare(Fills->Used), Fills->Registers,
                             Fills->Used < Fills->Room
                                 ? " and room for " + describeShare(Fills->Room)
                                 : ""));
  if (Compiled) {
    unsigned Before = Compiled->Before.Stack, After = Compiled->After.Stack;
    All.emplace_back(
        "frame",
        (After ? formatv("{0} bytes", After).str() : "none") +
            (Before == After ? "" : formatv(", from {0} bytes", Before).str()));
  }
  for (const Gain &Each : Gains)
    All.emplace_back(
        "measured",
        formatv("{0:F2}x, from {1} to {2}{3}", 1.0 * Each.Before / Each.After,
                describeTime(Each.Before), describeTime(Each.After),
                Gains.size() == 1 ? "" : ", in " + Each.Instance));
  return All;
}

Accounts accountFor(const Report &Found) { return Accountant(Found).run(); }

std::string describeProfile(const Profile &Source) {
  return formatv(
      "{0} in {1} on {2}{3}, from {4}", describeTime(Source.Nanoseconds),
      counted(Source.Kernels.size(), "kernel"),
      Source.Gpu.empty() ? "a GPU" : Source.Gpu,
      Source.StoppedAfterSeconds ? ", in a run that was stopped" : "",
      displayPath(Source.Path));
}

std::string describePlace(const Location &Where) {
  return formatv("{0}:{1}:{2}", displayPath(Where.File.text()), Where.Line,
                 Where.Column);
}

} // namespace cuahead
