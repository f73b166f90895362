// Whether statements could run at compile time, and give there what they give
// on the GPU.
#ifndef CUAHEAD_RULES_LOCALMEMORY_CONSTEXPR_H
#define CUAHEAD_RULES_LOCALMEMORY_CONSTEXPR_H

#include "Rules/LocalMemory/Rewrites.h"

namespace cuahead::local {

struct CompileTimeRun {
  /// They give the same in every thread.
  bool Uniform = true;
  /// Why they cannot run at compile time even so.
  std::optional<Reason> Obstacle;
  /// The user's functions that would have to become `constexpr`.
  llvm::SmallSetVector<const clang::FunctionDecl *, 2> Callees;
  /// Their variables that have no initialiser.
  Variables Uninitialised;
};

/// Besides their own variables and constants, they may name `Table`.
CompileTimeRun runAtCompileTime(llvm::ArrayRef<const clang::Stmt *> Statements,
                                const clang::VarDecl &Table, const Body &Code);

} // namespace cuahead::local

#endif
