#include "Analysis/CountedLoop.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cuahead {

static bool isCountable(QualType Type) {
  return Type->isPointerType() ||
         (Type->isIntegerType() && !Type->isBooleanType() &&
          !Type->isEnumeralType());
}

std::optional<Advance> advanceOf(const Stmt *Node) {
  const auto *Update = dyn_cast_or_null<Expr>(Node);
  if (!Update)
    return std::nullopt;
  Update = Update->IgnoreParens();
  Advance Found{namedVariable(assignedBy(Update)), Update};
  if (!Found.Variable || !isCountable(Found.Variable->getType()))
    return std::nullopt;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Update)) {
    Found.Down = Unary->isDecrementOp();
    return Found;
  }
  const auto *Sum = cast<BinaryOperator>(Update);
  if (Sum->getOpcode() == BO_Assign) {
    Sum = dyn_cast<BinaryOperator>(Sum->getRHS()->IgnoreParenImpCasts());
    if (!Sum || !Sum->isAdditiveOp() ||
        namedVariable(Sum->getLHS()) != Found.Variable)
      return std::nullopt;
  } else if (Sum->getOpcode() != BO_AddAssign &&
             Sum->getOpcode() != BO_SubAssign) {
    return std::nullopt;
  }
  Found.Amount = Sum->getRHS()->IgnoreImpCasts();
  Found.Down = Sum->getOpcode() == BO_Sub || Sum->getOpcode() == BO_SubAssign;
  if (!Found.Amount->getType()->isIntegralOrUnscopedEnumerationType())
    return std::nullopt;
  return Found;
}

ArrayRef<const Stmt *> CountedLoop::statements() const {
  if (const auto *Block = dyn_cast<CompoundStmt>(Body))
    return {Block->body_begin(), Block->body_end()};
  return Body;
}

const Expr *CountedLoop::first() const {
  if (const auto *Declaration = dyn_cast_or_null<DeclStmt>(Init))
    return llvm::is_contained(Declaration->decls(), Counter.Variable)
               ? Counter.Variable->getInit()
               : nullptr;
  const auto *Assignment = dyn_cast_or_null<BinaryOperator>(Init);
  return Assignment && Assignment->getOpcode() == BO_Assign &&
                 namedVariable(Assignment->getLHS()) == Counter.Variable
             ? Assignment->getRHS()
             : nullptr;
}

static bool collectAdvances(const Expr *Updates, std::vector<Advance> &Found) {
  const auto *Comma = dyn_cast<BinaryOperator>(Updates->IgnoreParens());
  if (Comma && Comma->isCommaOp())
    return collectAdvances(Comma->getLHS(), Found) &&
           collectAdvances(Comma->getRHS(), Found);
  std::optional<Advance> One = advanceOf(Updates);
  if (One)
    Found.push_back(*One);
  return One.has_value();
}

static bool matchCountdown(const Expr *Condition, CountedLoop &Loop,
                           const ASTContext &Context) {
  const auto *Test = dyn_cast<BinaryOperator>(Condition);
  if (Test && (constantValue(Test->getRHS(), Context) != 0 ||
               (Test->getOpcode() != BO_GT && Test->getOpcode() != BO_NE)))
    return false;
  const auto *Step = dyn_cast<UnaryOperator>(
      Test ? Test->getLHS()->IgnoreParenImpCasts() : Condition);
  std::optional<Advance> Counter = advanceOf(Step);
  if (!Counter || Step->getOpcode() != UO_PostDec ||
      !Step->getType()->isIntegerType())
    return false;
  // `i-- != 0` is `i-- > 0` only where `i` cannot be negative.
  bool Signed = Test && Test->getOpcode() == BO_GT &&
                Test->getLHS()->getType()->isSignedIntegerType();
  if (!Signed && !Step->getType()->isUnsignedIntegerType())
    return false;
  Loop.Counter = *Counter;
  return true;
}

static bool matchBound(const Expr *Condition, CountedLoop &Loop,
                       const ASTContext &Context) {
  const auto *Test = dyn_cast<BinaryOperator>(Condition);
  if (!Test || !(Test->isRelationalOp() || Test->getOpcode() == BO_NE) ||
      !isCountable(Test->getLHS()->getType()))
    return false;
  if (Loop.Walkers.empty() && !Loop.statements().empty() &&
      continuesOf(Loop.Body).empty())
    if (std::optional<Advance> Last = advanceOf(Loop.statements().back()))
      Loop.Walkers.push_back(*Last);
  for (bool Mirrored : {false, true}) {
    const VarDecl *Tested =
        namedVariable(Mirrored ? Test->getRHS() : Test->getLHS());
    auto Counter = llvm::find_if(Loop.Walkers, [&](const Advance &Each) {
      return Each.Variable == Tested;
    });
    if (Counter == Loop.Walkers.end())
      continue;
    Loop.Counter = *Counter;
    Loop.Walkers.erase(Counter);
    Loop.Bound = (Mirrored ? Test->getLHS() : Test->getRHS())->IgnoreImpCasts();
    Loop.Test = Mirrored
                    ? BinaryOperator::reverseComparisonOp(Test->getOpcode())
                    : Test->getOpcode();
    if (Loop.Counter.Amount &&
        Loop.Counter.Amount->getType()->isSignedIntegerType() &&
        constantValue(Loop.Counter.Amount, Context).value_or(1) < 0)
      Loop.Negated = true, Loop.Counter.Down = !Loop.Counter.Down;
    return !Loop.Bound->getType()->isRecordType() &&
           (Loop.Test == BO_NE ||
            Loop.Counter.Down == (Loop.Test == BO_GT || Loop.Test == BO_GE));
  }
  return false;
}

std::optional<CountedLoop> asCountedLoop(const Stmt *Node,
                                         const VariableUses &Uses) {
  CountedLoop Loop{Node, loopBody(Node)};
  if (const auto *For = dyn_cast<ForStmt>(Node)) {
    Loop.Init = For->getInit();
    if (For->getConditionVariable() ||
        (For->getInc() && !collectAdvances(For->getInc(), Loop.Walkers)))
      return std::nullopt;
  } else if (const auto *While = dyn_cast<WhileStmt>(Node);
             !While || While->getConditionVariable()) {
    return std::nullopt;
  }
  const Expr *Condition = loopCondition(Node);
  if (!Condition)
    return std::nullopt;
  Condition = Condition->IgnoreParenImpCasts();
  const ASTContext &Context = Uses.Function.getASTContext();
  if (!matchCountdown(Condition, Loop, Context) &&
      !matchBound(Condition, Loop, Context))
    return std::nullopt;

  const VarDecl *Counter = Loop.Counter.Variable;
  auto Others =
      llvm::make_filter_range(Uses[Counter].Changes, [&](const Expr *Change) {
        return Change != Loop.Counter.Update && Uses.isInside(Change, Node) &&
               !(Loop.Init && Uses.isInside(Change, Loop.Init));
      });
  if (!Uses.isPlain(Counter) || Uses[Counter].Captured || !Others.empty())
    return std::nullopt;
  return Loop;
}

std::vector<const ContinueStmt *> continuesOf(const Stmt *Body) {
  std::vector<const ContinueStmt *> Found;
  if (!Body || loopBody(Body) || isa<LambdaExpr>(Body))
    return Found;
  if (const auto *Continue = dyn_cast<ContinueStmt>(Body))
    Found.push_back(Continue);
  for (const Stmt *Child : Body->children())
    llvm::append_range(Found, continuesOf(Child));
  return Found;
}

static const Stmt *findJump(const Stmt *Node, bool InLoop, bool InSwitch) {
  if (!Node || isa<LambdaExpr>(Node))
    return nullptr;
  if (isa<ReturnStmt, GotoStmt, IndirectGotoStmt, LabelStmt, CXXThrowExpr>(
          Node) ||
      (isa<BreakStmt>(Node) && !InLoop && !InSwitch) ||
      (isa<SwitchCase>(Node) && !InSwitch))
    return Node;
  for (const Stmt *Child : Node->children())
    if (const Stmt *Jump = findJump(Child, InLoop || loopBody(Node),
                                    InSwitch || isa<SwitchStmt>(Node)))
      return Jump;
  return nullptr;
}

const Stmt *findJump(const Stmt *Body) { return findJump(Body, false, false); }

} // namespace cuahead
