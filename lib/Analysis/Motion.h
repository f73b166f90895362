// How an address moves from one iteration to the next, as text that can stand
// at the top of the loop's body and holds in every build and instance.
#ifndef CUAHEAD_ANALYSIS_MOTION_H
#define CUAHEAD_ANALYSIS_MOTION_H

#include "Analysis/Dependence.h"

namespace cuahead {

/// Both texts are exact modulo 2 to the 32nd, whatever wraps around.
struct Motion {
  /// A pointer to the element that is accessed, or that holds what is.
  Text Address;
  /// In such elements, or as `cuahead::bytes`.
  Text Stride;
  /// No two iterations have the same element.
  bool Distinct = false;
};

/// Nothing unless it moves evenly. `Object` is an element or a part of one.
/// The caller must see that the `Layouts` of its address do not change.
std::optional<Motion> motionOf(const clang::Expr *Object,
                               const CountedLoop &Counted,
                               const LoopValues &Values);
/// Of `Array[Index]`, which the text need not have. A null index is zero.
/// Nothing if it depends on what an accessor reads.
std::optional<Motion> motionOf(const clang::Expr *Array,
                               const clang::Expr *Index,
                               const CountedLoop &Counted,
                               const LoopValues &Values);

} // namespace cuahead

#endif
