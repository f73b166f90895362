// How a program's host code can be entered, and which of it leads to kernels.
#ifndef CUAHEAD_PROOF_OUTLINE_H
#define CUAHEAD_PROOF_OUTLINE_H

#include "Proof/Linker.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace cuahead {

struct ProgramOutline {
  ProgramOutline(const Program &Linked, const Linker &Links);

  const Program &Linked;
  /// Of the host's module of each unit.
  std::vector<const Function *> Functions;
  /// Those that unseen code may call, and why.
  llvm::MapVector<const Function *, Reason> Open;
  /// Those that nothing calls. Beside a `main`, only if they may launch.
  llvm::MapVector<const Function *, Reason> Uncalled;
  /// The kernels, and the functions that may lead to one.
  llvm::SetVector<const Function *> Launching;
  /// Those that may lead to an allocation.
  llvm::SetVector<const Function *> Allocating;
  /// Unseen code may name the open ones, and assign the whole of a replaced
  /// one.
  std::set<Name> DefinedGlobals, OpenGlobals, ReplacedGlobals;
  /// The open ones that point to numbers, and that unseen code only reads.
  std::set<Name> ReadGlobals;
  /// Two reserved ranges of addresses may lead to the same memory.
  bool Remaps = false;
  /// It records copies in graphs.
  bool Captures = false;
  /// In instructions.
  uint64_t Size = 0;
};

} // namespace cuahead

#endif
