// Learns from nvcc which lines of the source use each kernel's stack frame.
#ifndef CUAHEAD_PLAN_FRAMEUSES_H
#define CUAHEAD_PLAN_FRAMEUSES_H

#include "Plan/Trials.h"

namespace cuahead {

/// Compiles those of the units that have a frame, with `Changes`. The lines are
/// those of `Originals`.
Measurements locateFrameUses(const Measurements &Units, const Edits &Changes,
                             const Files &Originals, Trials &Compiler);

} // namespace cuahead

#endif
