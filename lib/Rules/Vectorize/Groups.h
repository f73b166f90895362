// Finds the accesses of a block that are to neighbouring elements.
#ifndef CUAHEAD_RULES_VECTORIZE_GROUPS_H
#define CUAHEAD_RULES_VECTORIZE_GROUPS_H

#include "Rules/Loops/Elements.h"

namespace cuahead {

/// `Array[First + Offset]`
struct Neighbour {
  Touch Made;
  const clang::Expr *Array;
  /// Null for zero. The offset is a literal, or the counter of `Carrier`.
  const clang::Expr *First, *Offset;
  std::optional<CountedLoop> Carrier;
  /// The statement of the block that holds it.
  const clang::Stmt *Statement;
  /// It happens whenever that statement runs to its end.
  bool Certain;
};

struct Neighbourhood {
  /// A block, or the lone statement of a branch or a loop.
  const clang::Stmt *Block;
  /// In source order.
  std::vector<Neighbour> Members;
  /// Each of them is certain to be touched, and to be stored if any is.
  int64_t Elements;
  /// What says so, if a loop goes through them.
  const clang::Expr *Bound;
};

/// Those of `Root` and of its branches, but not of its loops, that are likely
/// to be aligned.
std::vector<Neighbourhood> findNeighbours(const clang::Stmt *Root,
                                          const Body &Code);

} // namespace cuahead

#endif
