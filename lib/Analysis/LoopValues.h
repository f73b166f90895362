// Which expressions of a loop's body can be evaluated for a later iteration.
#ifndef CUAHEAD_ANALYSIS_LOOPVALUES_H
#define CUAHEAD_ANALYSIS_LOOPVALUES_H

#include "Analysis/CountedLoop.h"
#include "Analysis/SourceText.h"
#include <set>

namespace cuahead {

/// What an expression is computed from, besides what the loop never changes.
struct Needs {
  /// The part that cannot be evaluated early.
  const clang::Expr *Obstacle = nullptr;
  bool Counter = false;
  /// Declared in the body; each follows those that it needs.
  Variables Locals;
  Variables Walkers;
  /// Accesses through pointers, whose memory must not change during the loop.
  std::set<Location> Inputs;
  /// It reads memory, or divides, so it must not run where it did not.
  bool MayFault = false;
  /// It holds a walker's update, as in `*p++`.
  bool Advances = false;

  bool varies() const { return Counter || !Walkers.empty(); }
  bool invariant() const { return !Obstacle && !varies() && Locals.empty(); }
  Needs &operator|=(const Needs &Other);
};

class LoopValues {
public:
  LoopValues(const SourceText &Source, const VariableUses &Uses,
             const CountedLoop &Loop);

  Needs ofValue(const clang::Expr *Value) const;
  Needs ofAddress(const clang::Expr *Object) const;
  /// The update, if the variable advances once in every iteration.
  std::optional<Advance> walkOf(const clang::VarDecl *Variable) const;
  /// Null unless the body declares it.
  const clang::DeclStmt *declarationOf(const clang::VarDecl *Variable) const {
    return Declarations.lookup(Variable);
  }
  /// Whether every iteration reaches the statement or expression.
  bool isCertain(const clang::Stmt *Node) const;

private:
  Needs ofRead(const clang::Expr *Object) const;
  Needs ofVariable(const clang::DeclRefExpr *Mention) const;
  Needs ofOperands(const clang::Expr *Value) const;
  std::vector<const clang::Expr *>
  changesOf(const clang::VarDecl *Variable) const;
  bool changesOnlyOwnVariables() const;

  const SourceText &Source;
  const VariableUses &Uses;
  const CountedLoop &Loop;
  llvm::DenseMap<const clang::VarDecl *, const clang::DeclStmt *> Declarations;
  std::vector<const clang::ContinueStmt *> Continues;
  /// The body stores to no memory and meets no other thread.
  bool Quiet;
  mutable llvm::DenseMap<const clang::VarDecl *, Needs> Known;
};

/// The variable, or the access through a pointer, that `Object` is a part of.
const clang::Expr *wholeObject(const clang::Expr *Object);
/// Whether the call's result depends on its arguments alone.
bool isPureCall(const clang::CallExpr &Call, const SourceText &Source);

} // namespace cuahead

#endif
