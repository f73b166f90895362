#include "Rules/LocalMemory/Obstacles.h"
#include "Analysis/Use.h"
#include "Rules/Merge.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead::local {

Obstacles findObstacles(const Subscripted &Found) {
  Obstacles Against;
  auto Resolve = [&](const Stmt *Node) {
    for (const Stmt *Outer = Node; Outer; Outer = Found.Code.parent(Outer))
      if (isa<UnaryExprOrTypeTraitExpr>(Outer))
        return true;
    std::optional<Unrolling> Plan =
        unrollFor(Node, Found.Own, Found.Context.Called);
    if (!Plan || !Plan->Changes.empty())
      Against.All.push_back(Node);
    if (Plan) {
      llvm::append_range(Against.Loops.Changes, Plan->Changes);
      keepFirst(Against.Loops.Doubt, Plan->Doubt);
    }
    return Plan.has_value();
  };
  for (const Expr *Access : Found.Uses.Accesses)
    if (!Resolve(Access))
      Against.Indexed.push_back(Access);
  for (const Stmt *Loop : Found.Uses.RangeLoops)
    Resolve(Loop);
  for (const Loan &Each : Found.Uses.Loans)
    if (Each.Argument->isPRValue() &&
        Each.Argument->getType()->isPointerType() &&
        !isa<CallExpr>(Each.Argument->IgnoreParenImpCasts()) &&
        !Resolve(Each.Argument))
      Against.Passed = Each.Argument;
  return Against;
}

Remedy keepInRegisters(const Subscripted &Found, const Obstacles &Against,
                       int64_t Bytes, StringRef Named) {
  if (Bytes > MaxRegisterBytes)
    return Found.reason(Against.All.front(),
                        "it is subscripted at run time, and is too large for "
                        "registers");
  if (Found.Root && (Found.Source.hasAlternative(*Found.Root) ||
                     Found.Code.contested().contains(Found.Root)))
    return Found.Source.reason(Found.Root->getLocation(),
                               "another build may declare it otherwise");

  Remedy Result;
  if (!Against.Indexed.empty())
    Result = selectElements(Found, Against.Indexed);
  if (Result.Refusal)
    return Result;
  if (Against.Passed)
    return Found.reason(Against.Passed,
                        "a call is given a pointer into it, at an offset that "
                        "is known only at run time");
  if (Result.Changes.empty() && Against.Loops.Changes.empty())
    return Found.reason(Against.All.front(),
                        "this loop over it cannot be unrolled");
  Result.Message = "keep " + Named.str() + " in registers by " +
                   (Result.Changes.empty() ? "unrolling the loops over it"
                                           : "selecting among its elements");
  llvm::append_range(Result.Changes, Against.Loops.Changes);
  Result.Doubt = Against.Loops.Doubt;
  return Result;
}

void addLines(const Stmt *Node, const Body &Code, SourceLines &Lines) {
  while (isa<Expr>(Node) &&
         isa_and_nonnull<Expr, DeclStmt, ReturnStmt>(Code.parent(Node)))
    Node = Code.parent(Node);
  // nvcc gives a condition the line of its keyword.
  const Stmt *Outer = Code.parent(Node);
  bool IsHeader =
      isa_and_nonnull<IfStmt, ForStmt, WhileStmt, SwitchStmt>(Outer);
  const SourceManager &Sources = Code.Source.Sources;
  Location First = Code.Source.locate(
      Sources.getExpansionLoc((IsHeader ? Outer : Node)->getBeginLoc()));
  Location Last =
      Code.Source.locate(Sources.getExpansionRange(Node->getEndLoc()).getEnd());
  for (unsigned Line = First.Line; Line <= Last.Line; ++Line)
    Lines.emplace(First.File, Line);
}

bool isCopiedForCall(const VarDecl &Variable) {
  // What is smaller is passed in registers.
  constexpr int64_t LargeBytes = 128;
  const auto *Function = dyn_cast<FunctionDecl>(Variable.getDeclContext());
  return isa<ParmVarDecl>(Variable) && Function &&
         Function->hasAttr<NoInlineAttr>() &&
         !Function->hasAttr<CUDAGlobalAttr>() &&
         Variable.getType()->isRecordType() &&
         sizeOf(Variable.getType(), Variable.getASTContext()) >= LargeBytes;
}

namespace {

/// Follows an object into callees, and its copies too.
class Search {
public:
  explicit Search(const RuleContext &Context) : Context(Context) {}

  /// `Through` is the call in the object's own function, once that is left.
  void followCalls(const Subscripted &From, const Expr *Through, bool IsCopy);
  ObstaclesElsewhere Found;

private:
  void enter(const Body &Callee, const ParmVarDecl *Parameter,
             const Expr *Through, bool IsCopy);

  const RuleContext &Context;
  std::set<std::pair<const Body *, const ParmVarDecl *>> Seen;
};

/// The call that takes a plain copy of `Object` as an argument, and where.
std::optional<Use> copiedBy(const Expr *Object, const Body &Code) {
  const Stmt *User = Code.parent(Object);
  while (isa_and_nonnull<ImplicitCastExpr>(User))
    User = Code.parent(User);
  const auto *Copy = dyn_cast_or_null<CXXConstructExpr>(User);
  const auto *Call = Copy && Copy->getConstructor()->isTrivial()
                         ? dyn_cast_or_null<CallExpr>(Code.parent(Copy))
                         : nullptr;
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !Callee->hasBody() || Code.Source.isSystem(*Callee) ||
      isa<CUDAKernelCallExpr>(Call))
    return std::nullopt;
  for (unsigned Position = 0; Position < Callee->getNumParams(); ++Position)
    if (bare(CallSite{Call, &Code.Function}.argument(Position)) == Copy)
      return Use{.Call = Call, .Callee = Callee, .Position = Position};
  return std::nullopt;
}

void Search::followCalls(const Subscripted &From, const Expr *Through,
                         bool IsCopy) {
  for (const Loan &Each : From.Uses.Loans)
    enter(*Each.Callee, Each.Parameter, Through ? Through : Each.Call, IsCopy);
  for (const Expr *Named : From.Code.references(From.Root))
    for (const Expr *Part = Named; Part;
         Part = dyn_cast_or_null<MemberExpr>(From.Code.parent(Part)))
      if (std::optional<Use> Passed = copiedBy(Part, From.Code)) {
        const FunctionDecl &Callee = *Passed->Callee->getDefinition();
        enter(From.Code.Others.of(Callee),
              Callee.getParamDecl(*Passed->Position),
              Through ? Through : Passed->Call, /*IsCopy=*/true);
      }
}

void Search::enter(const Body &Callee, const ParmVarDecl *Parameter,
                   const Expr *Through, bool IsCopy) {
  constexpr size_t MaxCalls = 64;
  if (Seen.size() == MaxCalls || SourceText::isHelper(Callee.Function) ||
      !Seen.emplace(&Callee, Parameter).second)
    return;
  bool ByValue = Parameter && Parameter->getType()->isRecordType();
  OwnMemory Own{Callee};
  if (!ByValue)
    Own.Borrowed[Parameter] = {};
  Subscripted Inner(Context, Own, Parameter,
                    ByValue ? flowOf(*Parameter, Callee)
                            : flowOfLoan(Parameter, Callee));
  const Obstacles Against = findObstacles(Inner);
  size_t Known = Found.Partners.size();
  followCalls(Inner, Through, IsCopy);
  if (Against.All.empty() && !(ByValue && (Found.Partners.size() > Known ||
                                           isCopiedForCall(*Parameter))))
    return;
  if (const Expr *&First = IsCopy ? Found.Copy : Found.Loan; !First)
    First = Through;
  Found.Partners.insert(Callee.Source.locate(
      ByValue ? Parameter->getLocation()
              : writtenFunction(Callee.Function).getLocation()));
  if (!IsCopy)
    for (const Stmt *Node : Against.All)
      addLines(Node, Callee, Found.Lines);
}

} // namespace

ObstaclesElsewhere findObstaclesElsewhere(const Subscripted &Found) {
  Search Callees(Found.Context);
  Callees.followCalls(Found, nullptr, /*IsCopy=*/false);
  return std::move(Callees.Found);
}

} // namespace cuahead::local
