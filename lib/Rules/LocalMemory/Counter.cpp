#include "Rules/LocalMemory/Counter.h"

using namespace clang;

namespace cuahead::local {

static std::optional<int64_t> stepOf(const Expr *Change,
                                     const ASTContext &Context) {
  if (const auto *Unary = dyn_cast<UnaryOperator>(Change))
    return Unary->isIncrementOp() ? 1 : -1;
  const auto *Binary = cast<BinaryOperator>(Change);
  const Expr *Amount = Binary->getRHS();
  BinaryOperatorKind Operation = Binary->getOpcode();
  if (const auto *Sum = dyn_cast<BinaryOperator>(Amount->IgnoreParenImpCasts());
      Sum && Operation == BO_Assign && Sum->isAdditiveOp() &&
      namedVariable(Sum->getLHS()) == namedVariable(Binary->getLHS())) {
    Amount = Sum->getRHS();
    Operation = Sum->getOpcode() == BO_Add ? BO_AddAssign : BO_SubAssign;
  }
  std::optional<int64_t> Step = constantValue(Amount, Context);
  if (!Step || *Step <= 0 ||
      (Operation != BO_AddAssign && Operation != BO_SubAssign))
    return std::nullopt;
  return Operation == BO_AddAssign ? *Step : -*Step;
}

/// The value that `Node`, a declaration or an assignment, gives `Variable`.
static const Expr *valueGiven(const Stmt *Node, const VarDecl *Variable) {
  if (const auto *Group = dyn_cast_or_null<DeclStmt>(Node))
    return llvm::is_contained(Group->decls(), Variable) ? Variable->getInit()
                                                        : nullptr;
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(bare(Node));
  if (Binary && Binary->isCommaOp()) {
    const Expr *Last = valueGiven(Binary->getRHS(), Variable);
    return Last ? Last : valueGiven(Binary->getLHS(), Variable);
  }
  return Binary && Binary->getOpcode() == BO_Assign &&
                 namedVariable(Binary->getLHS()) == Variable
             ? Binary->getRHS()
             : nullptr;
}

/// Looks at the loop's own initialiser, then back through its block.
static const Expr *valueOnEntry(const Body &Code, const Stmt *Loop,
                                const VarDecl *Variable,
                                const Expressions &Changes) {
  const Stmt *Whole = Loop;
  if (isa_and_nonnull<AttributedStmt>(Code.parent(Loop)))
    Whole = Code.parent(Loop);
  SmallVector<const Stmt *> Earlier;
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(Code.parent(Whole)))
    Earlier.append(Block->body_begin(), llvm::find(Block->body(), Whole));
  if (const auto *For = dyn_cast<ForStmt>(Loop); For && For->getInit())
    Earlier.push_back(For->getInit());
  for (const Stmt *Node : llvm::reverse(Earlier)) {
    int64_t Inside = llvm::count_if(
        Changes, [&](auto *Change) { return Code.encloses(Node, Change); });
    if (const Expr *Value = valueGiven(Node, Variable))
      return Inside == !isa<DeclStmt>(Node) ? Value : nullptr;
    if (Inside || isa<SwitchCase>(Node) ||
        findFirst<LabelStmt>(Node, [](auto *) { return true; }))
      break;
  }
  return nullptr;
}

std::optional<Counter> counterOf(const Body &Code, const Stmt *Loop,
                                 const VarDecl *Variable) {
  std::optional<Expressions> Changes =
      Variable ? Code.changes(Variable) : std::nullopt;
  if (!Changes || Code.encloses(loopBody(Loop), Code.declaration(Variable)))
    return std::nullopt;
  const auto *For = dyn_cast<ForStmt>(Loop);
  Counter Found{Variable};
  for (const Expr *Change : *Changes) {
    if (!Code.encloses(Loop, Change) ||
        (For && Code.encloses(For->getInit(), Change)))
      continue;
    std::optional<int64_t> Step = stepOf(Change, Code.Context);
    if (Found.Change || !Step)
      return std::nullopt;
    Found.Change = Change;
    Found.Step = *Step;
  }
  if (!Found.Change)
    return std::nullopt;
  for (const Stmt *Node = Found.Change; Code.parent(Node) != Loop;
       Node = Code.parent(Node))
    if (!Code.runsWithParent(Node))
      return std::nullopt;
  Found.InIncrement = For && Code.encloses(For->getInc(), Found.Change);
  Found.Start = valueOnEntry(Code, Loop, Variable, *Changes);
  return Found;
}

Expressions conjuncts(const Expr *Condition) {
  if (!Condition)
    return {};
  const auto *And = dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts());
  if (!And || And->getOpcode() != BO_LAnd)
    return {Condition->IgnoreParenImpCasts()};
  Expressions All = conjuncts(And->getLHS());
  All.append(conjuncts(And->getRHS()));
  return All;
}

std::optional<int64_t> constantTrips(const Body &Code, const Stmt *Loop) {
  std::optional<int64_t> Fewest;
  for (const Expr *Test : conjuncts(loopCondition(Loop))) {
    const auto *Compare = dyn_cast<BinaryOperator>(Test);
    if (!Compare || !Compare->isComparisonOp())
      continue;
    auto Count = counterOf(Code, Loop, namedVariable(Compare->getLHS()));
    auto Start = constantValue(Count ? Count->Start : nullptr, Code.Context);
    auto End = constantValue(Compare->getRHS(), Code.Context);
    if (!Start || !End || !llvm::isInt<48>(*Start) || !llvm::isInt<48>(*End))
      continue;
    int64_t Distance = Count->Step > 0 ? *End - *Start : *Start - *End;
    Distance += Compare->getOpcode() == BO_LE || Compare->getOpcode() == BO_GE;
    int64_t Trips = llvm::divideCeilSigned(Distance, std::abs(Count->Step));
    Fewest = std::min(Fewest.value_or(Trips), Trips);
  }
  return Fewest;
}

} // namespace cuahead::local
