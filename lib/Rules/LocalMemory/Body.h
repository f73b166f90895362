// A function's statements, indexed for questions about its variables.
#ifndef CUAHEAD_RULES_LOCALMEMORY_BODY_H
#define CUAHEAD_RULES_LOCALMEMORY_BODY_H

#include "Analysis/Syntax.h"
#include "clang/AST/ParentMap.h"

namespace cuahead::local {

using Expressions = llvm::SmallVector<const clang::Expr *, 4>;

class Body {
public:
  explicit Body(const clang::FunctionDecl &Function);

  /// Past parentheses and full-expression wrappers.
  const clang::Stmt *parent(const clang::Stmt *Node) const;
  bool encloses(const clang::Stmt *Outer, const clang::Stmt *Inner) const;
  bool inLambda(const clang::Stmt *Node) const;
  /// Whether nothing uses the value of `Node`.
  bool isDiscarded(const clang::Stmt *Node) const;
  /// Whether `Node` runs exactly once each time that its parent does, jumps
  /// aside.
  bool runsWithParent(const clang::Stmt *Node) const;

  const Expressions &references(const clang::VarDecl *Variable) const;
  const Expressions &thisReferences() const { return references(nullptr); }
  const clang::DeclStmt *declaration(const clang::VarDecl *Variable) const {
    return Declarations.lookup(Variable);
  }
  /// The assignments, `++` and `--` that change a scalar variable. Nothing, if
  /// it could change in another way.
  std::optional<Expressions> changes(const clang::VarDecl *Variable) const;
  /// Whether a later declaration in its scope could hide `Named`.
  bool mayBeHidden(const clang::VarDecl *Named) const;

  const clang::FunctionDecl &Function;
  const clang::ASTContext &Context;

private:
  clang::ParentMap Parents;
  llvm::DenseMap<const clang::VarDecl *, Expressions> References;
  llvm::DenseMap<const clang::VarDecl *, const clang::DeclStmt *> Declarations;
};

/// `Node` without what `Body::parent` skips.
const clang::Stmt *bare(const clang::Stmt *Node);
/// Whether `Node` loads the value of its operand.
bool isLoad(const clang::Stmt *Node);

} // namespace cuahead::local

#endif
