// Finds the arrays that a loop subscripts with its counter.
#ifndef CUAHEAD_RULES_VECTORIZE_ARRAYS_H
#define CUAHEAD_RULES_VECTORIZE_ARRAYS_H

#include "Rules/Loops/Elements.h"
#include "Rules/Vectorize/Packs.h"

namespace cuahead {

/// Sets the arrays of `Drafted`, and what it says of the other accesses.
void findArrays(const LoopContext &Context, PackDraft &Drafted);

} // namespace cuahead

#endif
