// Whether any thread could make a call in another's stead.
#ifndef CUAHEAD_ANALYSIS_PURITY_H
#define CUAHEAD_ANALYSIS_PURITY_H

#include "Analysis/Body.h"

namespace cuahead {

/// Whether the call or construction works on its operands and on constants
/// alone. It changes none of them, unless it is an assignment to the first.
bool worksOnOperands(const clang::Expr *Call, const Body &Code);

} // namespace cuahead

#endif
