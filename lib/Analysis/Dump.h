// Each access as a base plus an index, as text for tests.
#ifndef CUAHEAD_ANALYSIS_DUMP_H
#define CUAHEAD_ANALYSIS_DUMP_H

#include "Model/Summary.h"

namespace cuahead {

/// Of the user's device code, in the unit's first pass. An access is described
/// as the innermost counted loop around it sees it.
llvm::Error dumpAccesses(const Command &Compile, llvm::raw_ostream &Out);

} // namespace cuahead

#endif
