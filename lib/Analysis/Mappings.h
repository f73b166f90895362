// Virtual memory, where two addresses may lead to the same bytes.
#ifndef CUAHEAD_ANALYSIS_MAPPINGS_H
#define CUAHEAD_ANALYSIS_MAPPINGS_H

#include "Analysis/Body.h"

namespace cuahead {

/// Whether `Map`, a call of `cuMemMap`, alone maps the memory of its handle: a
/// local that `cuMemCreate` fills, and that goes nowhere else.
bool isOnlyMapping(const clang::Expr &Map, const clang::Expr &Handle,
                   const Body &Code);

} // namespace cuahead

#endif
