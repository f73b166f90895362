// Tells a loop that waits for memory to change from one that only tests it.
#include "Analysis/Callees.h"
#include "Rules/Warnings/Tracer.h"

using namespace clang;

namespace cuahead::warnings {

static void addConjuncts(TermId Test, const Terms &Numbers,
                         std::set<TermId> &Found) {
  const Term &Outer = Numbers[Test];
  if (Outer.Is != Term::Kind::Select || Outer.C != Zero) {
    Found.insert(Test);
    return;
  }
  addConjuncts(Outer.A, Numbers, Found);
  addConjuncts(Outer.B, Numbers, Found);
}

/// The loads that the terms are made from, but not those in their addresses.
static std::vector<TermId> loadsIn(const std::set<TermId> &Roots,
                                   const Terms &Numbers) {
  llvm::SetVector<TermId> Met(llvm::from_range, Roots);
  std::vector<TermId> Loads;
  for (size_t Next = 0; Next < Met.size(); ++Next)
    if (const Term &Each = Numbers[Met[Next]]; Each.Is == Term::Kind::Load)
      Loads.push_back(Met[Next]);
    else
      Met.insert_range(std::array{Each.A, Each.B, Each.C});
  return Loads;
}

/// Whether nothing but its test ends it, and it changes no variable of that.
static bool hasFixedTest(const Stmt &Loop) {
  Variables Tested = namedVariables(loopCondition(&Loop));
  return !findFirst(&Loop, [&](const Stmt *Node) {
    return isa<BreakStmt, ReturnStmt, CallExpr>(Node) ||
           (assignedBy(Node) &&
            Tested.contains(namedVariable(wholeObject(assignedBy(Node)))));
  });
}

/// Whether its text changes one variable at most, and calls only what waits or
/// loads.
static bool onlyCounts(const Stmt &Loop, const SourceText &Source) {
  Variables Changed;
  return !findFirst(&Loop, [&](const Stmt *Node) {
    if (const Expr *Target = assignedBy(Node)) {
      Changed.insert(namedVariable(Target));
      return Changed.size() > 1 || !Changed.front();
    }
    const auto *Call = dyn_cast<CallExpr>(Node);
    if (!Call || !Call->getDirectCallee())
      return Call || isa<AsmStmt>(Node);
    ApiModel Model =
        modelOf(*Call->getDirectCallee(), Source).value_or(ApiModel());
    return Model.Effect != Behaviour::Read && Model.Causes != Event::Wait &&
           Model.Causes != Event::Fence;
  });
}

std::optional<size_t> Tracer::findPoll(const Stmt &Loop, const Trip &First,
                                       const Trip &Second) const {
  std::set<TermId> Before, Repeated;
  for (TermId Test : First.Tests)
    addConjuncts(Test, Numbers, Before);
  for (TermId Test : Second.Tests)
    addConjuncts(Test, Numbers, Repeated);
  const bool AllRepeat = !std::erase_if(
      Repeated, [&](TermId Test) { return !Before.contains(Test); });
  std::vector<TermId> Loads = loadsIn(Repeated, Numbers);
  llvm::erase_if(Loads, [&](TermId Load) {
    return Reads.lookup(Load) < Second.FirstStep;
  });
  if (Loads.size() != 1 || First.Cells.size() != Second.Cells.size())
    return std::nullopt;
  const size_t Poll = Reads.lookup(Loads.front());

  unsigned Counters = 0, Others = 0;
  for (auto [Old, New] : llvm::zip(First.Cells, Second.Cells)) {
    std::optional<int64_t> From = Numbers.constantOf(Old.Value.Number),
                           To = Numbers.constantOf(New.Value.Number);
    if (Old != New)
      ++(From && To && (*To - 1 == *From || *To + 1 == *From) ? Counters
                                                              : Others);
  }
  const bool Endless =
      AllRepeat && (Counters + Others == 0 || hasFixedTest(Loop));
  // One that gives up does nothing but count its tries.
  const bool Idle =
      Counters <= 1 && Others == 0 && onlyCounts(Loop, Source) &&
      llvm::all_of(llvm::drop_begin(Made.Steps, Second.FirstStep),
                   [&](const Step &Each) {
                     return !Each.accesses() || &Each == &Made.Steps[Poll];
                   });
  return Endless || Idle ? std::optional(Poll) : std::nullopt;
}

} // namespace cuahead::warnings
