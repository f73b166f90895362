// Which expressions of a loop can be evaluated for a later iteration.
#ifndef CUAHEAD_ANALYSIS_DEPENDENCE_H
#define CUAHEAD_ANALYSIS_DEPENDENCE_H

#include "Analysis/Accessors.h"
#include "Analysis/Induction.h"
#include <set>

namespace cuahead {

/// What an expression is computed from, besides what the loop never changes.
struct Dependence {
  /// The part that cannot be evaluated early.
  const clang::Expr *Obstacle = nullptr;
  bool Counter = false;
  /// Computed anew in each iteration; each follows those that it needs.
  Variables Locals;
  Variables Walkers;
  /// Accesses through pointers, whose memory must not change during the loop.
  std::set<Location> Inputs;
  /// The same for what accessors read, which may be a part of their objects.
  std::set<Location> Layouts;
  /// It reads memory, or divides, so it must not run where it did not.
  bool MayFault = false;
  /// It holds a walker's update, as in `*p++`.
  bool Advances = false;

  bool varies() const { return Counter || !Walkers.empty(); }
  /// As long as its inputs are.
  bool invariant() const { return !Obstacle && !varies() && Locals.empty(); }
  Dependence &operator|=(const Dependence &Other);
};

/// The assignment of `x += 1;` or of `if (x < 0) x = 0;`.
const clang::BinaryOperator *assignmentIn(const clang::Stmt *Step);

class LoopValues {
public:
  /// `Counter` may be null.
  LoopValues(const Body &Code, const clang::Stmt *Loop,
             const clang::VarDecl *Counter)
      : Code(Code), Loop(Loop), Counter(Counter) {}

  Dependence ofValue(const clang::Expr *Value) const;
  Dependence ofAddress(const clang::Expr *Object) const;
  /// The update, if the variable advances evenly, once in every iteration.
  std::optional<Advance> walkOf(const clang::VarDecl *Variable) const;
  /// Null unless the body declares it.
  const clang::DeclStmt *declarationOf(const clang::VarDecl *Variable) const;

  /// The statements that compute it anew in each iteration, before any other
  /// use: a declaration, or assignments, or both. Empty if there are none such.
  std::vector<const clang::Stmt *>
  stepsOf(const clang::VarDecl *Variable) const;
  /// A part of one of those, where the variable has what the earlier ones made.
  Dependence ofValueIn(const clang::Stmt *Step, const clang::Expr *Value) const;

  const Body &Code;
  const clang::Stmt *const Loop;
  const clang::VarDecl *const Counter;

private:
  Dependence valueIn(const clang::Expr *Value) const;
  Dependence addressIn(const clang::Expr *Object) const;
  Dependence ofRead(const clang::Expr *Object) const;
  Dependence ofVariable(const clang::DeclRefExpr *Named) const;
  Dependence ofSteps(const clang::DeclRefExpr *Named) const;
  Dependence ofAccessor(const clang::Expr *Call, const Accessor &Method) const;
  Dependence ofOperands(const clang::Expr *Value) const;
  Dependence ofCall(const clang::CallExpr &Call) const;
  bool mayDependOnMore(const clang::Expr *Value) const;
  /// It stores to no memory and meets no other thread.
  bool isQuiet() const;

  mutable std::optional<bool> Quiet;
  /// The variable whose steps are being followed.
  mutable const clang::VarDecl *Stepping = nullptr;
  mutable llvm::DenseMap<const clang::VarDecl *, Dependence> Known;
};

} // namespace cuahead

#endif
