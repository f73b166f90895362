// Finds the loops whose unrolling makes a subscript constant.
#ifndef CUAHEAD_RULES_LOCALMEMORY_UNROLL_H
#define CUAHEAD_RULES_LOCALMEMORY_UNROLL_H

#include "Analysis/Cost.h"
#include "Analysis/Induction.h"
#include "Rules/LocalMemory/Address.h"

namespace cuahead::local {

/// A test that can join a loop's condition without changing what it does.
struct LoopBound {
  Edit Change;
  /// Once these are constant, so is the test.
  Expressions Inputs;
};

std::optional<LoopBound> boundLoop(const Body &Code, const clang::Stmt *Loop);

/// The edits, if any are needed, after which the compiler knows the address of
/// `Access`. Nothing if no unrolling does that.
std::optional<Edits> unrollFor(const Body &Code, const clang::Expr *Access);
/// The same for a range-based loop over an array.
std::optional<Edits> unrollRange(const Body &Code, const clang::Stmt *Loop);

} // namespace cuahead::local

#endif
