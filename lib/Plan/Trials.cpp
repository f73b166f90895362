#include "Plan/Trials.h"
#include "Edit/Apply.h"
#include "llvm/Support/ThreadPool.h"
#include <atomic>

using namespace llvm;

namespace cuahead {

Trials::Trials(const PlanRequest &Request) : Request(Request) {
  for (const Summary *Unit : Request.Known->Units)
    if (Unit->Compile.Dialect == Language::Cuda && !Unit->failed())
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
  if (std::lock_guard Lock(Guard); Result.BrokeDown && !Breakdown)
    Breakdown = Result.Errors.front().Text;
  return Result;
}

static bool defines(const Summary &Unit, Name Kernel) {
  return any_of(Unit.DeviceFunctions, [&](const DeviceFunction &Each) {
    return Each.Spelling.text().ends_with(Kernel.text());
  });
}

Measurements Trials::measure(const std::set<const Summary *> &Units,
                             const Edits &Changes, const TrialScope &Scope) {
  std::map<Name, Edits> ByFile;
  for (const Edit &Change : Changes)
    ByFile[Change.Range.File].push_back(Change);
  std::vector<decltype(Known)::iterator> Wanted, Missing;
  for (const Summary *Unit : Units) {
    Edits Own;
    for (const Dependency &Read : Unit->Dependencies)
      append_range(Own, ByFile[Read.File]);
    // What other units need must not change this one's key in the cache.
    TrialScope Narrowed = Scope;
    if (Narrowed.Kernels)
      std::erase_if(*Narrowed.Kernels,
                    [&](Name Kernel) { return !defines(*Unit, Kernel); });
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
