// The variables that step through a loop, and the loops that one of them
// counts.
#ifndef CUAHEAD_ANALYSIS_INDUCTION_H
#define CUAHEAD_ANALYSIS_INDUCTION_H

#include "Analysis/Body.h"

namespace cuahead {

/// `v++`, `v -= amount`, `v = v + amount` and the like.
struct Advance {
  const clang::VarDecl *Variable = nullptr;
  const clang::Expr *Update = nullptr;
  /// Null for 1.
  const clang::Expr *Amount = nullptr;
  bool Down = false;
  /// The amount counts bytes, whatever the pointer points to.
  bool Pitched = false;

  /// With its sign, in this build.
  std::optional<int64_t> constantStep(const clang::ASTContext &Context) const;
};

std::optional<Advance> advanceOf(const clang::Stmt *Node);
/// The same, or `p = (T *)((char *)p + pitch)`.
std::optional<Advance> pitchedAdvanceOf(const clang::Stmt *Node);

/// A variable that the loop changes by one advance, at most once an iteration.
/// The amount may still vary.
struct Induction : Advance {
  /// Its value on entry to the loop, or null.
  const clang::Expr *Start = nullptr;
  /// The update is in the third part of a `for`.
  bool InHeader = false;
  /// No `continue` skips it.
  bool EveryIteration = false;
};

/// What changes the variable once the loop has begun.
std::vector<const clang::Stmt *> writesIn(const clang::Stmt *Loop,
                                          const clang::VarDecl *Variable,
                                          const Body &Code);
std::optional<Induction> inductionOf(const clang::VarDecl *Variable,
                                     const clang::Stmt *Loop, const Body &Code,
                                     bool MayBePitched = false);

/// A comparison of such a variable, with the variable on the left.
struct CounterTest {
  Induction Counter;
  clang::BinaryOperatorKind Test = clang::BO_GT;
  /// With its conversions. Null for `i-- > 0`.
  const clang::Expr *Bound = nullptr;
};

std::optional<CounterTest> asCounterTest(const clang::Expr *Condition,
                                         const clang::Stmt *Loop,
                                         const Body &Code);

/// A loop whose whole condition is such a test, and whose body sees one value
/// of the counter. The bound may still vary.
struct CountedLoop : CounterTest {
  const clang::Stmt *Node = nullptr, *Body = nullptr, *Init = nullptr;
  /// The amount is a negative constant.
  bool Negated = false;
  /// The other updates of a `for` header.
  std::vector<Advance> Walkers;

  bool descends() const { return Counter.Down != Negated; }
  /// The counter's start, if the header's initialiser does nothing else to it.
  const clang::Expr *first() const;
  /// Whether its start and its bound are constants that pass the test, in this
  /// build.
  bool surelyStarts(const clang::ASTContext &Context) const;
};

std::optional<CountedLoop> asCountedLoop(const clang::Stmt *Node,
                                         const Body &Code);
/// The innermost loop around the node, if it is counted.
std::optional<CountedLoop> countedLoopAround(const clang::Stmt *Node,
                                             const Body &Code);

} // namespace cuahead

#endif
