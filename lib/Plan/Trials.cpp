#include "Plan/Trials.h"
#include "Edit/Apply.h"
#include "Support/Inputs.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ThreadPool.h"
#include <atomic>

using namespace llvm;

namespace cuahead {

Trials::Trials(const PlanRequest &Request) : Request(Request) {
  for (const Summary *Unit : Request.Known->Units)
    if (Unit->Compile.Dialect == Language::Cuda && !Unit->failed() &&
        !Request.Unedited.contains(Unit))
      for (const Dependency &Read : Unit->Dependencies)
        Readers.emplace(Read.File, Unit);
}

std::set<const Summary *> Trials::unitsReading(const Edits &Changes) const {
  std::set<Name> Edited;
  for (const Edit &Change : Changes)
    Edited.insert(Change.Range.File);
  std::set<const Summary *> Units;
  for (Name File : Edited)
    for (const Summary *Unit :
         make_second_range(make_range(Readers.equal_range(File))))
      Units.insert(Unit);
  return Units;
}

Compiled Trials::compile(const Summary &Unit, const Edits &Changes,
                         const TrialScope &Scope) {
  if (std::optional<std::string> Why = breakdown())
    return {.Errors = {{{}, *Why}}, .BrokeDown = true};
  Expected<Files> Changed = applyEdits(Request.Originals, Changes);
  if (!Changed)
    return {{{{}, toString(Changed.takeError())}}};
  Changed->insert(Request.Unsaved.begin(), Request.Unsaved.end());
  Compiled Result = compileTrial(Unit, *Changed, Scope);
  // Only an error that is located, and that an edit brought, is sure to last.
  if (!Result.Errors.empty() &&
      (Changes.empty() || !Result.Errors.front().Where))
    recordMishap();
  if (std::lock_guard Lock(Guard); Result.BrokeDown && !Breakdown)
    Breakdown = Result.Errors.front().Text;
  return Result;
}

/// Those of `Kernels` that end the name of one of the unit's functions.
static std::set<Name> definedIn(const Summary &Unit,
                                const StringSet<> &Kernels) {
  std::set<Name> Found;
  for (const DeviceFunction &Each : Unit.DeviceFunctions)
    for (StringRef Ending = Each.Spelling.text(); !Ending.empty();
         Ending = Ending.drop_front())
      if (Kernels.contains(Ending))
        Found.emplace(Ending);
  return Found;
}

Measurements Trials::measure(const std::set<const Summary *> &Units,
                             const Edits &Changes, const TrialScope &Scope) {
  std::map<Name, Edits> ByFile;
  for (const Edit &Change : Changes)
    ByFile[Change.Range.File].push_back(Change);
  StringSet<> Kernels;
  if (Scope.Kernels)
    for (Name Kernel : *Scope.Kernels)
      Kernels.insert(Kernel.text());
  std::vector<decltype(Known)::iterator> Wanted, Missing;
  for (const Summary *Unit : Units) {
    Edits Own;
    for (const Dependency &Read : Unit->Dependencies)
      append_range(Own, ByFile[Read.File]);
    // What other units need must not change this one's key in the cache.
    TrialScope Narrowed{Scope.HowFar};
    if (Scope.Kernels)
      Narrowed.Kernels = definedIn(*Unit, Kernels);
    auto [Entry, New] =
        Known.try_emplace({Unit, std::move(Own), std::move(Narrowed)});
    Wanted.push_back(Entry);
    if (New)
      Missing.push_back(Entry);
  }

  DefaultThreadPool Workers(hardware_concurrency(Request.Jobs));
  std::atomic<size_t> Done = Known.size() - Missing.size();
  constexpr StringLiteral Step = "checking with nvcc";
  if (!Missing.empty())
    Request.report(Step, Done, Known.size());
  for (auto Entry : Missing)
    Workers.async([&, Entry] {
      const auto &[Unit, Own, Narrowed] = Entry->first;
      Entry->second = compile(*Unit, Own, Narrowed);
      Request.report(Step, ++Done, Known.size());
    });
  Workers.wait();

  Measurements Results;
  for (auto Entry : Wanted)
    Results[std::get<0>(Entry->first)] = Entry->second;
  return Results;
}

std::map<const Summary *, Reason> Trials::rejectedOriginals() const {
  std::map<const Summary *, Reason> Rejected;
  for (const auto &[Tried, Result] : Known)
    if (const auto &[Unit, Changes, Scope] = Tried;
        Changes.empty() && !Result.Errors.empty() && !Result.BrokeDown)
      Rejected[Unit] = Result.Errors.front();
  return Rejected;
}

} // namespace cuahead
