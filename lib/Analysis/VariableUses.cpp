#include "Analysis/VariableUses.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuahead {

const Expr *outermostPart(const Expr *Object, const ParentMap &Parents) {
  for (;;) {
    const Stmt *Parent = Parents.getParent(Object);
    const auto *Member = dyn_cast_or_null<MemberExpr>(Parent);
    const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent);
    if (isa_and_nonnull<ParenExpr>(Parent) ||
        (Member && !Member->isArrow() &&
         isa<FieldDecl>(Member->getMemberDecl()) &&
         !Member->getMemberDecl()->getType()->isReferenceType()) ||
        (Cast && Cast->isGLValue() &&
         Cast->getCastKind() == CK_UncheckedDerivedToBase &&
         isa_and_nonnull<MemberExpr>(Parents.getParent(Cast)))) {
      Object = cast<Expr>(Parent);
      continue;
    }
    if (!Cast || Cast->getCastKind() != CK_ArrayToPointerDecay)
      return Object;
    const auto *Element =
        dyn_cast_or_null<ArraySubscriptExpr>(Parents.getParent(Cast));
    if (!Element)
      return Object;
    Object = Element;
  }
}

static bool takesOnlyValue(const FunctionDecl *Callee) {
  if (!Callee)
    return false;
  if (Callee->isTrivial())
    return true;
  QualType Result = Callee->getReturnType();
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  bool Assigns =
      Method && Method->isOverloadedOperator() &&
      CXXOperatorCallExpr::isAssignmentOp(Method->getOverloadedOperator());
  bool MayKeep = isa<CXXConstructorDecl>(Callee) &&
                 holdsPointers(Method->getFunctionObjectParameterType());
  return Callee->getASTContext().getSourceManager().isInSystemHeader(
             Callee->getLocation()) &&
         !MayKeep && (Assigns || !holdsPointers(Result));
}

bool isOnlyRead(const Expr *Object, const ParentMap &Parents) {
  const Stmt *Parent = Parents.getParentIgnoreParens(Object);
  if (const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent)) {
    if (Cast->getCastKind() == CK_LValueToRValue)
      return true;
    return Cast->getCastKind() == CK_NoOp && isOnlyRead(Cast, Parents);
  }
  if (const auto *Choice = dyn_cast_or_null<ConditionalOperator>(Parent))
    return Choice->isGLValue() && isOnlyRead(Choice, Parents);
  if (!Object->getType().isConstQualified())
    return false;
  if (const auto *Copy = dyn_cast_or_null<CXXConstructExpr>(Parent))
    return takesOnlyValue(Copy->getConstructor());
  if (const auto *Member = dyn_cast_or_null<MemberExpr>(Parent))
    return takesOnlyValue(dyn_cast<CXXMethodDecl>(Member->getMemberDecl()));
  const auto *Call = dyn_cast_or_null<CallExpr>(Parent);
  return Call && takesOnlyValue(Call->getDirectCallee());
}

bool isDiscarded(const Expr *Value, const ParentMap &Parents) {
  const Stmt *User = Parents.getParent(Value);
  const auto *Comma = dyn_cast_or_null<BinaryOperator>(User);
  if (Comma && Comma->isCommaOp())
    return Comma->getLHS() == Value || isDiscarded(Comma, Parents);
  if (isa_and_nonnull<ParenExpr, FullExpr>(User))
    return isDiscarded(cast<Expr>(User), Parents);
  if (const auto *Cast = dyn_cast_or_null<CastExpr>(User))
    return Cast->getCastKind() == CK_ToVoid;
  return User && !isa<Expr, DeclStmt, ReturnStmt, AsmStmt>(User);
}

VariableUses::VariableUses(const FunctionDecl &Function,
                           const ParentMap &Parents)
    : Function(Function), Parents(Parents) {
  forEach<DeclRefExpr>(Function.getBody(), [&](const DeclRefExpr *Mention) {
    if (const auto *Variable = dyn_cast<VarDecl>(Mention->getDecl()))
      classify(Mention, Uses[Variable]);
  });
}

void VariableUses::classify(const DeclRefExpr *Mention,
                            VariableUse &Use) const {
  Use.Mentions.push_back(Mention);
  const Expr *Part = outermostPart(Mention, Parents);
  const Stmt *Parent = Parents.getParent(Part);
  bool InLambda = Mention->refersToEnclosingVariableOrCapture();
  Use.Captured |= InLambda;
  if (const auto *Lambda = dyn_cast_or_null<LambdaExpr>(Parent)) {
    // `[&other = variable]` gives it a second name.
    if (llvm::any_of(Lambda->captures(), [&](const LambdaCapture &Capture) {
          return Lambda->isInitCapture(&Capture);
        }))
      Use.Escape = Mention;
    return;
  }
  if (isOnlyRead(Part, Parents) ||
      isa_and_nonnull<UnaryExprOrTypeTraitExpr>(Parent))
    return;
  if (!Parent || assignedBy(Parent) != Part || InLambda) {
    Use.Escape = Mention;
    return;
  }
  const auto *Change = cast<Expr>(Parent);
  Use.Changes.push_back(Change);
  // The result of `x = 1` is `x` itself.
  if (Change->isGLValue() && !isDiscarded(Change, Parents) &&
      !isOnlyRead(Change, Parents))
    Use.Escape = Mention;
}

const VariableUse &VariableUses::operator[](const VarDecl *Variable) const {
  static const VariableUse Unused;
  auto Found = Uses.find(Variable);
  return Found == Uses.end() ? Unused : Found->second;
}

bool VariableUses::isPlain(const VarDecl *Variable) const {
  return Variable && Variable->hasLocalStorage() &&
         Variable->getDeclContext() == &Function &&
         !Variable->getType()->isReferenceType() &&
         !Variable->getType().isVolatileQualified() &&
         !(*this)[Variable].Escape;
}

const Expr *VariableUses::fixedValue(const VarDecl *Variable) const {
  if (!Variable || isa<ParmVarDecl>(Variable) || !Variable->hasLocalStorage() ||
      !Variable->getType()->isScalarType())
    return nullptr;
  return Variable->getType().isConstQualified() ||
                 (isPlain(Variable) && (*this)[Variable].Changes.empty())
             ? Variable->getInit()
             : nullptr;
}

bool VariableUses::isInside(const Stmt *Node, const Stmt *Outer) const {
  while (Node && Node != Outer)
    Node = Parents.getParent(Node);
  return Node;
}

std::vector<const Expr *> VariableUses::changesIn(const VarDecl *Variable,
                                                  const Stmt *Outer) const {
  std::vector<const Expr *> Found;
  llvm::copy_if((*this)[Variable].Changes, std::back_inserter(Found),
                [&](const Expr *Change) { return isInside(Change, Outer); });
  return Found;
}

} // namespace cuahead
