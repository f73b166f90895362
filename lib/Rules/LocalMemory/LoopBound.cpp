// A loop that reaches a new element of an array in every iteration cannot run
// more often than the array is long. Saying so lets nvcc unroll it.
//
//   float a[8];                        float a[8];
//                                      #pragma unroll
//   for (int i = 0; i < n; ++i)        for (int i = 0; i < 8; ++i) if (i < n)
//     a[i] = in[i];                      a[i] = in[i];
//
// That form has no exit between iterations, so nvcc issues the loads together.
// Where the old test cannot become a guard, the new one follows it, as in
// `i != n && i < 8`, and the old one runs as often as before.
//
// A longer array may be far from full, so its loop must be able to end early.
// One that loads ends only between groups of four, whose loads go together:
//
//   for (int i = 0; i < 17 && (i % 4 || i < n); ++i) if (i < n)

#include "Analysis/Callees.h"
#include "Analysis/Constants.h"
#include "Analysis/Control.h"
#include "Analysis/Dependence.h"
#include "Analysis/Precedence.h"
#include "Analysis/Use.h"
#include "Rules/LocalMemory/Spelling.h"
#include "Rules/LocalMemory/Unroll.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuahead::local {

static constexpr int64_t MaxGuardedTrips = 32, ShortTrips = 8;

/// A counter whose step no build or instance changes, and that is too wide to
/// wrap within an array.
struct Counter : Induction {
  int64_t Step;
};

static std::optional<Counter> counterOf(const Body &Code, const Stmt *Loop,
                                        const VarDecl *Variable) {
  std::optional<Induction> Steps = inductionOf(Variable, Loop, Code);
  int64_t Step = Steps ? Steps->constantStep(Code.Context).value_or(0) : 0;
  if (!Step || (Steps->Amount && !Code.fixedConstant(Steps->Amount)) ||
      sizeOf(Variable->getType(), Code.Context) < 4)
    return std::nullopt;
  return Counter{*Steps, Step};
}

/// As that of `for (int k = 0; k < 3; ++k)` does, in every build.
static bool bodyRuns(const Body &Code, const Stmt *Loop) {
  const Expr *Condition = loopCondition(Loop);
  std::optional<CounterTest> Test =
      Condition ? asCounterTest(Condition, Loop, Code) : std::nullopt;
  if (!Test || Test->Test != BO_LT)
    return false;
  std::optional<int64_t> Start = Code.fixedConstant(Test->Counter.Start);
  return Start >= 0 && Start < Code.fixedConstant(Test->Bound);
}

bool alwaysRuns(const Body &Code, const Stmt *Loop, const Expr *Target) {
  const Stmt *Whole = Target;
  for (const Stmt *Node = Target; Node != bare(loopBody(Loop));
       Node = Code.parent(Node)) {
    const Stmt *Parent = Code.parent(Node);
    if (isa<Expr>(Parent))
      Whole = Parent;
    if (runsWithParent(Node, Code))
      continue;
    if (bare(loopBody(Parent)) != Node || !bodyRuns(Code, Parent))
      return false;
  }
  bool Before = true;
  return !findFirst(loopBody(Loop), [&](const Stmt *Node) {
    Before &= Node != Target;
    if (isa<LabelStmt>(Node))
      return true;
    return (Before || Code.encloses(Whole, Node)) &&
           (isa<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt, IndirectGotoStmt,
                SwitchCase>(Node) ||
            mayStop(Node, Code));
  });
}

/// Whether memory is touched at `Access`; `&a[n]` is valid one past the end.
static bool touchesMemory(const Body &Code, const Expr *Access) {
  if (Access->isPRValue())
    return true;
  Use Made = useOf(Code.outermostPart(Access), Code);
  return Made.Is == Use::Write || isRead(Code.outermostPart(Access), Code) ||
         (Made.Is == Use::Pass && isa<CXXOperatorCallExpr>(Made.Call) &&
          Made.Position.value_or(0) == 0);
}

/// Whether it can be evaluated at the loop's test, and gives the same each
/// time.
static bool isInvariant(const Body &Code, const Stmt *Loop, const Expr *Value) {
  Dependence From = LoopValues(Code, Loop, nullptr).ofValue(Value);
  return From.invariant() && From.Inputs.empty() && !From.MayFault;
}

/// Whether `Index` grows with the counter, and could be written in the loop's
/// condition with the same value.
static bool risesWith(const Body &Code, const Stmt *Loop, const Expr *Index,
                      const Counter &Count) {
  if (namedVariable(Index) == Count.Variable)
    return true;
  const auto *Binary = dyn_cast<BinaryOperator>(Index->IgnoreParenImpCasts());
  if (!Binary || !Count.InHeader ||
      (!Binary->isAdditiveOp() && Binary->getOpcode() != BO_Mul))
    return false;
  const Expr *Left = Binary->getLHS(), *Right = Binary->getRHS();
  return (isInvariant(Code, Loop, Right) &&
          risesWith(Code, Loop, Left, Count)) ||
         (Binary->getOpcode() != BO_Sub && isInvariant(Code, Loop, Left) &&
          risesWith(Code, Loop, Right, Count));
}

/// The test, given that `Place` is reached in every iteration.
static std::optional<LoopBound> testFor(const SourceText &Source,
                                        const Body &Code, const Stmt *Loop,
                                        const Address &Place,
                                        const Counter &Count) {
  std::optional<Text> Length = spellCount(Source, Code, Place);
  if (!Length || Place.Terms.empty() || Place.Terms[0].Subtracted)
    return std::nullopt;
  const Expr *Index = Place.Terms[0].Value;
  std::optional<Text> Written = spellOperand(Index, prec::Shift, Source);
  std::optional<int64_t> Start = Code.fixedConstant(Count.Start);
  // The first test may come before the first step, which could wrap.
  bool StartsInside =
      Start >= 0 && Start < Place.count() && Count.Step <= MaxUnrolledTrips;
  if (Written && Place.Terms.size() == 1 && (Count.InHeader || StartsInside) &&
      risesWith(Code, Loop, Index, Count))
    return LoopBound{{{}, *Written + " < " + *Length}, {Index}};

  // Otherwise a walk: the counter numbers the iterations, and another variable
  // steps to a new element in each.
  const Expr *Moved = assignedBy(Index->IgnoreParenImpCasts());
  auto Walker = counterOf(Code, Loop, namedVariable(Moved ? Moved : Index));
  if (!Walker || Start < 0 || Count.Step != 1 ||
      Code.encloses(loopCondition(Loop), Count.Update) ||
      std::abs(Walker->Step) > MaxUnrolledTrips ||
      !(Walker->InHeader || (Code.encloses(loopBody(Loop), Walker->Update) &&
                             alwaysRuns(Code, Loop, Walker->Update))) ||
      !llvm::all_of(llvm::drop_begin(Place.Terms), [&](const auto &Term) {
        return constantValue(Term.Value, Code.Context).has_value();
      }))
    return std::nullopt;
  Text Test = Count.Variable->getNameAsString() + " < " + *Length;
  if (!isa<IntegerLiteral>(Count.Start->IgnoreParenImpCasts()) ||
      Count.Start->getBeginLoc().isMacroID())
    return std::nullopt;
  if (*Start)
    Test = Count.Variable->getNameAsString() + " - " + std::to_string(*Start) +
           " < " + *Length;
  return LoopBound{{{}, Test}, {}};
}

/// Whether the loop could run on past its test, skipping its body, and nothing
/// would show it: the test stays false, and only the counter moves.
static bool testCanGuard(const Body &Code, const ForStmt *Loop,
                         const Counter &Count) {
  const auto *Test = dyn_cast<BinaryOperator>(bare(Loop->getCond()));
  if (!Test || !Test->isRelationalOp() ||
      Code.declaration(Count.Variable) != Loop->getInit() ||
      bare(Loop->getInc()) != Count.Update || Count.Step > MaxUnrolledTrips ||
      Code.fixedConstant(Count.Start) < 0)
    return false;
  // A narrow counter may never reach the array's length.
  if (QualType Type = Count.Variable->getType();
      certaintyOf(Type, Code.Source) != Certainty::Fixed ||
      Code.Source.mayDiffer(Code.Source.extent(
          {Count.Variable->getBeginLoc(), Count.Variable->getLocation()})) ||
      Code.Context.isPromotableIntegerType(Type))
    return false;
  const Expr *Smaller = Test->getLHS(), *Larger = Test->getRHS();
  if (Test->getOpcode() == BO_GT || Test->getOpcode() == BO_GE)
    std::swap(Smaller, Larger);
  // A bound in memory is read once only if the loop stores nothing.
  bool Stays = isInvariant(Code, Loop, Larger) ||
               (LoopValues(Code, Loop, nullptr).ofValue(Larger).invariant() &&
                !mayChangeMemory(Loop, Code));
  // Under a guard, a second counter would no longer be a constant.
  if (namedVariable(Smaller) != Count.Variable || !Stays ||
      llvm::any_of(namedVariables(Loop), [&](const VarDecl *Named) {
        return Named != Count.Variable &&
               !Code.encloses(Loop, Code.declaration(Named)) &&
               inductionOf(Named, Loop, Code);
      }))
    return false;
  // The new `if` must not take an `else` that follows the loop.
  const Stmt *Outer = Code.parent(Loop);
  while (loopBody(Outer) || isa<AttributedStmt>(Outer))
    Outer = Code.parent(Outer);
  return isa<CompoundStmt>(Outer);
}

/// Through a pointer to what is not the thread's own.
static bool loadsMemory(const Stmt *Block, const OwnMemory &Own) {
  return findFirst<Expr>(Block, [&](const Expr *Access) {
    const Expr *Pointer = accessedPointer(Access);
    return Pointer &&
           Pointer->IgnoreParenImpCasts()->getType()->isPointerType() &&
           !isa<CXXThisExpr>(Pointer->IgnoreParenImpCasts()) &&
           isRead(Own.Code.outermostPart(Access), Own.Code) &&
           !addressIn(Own, Pointer);
  });
}

/// Whether instances have other lengths, and so must share one form of loop.
static bool lengthVaries(const Address &Place, const Body &Code) {
  return Place.Borrowed ? Place.Borrowed->Generic
                        : Code.Function.isTemplateInstantiation() &&
                              certaintyOfType(Place.Object, Code.Source) !=
                                  Certainty::Fixed;
}

std::optional<LoopBound> boundLoop(const OwnMemory &Own, const Stmt *Loop) {
  const Body &Code = Own.Code;
  const SourceText &Source = Code.Source;
  const Expr *Condition = loopCondition(Loop);
  std::optional<Span> Written =
      Condition ? Source.span(Condition) : std::nullopt;
  const auto *For = dyn_cast<ForStmt>(Loop);
  const auto *While = dyn_cast<WhileStmt>(Loop);
  if (!Written || !(For || While) ||
      (For ? For->getConditionVariable() : While->getConditionVariable()) ||
      Source.holdsDirective(Source.extent(Loop->getSourceRange())) ||
      !runsInEveryIteration(loopBody(Loop), Loop, Code) ||
      llvm::any_of(Code.uncompiledIn(Loop), std::mem_fn(&Mention::Acts)))
    return std::nullopt;

  SmallVector<Counter, 2> Counters;
  for (const VarDecl *Named : namedVariables(Loop))
    if (auto Count = counterOf(Code, Loop, Named);
        Count && Count->Start && Count->Step > 0 &&
        Named->getType()->isIntegerType())
      Counters.push_back(*Count);

  // The shortest array decides, so that all variables agree on one edit.
  std::optional<LoopBound> Best;
  const Counter *Guarded = nullptr;
  bool Varies = false;
  int64_t Shortest = MaxGuardedTrips + 1;
  forEach<Expr>(loopBody(Loop), [&](const Expr *Access) {
    std::optional<Address> Place = addressOfAccess(Own, Access);
    if (!Place || Place->count() >= Shortest || Place->count() < 2 ||
        llvm::any_of(namedVariables(Place->Object),
                     [&](const VarDecl *Named) {
                       return Code.mayBeHidden(Named) ||
                              Code.encloses(loopBody(Loop),
                                            Code.declaration(Named));
                     }) ||
        Source.mayDiffer(Source.extent(Access->getSourceRange())) ||
        (Place->Root && Source.hasAlternative(*Place->Root)) ||
        !hasFixedLayout(Place->Object, Code) || !touchesMemory(Code, Access) ||
        !alwaysRuns(Code, Loop, Access))
      return;
    for (const Counter &Count : Counters)
      if (auto Found = testFor(Source, Code, Loop, *Place, Count)) {
        bool Guards = For && !Found->Inputs.empty() &&
                      namedVariable(Found->Inputs[0]) == Count.Variable &&
                      testCanGuard(Code, For, Count);
        Guarded = Guards ? &Count : nullptr;
        Varies = lengthVaries(*Place, Code);
        Found->Inputs.push_back(Count.Start);
        Best = std::move(Found);
        Shortest = Place->count();
        return;
      }
  });
  if (!Best)
    return std::nullopt;
  const bool Loads = loadsMemory(loopBody(Loop), Own),
             Long = Varies ? Loads : Shortest > ShortTrips;
  if (auto Close = Guarded && (Loads || !Long)
                       ? Source.span(For->getRParenLoc())
                       : std::nullopt) {
    if (Long)
      Best->Change.Replacement +=
          " && (" + Guarded->Variable->getNameAsString() + " % " +
          std::to_string(4 * Guarded->Step) + " || " + Text(*Written) + ")";
    Span Rest{Written->File, Written->End, Close->End};
    Best->Change = {{Written->File, Written->Begin, Close->End},
                    Best->Change.Replacement + Rest + " if (" + *Written + ")"};
    return Best;
  }
  if (Loads && Shortest > ShortTrips)
    Best->Doubt = Source.reason(
        Loop->getBeginLoc(),
        "unrolled, this loop could end after any iteration, so each load would "
        "wait for the one before; 'cuahead tune' can measure it");
  Best->Change = {*Written, *spellOperand(Condition, prec::LogicalAnd, Source) +
                                " && " + Best->Change.Replacement};
  return Best;
}

} // namespace cuahead::local
