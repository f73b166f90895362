#include "Analysis/Induction.h"
#include "Analysis/Constants.h"
#include "Analysis/Control.h"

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
  Update = cast<Expr>(bare(Update));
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

std::optional<Advance> pitchedAdvanceOf(const Stmt *Node) {
  if (std::optional<Advance> Plain = advanceOf(Node); Plain || !Node)
    return Plain;
  auto Uncast = [](const Expr *Value) -> const Expr * {
    const auto *Cast = dyn_cast<ExplicitCastExpr>(Value->IgnoreParenImpCasts());
    return Cast && Cast->getCastKind() == CK_BitCast
               ? Cast->getSubExpr()->IgnoreParenImpCasts()
               : nullptr;
  };
  const auto *Update = dyn_cast<BinaryOperator>(bare(Node));
  const auto *Sum =
      Update && Update->getOpcode() == BO_Assign
          ? dyn_cast_or_null<BinaryOperator>(Uncast(Update->getRHS()))
          : nullptr;
  const VarDecl *Variable = Sum ? namedVariable(Update->getLHS()) : nullptr;
  if (!Variable || !Sum->isAdditiveOp() ||
      namedVariable(Uncast(Sum->getLHS())) != Variable ||
      !Sum->getType()->isPointerType() ||
      !Sum->getType()->getPointeeType()->isCharType())
    return std::nullopt;
  return Advance{Variable, Update, Sum->getRHS()->IgnoreImpCasts(),
                 Sum->getOpcode() == BO_Sub, /*Pitched=*/true};
}

std::optional<int64_t> Advance::constantStep(const ASTContext &Context) const {
  std::optional<int64_t> Step = Amount ? constantValue(Amount, Context) : 1;
  if (!Step || !llvm::isInt<48>(*Step))
    return std::nullopt;
  return Down ? -*Step : *Step;
}

static const Stmt *initializerOf(const Stmt *Loop) {
  const auto *For = dyn_cast<ForStmt>(Loop);
  return For ? For->getInit() : nullptr;
}

std::vector<const Stmt *> writesIn(const Stmt *Loop, const VarDecl *Variable,
                                   const Body &Code) {
  std::vector<const Stmt *> Found;
  llvm::copy_if(Code.changesOf(Variable).Writes, std::back_inserter(Found),
                [&](const Stmt *Change) {
                  return Code.encloses(Loop, Change) &&
                         !Code.encloses(initializerOf(Loop), Change);
                });
  return Found;
}

/// The value that `Node`, a declaration or some assignments, gives `Variable`.
static const Expr *valueGiven(const Stmt *Node, const VarDecl *Variable) {
  std::vector<const Stmt *> Parts = {Node};
  if (const auto *Value = dyn_cast<Expr>(Node)) {
    Expressions Operands = operandsOf(cast<Expr>(bare(Value)), BO_Comma);
    Parts.assign(Operands.begin(), Operands.end());
  }
  for (const Stmt *Part : Parts)
    if (isa<DeclStmt, BinaryOperator>(Part))
      for (const Write &Made : writesOf(Part))
        if (Made.Variable == Variable)
          return Made.Source;
  return nullptr;
}

/// Looks at the loop's own initialiser, then back through its block.
static const Expr *valueOnEntry(const Stmt *Loop, const VarDecl *Variable,
                                const Body &Code) {
  const Stmt *Whole = isa_and_nonnull<AttributedStmt>(Code.parent(Loop))
                          ? Code.parent(Loop)
                          : Loop;
  const auto *Block = dyn_cast_or_null<CompoundStmt>(Code.parent(Whole));
  SmallVector<const Stmt *> Earlier;
  const auto &Writes = Code.changesOf(Variable).Writes;
  if (Block && !llvm::is_contained(Writes, Block))
    Earlier.append(Block->body_begin(), llvm::find(Block->body(), Whole));
  if (const Stmt *Init = initializerOf(Loop))
    Earlier.push_back(Init);
  for (const Stmt *Node : llvm::reverse(Earlier)) {
    int64_t Inside = llvm::count_if(Writes, [&](const Stmt *Change) {
      return Code.encloses(Node, Change);
    });
    if (const Expr *Value = valueGiven(Node, Variable)) {
      Location Given = Code.Source.locate(Node->getBeginLoc());
      bool Optional =
          Block && Node != initializerOf(Loop) && !isa<DeclStmt>(Node) &&
          Code.Source.Inactive.isConditional(
              Given, Code.Source.locate(Block->getBeginLoc()).Offset);
      return Inside == !isa<DeclStmt>(Node) && !Optional ? Value : nullptr;
    }
    if (Inside || findFirst(Node, [&](const Stmt *Part) {
          return isa<LabelStmt>(Part) ||
                 (isa<SwitchCase>(Part) && !isa<SwitchStmt>(Node));
        }))
      break;
  }
  return nullptr;
}

std::optional<Induction> inductionOf(const VarDecl *Variable, const Stmt *Loop,
                                     const Body &Code, bool MayBePitched) {
  if (!Code.isPlain(Variable) ||
      Code.encloses(loopBody(Loop), Code.declaration(Variable)))
    return std::nullopt;
  std::vector<const Stmt *> Writes = writesIn(Loop, Variable, Code);
  std::optional<Advance> Step =
      Writes.size() == 1 ? pitchedAdvanceOf(Writes.front()) : std::nullopt;
  if (!Step || (Step->Pitched && !MayBePitched) || Step->Variable != Variable ||
      comesFromConfigurableMacro(Step->Update->getExprLoc(), Code.Source))
    return std::nullopt;
  for (const Stmt *Node = Step->Update; Code.parent(Node) != Loop;
       Node = Code.parent(Node))
    if (!runsWithParent(Node, Code))
      return std::nullopt;
  const auto *For = dyn_cast<ForStmt>(Loop);
  return Induction{*Step, valueOnEntry(Loop, Variable, Code),
                   For && Code.encloses(For->getInc(), Step->Update),
                   !Code.encloses(loopBody(Loop), Step->Update) ||
                       runsInEveryIteration(Step->Update, Loop, Code)};
}

static std::optional<CounterTest>
asCountdown(const Expr *Condition, const Stmt *Loop, const Body &Code) {
  const auto *Test = dyn_cast<BinaryOperator>(Condition);
  if (Test && (Code.fixedConstant(Test->getRHS()) != 0 ||
               (Test->getOpcode() != BO_GT && Test->getOpcode() != BO_NE)))
    return std::nullopt;
  const auto *Step = dyn_cast<UnaryOperator>(
      Test ? Test->getLHS()->IgnoreParenImpCasts() : Condition);
  if (!Step || Step->getOpcode() != UO_PostDec ||
      !Step->getType()->isIntegerType())
    return std::nullopt;
  // `i-- != 0` is `i-- > 0` only where `i` cannot be negative.
  bool Signed = Test && Test->getOpcode() == BO_GT &&
                Test->getLHS()->getType()->isSignedIntegerType();
  std::optional<Induction> Counter =
      inductionOf(namedVariable(Step->getSubExpr()), Loop, Code);
  if (!Counter || (!Signed && !Step->getType()->isUnsignedIntegerType()))
    return std::nullopt;
  return CounterTest{*Counter};
}

std::optional<CounterTest> asCounterTest(const Expr *Condition,
                                         const Stmt *Loop, const Body &Code) {
  Condition = Condition->IgnoreParenImpCasts();
  if (comesFromConfigurableMacro(Condition->getExprLoc(), Code.Source))
    return std::nullopt;
  if (std::optional<CounterTest> Countdown = asCountdown(Condition, Loop, Code))
    return Countdown;
  const auto *Test = dyn_cast<BinaryOperator>(Condition);
  if (!Test || !(Test->isRelationalOp() || Test->getOpcode() == BO_NE) ||
      !isCountable(Test->getLHS()->getType()))
    return std::nullopt;
  if (auto Counter = inductionOf(namedVariable(Test->getLHS()), Loop, Code))
    return CounterTest{*Counter, Test->getOpcode(), Test->getRHS()};
  if (auto Counter = inductionOf(namedVariable(Test->getRHS()), Loop, Code))
    return CounterTest{*Counter,
                       BinaryOperator::reverseComparisonOp(Test->getOpcode()),
                       Test->getLHS()};
  return std::nullopt;
}

const Expr *CountedLoop::first() const {
  const auto *Assignment = dyn_cast_or_null<BinaryOperator>(Init);
  return isa_and_nonnull<DeclStmt>(Init) ||
                 (Assignment && !Assignment->isCommaOp())
             ? valueGiven(Init, Counter.Variable)
             : nullptr;
}

bool CountedLoop::surelyStarts(const ASTContext &Context) const {
  std::optional<int64_t> From = constantValue(first(), Context),
                         To = constantValue(Bound, Context);
  if (!From || !To)
    return false;
  // A negative start may be compared as unsigned.
  llvm::APSInt Start = Context.MakeIntValue(*From, Bound->getType()),
               End = Context.MakeIntValue(*To, Bound->getType());
  if (Start == End)
    return Test == BO_LE || Test == BO_GE;
  return Test == BO_NE || (Start < End) == (Test == BO_LT || Test == BO_LE);
}

std::optional<CountedLoop> asCountedLoop(const Stmt *Node, const Body &Code) {
  const auto *For = dyn_cast<ForStmt>(Node);
  const auto *While = dyn_cast<WhileStmt>(Node);
  if (For ? For->getConditionVariable() || !For->getCond()
          : !While || While->getConditionVariable())
    return std::nullopt;
  std::optional<CounterTest> Test =
      asCounterTest(loopCondition(Node), Node, Code);
  if (!Test || Code.changesOf(Test->Counter.Variable).Captured)
    return std::nullopt;
  CountedLoop Loop{*Test, Node, loopBody(Node), initializerOf(Node)};
  const Induction &Counter = Loop.Counter;
  Expressions Updates = operandsOf(For ? For->getInc() : nullptr, BO_Comma);
  for (const Expr *Update : Updates) {
    std::optional<Advance> Step = advanceOf(Update);
    if (!Step)
      return std::nullopt;
    if (Step->Update != Counter.Update)
      Loop.Walkers.push_back(*Step);
  }
  if (!Loop.Bound)
    return Loop;

  std::vector<const Stmt *> Statements = statementsOf(Loop.Body);
  bool EndsBody = Updates.empty() && !Statements.empty() &&
                  Counter.EveryIteration &&
                  bare(Statements.back()) == Counter.Update;
  Loop.Negated = Counter.Amount &&
                 Counter.Amount->getType()->isSignedIntegerType() &&
                 constantValue(Counter.Amount, Code.Context).value_or(1) < 0;
  bool Approaches =
      Loop.Test == BO_NE ||
      Loop.descends() == (Loop.Test == BO_GT || Loop.Test == BO_GE);
  if ((!llvm::is_contained(Updates, Counter.Update) && !EndsBody) ||
      !Approaches ||
      Loop.Bound->IgnoreUnlessSpelledInSource()->getType()->isRecordType())
    return std::nullopt;
  return Loop;
}

std::optional<CountedLoop> countedLoopAround(const Stmt *Node,
                                             const Body &Code) {
  do
    Node = Code.parent(Node);
  while (Node && !loopBody(Node));
  return Node ? asCountedLoop(Node, Code) : std::nullopt;
}

} // namespace cuahead
