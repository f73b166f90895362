#include "Proof/Launches.h"
#include "Proof/Outline.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"

namespace cuahead {

std::string Entry::describe(Region Place) const {
  switch (Place.Where) {
  case Region::Kind::Root:
    return "'" + Code->Roots[Place.Index].Spelling.str() + "'";
  case Region::Kind::Variable:
    return "'" + Place.Spelling.str() + "'";
  case Region::Kind::Shared:
    return "shared memory";
  case Region::Kind::Exposed:
    return "a local variable whose address is stored";
  default:
    return "a pointer of unknown origin";
  }
}

std::vector<RegionPair> Entry::contestedPairs() const {
  std::vector<RegionPair> Pairs;
  for (const auto &[First, FirstUse] : Touches.Whole.Uses)
    for (const auto &[Second, SecondUse] : Touches.Whole.Uses)
      if (First < Second && First.isGlobal() && Second.isGlobal() &&
          (FirstUse.written() || SecondUse.written()))
        Pairs.emplace_back(First, Second);
  return Pairs;
}

Verdict Entry::sameBuffer(const RegionPair &Pair, Location Launch,
                          Location Allocation, bool Certain) const {
  Verdict Same{
      Certain ? Standing::Refuted : Standing::Unknown,
      {{Launch,
        llvm::formatv("this launch may pass the same buffer as {0} and {1}",
                      describe(Pair.first), describe(Pair.second))}}};
  if (Allocation)
    Same.Reasons.push_back({Allocation, "it is allocated here"});
  return Same;
}

Verdict Entry::untraced(Region Loose, Region Other, Location Launch) const {
  return {Standing::Unknown,
          {{Launch, llvm::formatv("at this launch {0} cannot be traced to an "
                                  "allocation, so it may overlap {1}",
                                  describe(Loose), describe(Other))}}};
}

bool areApartSlices(const Function &Launcher, size_t Position,
                    const Entry &Kernel, const RegionPair &Pair) {
  const std::vector<Root> &Roots = Kernel.Code->Roots;
  return Pair.first.Where == Region::Kind::Root &&
         Pair.second.Where == Region::Kind::Root &&
         llvm::is_contained(Launcher.Slices,
                            ApartSlices{static_cast<unsigned>(Position),
                                        Roots[Pair.first.Index].Argument,
                                        Roots[Pair.second.Index].Argument});
}

std::optional<Reason> whyUnfollowable(Event What, Name Cause, Location Where) {
  if (What == Event::KernelLookup)
    return Reason{Where,
                  llvm::formatv("{0} finds kernels by name", Cause.text())};
  if (What == Event::Untraceable || What == Event::Resumption)
    return Reason{Where,
                  llvm::formatv("cuahead cannot follow {0}", Cause.text())};
  return std::nullopt;
}

void distrustAll(const ProgramOutline &Outline, Entries &Kernels,
                 LaunchesByKernel &Found, const Reason &Why) {
  for (const Function *Code : Outline.Functions)
    if (Code->Kernel && !Code->System)
      Found[&Kernels[*Code]].distrust(Why);
}

Entries::Entries(const Linker &Links, llvm::ArrayRef<const Summary *> Units,
                 unsigned Jobs)
    : Links(Links), Jobs(Jobs) {
  llvm::DefaultThreadPool Workers(llvm::hardware_concurrency(Jobs));
  for (const Summary *Unit : Units)
    for (const Module &Pass : Unit->Modules)
      for (const Function &Code : Pass.Functions) {
        if (!Code.Kernel || !Code.Instance || !Pass.ForDevice)
          continue;
        if (auto [Slot, New] =
                Prepared.try_emplace({Unit, Code.Instance, Code.Roots.size()});
            New)
          Workers.async([&, Slot] { Slot->second = effectsOf(Code, Links); });
      }
}

Entry &Entries::operator[](const Function &Code) {
  Entry &Found = queue(Code);
  runQueued();
  return Found;
}

void Entries::runQueued() {
  if (Queued.empty())
    return;
  llvm::DefaultThreadPool Workers(llvm::hardware_concurrency(Jobs));
  for (Entry *Each : std::exchange(Queued, {}))
    Workers.async([&, Each] { Each->Touches = effectsOf(*Each->Code, Links); });
}

Entry &Entries::queue(const Function &Code) {
  std::vector<Entry *> &Alike = Known[{&Links.unitOf(Code), Code.Instance}];
  // Distinct instances can share a name, but one has a twin in each pass.
  for (Entry *Candidate : Alike)
    if (Candidate->Code == &Code ||
        (&Links.moduleOf(*Candidate->Code) != &Links.moduleOf(Code) &&
         Candidate->Code->Where == Code.Where &&
         Candidate->Code->Roots.size() == Code.Roots.size()))
      return *Candidate;
  Entry &New = *Alike.emplace_back(&All.emplace_back(Entry{&Code}));
  if (auto Ready = Prepared.extract(
          {&Links.unitOf(Code), Code.Instance, Code.Roots.size()}))
    New.Touches = std::move(Ready.mapped());
  else
    Queued.push_back(&New);
  return New;
}

} // namespace cuahead
