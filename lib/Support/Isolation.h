// Keeps a crash of the parser from the rest of the run.
#ifndef CUAHEAD_SUPPORT_ISOLATION_H
#define CUAHEAD_SUPPORT_ISOLATION_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace cuahead {

/// Runs `Work` on a large stack of its own. False if it crashed.
bool runIsolated(llvm::function_ref<void()> Work);

} // namespace cuahead

#endif
