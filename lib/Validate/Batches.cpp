//   for (i = t; i < n; i += s)     for (i = t; i < n;) {
//     sum += a[i];                   first = i;
//                                    for (k = 0; k < 4 && i < n; ++k, i += s)
//                                      a_batch[k] = a[i];
//                                    i = first;
//                                    for (k = 0; k < 4 && i < n; ++k, i += s)
//                                      sum += a_batch[k];
//                                  }
#include "Analysis/Sameness.h"
#include "Validate/Lookahead.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

class Comparison::Batching : Lookahead {
public:
  using Lookahead::Lookahead;

  bool run(const Stmt *After) {
    const auto *Was = dyn_cast<ForStmt>(Counted.Node),
               *Is = dyn_cast<ForStmt>(After);
    if (Counted.Node->getStmtClass() != After->getStmtClass() ||
        (Is &&
         (Is->getInc() || !Outer.sameBlock(Was->getInit(), Is->getInit()))) ||
        !Outer.sameValue(loopCondition(Counted.Node), loopCondition(After)) ||
        !hasFixedTrips())
      return fail();
    std::vector<const Stmt *> List = Outer.listOf(loopBody(After), New);
    Statements Left = List;
    if (!readDeclarations(Left) || Left.empty() ||
        !readLoads(Left.consume_front()))
      return fail();
    while (!Left.empty() && isa<BinaryOperator>(Left.front()))
      if (!readWayBack(cast<BinaryOperator>(Left.consume_front())))
        return fail();
    if (!Advanced.empty() ||
        !all_of(Walkers, [&](const VarDecl *Each) { return keepsPace(Each); }))
      return Outer.differ(Counted.Node,
                          "would not go back to the start of its batch");

    const VarDecl *Sum =
        Left.size() == 3 ? declaredBy(Left.consume_front()) : nullptr;
    Expressions Updates;
    const ForStmt *Turns = Left.size() == (Sum ? 2 : 1)
                               ? readHeader(Left.front(), Updates)
                               : nullptr;
    if (!Turns || (Sum && !readSum(*Sum, Left.back())))
      return fail();
    Expressions OldUpdates =
        operandsOf(Was ? Was->getInc() : nullptr, BO_Comma);
    return (equal(OldUpdates, Updates,
                  [&](const Expr *First, const Expr *Second) {
                    return Outer.sameValue(First, Second);
                  }) ||
            Outer.differ(Counted.Node, "would take other steps")) &&
           Outer.sameBlock(Counted.Body, Turns->getBody());
  }

private:
  /// Both inner loops must come to the same trips.
  bool hasFixedTrips() {
    if (findExit(Counted.Node, Code))
      return Outer.differ(Counted.Node,
                          "would load for iterations that it may not reach");
    return Counted.Bound &&
           all_of(std::array{Counted.Bound, Counted.Counter.Amount},
                  [&](const Expr *Part) {
                    return !Part || Values.ofValue(Part).invariant() ||
                           Outer.differ(
                               Part, "would be evaluated before its iteration");
                  });
  }

  bool readSize(const VarDecl &Declared, const ConditionalOperator &Choice) {
    Size = &Declared;
    return constantValue(Choice.getTrueExpr(), New.Context) > 0 &&
           constantValue(Choice.getFalseExpr(), New.Context) == 1 &&
           Outer.mayBeTested(Counted.Node, Choice.getCond());
  }

  bool readDeclarations(Statements &Left) {
    for (; !Left.empty() && declaredBy(Left.front());
         Left = Left.drop_front()) {
      const VarDecl &Declared = *declaredBy(Left.front());
      if (!Declared.hasLocalStorage() || Declared.getType()->isReferenceType())
        return false;
      if (Declared.getType()->isArrayType())
        continue;
      const Expr *Value = initialValueOf(&Declared);
      if (const auto *Choice = dyn_cast_or_null<ConditionalOperator>(Value)) {
        if (!readSize(Declared, *Choice))
          return false;
      } else if (isa_and_nonnull<DeclRefExpr>(Value) &&
                 Declared.getType().isConstQualified()) {
        Saved[&Declared] = New.identify(namedVariable(Value));
      } else if (const Expr *Once = Value ? moveLoad(Value, nullptr, Declared,
                                                     Declared.getType())
                                          : nullptr;
                 !Once || Values.ofAddress(Once).varies()) {
        return false;
      }
    }
    return true;
  }

  /// `for (int k = 0; k < 4 && k < batch && TEST; ++k, UPDATES)`
  const ForStmt *readHeader(const Stmt *Node, Expressions &Updates) {
    const auto *For = dyn_cast<ForStmt>(Node);
    const VarDecl *Slot =
        For && For->getInit() ? declaredBy(For->getInit()) : nullptr;
    if (!Slot || !Slot->hasInit() ||
        constantValue(Slot->getInit(), New.Context) != 0)
      return nullptr;
    Outer.BatchSlot = Slot;
    auto LimitOf = [&](const Expr *Test) -> const Expr * {
      const auto *Less = dyn_cast<BinaryOperator>(Test);
      return Less && Less->getOpcode() == BO_LT &&
                     namedVariable(Less->getLHS()) == Slot
                 ? Less->getRHS()
                 : nullptr;
    };
    Expressions Tests = operandsOf(For->getCond(), BO_LAnd);
    Updates = operandsOf(For->getInc(), BO_Comma);
    std::optional<Advance> Next =
        Updates.empty() ? std::nullopt : advanceOf(Updates.front());
    if (Tests.size() != (Size ? 3 : 2) || !LimitOf(Tests.front()) ||
        (Size && namedVariable(LimitOf(Tests[1])) != Size) || !Next ||
        Next->Variable != Slot || Next->constantStep(New.Context) != 1 ||
        !Outer.sameValue(loopCondition(Counted.Node)->IgnoreParenImpCasts(),
                         Tests.back()))
      return nullptr;
    Updates.erase(Updates.begin());
    int64_t Own =
        constantValue(LimitOf(Tests.front()), New.Context).value_or(0);
    return Own > 0 && Count.value_or(Own) == Own && (Count = Own) ? For
                                                                  : nullptr;
  }

  bool readUpdate(const Expr *After) {
    const Expr *Before = Outer.originalIn(Counted.Node, After);
    std::optional<Advance> Step = pitchedAdvanceOf(Before);
    return Step && Outer.sameValue(Before, After) &&
           Stepped.insert(Step->Variable) && Advanced.insert(Step->Variable);
  }

  const Stmt *readFill(const Stmt *Node) {
    const auto *If = dyn_cast<IfStmt>(Node);
    SmallVector<Write, 1> Made = writesOf(bare(If ? If->getThen() : Node));
    const auto *Slot =
        Made.size() == 1 && Made.front().Target && Made.front().Source
            ? dyn_cast<ArraySubscriptExpr>(Made.front().Target)
            : nullptr;
    const VarDecl *Array = Slot ? namedVariable(Slot->getBase()) : nullptr;
    const ConstantArrayType *Type =
        Array ? New.Context.getAsConstantArrayType(Array->getType()) : nullptr;
    if (!Type || Type->getSExtSize() != Count ||
        !New.isAdded(Array->getLocation()) || Outer.Loaded.contains(Array) ||
        namedVariable(Slot->getIdx()) != Outer.BatchSlot ||
        (If && If->getElse()))
      return nullptr;
    return moveLoad(essenceOf(Made.front().Source),
                    If ? If->getCond() : nullptr, *Array,
                    Type->getElementType());
  }

  /// Its statements keep the order that they have in the body.
  bool readLoads(const Stmt *Node) {
    Expressions Updates;
    const ForStmt *For = readHeader(Node, Updates);
    if (!For || !all_of(Updates, [&](const Expr *Each) {
          const Expr *Before = Outer.originalIn(Counted.Node, Each);
          return readUpdate(Each) && (Before == Counted.Counter.Update ||
                                      !Code.encloses(Counted.Body, Before));
        }))
      return false;
    unsigned Reached = 0;
    for (const Stmt *Each : statementsOf(For->getBody())) {
      const Stmt *Before = originalStep(Each);
      if (Before ? !moveStep(Before, Each)
          : New.isAdded(Each->getBeginLoc())
              ? !(Before = readFill(Each))
              : !isa<Expr>(Each) ||
                    !(Before = Outer.originalIn(Counted.Body,
                                                essenceOf(cast<Expr>(Each)))) ||
                    !readUpdate(essenceOf(cast<Expr>(Each))))
        return false;
      unsigned Position = Old.Source.extent(Before->getSourceRange()).Begin;
      if (std::exchange(Reached, Position) > Position)
        return false;
    }
    return Stepped.contains(Counted.Counter.Variable);
  }

  /// `i = first;`
  bool readWayBack(const BinaryOperator *Assignment) {
    auto Copy = Saved.find(namedVariable(Assignment->getRHS()));
    return Assignment->getOpcode() == BO_Assign && Copy != Saved.end() &&
           Copy->second == New.identify(namedVariable(Assignment->getLHS())) &&
           Advanced.remove_if([&](const VarDecl *Each) {
             return Old.identify(Each) == Copy->second;
           });
  }

  bool keepsPace(const VarDecl *Walker) const {
    std::optional<Advance> Walk = Values.walkOf(Walker);
    return Walk && Stepped.contains(Walker) != advancesInOneLoad(*Walk);
  }

  /// `float sum = out[j];` before the body's turn, and `out[j] = sum;` after
  /// it.
  bool readSum(const VarDecl &Sum, const Stmt *Store) {
    const Expr *Value = initialValueOf(&Sum);
    const Expr *Before =
        Value ? Outer.originalIn(Counted.Body, Value) : nullptr;
    SmallVector<Write, 1> Made = writesOf(bare(Store));
    if (!Before || Made.size() != 1 ||
        namedVariable(Made.front().Source) != &Sum ||
        !Outer.sameValue(Before, Sum.getInit()) ||
        !Outer.sameValue(Before, Made.front().Target) ||
        !Outer.sameType(Before, Sum.getType()) ||
        !Values.ofAddress(Before).invariant())
      return false;
    Outer.Loaded[&Sum] = {Before, {}, Counted.Node, /*StoredBack=*/true};
    return findFirst(Counted.Body, [&](const Stmt *Node) {
      return any_of(writesOf(Node),
                    [&](const Write &Each) {
                      return Each.Target &&
                             areSame(Each.Target, Before, Old.Source);
                    }) &&
             runsInEveryIteration(Node, Counted.Node, Code);
    });
  }

  /// The variable that is the batch's size or 1, and that size.
  const VarDecl *Size = nullptr;
  std::optional<int64_t> Count;
  /// The copies that are made at its start, and of what.
  DenseMap<const VarDecl *, Identity> Saved;
  /// What the loads' loop advances, and those that have not gone back yet.
  Variables Stepped, Advanced;
};

bool Comparison::isBatchedLoop(const Stmt *After) const {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(loopBody(After));
  return OldFunction && Block && New.isAdded(Block->getLBracLoc()) &&
         any_of(listOf(Block, New), [&](const Stmt *Each) {
           return isa<ForStmt>(Each) && New.isAdded(Each->getBeginLoc());
         });
}

bool Comparison::sameBatchedLoop(const Stmt *Before, const Stmt *After) {
  std::optional<CountedLoop> Counted = asCountedLoop(Before, oldCode());
  if (!Counted || Ahead)
    return differ(Before, "would become another statement");
  Ahead = Before;
  bool Same = Batching(*this, *Counted).run(After);
  Ahead = nullptr;
  return Same;
}

} // namespace cuahead
