// Follows a variable's address through pointers, references and calls.
#ifndef CUAHEAD_RULES_LOCALMEMORY_USAGE_H
#define CUAHEAD_RULES_LOCALMEMORY_USAGE_H

#include "Rules/LocalMemory/Body.h"

namespace cuahead::local {

/// Each single expression is the first of its kind in the function, or null.
struct Usage {
  /// Every `p[i]`, `*p` and `p->x` in the function that may reach the variable.
  llvm::SmallSetVector<const clang::Expr *, 8> Accesses;
  /// The range-based loops over it.
  llvm::SmallVector<const clang::Stmt *, 1> RangeLoops;
  /// The function's pointers into it.
  Variables Pointers;

  /// It may be written, here or after it escapes.
  const clang::Expr *Write = nullptr;
  /// A use that is not recognised.
  const clang::Expr *Escape = nullptr;
  /// A use that `const` on the variable would break or change.
  const clang::Expr *NeedsMutable = nullptr;
  const clang::Expr *AddressCompared = nullptr;
  /// A call that takes its address and is not inlined.
  const clang::Expr *OutOfLineCall = nullptr;
  /// A call whose callee subscripts it with other than a constant.
  const clang::Expr *IndexingCall = nullptr;
};

Usage traceUsage(const Body &Code, const clang::VarDecl &Variable);

/// Whether this use of an object only reads it, and does not keep its address.
bool onlyReads(const Body &Code, const clang::Expr *Object);

} // namespace cuahead::local

#endif
