// Host code that picks a kernel by alignment:
//   if (n % 4 == 0 && is_aligned(p)) wide<<<...>>>(p, n); else narrow<<<...>>>
// The proof may take both branches, and so see a launch that never happens.
#include "Rules/Context.h"
#include "Rules/Warnings/Warnings.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead::warnings {

/// `x % 16` or `x & 15`, where `x` is not the counter of one of the loops.
static bool isRemainder(const Expr *Value, const Variables &Counters,
                        const ASTContext &Context) {
  const auto *Binary = dyn_cast<BinaryOperator>(Value->IgnoreParenCasts());
  if (!Binary ||
      (Binary->getOpcode() != BO_Rem && Binary->getOpcode() != BO_And) ||
      Counters.contains(namedVariable(Binary->getLHS())))
    return false;
  std::optional<int64_t> By = constantValue(Binary->getRHS(), Context);
  return !By || llvm::isPowerOf2_64(*By + (Binary->getOpcode() == BO_And));
}

static bool testsDivisibility(const FunctionDecl &Function) {
  Variables Counters;
  return findFirst(Function.getBody(), [&](const Stmt *Node) {
    auto IsRemainder = [&](const Expr *Value) {
      return isRemainder(Value, Counters, Function.getASTContext());
    };
    if (const auto *For = dyn_cast<ForStmt>(Node))
      Counters.insert_range(namedVariables(For->getInc()));
    if (const auto *Cast = dyn_cast<CastExpr>(Node))
      return Cast->getCastKind() == CK_IntegralToBoolean &&
             IsRemainder(Cast->getSubExpr());
    const auto *Test = dyn_cast<BinaryOperator>(Node);
    return Test && Test->isComparisonOp() &&
           (IsRemainder(Test->getLHS()) || IsRemainder(Test->getRHS()));
  });
}

static std::vector<const FunctionDecl *>
functionsNamedBy(const FunctionDecl &Function, const SourceText &Source) {
  std::vector<const FunctionDecl *> Found;
  forEach(Function.getBody(), [&](const Stmt *Node) {
    const ValueDecl *Named = nullptr;
    if (const auto *Reference = dyn_cast<DeclRefExpr>(Node))
      Named = Reference->getDecl();
    else if (const auto *Member = dyn_cast<MemberExpr>(Node))
      Named = Member->getMemberDecl();
    if (const auto *Callee = dyn_cast_or_null<FunctionDecl>(Named);
        Callee && !Source.isSystem(*Callee))
      Found.push_back(Callee->getDefinition() ? Callee->getDefinition()
                                              : Callee);
  });
  return Found;
}

void surveyDispatch(const UnitContext &Context) {
  llvm::SetVector<const FunctionDecl *> Chosen;
  for (const FunctionDecl *Each : Context.Declared.Functions)
    if (runsOnHost(*Each) && testsDivisibility(*Each))
      Chosen.insert(Each);
  if (Chosen.empty())
    return;
  // A test may be made for a caller, as by `is_aligned`.
  for (size_t Before = 0; std::exchange(Before, Chosen.size()) < Chosen.size();)
    for (const FunctionDecl *Each : Context.Declared.Functions)
      if (runsOnHost(*Each) &&
          llvm::any_of(functionsNamedBy(*Each, Context.Source),
                       [&](const FunctionDecl *Callee) {
                         return Chosen.contains(Callee) &&
                                Callee->getReturnType()->isIntegerType();
                       }))
        Chosen.insert(Each);
  for (size_t Next = 0; Next < Chosen.size(); ++Next)
    if (const FunctionDecl &Each = *Chosen[Next];
        Each.hasAttr<CUDAGlobalAttr>())
      Context.remark(Each, {});
    else
      Chosen.insert_range(functionsNamedBy(Each, Context.Source));
}

} // namespace cuahead::warnings
