// What keeps an object out of registers, in one function and in its callees.
#ifndef CUAHEAD_RULES_LOCALMEMORY_OBSTACLES_H
#define CUAHEAD_RULES_LOCALMEMORY_OBSTACLES_H

#include "Rules/LocalMemory/Rewrites.h"
#include "Rules/LocalMemory/Unroll.h"

namespace cuahead::local {

/// Those in the function's own text.
struct Obstacles {
  Unrolling Loops;
  /// Accesses at an index that no unrolling makes constant.
  Expressions Indexed;
  /// A pointer to an element at such an index, that a call is given.
  const clang::Expr *Passed = nullptr;
  /// All of them, with what unrolling resolves.
  llvm::SmallVector<const clang::Stmt *, 2> All;
};

Obstacles findObstacles(const Subscripted &Found);

/// Constant subscripts for `Found`, which has obstacles and `Bytes` bytes.
/// `Named` is for the message.
Remedy keepInRegisters(const Subscripted &Found, const Obstacles &Against,
                       int64_t Bytes, llvm::StringRef Named);

/// Those in the functions that it is lent or copied to.
struct ObstaclesElsewhere {
  /// The first call that leads to one: with its address, and with a copy.
  const clang::Expr *Loan = nullptr, *Copy = nullptr;
  /// The proposals that could remove them.
  std::set<Location> Partners;
  /// Where the object itself is subscripted.
  SourceLines Lines;
};

ObstaclesElsewhere findObstaclesElsewhere(const Subscripted &Found);

/// Whether a parameter is worth passing by reference, whatever its subscripts.
bool isCopiedForCall(const clang::VarDecl &Variable);

/// Adds the lines of the statement that holds `Node`, or of a loop's header.
void addLines(const clang::Stmt *Node, const Body &Code, SourceLines &Lines);

} // namespace cuahead::local

#endif
