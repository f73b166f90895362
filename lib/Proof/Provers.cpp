// Chooses the provers for a program, and keeps the best that they say.
#include "Proof/Launches.h"
#include "Proof/Outline.h"

using namespace llvm;

namespace cuahead {

/// In instructions, with every call that may lead to a launch inlined.
static constexpr uint64_t MaxSizeToRun = 400'000;

namespace {

class InlinedSizes {
public:
  InlinedSizes(const ProgramOutline &Outline, const Linker &Links)
      : Outline(Outline), Links(Links) {
    for (const Function *Code : Outline.Launching)
      if (Code->Slot)
        Overriders[Code->Slot].emplace(Code->Instance, Code);
  }

  uint64_t of(const Function &Code) {
    auto [Known, New] = Sizes.try_emplace(&Code, Code.Body.size());
    uint64_t Size = Known->second;
    if (!New || Code.Kernel || !Outline.Launching.contains(&Code))
      return Code.Kernel ? 0 : Size;
    // A constructor names the virtual methods, and does not call them.
    for (const Function *Callee : Links.referencedBy(Code, Outline.Linked.Main))
      if (!Callee->Slot && Size <= MaxSizeToRun)
        Size += of(*Callee);
    for (const Instruction &Step : Code.Body)
      if (auto Found = Overriders.find(Step.Slot); Found != Overriders.end())
        for (const Function *Callee : make_second_range(Found->second))
          Size += Size <= MaxSizeToRun ? of(*Callee) : 0;
    return Sizes[&Code] = std::min(Size, MaxSizeToRun + 1);
  }

private:
  const ProgramOutline &Outline;
  const Linker &Links;
  std::map<Name, std::map<Name, const Function *>> Overriders;
  DenseMap<const Function *, uint64_t> Sizes;
};

} // namespace

static bool isTooLargeToRun(const ProgramOutline &Outline,
                            const Linker &Links) {
  InlinedSizes Sizes(Outline, Links);
  uint64_t Total = Outline.Linked.Main ? Sizes.of(*Outline.Linked.Main) : 0;
  for (const auto *Entered : {&Outline.Open, &Outline.Uncalled})
    for (const Function *Code : make_first_range(*Entered))
      Total += Sizes.of(*Code);
  return Total > MaxSizeToRun;
}

/// The run's shapes hold only for the launches that it saw.
static void allowForOtherShapes(Launches &Run, const Launches &Summarized) {
  if (Run.Unseen || !includes(Run.Places, Summarized.Places))
    Run.Shapes.insert({.BlockMayVary = true, .Cooperative = true});
  Run.Places.insert(Summarized.Places.begin(), Summarized.Places.end());
}

/// Each prover is sound, so what either proves holds. The run has the more
/// exact reasons, unless it stopped at a limit.
static void improve(Launches &Run, const Launches &Summarized) {
  if (Summarized.Unseen) {
    if (Run.Unseen && Run.Limited)
      Run.Unseen = Summarized.Unseen;
    return;
  }
  Run.Live = Summarized.Live;
  if (!Run.Live)
    Run.DeadOverlaps = Run.Unseen ? Summarized.DeadOverlaps : Run.Overlaps;
  std::map<RegionPair, Verdict> Both;
  for (const auto &[Pair, Doubt] : Summarized.Overlaps) {
    auto Own = Run.Overlaps.find(Pair);
    if (Own != Run.Overlaps.end())
      Both[Pair] = Run.Limited && Own->second.Result != Standing::Refuted
                       ? Doubt
                       : Own->second;
    else if (Run.Unseen)
      Both[Pair] = Doubt;
  }
  Run.Overlaps = std::move(Both);
  if (Run.Unseen)
    allowForOtherShapes(Run, Summarized);
  Run.Unseen.reset();
}

static void add(Launches &All, const Launches &More) {
  for (const auto &[Pair, Doubt] : More.Overlaps)
    All.Overlaps[Pair] &= Doubt;
  for (const auto &[Pair, Doubt] : More.DeadOverlaps)
    All.DeadOverlaps[Pair] &= Doubt;
  All.Live |= More.Live;
  All.Collisions.insert(More.Collisions.begin(), More.Collisions.end());
  All.Shapes.insert(More.Shapes.begin(), More.Shapes.end());
  All.Places.insert(More.Places.begin(), More.Places.end());
  if (More.Unseen)
    All.distrust(*More.Unseen);
}

void findLaunches(const Program &Linked, const Linker &Links,
                  Entries &Kernels) {
  ProgramOutline Outline(Linked, Links);
  LaunchesByKernel Found;
  if (isTooLargeToRun(Outline, Links)) {
    LaunchesByKernel Alone = runLaunchersAlone(Outline, Links, Kernels);
    Found = summarizeLaunches(Outline, Links, Kernels);
    for (auto &[Kernel, Summarized] : Found) {
      Launches &Local = Alone[Kernel];
      allowForOtherShapes(Local, Summarized);
      Summarized.Shapes = std::move(Local.Shapes);
      Summarized.Collisions = std::move(Local.Collisions);
    }
  } else {
    Found = runLaunches(Outline, Links, Kernels);
    if (any_of(make_second_range(Found), [](const Launches &Each) {
          return Each.Unseen || !Each.Overlaps.empty();
        })) {
      LaunchesByKernel Summarized = summarizeLaunches(Outline, Links, Kernels);
      for (auto &[Kernel, Run] : Found)
        improve(Run, Summarized[Kernel]);
    }
  }
  for (const auto &[Kernel, More] : Found)
    add(Kernels[*Kernel->Code].Launched, More);
}

} // namespace cuahead
