#include "Plan/Screen.h"
#include "Plan/Objections.h"
#include "Rules/Rules.h"
#include "Validate/Validate.h"
#include "llvm/Support/ThreadPool.h"
#include <deque>

using namespace llvm;

namespace cuahead {
namespace {

using Batch = std::vector<const Candidate *>;
/// The members of a batch that edit each file.
using PositionsByFile = std::map<Name, std::set<size_t>>;
using Rejections = std::map<const Candidate *, Reason>;

/// Finds the rewrites that one unit cannot take.
class UnitScreen {
public:
  UnitScreen(const Summary &Unit, const PlanRequest &Request, Trials &Compiler)
      : Unit(Unit), Request(Request), Compiler(Compiler) {
    for (const Dependency &Each : Unit.Dependencies)
      Read.insert(Each.File);
  }

  Rejections run(const Batch &Active, const PositionsByFile &Editing) && {
    std::set<size_t> Positions;
    for (Name File : Read)
      if (auto Found = Editing.find(File); Found != Editing.end())
        Positions.insert(Found->second.begin(), Found->second.end());
    Batch Own;
    for (size_t Position : Positions)
      Own.push_back(Active[Position]);
    admit(Own);
    return std::move(Rejected);
  }

private:
  Edits editsHere(ArrayRef<const Candidate *> Candidates) const {
    Edits Own;
    for (const Candidate *Each : Candidates)
      copy_if(
          Each->Report.Changes, std::back_inserter(Own),
          [&](const Edit &Change) { return Read.contains(Change.Range.File); });
    return Own;
  }

  /// Each is judged beside those that were admitted before it, so that two
  /// which are right only apart are told too.
  Differences objectionsTo(const Batch &Tried) const {
    Batch All = Admitted;
    append_range(All, Tried);
    Edits Changes = editsHere(All);
    Differences Found = validate(
        Unit, {Request.Originals, Request.Unsaved, Changes, Request.Reused});
    // The tuner builds what it tries, and `fix` checks what it keeps.
    if (!Found.empty() || !Request.Verify || Request.ForTuning)
      return Found;
    Compiled After = Compiler.compile(Unit, Changes, {Depth::Host});
    if (After.Errors.empty() && After.Warnings.empty())
      return {};
    // With flags that do not build the host code, there is nothing to compare.
    Compiled Before = Compiler.compile(Unit, {}, {Depth::Host});
    if (std::optional<Reason> Why =
            Before.Errors.empty() || Before.BrokeDown
                ? complaint(Before, After, "the host compiler")
                : std::nullopt)
      return {Difference{*Why}};
    return {};
  }

  void admit(const Batch &Tried) {
    Differences Found = Tried.empty() ? Differences() : objectionsTo(Tried);
    if (Found.empty())
      return append_range(Admitted, Tried);
    if (Tried.size() == 1) {
      Rejected[Tried.front()] = Found.front().Why;
      return;
    }
    Batch Far;
    std::map<Span, Batch> Near;
    for (const Candidate *Each : Tried) {
      auto Blamed = find_if(Found, [&](const Difference &One) {
        return any_of(Each->Report.Changes, [&](const Edit &Change) {
          return One.Within.contains(Change.Range);
        });
      });
      (Blamed == Found.end() ? Far : Near[Blamed->Within]).push_back(Each);
    }
    if (Near.empty())
      return admitByHalves(Tried);
    admit(Far);
    admitSideBySide(Near);
  }

  static std::array<Batch, 2> halvesOf(ArrayRef<const Candidate *> Whole) {
    return {Whole.take_front(Whole.size() / 2),
            Whole.drop_front(Whole.size() / 2)};
  }

  void admitByHalves(const Batch &Tried) {
    for (const Batch &Half : halvesOf(Tried))
      admit(Half);
  }

  /// Halves the rewrites of every function at once, since each try is a parse.
  void admitSideBySide(const std::map<Span, Batch> &ByFunction) {
    std::map<Span, std::deque<Batch>> Waiting;
    for (const auto &[Function, Own] : ByFunction)
      Waiting[Function] = {Own};
    while (!Waiting.empty()) {
      Batch Round;
      for (const auto &Queue : make_second_range(Waiting))
        append_range(Round, Queue.front());
      Differences Found = objectionsTo(Round);
      bool Located = all_of(Found, [&](const Difference &One) {
        return Waiting.contains(One.Within);
      });
      for (auto &[Function, Queue] : Waiting) {
        Batch Own = std::move(Queue.front());
        Queue.pop_front();
        auto Blamed = find_if(Found, [&](const Difference &One) {
          return One.Within == Function;
        });
        if (!Located)
          admitByHalves(Own);
        else if (Blamed == Found.end())
          append_range(Admitted, Own);
        else if (Own.size() == 1)
          Rejected[Own.front()] = Blamed->Why;
        else {
          auto [First, Second] = halvesOf(Own);
          Queue.insert(Queue.begin(), {First, Second});
        }
      }
      std::erase_if(Waiting,
                    [](const auto &Entry) { return Entry.second.empty(); });
    }
  }

  const Summary &Unit;
  const PlanRequest &Request;
  Trials &Compiler;
  std::set<Name> Read;
  Batch Admitted;
  Rejections Rejected;
};

} // namespace

std::map<size_t, Reason> screen(ArrayRef<Candidate> Candidates,
                                const PlanRequest &Request, Trials &Compiler) {
  // Of two that do not agree, the loop's rewrite is worth more.
  Batch Active;
  for (Stage When : {Stage::Loops, Stage::Expressions, Stage::Kernels})
    for (const Candidate &Each : Candidates)
      if (Each.active() && rule(Each.Offer->Origin).When == When)
        Active.push_back(&Each);

  PositionsByFile Editing;
  for (auto [Position, Each] : enumerate(Active))
    for (const Edit &Change : Each->Report.Changes)
      Editing[Change.Range.File].insert(Position);

  ArrayRef<const Summary *> Units = Request.Known->Units;
  std::vector<Rejections> ByUnit(Units.size());
  DefaultThreadPool Workers(hardware_concurrency(Request.Jobs));
  std::atomic<unsigned> Done = 0;
  if (Active.empty())
    return {};
  Request.report("validating", 0, Units.size());
  for (size_t Index = 0; Index < Units.size(); ++Index)
    Workers.async([&, Index] {
      if (!Units[Index]->failed() && !Request.Unedited.contains(Units[Index]))
        ByUnit[Index] =
            UnitScreen(*Units[Index], Request, Compiler).run(Active, Editing);
      Request.report("validating", ++Done, Units.size());
    });
  Workers.wait();

  std::map<size_t, Reason> All;
  for (const Rejections &Own : ByUnit)
    for (const auto &[Each, Why] : Own)
      All.emplace(Each - Candidates.begin(),
                  Reason{Why.Where ? Why.Where : Each->Report.Where, Why.Text});
  return All;
}

} // namespace cuahead
