// Recognises loops whose iterations are known when they start.
#ifndef CUAHEAD_ANALYSIS_COUNTEDLOOP_H
#define CUAHEAD_ANALYSIS_COUNTEDLOOP_H

#include "Analysis/VariableUses.h"

namespace cuahead {

/// `v++`, `v -= amount`, `v = v + amount` and the like.
struct Advance {
  const clang::VarDecl *Variable = nullptr;
  const clang::Expr *Update = nullptr;
  /// Null for 1.
  const clang::Expr *Amount = nullptr;
  bool Down = false;
};

std::optional<Advance> advanceOf(const clang::Stmt *Node);

struct CountedLoop {
  const clang::Stmt *Node = nullptr, *Body = nullptr, *Init = nullptr;
  Advance Counter;
  /// Null for `while (i-- > 0)`.
  const clang::Expr *Bound = nullptr;
  /// With the counter on the left.
  clang::BinaryOperatorKind Test = clang::BO_LT;
  /// The amount is a negative constant, so `Counter.Down` is its sign reversed.
  bool Negated = false;
  /// The other updates of a `for` header.
  std::vector<Advance> Walkers;

  /// The statements of the body.
  llvm::ArrayRef<const clang::Stmt *> statements() const;
  /// The value that the header gives the counter, if any.
  const clang::Expr *first() const;
};

/// Only the form is checked: the bound and the amount may still vary.
std::optional<CountedLoop> asCountedLoop(const clang::Stmt *Node,
                                         const VariableUses &Uses);

/// The `continue` statements of this loop.
std::vector<const clang::ContinueStmt *> continuesOf(const clang::Stmt *Body);
/// A jump out of the body or into it, other than `continue`.
const clang::Stmt *findJump(const clang::Stmt *Body);

} // namespace cuahead

#endif
