#include "Rules/LocalMemory/Body.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cuahead::local {

const Stmt *bare(const Stmt *Node) {
  while (isa_and_nonnull<ParenExpr, FullExpr>(Node))
    Node = *Node->child_begin();
  return Node;
}

bool isLoad(const Stmt *Node) {
  const auto *Cast = dyn_cast_or_null<CastExpr>(Node);
  return Cast && Cast->getCastKind() == CK_LValueToRValue;
}

Body::Body(const FunctionDecl &Function)
    : Function(Function), Context(Function.getASTContext()),
      Parents(Function.getBody()) {
  auto Index = [&](const Stmt *Node) {
    if (const auto *Use = dyn_cast<DeclRefExpr>(Node)) {
      if (const VarDecl *Variable = namedVariable(Use))
        References[Variable].push_back(Use);
    } else if (const auto *This = dyn_cast<CXXThisExpr>(Node)) {
      References[nullptr].push_back(This);
    } else if (const auto *Group = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *Declared : Group->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared))
          Declarations[Variable] = Group;
    }
  };
  forEach(Function.getBody(), Index);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Initializer : Constructor->inits()) {
      Parents.addStmt(Initializer->getInit());
      forEach(Initializer->getInit(), Index);
    }
}

const Stmt *Body::parent(const Stmt *Node) const {
  do
    Node = Parents.getParent(Node);
  while (isa_and_nonnull<ParenExpr, FullExpr>(Node));
  return Node;
}

bool Body::encloses(const Stmt *Outer, const Stmt *Inner) const {
  for (; Inner; Inner = Parents.getParent(Inner))
    if (Inner == Outer)
      return true;
  return false;
}

bool Body::inLambda(const Stmt *Node) const {
  while (Node && !isa<LambdaExpr>(Node))
    Node = parent(Node);
  return Node;
}

bool Body::isDiscarded(const Stmt *Node) const {
  const Stmt *Parent = parent(Node);
  Node = bare(Node);
  if (!Parent)
    return false;
  if (isa<CompoundStmt>(Parent))
    return !isa_and_nonnull<StmtExpr>(parent(Parent));
  if (const auto *Comma = dyn_cast<BinaryOperator>(Parent))
    return Comma->isCommaOp() &&
           (bare(Comma->getLHS()) == Node || isDiscarded(Comma));
  if (const auto *Cast = dyn_cast<CastExpr>(Parent))
    return Cast->getCastKind() == CK_ToVoid;
  if (const auto *If = dyn_cast<IfStmt>(Parent))
    return bare(If->getCond()) != Node;
  if (loopBody(Parent))
    return bare(loopCondition(Parent)) != Node;
  return isa<SwitchCase, LabelStmt, AttributedStmt>(Parent);
}

bool Body::runsWithParent(const Stmt *Node) const {
  const Stmt *Parent = parent(Node);
  Node = bare(Node);
  if (!Parent)
    return false;
  if (const auto *If = dyn_cast<IfStmt>(Parent))
    return bare(If->getCond()) == Node;
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Parent))
    return bare(Choice->getCond()) == Node;
  if (const auto *Binary = dyn_cast<BinaryOperator>(Parent))
    return !Binary->isLogicalOp() || bare(Binary->getLHS()) == Node;
  if (const auto *Call = dyn_cast<CallExpr>(Parent))
    return !Call->isUnevaluatedBuiltinCall(Context);
  return isa<CompoundStmt, DeclStmt, AttributedStmt, CastExpr, UnaryOperator,
             ArraySubscriptExpr, MemberExpr, CXXConstructExpr, InitListExpr,
             MaterializeTemporaryExpr, CXXBindTemporaryExpr>(Parent);
}

const Expressions &Body::references(const VarDecl *Variable) const {
  static const Expressions None;
  auto Found = References.find(Variable);
  return Found == References.end() ? None : Found->second;
}

std::optional<Expressions> Body::changes(const VarDecl *Variable) const {
  QualType Type = Variable->getType();
  if (!Variable->hasLocalStorage() || !Type->isScalarType() ||
      Type.isVolatileQualified())
    return std::nullopt;
  Expressions Found;
  if (Type.isConstQualified())
    return Found;
  if (!declaration(Variable) && Variable->getDeclContext() != &Function)
    return std::nullopt;
  for (const Expr *Use : references(Variable)) {
    bool Captured =
        cast<DeclRefExpr>(Use)->refersToEnclosingVariableOrCapture();
    // `++x` and `x = y` name the variable again.
    while (Use->isGLValue() && !isDiscarded(Use)) {
      const Stmt *Parent = parent(Use);
      if (isLoad(Parent) ||
          isa_and_nonnull<LambdaExpr, UnaryExprOrTypeTraitExpr>(Parent))
        break;
      if (!Parent || bare(assignedBy(Parent)) != Use || Captured)
        return std::nullopt;
      Found.push_back(Use = cast<Expr>(Parent));
    }
  }
  return Found;
}

bool Body::mayBeHidden(const VarDecl *Named) const {
  const DeclStmt *Group = declaration(Named);
  const Stmt *Scope = Group ? parent(Group) : Function.getBody();
  return llvm::any_of(Declarations, [&](const auto &Other) {
    return Other.first != Named &&
           Other.first->getDeclName() == Named->getDeclName() &&
           encloses(Scope, Other.second);
  });
}

} // namespace cuahead::local
