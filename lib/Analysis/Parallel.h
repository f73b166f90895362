// Finds OpenMP's directives by their tokens.
#ifndef CUAHEAD_ANALYSIS_PARALLEL_H
#define CUAHEAD_ANALYSIS_PARALLEL_H

#include "Analysis/Macros.h"

namespace cuahead {

/// An OpenMP directive, however it is spelled, compiled or not.
struct ParallelMark {
  unsigned Offset;
  /// A macro brings it, and may bring the statement that it governs too.
  bool FromMacro;
};

std::vector<ParallelMark> parallelMarksOf(Words Text, const Macros &Defined);

} // namespace cuahead

#endif
