//   for (...; i != n; ...)             for (...; i != n && i < 8; ...)
//   for (...; i < n; ++i)              for (...; i < 8; ++i) if (i < n)
//   or, to end earlier:
//                     for (...; i < 17 && (i % 4 || i < n); ++i) if (i < n)
//
// That the new test never ends the loop early is the rule's argument: another
// iteration would reach past the array.
#include "Analysis/Dependence.h"
#include "Analysis/Sameness.h"
#include "Analysis/Wrappers.h"
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

bool Comparison::gainsBound(const Stmt *Before, const Stmt *After) const {
  const Expr *Condition =
      OldFunction && isa<ForStmt, WhileStmt>(After) && loopCondition(Before)
          ? loopCondition(After)
          : nullptr;
  if (!Condition)
    return false;
  const auto *Both = dyn_cast<BinaryOperator>(essenceOf(Condition));
  return (Both && Both->getOpcode() == BO_LAnd &&
          New.isAdded(Both->getOperatorLoc())) ||
         (isa<IfStmt>(loopBody(After)) &&
          New.isAdded(loopBody(After)->getBeginLoc()));
}

/// `index < N`, where the loop's variables make the index and one of the
/// function's objects has N of what the loop accesses.
bool Comparison::isLengthTest(const Stmt *Loop, const Expr *Added) {
  const auto *Test = dyn_cast<BinaryOperator>(essenceOf(Added));
  if (!Test || Test->getOpcode() != BO_LT || !onlyComputes(Test, newCode()))
    return differ(Loop, "would gain a test that may act");
  DenseSet<Identity> Named;
  for (const NamedDecl *Each : declarationsNamedIn(Loop))
    Named.insert(Old.identify(Each));
  if (!all_of(declarationsNamedIn(Test->getLHS()), [&](const NamedDecl *Each) {
        return Counters.contains(Each) || Named.contains(New.identify(Each));
      }))
    return differ(Loop, "would gain a test that names another declaration");
  std::set<int64_t> Sizes;
  forEach<Expr>(OldFunction->getBody(), [&](const Expr *Object) {
    if (Object->isGLValue())
      Sizes.insert(sizeOf(Object->getType(), Old.Context));
  });
  for (const ParmVarDecl *Each : NewFunction->parameters())
    Sizes.insert(sizeOf(Each->getType().getNonReferenceType(), New.Context));
  int64_t Length = constantValue(Test->getRHS(), New.Context).value_or(0);
  return (Length > 0 &&
          findFirst<Expr>(
              loopBody(Loop),
              [&](const Expr *Access) {
                if (auto Element = asWrappedElement(Access, oldCode()))
                  return Length * sizeOf(Access->getType(), Old.Context) ==
                         sizeOf(Element->Member ? Element->Member->getType()
                                                : Element->Object->getType(),
                                Old.Context);
                const Expr *Pointer = accessedPointer(Access);
                return Pointer && Pointer->getType()->isPointerType() &&
                       Sizes.contains(
                           Length * sizeOf(Pointer->getType()->getPointeeType(),
                                           Old.Context));
              })) ||
         differ(Loop, "would gain a bound that is no array's length");
}

bool Comparison::sameBoundedLoop(const Stmt *Before, const Stmt *After) {
  const auto *For = dyn_cast<ForStmt>(Before);
  if (For && (!sameBlock(For->getInit(), cast<ForStmt>(After)->getInit()) ||
              !sameBlock(For->getInc(), cast<ForStmt>(After)->getInc())))
    return false;
  const auto *Guarded = dyn_cast<IfStmt>(loopBody(After));
  if (!Guarded || !New.isAdded(Guarded->getBeginLoc())) {
    const auto *Both = cast<BinaryOperator>(essenceOf(loopCondition(After)));
    return sameBlock(loopCondition(Before), Both->getLHS()) &&
           isLengthTest(Before, Both->getRHS()) &&
           sameBlock(loopBody(Before), loopBody(After));
  }
  // Once the old test fails it must stay false, and the counter go unseen.
  const Body &Code = oldCode();
  std::optional<CountedLoop> Counted = asCountedLoop(Before, Code);
  if (!Counted || !Counted->Counter.InHeader || !Counted->Walkers.empty() ||
      Counted->descends() || Counted->Test == BO_NE ||
      Code.declaration(Counted->Counter.Variable) != Counted->Init ||
      !LoopValues(Code, Before, nullptr).ofValue(Counted->Bound).invariant())
    return differ(Before, "would run on after its test fails");
  if (Guarded->getElse())
    return differ(Before, "would take an 'else' that is not its own");
  const Expr *Length = loopCondition(After);
  // It may also end wherever the old test has failed.
  if (const auto *Both = dyn_cast<BinaryOperator>(essenceOf(Length));
      Both && Both->getOpcode() == BO_LAnd) {
    const auto *Either = dyn_cast<BinaryOperator>(essenceOf(Both->getRHS()));
    if (!Either || Either->getOpcode() != BO_LOr ||
        !onlyComputes(Either, newCode()) ||
        !sameBlock(loopCondition(Before), Either->getRHS()))
      return differ(Before, "would gain a test that may end it early");
    Length = Both->getLHS();
  }
  return sameBlock(loopCondition(Before), Guarded->getCond()) &&
         isLengthTest(Before, Length) &&
         sameBlock(loopBody(Before), Guarded->getThen());
}

} // namespace cuahead
