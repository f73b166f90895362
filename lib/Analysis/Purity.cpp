#include "Analysis/Purity.h"
#include "Analysis/Callees.h"
#include "Analysis/Torch.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {

static constexpr unsigned MaxCallDepth = 8;

static bool worksOnOperands(const Expr *Call, const Body &Code, unsigned Depth);

static bool assigns(const FunctionDecl &Callee) {
  OverloadedOperatorKind Operator = Callee.getOverloadedOperator();
  return CXXOperatorCallExpr::isAssignmentOp(Operator) ||
         Operator == OO_PlusPlus || Operator == OO_MinusMinus;
}

/// The platform's functions of numbers are arithmetic, unless the tables know
/// better. Those with no operand tell the time, or who is asking.
static bool isPlatformArithmetic(const FunctionDecl &Callee,
                                 const SourceText &Source) {
  std::string Plain = plainName(Callee);
  std::optional<ApiModel> Model = modelOf(Callee, Source);
  if ((Model && Model->Causes) || Callee.isVariadic() ||
      !isArithmeticLibrary(Plain))
    return false;
  for (auto [Index, Parameter] : llvm::enumerate(Callee.parameters())) {
    QualType Type = Parameter->getType(), Value = Type.getNonReferenceType();
    const CXXRecordDecl *Class = Value->getAsCXXRecordDecl();
    if (holdsPointers(Value) || (Class && !Source.isPlatform(*Class)) ||
        (Type->isLValueReferenceType() && !Value.isConstQualified() &&
         !(assigns(Callee) && Index == 0)))
      return false;
  }
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
      Method && Method->isInstance())
    return !holdsPointers(Method->getFunctionObjectParameterType()) &&
           (Method->isConst() || isa<CXXConstructorDecl>(Method) ||
            assigns(Callee));
  return !Callee.getReturnType()->isVoidType() &&
         (Callee.getNumParams() > 0 || Callee.isConstexpr());
}

static bool isOwnObject(const Expr *Target, const Body &Code) {
  const Expr *Whole = wholeObject(Target);
  if (const VarDecl *Variable = namedVariable(Whole))
    return Variable->hasLocalStorage() &&
           !Variable->getType()->isReferenceType() &&
           Variable->getDeclContext() == &Code.Function;
  const Expr *Pointer = accessedPointer(Whole);
  return Pointer && isa<CXXThisExpr>(Pointer->IgnoreParenImpCasts()) &&
         (isa<CXXConstructorDecl>(Code.Function) || assigns(Code.Function));
}

static bool onlyComputes(const Stmt *Node, const Body &Code, unsigned Depth) {
  if (isa<AsmStmt, AtomicExpr, CXXNewExpr, CXXDeleteExpr, CXXThrowExpr,
          VAArgExpr, CXXBindTemporaryExpr, CXXInheritedCtorInitExpr,
          LambdaExpr>(Node) ||
      followsMemberPointer(Node))
    return false;
  for (const Write &Made : writesOf(Node))
    if (Made.Target ? !isOwnObject(Made.Target, Code)
                    : Made.Variable->getType().isDestructedType() ||
                          Made.Variable->hasAttr<CleanupAttr>())
      return false;
  if (isa<CallExpr, CXXConstructExpr>(Node))
    return worksOnOperands(cast<Expr>(Node), Code, Depth + 1);
  if (const Expr *Pointer = accessedPointer(Node))
    return enclosingObject(cast<Expr>(Node)) ||
           (isa<CXXThisExpr>(Pointer->IgnoreParenImpCasts()) &&
            !isa<ArraySubscriptExpr>(Node) &&
            !holdsPointers(Pointer->getType()->getPointeeType()));
  const auto *Member = dyn_cast<MemberExpr>(Node);
  if (Member && !isa<FieldDecl, CXXMethodDecl>(Member->getMemberDecl()))
    return Member->getType().isConstQualified();
  if (Member)
    return !Member->getMemberDecl()->getType()->isReferenceType();
  const auto *Cast = dyn_cast<CastExpr>(Node);
  if (Cast && Cast->getCastKind() == CK_PointerToIntegral)
    return false;
  const VarDecl *Variable =
      isa<DeclRefExpr>(Node) ? namedVariable(cast<Expr>(Node)) : nullptr;
  if (!Variable || Variable->hasLocalStorage())
    return !Variable || Variable->getDeclContext() == &Code.Function;
  return Variable->getName() != "threadIdx" &&
         Variable->getName() != "blockIdx" &&
         (isImmutable(Variable->getType(), Code.Context) ||
          Variable->hasAttr<CUDAConstantAttr>());
}

static bool worksOnOperands(const Expr *Call, const Body &Code,
                            unsigned Depth) {
  const auto *Construct = dyn_cast<CXXConstructExpr>(Call);
  const FunctionDecl *Callee = Construct
                                   ? Construct->getConstructor()
                                   : cast<CallExpr>(Call)->getDirectCallee();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (Callee && isTorchArithmetic(*Callee))
    return !Code.mayBindOtherwise(Call);
  if (!Callee || Depth > MaxCallDepth || (Method && Method->isVirtual()) ||
      Code.isOpen(Call, *Callee))
    return false;
  if (Callee->isTrivial())
    return true;
  const FunctionDecl *Definition = Callee->getDefinition();
  if (Code.Source.isPlatform(Definition ? *Definition : *Callee))
    return isPlatformArithmetic(*Callee, Code.Source);
  if (!Definition || !Definition->getBody() ||
      SourceText::isHelper(*Definition))
    return false;
  const Body &Inner = Code.Others.of(*Definition);
  bool Pure = llvm::all_of(Inner.uncompiledIn(Definition->getBody()),
                           [](const Mention &Named) {
                             return !Named.Acts && !Named.Dereferences &&
                                    !Named.Identifier.text().ends_with("Idx");
                           });
  auto Visit = [&](const Stmt *Node) {
    Pure = Pure && onlyComputes(Node, Inner, Depth);
  };
  forEachEvaluated(Definition->getBody(), Visit);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      forEachEvaluated(Initializer->getInit(), Visit);
  return Pure;
}

bool worksOnOperands(const Expr *Call, const Body &Code) {
  return worksOnOperands(Call, Code, 0);
}

} // namespace cuahead
