// Which elements a kernel touches through one of its pointers.
#ifndef CUAHEAD_ANALYSIS_EXTENTS_H
#define CUAHEAD_ANALYSIS_EXTENTS_H

#include "Analysis/Body.h"
#include "Model/Polynomial.h"

namespace cuahead {

/// In elements, as polynomials in the kernel's parameters.
struct Extent {
  Polynomial Start, Length;
  auto operator<=>(const Extent &) const = default;
};

/// One for each kind of access, in every build. Nothing, unless each use of the
/// pointer is a subscript that a guard or a loop bounds.
std::optional<std::set<Extent>> extentsOf(const clang::ParmVarDecl &Pointer,
                                          const Body &Kernel);

} // namespace cuahead

#endif
