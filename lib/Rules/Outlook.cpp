#include "Rules/Outlook.h"
#include "Support/Path.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {
namespace {

/// Launches that take less than this share of the usual ones' time have no say.
constexpr double MinorShare = 0.1;

Gpu gpuOf(const Profile &Source) {
  Gpu Timed = sizeOf({}, Source.Architecture).On;
  if (Source.Multiprocessors)
    Timed.Multiprocessors = Source.Multiprocessors;
  return Timed;
}

LaunchShape shapeOf(const TimedLaunches &Timed, const Function *Kernel) {
  LaunchShape Shape;
  copy(Timed.Grid, Shape.Grid.begin());
  copy(Timed.Block, Shape.Block.begin());
  for (auto [Position, Value] : Timed.Arguments)
    if (Kernel && Position < Kernel->Parameters.size())
      Shape.Arguments[Kernel->Parameters[Position].Spelling] = Value;
  return Shape;
}

Outlook inSight(ArrayRef<const Entry *> Runners) {
  Outlook Found{.Open = false, .Blind = false};
  for (const Entry *Kernel : Runners) {
    Found.Open |= Kernel->Launched.Unseen.has_value();
    size_t Before = Found.Launches.size();
    for (const LaunchShape &Shape : Kernel->Launched.Shapes)
      if (Shape.OfOtherBuild)
        Found.Open = true;
      else
        Found.Launches.push_back({Kernel, Shape});
    Found.Blind |= Found.Launches.size() == Before;
  }
  return Found;
}

Reason whyNegligible(const Entry &Kernel, const Observation &Seen) {
  const StringRef Named = Kernel.Code->Spelling.text();
  if (!Seen.Instances.empty())
    return {{},
            formatv("'{0}' takes {1} of the profiled time", Named,
                    describeShare(Seen.share()))};
  return {{},
          formatv("'{0}' did not run {1}", Named,
                  Seen.Source->StoppedAfterSeconds
                      ? "before the profiled run was stopped"
                      : "in the profile")};
}

} // namespace

Outlook outlookFor(ArrayRef<const Entry *> Runners,
                   const Observations &Observed) {
  std::map<Location, std::pair<const Entry *, const Observation *>> Kernels;
  for (const Entry *Each : Runners) {
    auto Seen = Observed.find(Each->Code->Where);
    if (Seen != Observed.end())
      Kernels.try_emplace(Seen->first, Each, &Seen->second);
    else if (Each->Code->Kernel)
      return inSight(Runners);
  }
  if (Kernels.empty())
    return inSight(Runners);
  auto [Hottest, Most] =
      max_element(Kernels, [](auto &Left, auto &Right) {
        return Left.second.second->share() < Right.second.second->share();
      })->second;
  if (!Most->matters()) {
    Outlook Cold = inSight(Runners);
    Cold.Negligible = whyNegligible(*Hottest, *Most);
    return Cold;
  }

  Outlook Timed{{}, false, false, Most->Source.get(), Most->usualLaunches()};
  for (auto [Kernel, Seen] : make_second_range(Kernels))
    for (const TimedKernel *Instance : Seen->Instances)
      for (const TimedLaunches &Each : Instance->Shapes) {
        if (&Each == Timed.Usual)
          Timed.Registers = Instance->Registers;
        if (Each.Nanoseconds >= MinorShare * Timed.Usual->Nanoseconds)
          Timed.Launches.push_back({Kernel, shapeOf(Each, Kernel->Code)});
      }
  return Timed;
}

std::optional<Reason> whyUncalled(ArrayRef<const Entry *> Runners,
                                  const Evidence &Known,
                                  const Observations &Observed) {
  auto MayRun = [&](const Entry *Each) {
    const Function *Code = Each->Code;
    return Code->Kernel || Code->Exposed || Known.escapesOnDevice(*Code) ||
           none_of(make_second_range(Observed), [&](const Observation &Seen) {
             return isUnder(Code->Where.File.text(),
                            sys::path::parent_path(Seen.Source->Path));
           });
  };
  if (Runners.empty() || any_of(Runners, MayRun))
    return std::nullopt;
  return Reason{
      {}, "no kernel in sight calls it, so the profile shows no use of it"};
}

std::optional<int64_t> valueAt(const LaunchShape &Launch,
                               const Factor &Unknown) {
  using enum Factor::Kind;
  if (Unknown.Is == ThreadIndex || Unknown.Is == BlockIndex)
    return 0;
  if (Unknown.Is == BlockSize || Unknown.Is == GridSize)
    return (Unknown.Is == BlockSize ? Launch.Block : Launch.Grid)[Unknown.Axis];
  auto Given = Launch.Arguments.find(Unknown.Spelling);
  return Unknown.Is == Parameter && Given != Launch.Arguments.end()
             ? std::optional(Given->second)
             : std::nullopt;
}

LaunchSize sizeOf(const TimedLaunches &Timed, const Profile &Source) {
  return sizeOf({shapeOf(Timed, nullptr)}, /*Complete=*/true, gpuOf(Source));
}

LaunchSize Outlook::size(const LaunchSize &Proved) const {
  if (!Source)
    return Proved;
  LaunchSize Timed =
      sizeOf(to_vector(map_range(Launches, std::mem_fn(&Launch::Shape))),
             /*Complete=*/true, gpuOf(*Source));
  Timed.Cooperates = Proved.Cooperates;
  return Timed;
}

bool Outlook::hasBriefBlocks() const {
  // A large GPU starts one about every 0.6 ns.
  constexpr double BriefNanoseconds = 0.72, ManyBlocks = 16384;
  return Usual && Usual->blocks() >= ManyBlocks &&
         Usual->nanosecondsPerBlock() < BriefNanoseconds;
}

bool Outlook::mayGainFromFewerBlocks() const {
  constexpr double SlowestNanoseconds = 8, FewestBlocks = 1000;
  return Usual && Usual->blocks() >= FewestBlocks &&
         Usual->nanosecondsPerBlock() <= SlowestNanoseconds;
}

double Outlook::blockNanoseconds() const {
  LaunchSize Size = sizeOf(*Usual, *Source);
  Resources Uses{.Registers = Registers,
                 .Shared = static_cast<unsigned>(Usual->SharedBytes)};
  double AtOnce = 1.0 * residentThreads(Uses, Size) * Size.On.Multiprocessors /
                  alignTo(Usual->threadsPerBlock(), Warp);
  return Usual->nanosecondsPerBlock() * std::min(AtOnce, Usual->blocks());
}

} // namespace cuahead
