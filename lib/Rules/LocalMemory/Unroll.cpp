// nvcc gives up on unrolling a loop with a heavy body, and the arrays that its
// counter subscripts then stay in memory.
//
//                                      #pragma unroll
//   for (int i = 0; i < 32; ++i)       for (int i = 0; i < 32; ++i)
//     acc[i] += powf(x, in[i]);          acc[i] += powf(x, in[i]);
//
// A wrong guess in this file costs speed, never a result.

#include "Rules/LocalMemory/Unroll.h"
#include "Analysis/Access.h"
#include "Analysis/Control.h"
#include "Rules/Merge.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuahead::local {
namespace {

/// In instructions. nvcc 13 unrolled every loop that was tried up to twice
/// this.
constexpr int64_t UnrolledUnasked = 600;

/// Then what it counted is not known after it, even when it is unrolled.
bool mayEndEarly(const Body &Code, const Stmt *Loop) {
  return (!isa<CXXForRangeStmt>(Loop) &&
          (operandsOf(loopCondition(Loop), BO_LAnd).size() != 1 ||
           !constantTrips(Loop, Code))) ||
         findFirst<BreakStmt>(Loop);
}

/// Collects what makes values constant.
class Unroller {
public:
  Unroller(const OwnMemory &Own, const Callers &Called, unsigned Depth = 0)
      : Own(Own), Called(Called), Source(Own.Code.Source), Code(Own.Code),
        Depth(Depth) {}

  bool becomesConstant(const Expr *Value);
  bool unroll(const Stmt *Loop);
  Edits Changes;
  std::optional<Reason> Doubt;

private:
  bool variable(const VarDecl *Variable, const Expr *Use);
  bool isGivenConstants(const ParmVarDecl &Parameter) const;
  bool addPragma(const Stmt *Loop);

  const OwnMemory &Own;
  const Callers &Called;
  const SourceText &Source;
  const Body &Code;
  /// How many calls up from the function that was asked about.
  const unsigned Depth;
  /// The variables and loops that are done or under way.
  llvm::SmallSetVector<const void *, 8> Assumed;
};

bool Unroller::becomesConstant(const Expr *Value) {
  Value = Value->IgnoreParenCasts();
  if (constantValue(Value, Code.Context) || Value->getType()->isArrayType() ||
      isa<CXXThisExpr>(Value))
    return true;
  if (const VarDecl *Variable = namedVariable(Value))
    return variable(Variable, Value);
  if (const auto *Unary = dyn_cast<UnaryOperator>(Value)) {
    if (Unary->getOpcode() == UO_AddrOf)
      return true; // Any subscript under it is an access of its own.
    if (Unary->getOpcode() == UO_Deref)
      return false;
  }
  return isa<UnaryOperator, BinaryOperator, ConditionalOperator>(Value) &&
         llvm::all_of(Value->children(), [&](const Stmt *Operand) {
           return becomesConstant(cast<Expr>(Operand));
         });
}

bool Unroller::variable(const VarDecl *Variable, const Expr *Use) {
  for (const Stmt *Node = Use; Node; Node = Code.parent(Node))
    if (loopBody(Node))
      if (auto Count = inductionOf(Variable, Node, Code);
          Count && Count->Start && Count->constantStep(Code.Context) &&
          !Code.encloses(Count->Start, Use))
        return !Assumed.insert(Count->Update) ||
               (becomesConstant(Count->Start) && unroll(Node));

  if (const auto *Parameter = dyn_cast<ParmVarDecl>(Variable))
    return Code.neverChanges(Parameter) &&
           (Own.Borrowed.contains(Parameter) ||
            (Own.UsesArguments && isGivenConstants(*Parameter)));
  const DeclStmt *Declared = Code.declaration(Variable);
  if (!Declared || !Code.isPlain(Variable))
    return false;
  if (!Assumed.insert(Variable))
    return true;
  if (Variable->getInit() && !becomesConstant(Variable->getInit()))
    return false;
  return llvm::all_of(Code.changesOf(Variable).Writes, [&](const Stmt *Store) {
    if (!assignedBy(Store))
      return false;
    for (const Stmt *Node = Store; !Code.encloses(Node, Declared);) {
      const Stmt *Parent = Code.parent(Node);
      if (loopBody(Parent) ? !unroll(Parent) || (!Code.encloses(Parent, Use) &&
                                                 mayEndEarly(Code, Parent))
                           : !runsWithParent(Node, Code))
        return false;
      Node = Parent;
    }
    const auto *Binary = dyn_cast<BinaryOperator>(Store);
    return !Binary || becomesConstant(Binary->getRHS());
  });
}

/// Once the function is inlined, and with no edit to its callers.
bool Unroller::isGivenConstants(const ParmVarDecl &Parameter) const {
  constexpr unsigned MaxDepth = 3;
  const auto *Function = dyn_cast<FunctionDecl>(Parameter.getDeclContext());
  if (!Function || Function->hasAttr<CUDAGlobalAttr>() || Depth == MaxDepth ||
      Function->hasAttr<NoInlineAttr>() ||
      !Parameter.getType()->isIntegralOrEnumerationType())
    return false;
  const Calls &Seen = Called.of(*Function);
  return !Seen.Sites.empty() &&
         llvm::all_of(Seen.Sites, [&](const CallSite &Site) {
           if (Site.Call->getDirectCallee()->getCanonicalDecl() !=
                   Function->getCanonicalDecl() ||
               !runsOnDevice(*Site.Within))
             return true;
           OwnMemory Outer{Code.Others.of(*Site.Within)};
           Unroller Caller(Outer, Called, Depth + 1);
           return Caller.becomesConstant(
                      Site.argument(Parameter.getFunctionScopeIndex())) &&
                  Caller.Changes.empty();
         });
}

bool Unroller::addPragma(const Stmt *Loop) {
  std::optional<Span> Keyword = Source.span(Loop->getBeginLoc());
  if (!Keyword)
    return false;
  Text Break = "\n" + Source.indentation(Keyword->File, Keyword->Begin).str();
  // The host's compiler warns of a pragma that it does not know.
  Text Pragma =
      runsOnHost(Code.Function)
          ? "#ifdef __CUDA_ARCH__" + Break + "#pragma unroll" + Break + "#endif"
          : "#pragma unroll";
  Edit Change{*Keyword, Pragma + Break + *Keyword};
  if (!Source.startsLine(*Keyword)) {
    Change.Range.Begin =
        Source.text({Keyword->File, 0, Keyword->Begin}).rtrim(" \t").size();
    Change.Replacement = Break + Change.Replacement;
  }
  Changes.push_back(std::move(Change));
  return true;
}

bool Unroller::unroll(const Stmt *Loop) {
  if (!Assumed.insert(Loop))
    return true;
  std::optional<int64_t> Trips = constantTrips(Loop, Code);
  int64_t Weight = costOf(Loop, Code).Instructions;
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Loop)) {
    Trips = lengthOf(Range->getRangeInit()->getType(), Source);
    if (!Trips)
      return false;
    Weight = costOf(Range->getBody(), Code).Instructions * *Trips;
  }

  const LoopHintAttr *Hint = nullptr;
  if (const auto *Marked = dyn_cast_or_null<AttributedStmt>(Code.parent(Loop)))
    for (const Attr *Attribute : Marked->getAttrs())
      if (isa<LoopHintAttr>(Attribute))
        Hint = cast<LoopHintAttr>(Attribute);
  // The author's own count stands.
  if (Hint &&
      (Hint->getState() == LoopHintAttr::Disable ||
       (Hint->getValue() && constantValue(Hint->getValue(), Code.Context) <
                                Trips.value_or(MaxUnrolledTrips))))
    return false;

  auto HasConstantTest = [&](const Expr *Test) {
    size_t Edited = Changes.size(), Known = Assumed.size();
    if (!constantValue(Test, Code.Context) && becomesConstant(Test))
      return true;
    Changes.resize(Edited);
    while (Assumed.size() > Known)
      Assumed.pop_back();
    return false;
  };
  if (Trips ? Hint || *Trips <= MaxUnrolledTrips
            : llvm::any_of(operandsOf(loopCondition(Loop), BO_LAnd),
                           HasConstantTest)) {
    if (Hint || Weight <= UnrolledUnasked)
      return true;
    if (costOf(loopBody(Loop), Code).Instructions > UnrolledUnasked)
      Doubt =
          Source.reason(Loop->getBeginLoc(), "each iteration " + HardlyShows);
    return addPragma(Loop);
  }

  std::optional<LoopBound> Bound = boundLoop(Own, Loop);
  if (!Bound || !llvm::all_of(Bound->Inputs, [&](const Expr *Input) {
        return becomesConstant(Input);
      }))
    return false;
  Changes.push_back(Bound->Change);
  keepFirst(Doubt, Bound->Doubt);
  return Hint || addPragma(Loop);
}

} // namespace

std::optional<Unrolling> unrollFor(const Stmt *Node, const OwnMemory &Own,
                                   const Callers &Called) {
  Unroller Plan(Own, Called);
  Expressions Parts;
  if (std::optional<WrappedElement> Element = asWrappedElement(Node, Own.Code))
    Parts = {Element->Index};
  else if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Node))
    Parts = {Subscript->getBase(), Subscript->getIdx()};
  else if (const Expr *Pointer = accessedPointer(Node))
    Parts = {Pointer};
  else if (const auto *Value = dyn_cast<Expr>(Node))
    Parts = {Value};
  else if (!Plan.unroll(Node))
    return std::nullopt;
  if (!llvm::all_of(
          Parts, [&](const Expr *Each) { return Plan.becomesConstant(Each); }))
    return std::nullopt;
  return Unrolling{std::move(Plan.Changes), std::move(Plan.Doubt)};
}

} // namespace cuahead::local
