// Subscripts that are spelled as calls: those of `std::array`, and of a struct
// that wraps an array.
#ifndef CUAHEAD_ANALYSIS_WRAPPERS_H
#define CUAHEAD_ANALYSIS_WRAPPERS_H

#include "Analysis/Body.h"

namespace cuahead {

/// A call that does nothing but yield `Object`'s element at `Index`.
struct WrappedElement {
  const clang::Expr *Object = nullptr, *Index = nullptr;
  /// The array member that it subscripts, unless the call is `Object[Index]`
  /// and the elements are all that the object holds.
  const clang::FieldDecl *Member = nullptr;
};

std::optional<WrappedElement> asWrappedElement(const clang::Stmt *Node,
                                               const Body &Code);

/// The length of a built-in array, a `std::array` or a `cuda::std::array`.
std::optional<int64_t> lengthOf(clang::QualType Type, const SourceText &Source);

/// As `wholeObject`, through such calls too.
const clang::Expr *wholeWrapper(const clang::Expr *Object, const Body &Code);

} // namespace cuahead

#endif
