#include "Validate/Lookahead.h"
#include "Analysis/Sameness.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

const Expr *Comparison::originalIn(const Stmt *Before,
                                   const Expr *After) const {
  auto Anchor = [](const Expr *Value) {
    return isa<UnaryOperator, BinaryOperator>(Value) ? Value->getExprLoc()
                                                     : Value->getEndLoc();
  };
  // In `a = b[i]` on classes, two calls of operators end at the same token.
  auto OperatorOf = [](const Expr *Value) {
    const auto *Call = dyn_cast<CXXOperatorCallExpr>(Value);
    return Call ? Call->getOperator() : OO_None;
  };
  return findFirst<Expr>(Before, [&](const Expr *Each) {
    return Each->getStmtClass() == After->getStmtClass() &&
           OperatorOf(Each) == OperatorOf(After) &&
           Old.identify(Anchor(Each)) == New.identify(Anchor(After));
  });
}

const Stmt *Comparison::Lookahead::originalStep(const Stmt *After) const {
  for (const VarDecl *Named : namedVariables(Counted.Body))
    for (const Stmt *Step : Values.stepsOf(Named))
      if (Old.identify(Step->getBeginLoc()) ==
          New.identify(After->getBeginLoc()))
        return Step;
  return nullptr;
}

bool Comparison::Lookahead::moveStep(const Stmt *Before, const Stmt *After) {
  if (!Steps.empty() && !Old.Source.Sources.isBeforeInTranslationUnit(
                            Steps.back()->getBeginLoc(), Before->getBeginLoc()))
    return fail();
  Steps.push_back(Before);
  bool Known = true;
  forEach(Before, [&](const Stmt *Node) {
    const auto *If = dyn_cast<IfStmt>(Node);
    const auto *Assignment = dyn_cast<BinaryOperator>(Node);
    const Expr *Value = If                    ? If->getCond()
                        : isa<DeclStmt>(Node) ? writesOf(Node).front().Source
                        : Assignment && Assignment->isAssignmentOp()
                            ? Assignment->getRHS()
                            : nullptr;
    Known = Known &&
            (!Value || (onlyComputes(Value, Code) &&
                        isKnownAhead(Values.ofValueIn(Before, Value), Before)));
  });
  const auto *Group = dyn_cast<DeclStmt>(Before);
  return Known && Outer.sameStatement(Before, After) &&
         (runsInEveryIteration(Before, Counted.Node, Code) ||
          Outer.differ(Group ? writesOf(Group).front().Source : Before,
                       "would be evaluated in other iterations"));
}

bool Comparison::Lookahead::isKnownAhead(const Dependence &From,
                                         const Stmt *Within) {
  Walkers.insert_range(From.Walkers);
  for (const VarDecl *Local : From.Locals)
    if (std::vector<const Stmt *> Own = Values.stepsOf(Local);
        !is_contained(Own, Within) && !all_of(Own, [&](const Stmt *Each) {
          return is_contained(Steps, Each);
        }))
      return Outer.differ(Counted.Node, "would not compute '" +
                                            Local->getName() +
                                            "' before its loads");
  return !From.Obstacle ||
         Outer.differ(From.Obstacle, "would be evaluated before its iteration");
}

/// The operands of the `&&` that an edit wrote.
void Comparison::Lookahead::splitTest(const Expr *Test,
                                      Expressions &Into) const {
  const auto *Both = dyn_cast<BinaryOperator>(essenceOf(Test));
  if (!Both || Both->getOpcode() != BO_LAnd ||
      !New.isAdded(Both->getOperatorLoc()))
    return Into.push_back(essenceOf(Test));
  splitTest(Both->getLHS(), Into);
  splitTest(Both->getRHS(), Into);
}

bool Comparison::Lookahead::sameCondition(const Condition &Before,
                                          const Expr *After) {
  if (!onlyComputes(Before.Test, Code) ||
      !isKnownAhead(Values.ofValue(Before.Test)))
    return false;
  const auto *Was = dyn_cast<BinaryOperator>(essenceOf(Before.Test)),
             *Is = dyn_cast<BinaryOperator>(After);
  if (Was && Is && Is->isEqualityOp() && New.isAdded(Is->getOperatorLoc()))
    return !Before.Holds &&
           Was->getOpcode() ==
               BinaryOperator::negateComparisonOp(Is->getOpcode()) &&
           Outer.sameValue(Was->getLHS(), Is->getLHS()) &&
           Outer.sameValue(Was->getRHS(), Is->getRHS());
  const auto *Not = dyn_cast<UnaryOperator>(After);
  bool Negated =
      Not && Not->getOpcode() == UO_LNot && New.isAdded(Not->getOperatorLoc());
  return Negated != Before.Holds &&
         Outer.sameValue(Before.Test, Negated ? Not->getSubExpr() : After);
}

const Expr *Comparison::Lookahead::moveLoad(const Expr *After, const Expr *Test,
                                            const VarDecl &Holder,
                                            QualType Type) {
  Expressions Tests;
  if (Test)
    splitTest(Test, Tests);
  const Expr *Before = Outer.originalIn(Counted.Node, Outer.loadedBy(After));
  if (!Before || !Outer.sameValue(Before, After) ||
      !Outer.sameType(Before, Type) || !isKnownAhead(Values.ofAddress(Before)))
    return nullptr;
  std::optional<Guard> Conditions = guardOf(Before, Counted.Node, Code);
  if (!Conditions || Conditions->size() != Tests.size() ||
      !all_of(zip(*Conditions, Tests), [&](const auto &Pair) {
        return sameCondition(std::get<0>(Pair), std::get<1>(Pair));
      })) {
    Outer.differ(Before, "would be loaded in other iterations");
    return nullptr;
  }
  Loads.push_back(Before);
  Outer.Loaded[&Holder] = {Before, *Conditions, Counted.Node};
  return Before;
}

bool Comparison::Lookahead::advancesInOneLoad(const Advance &Walk) const {
  return count_if(Loads,
                  [&](const Expr *Load) {
                    return Code.encloses(Load, Walk.Update);
                  }) == 1 &&
         none_of(Code.references(Walk.Variable), [&](const Expr *Named) {
           return Code.encloses(Counted.Body, Named) &&
                  !Code.encloses(Walk.Update, Named);
         });
}

bool Comparison::standsFor(const Expr *Before, const EarlyLoad &Early) {
  if (Before != Early.Original && !areSame(Before, Early.Original, Old.Source))
    return differ(Before, "would get the value of '" +
                              Old.Source.quote(Early.Original) + "'");
  if (!Early.Conditions.empty() &&
      guardOf(Before, Early.Loop, oldCode()) != Early.Conditions)
    return differ(Before, "would be loaded in other iterations");
  return Early.StoredBack || Before == Updated || Before->isPRValue() ||
         mayBeCopied(Before);
}

std::optional<bool> Comparison::sameEarlyValue(const Expr *Before,
                                               const Expr *After) {
  const auto *Slot = dyn_cast<ArraySubscriptExpr>(After);
  const VarDecl *Holder = namedVariable(Slot ? Slot->getBase()
                                        : isa<DeclRefExpr>(After) ? After
                                                                  : nullptr);
  if (auto Early = Loaded.find(Holder);
      Early != Loaded.end() &&
      Holder->getType()->isArrayType() == (Slot != nullptr))
    return (!Slot || namedVariable(Slot->getIdx()) == BatchSlot ||
            differ(Before, "would get another iteration's value")) &&
           standsFor(Before, Early->second);
  if (!Ahead)
    return std::nullopt;
  // `batch > 1 ? early : load`, where either will do.
  if (const auto *Choice = dyn_cast<ConditionalOperator>(After);
      Choice && New.isAdded(Choice->getQuestionLoc()))
    return onlyComputes(Choice->getCond(), newCode()) &&
           sameValue(Before, Choice->getTrueExpr()) &&
           sameValue(Before, Choice->getFalseExpr());
  // `a[i] += x` as `a[i] = early += x`.
  SmallVector<Write, 1> Was = writesOf(Before), Is = writesOf(After);
  if (Was.size() != 1 || Is.size() != 1 || Was.front().Source ||
      !Is.front().Source || !New.isAdded(After->getExprLoc()))
    return std::nullopt;
  Updated = essenceOf(Was.front().Target);
  bool Same = oldCode().isDiscarded(Before) &&
              sameValue(Updated, Is.front().Target) &&
              sameNode(Before, essenceOf(Is.front().Source));
  Updated = nullptr;
  return Same;
}

} // namespace cuahead
