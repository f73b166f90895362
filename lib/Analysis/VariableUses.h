// How a function uses its own variables.
#ifndef CUAHEAD_ANALYSIS_VARIABLEUSES_H
#define CUAHEAD_ANALYSIS_VARIABLEUSES_H

#include "Analysis/Syntax.h"
#include "clang/AST/ParentMap.h"

namespace cuahead {

struct VariableUse {
  std::vector<const clang::DeclRefExpr *> Mentions;
  /// Assignments, increments and decrements of it or of a part of it.
  std::vector<const clang::Expr *> Changes;
  /// A use that lets it change without being named, or that is not recognised.
  const clang::Expr *Escape = nullptr;
  bool Captured = false;
};

class VariableUses {
public:
  VariableUses(const clang::FunctionDecl &Function,
               const clang::ParentMap &Parents);

  const VariableUse &operator[](const clang::VarDecl *Variable) const;
  /// An automatic variable of the function that only its `Changes` change.
  bool isPlain(const clang::VarDecl *Variable) const;
  /// The value that a plain variable is declared with and keeps.
  const clang::Expr *fixedValue(const clang::VarDecl *Variable) const;
  bool isInside(const clang::Stmt *Node, const clang::Stmt *Outer) const;
  std::vector<const clang::Expr *> changesIn(const clang::VarDecl *Variable,
                                             const clang::Stmt *Outer) const;

  const clang::FunctionDecl &Function;
  const clang::ParentMap &Parents;

private:
  void classify(const clang::DeclRefExpr *Mention, VariableUse &Use) const;

  llvm::DenseMap<const clang::VarDecl *, VariableUse> Uses;
};

/// The whole of `a[i].x[j]`, given `a[i]`: parts of an object, not what its
/// pointers point to.
const clang::Expr *outermostPart(const clang::Expr *Object,
                                 const clang::ParentMap &Parents);
bool isDiscarded(const clang::Expr *Value, const clang::ParentMap &Parents);
/// Whether the object's value is all that is used: it is converted to a value,
/// copied trivially, or lent as a constant to a library function.
bool isOnlyRead(const clang::Expr *Object, const clang::ParentMap &Parents);

} // namespace cuahead

#endif
