// Loads that are spelled as calls: `__ldg(p)`, and `tensor[row][col]`.
#ifndef CUAHEAD_ANALYSIS_ACCESSORS_H
#define CUAHEAD_ANALYSIS_ACCESSORS_H

#include "Analysis/Body.h"
#include <set>

namespace cuahead {

/// The `p` of `__ldg(p)` and its kin, or null.
const clang::Expr *pointerLoadedBy(const clang::Stmt *Node,
                                   const SourceText &Source);

/// A method that changes nothing, and works out a size, an element or a view of
/// a row from its object and from integers.
struct Accessor {
  const clang::Expr *Object = nullptr;
  Expressions Arguments;
  /// Its reads through pointers: of strides, or of the element itself.
  Expressions Reads;
  /// Its address moves evenly with each argument.
  bool Linear = true;
};

std::optional<Accessor> asAccessor(const clang::Stmt *Node, const Body &Code);

/// Whether it reads through a pointer, other than for the strides of a PyTorch
/// tensor's row. Those are the tensor's own, and the same for every row.
bool readsUnknownMemory(const clang::Expr *Call, const Accessor &Method);
/// The sites of all that the statement's accessors read.
std::set<Location> readsOfAccessors(const clang::Stmt *Root, const Body &Code);

/// Whether it yields an element, as an object or as a value: an access through
/// a pointer, or one of the calls above.
bool isElement(const clang::Expr *Node, const Body &Code);
/// Where the proof knows such an element.
Location siteOf(const clang::Expr *Element, const Body &Code);

/// `a[i]`, given that or `__ldg(&a[i])`.
const clang::Expr *objectLoadedBy(const clang::Expr *Load,
                                  const SourceText &Source);

} // namespace cuahead

#endif
