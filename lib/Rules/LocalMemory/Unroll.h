// Finds the loops whose unrolling makes a subscript constant.
#ifndef CUAHEAD_RULES_LOCALMEMORY_UNROLL_H
#define CUAHEAD_RULES_LOCALMEMORY_UNROLL_H

#include "Analysis/Callers.h"
#include "Analysis/Cost.h"
#include "Analysis/Induction.h"
#include "Rules/LocalMemory/Address.h"

namespace cuahead::local {

/// A test that can join a loop's condition without changing what it does.
struct LoopBound {
  Edit Change;
  /// Once these are constant, so is the test.
  Expressions Inputs;
  /// As `Rewrite::Doubt`.
  std::optional<Reason> Doubt;
};

/// Ends a doubt about a loop or a function.
inline constexpr llvm::StringLiteral HardlyShows =
    "does so much else that its local memory hardly shows, and ptxas may "
    "schedule the edit worse; 'cuahead tune' can measure it";

/// Whether every iteration of `Loop` that starts also runs `Target`.
bool alwaysRuns(const Body &Code, const clang::Stmt *Loop,
                const clang::Expr *Target);

std::optional<LoopBound> boundLoop(const OwnMemory &Own,
                                   const clang::Stmt *Loop);

struct Unrolling {
  Edits Changes;
  /// As `Rewrite::Doubt`.
  std::optional<Reason> Doubt;
};

/// The edits, if any are needed, after which the compiler knows the address of
/// an access, the value of a pointer, or each element of a range-based loop.
/// Nothing if no unrolling does that.
std::optional<Unrolling> unrollFor(const clang::Stmt *Node,
                                   const OwnMemory &Own, const Callers &Called);

} // namespace cuahead::local

#endif
