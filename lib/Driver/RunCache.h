// Spares a whole run when nothing that it depends on has changed.
//
// Sources are found and the compilers are asked about themselves every time,
// and the answers are in the key. What the run then learns from the disk is
// stored with its outcome (Support/Inputs.h).
#ifndef CUAHEAD_DRIVER_RUNCACHE_H
#define CUAHEAD_DRIVER_RUNCACHE_H

#include "Model/Summary.h"
#include "llvm/Support/Error.h"

namespace cuahead {

/// What `Run` gives, or gave for the same `Request` and inputs. It must change
/// nothing, and `Request` must hold all its options.
llvm::Expected<std::string>
runThroughCache(llvm::StringRef Request, llvm::ArrayRef<Command> Commands,
                llvm::function_ref<llvm::Expected<std::string>()> Run);

} // namespace cuahead

#endif
