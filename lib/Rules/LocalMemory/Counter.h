// The variables that count a loop's iterations.
#ifndef CUAHEAD_RULES_LOCALMEMORY_COUNTER_H
#define CUAHEAD_RULES_LOCALMEMORY_COUNTER_H

#include "Rules/LocalMemory/Body.h"

namespace cuahead::local {

/// A variable that only one `++`, `--`, `+=` or `-=` in a loop changes.
struct Counter {
  const clang::VarDecl *Variable = nullptr;
  const clang::Expr *Change = nullptr;
  int64_t Step = 0;
  /// Its value on entry to the loop, or null.
  const clang::Expr *Start = nullptr;
  bool InIncrement = false;
};

std::optional<Counter> counterOf(const Body &Code, const clang::Stmt *Loop,
                                 const clang::VarDecl *Variable);
/// The operands of `a && b && c`.
Expressions conjuncts(const clang::Expr *Condition);
/// How often a counter lets the loop run, if its start and bound are constant.
std::optional<int64_t> constantTrips(const Body &Code, const clang::Stmt *Loop);

} // namespace cuahead::local

#endif
