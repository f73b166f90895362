// Decides which of the files that were read may be rewritten.
#ifndef CUAHEAD_DRIVER_EDITABLE_H
#define CUAHEAD_DRIVER_EDITABLE_H

#include "Driver/Configuration.h"
#include "Model/Summary.h"

namespace cuahead {

/// Gives real paths. A selected file that is left out, though the user did not
/// exclude it, adds to `Warnings`. `All` are the units that the proof reads.
llvm::Expected<std::set<Name>>
findEditable(llvm::ArrayRef<const Summary *> Units,
             llvm::ArrayRef<const Summary *> All, const Options &Given,
             Configurations &Configured, std::vector<Reason> &Warnings);

} // namespace cuahead

#endif
