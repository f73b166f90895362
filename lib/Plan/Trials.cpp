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
                         Depth HowFar) {
  if (std::optional<std::string> Why = breakdown())
    return {.Errors = {{{}, *Why}}, .BrokeDown = true};
  Expected<Files> Changed = applyEdits(Request.Originals, Changes);
  if (!Changed)
    return {{{{}, toString(Changed.takeError())}}};
  Changed->insert(Request.Unsaved.begin(), Request.Unsaved.end());
  Compiled Result = compileTrial(Unit, *Changed, HowFar);
  if (std::lock_guard Lock(Guard); Result.BrokeDown && !Breakdown)
    Breakdown = Result.Errors.front().Text;
  return Result;
}

Measurements Trials::measure(const std::set<const Summary *> &Units,
                             const Edits &Changes) {
  std::map<Name, Edits> ByFile;
  for (const Edit &Change : Changes)
    ByFile[Change.Range.File].push_back(Change);
  std::vector<decltype(Known)::iterator> Wanted, Missing;
  for (const Summary *Unit : Units) {
    Edits Own;
    for (const Dependency &Read : Unit->Dependencies)
      append_range(Own, ByFile[Read.File]);
    auto [Entry, New] = Known.try_emplace({Unit, std::move(Own)});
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
      Entry->second =
          compile(*Entry->first.first, Entry->first.second, Depth::Device);
      Request.report(Step, ++Done, Known.size());
    });
  Workers.wait();

  Measurements Results;
  for (auto Entry : Wanted)
    Results[Entry->first.first] = Entry->second;
  return Results;
}

std::map<const Summary *, Reason> Trials::rejectedOriginals() const {
  std::map<const Summary *, Reason> Rejected;
  for (const auto &[Tried, Result] : Known)
    if (Tried.second.empty() && !Result.Errors.empty() && !Result.BrokeDown)
      Rejected[Tried.first] = Result.Errors.front();
  return Rejected;
}

} // namespace cuahead
