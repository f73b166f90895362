// Finds loops that wait on memory: `while (*flag == 0) {}`.
#ifndef CUAHEAD_LOWER_POLLING_H
#define CUAHEAD_LOWER_POLLING_H

#include "Analysis/Syntax.h"

namespace cuahead {

/// The expressions that `Loop` repeats until another thread changes the memory
/// that they read.
std::vector<const clang::Expr *> polledExpressions(const clang::Stmt *Loop);

} // namespace cuahead

#endif
