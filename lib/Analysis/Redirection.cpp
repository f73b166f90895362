#include "Analysis/Redirection.h"
#include "Analysis/Api.h"
#include "Analysis/Functions.h"
#include "Analysis/Syntax.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

/// In a template, a call may be bound only to a name.
static std::optional<ApiModel> modelByName(const CallExpr &Call) {
  if (const auto *Unbound = dyn_cast<UnresolvedLookupExpr>(Call.getCallee()))
    return apiModel(Unbound->getName().getAsString());
  return Call.getDirectCallee() ? apiModel(plainName(*Call.getDirectCallee()))
                                : std::nullopt;
}

/// Its elements are a part of the object, where a pointer's are not.
static bool isArrayOfPointers(const Expr *Object) {
  QualType Type = Object->IgnoreParenImpCasts()->getType();
  return Type->isArrayType() &&
         !Type->getBaseElementTypeUnsafe()->isArithmeticType();
}

static bool mayRedirect(const FunctionDecl &Written,
                        llvm::DenseSet<const Decl *> &Asked) {
  if (!Asked.insert(&Written).second)
    return false;
  auto IsSafeMethod = [&](const Decl *Each) {
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Each->getAsFunction());
    return Method && !Method->isVirtual() &&
           !mayRedirect(writtenFunction(*Method), Asked);
  };
  auto IsPointer = [](const Expr *Object) {
    Object = Object->IgnoreParenCasts();
    return isa<MemberExpr, CXXDependentScopeMemberExpr, UnresolvedMemberExpr,
               CXXThisExpr>(Object) &&
           !Object->getType()->isArithmeticType() &&
           !Object->getType()->isEnumeralType();
  };
  auto IsNull = [](const Expr *Value) {
    return isa<CXXNullPtrLiteralExpr, GNUNullExpr, IntegerLiteral>(
        Value->IgnoreParenCasts());
  };
  const Stmt *Body = Written.getBody();
  if (!Body)
    return true;
  if (const auto *Constructor =
          dyn_cast<CXXConstructorDecl>(Written.getDefinition()))
    for (const CXXCtorInitializer *Each : Constructor->inits())
      if (!Each->getMember() ||
          !Each->getMember()->getType()->isArithmeticType())
        if (findFirst<DeclRefExpr>(
                Each->getInit(), [](const DeclRefExpr *Named) {
                  return !Named->getType()->isArithmeticType() &&
                         !Named->getType()->isEnumeralType();
                }))
          return true;
  llvm::DenseSet<const Expr *> Harmless;
  forEachOutsideLambdas<ReturnStmt>(Body, [&](const ReturnStmt *Return) {
    if (Return->getRetValue() && Written.getReturnType()->isPointerType())
      Harmless.insert(Return->getRetValue()->IgnoreParenCasts());
  });
  return findFirst<Expr>(Body, [&](const Expr *Node) {
    auto Accept = [&](const Expr *Operand) {
      Harmless.insert(Operand->IgnoreParenCasts());
    };
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    const auto *Call = dyn_cast<CallExpr>(Node);
    if (Binary && (Binary->isAdditiveOp() || Binary->isComparisonOp() ||
                   (Binary->isAssignmentOp() && IsNull(Binary->getRHS()))))
      Accept(Binary->getLHS());
    else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node);
             Element && !isArrayOfPointers(Element->getLHS()))
      Accept(Element->getLHS());
    else if (const auto *Member = dyn_cast<MemberExpr>(Node))
      Harmless.insert(Member->getBase()->IgnoreParenCasts());
    // In a template, any operator may look like a call.
    if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Node);
        Operator && Operator->getArg(0)->getType()->isPointerType() &&
        (Operator->isComparisonOp() ||
         llvm::is_contained({OO_Plus, OO_Minus}, Operator->getOperator())))
      Accept(Operator->getArg(0));
    if (Call) {
      const Expr *Callee = Call->getCallee()->IgnoreParenCasts();
      const auto *Method = dyn_cast<MemberExpr>(Callee);
      const auto *Overloads = dyn_cast<UnresolvedMemberExpr>(Callee);
      if (Method ? IsSafeMethod(Method->getMemberDecl())
                 : Overloads && llvm::all_of(Overloads->decls(), IsSafeMethod))
        Accept(Callee);
      std::optional<ApiModel> Model = modelByName(*Call);
      if (isa<CUDAKernelCallExpr>(Call) ||
          (Model && Model->Effect != Behaviour::Opaque))
        for (const Expr *Argument : Call->arguments()) {
          if (isa<CXXThisExpr>(Argument->IgnoreParenCasts()) ||
              isArrayOfPointers(Argument->IgnoreParenCasts()))
            continue;

          const auto *Address =
              dyn_cast<UnaryOperator>(Argument->IgnoreParenCasts());
          Accept(Address && Model && Model->Effect == Behaviour::DeviceOut
                     ? Address->getSubExpr()
                     : Argument);
        }
    }
    return Node == Node->IgnoreParenCasts() && IsPointer(Node) &&
           !Harmless.contains(Node);
  });
}

bool mayRedirect(const FunctionDecl &Method) {
  llvm::DenseSet<const Decl *> Asked;
  return mayRedirect(writtenFunction(Method), Asked);
}

bool keepsItsBuffers(const FunctionDecl &Callee) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&writtenFunction(Callee));
  return Method && !Method->isVirtual() &&
         llvm::all_of(Method->getParent()->lookup(Method->getDeclName()),
                      [](const NamedDecl *Each) {
                        return Each->getAsFunction() &&
                               !mayRedirect(*Each->getAsFunction());
                      });
}

} // namespace cuahead
