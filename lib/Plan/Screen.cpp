#include "Plan/Screen.h"
#include "Plan/Objections.h"
#include "Plan/Trials.h"
#include "Rules/Rules.h"
#include "Validate/Validate.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace cuahead {
namespace {

using Batch = std::vector<const Candidate *>;
using Rejections = std::map<const Candidate *, Reason>;

/// Finds the rewrites that one unit cannot take.
class UnitScreen {
public:
  UnitScreen(const Summary &Unit, const PlanRequest &Request)
      : Unit(Unit), Request(Request) {
    for (const Dependency &Each : Unit.Dependencies)
      Read.insert(Each.File);
  }

  Rejections run(Batch Active) && {
    erase_if(Active,
             [&](const Candidate *Each) { return editsHere(Each).empty(); });
    if (!Active.empty())
      admit(Active);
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

  std::optional<Difference> objection(const Edits &Changes) const {
    if (auto Found = validate(Unit, {Request.Originals, Request.Unsaved,
                                     Changes, Request.Reused}))
      return Found;
    if (!Request.Verify)
      return std::nullopt;
    Compiled After = compileWith(Unit, Changes, Request, Depth::Host);
    if (After.Errors.empty() && After.Warnings.empty())
      return std::nullopt;
    // With flags that do not build the host code, there is nothing to compare.
    Compiled Before = compileWith(Unit, {}, Request, Depth::Host);
    std::optional<Reason> Why =
        Before.Errors.empty() ? complaint(Before, After, "the host compiler")
                              : std::nullopt;
    return Why ? std::optional(Difference{*Why}) : std::nullopt;
  }

  /// Each is judged beside those that were admitted before it, so that two
  /// which are right only apart are told too.
  void admit(const Batch &Tried) {
    Batch All = Admitted;
    append_range(All, Tried);
    std::optional<Difference> Found = objection(editsHere(All));
    if (!Found) {
      Admitted = std::move(All);
      return;
    }
    if (Tried.size() == 1) {
      Rejected[Tried.front()] = Found->Why;
      return;
    }
    Batch Far, Near;
    for (const Candidate *Each : Tried)
      (any_of(Each->Report.Changes,
              [&](const Edit &Change) {
                return Found->Within.contains(Change.Range);
              })
           ? Near
           : Far)
          .push_back(Each);
    if (Far.empty() || Near.empty()) {
      Far = ArrayRef(Tried).take_front(Tried.size() / 2);
      Near = ArrayRef(Tried).drop_front(Tried.size() / 2);
    }
    admit(Far);
    admit(Near);
  }

  const Summary &Unit;
  const PlanRequest &Request;
  std::set<Name> Read;
  Batch Admitted;
  Rejections Rejected;
};

} // namespace

std::map<size_t, Reason> screen(ArrayRef<Candidate> Candidates,
                                const PlanRequest &Request) {
  // Of two that do not agree, the loop's rewrite is worth more.
  Batch Active;
  for (Stage When : {Stage::Loops, Stage::Expressions})
    for (const Candidate &Each : Candidates)
      if (Each.active() && rule(Each.Offer->Origin).When == When)
        Active.push_back(&Each);

  ArrayRef<const Summary *> Units = Request.Known->Units;
  std::vector<Rejections> ByUnit(Units.size());
  DefaultThreadPool Workers(hardware_concurrency(Request.Jobs));
  for (size_t Index = 0; Index < Units.size(); ++Index)
    if (!Active.empty() && !Units[Index]->failed())
      Workers.async([&, Index] {
        ByUnit[Index] = UnitScreen(*Units[Index], Request).run(Active);
      });
  Workers.wait();

  std::map<size_t, Reason> All;
  for (const Rejections &Own : ByUnit)
    for (auto [Each, Why] : Own)
      All.emplace(Each - Candidates.begin(),
                  Reason{Why.Where ? Why.Where : Each->Report.Where, Why.Text});
  return All;
}

} // namespace cuahead
