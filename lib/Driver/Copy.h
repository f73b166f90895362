// Writes a rewritten copy of the selected sources.
#ifndef CUAHEAD_DRIVER_COPY_H
#define CUAHEAD_DRIVER_COPY_H

#include "Driver/Options.h"
#include "Model/Summary.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cuahead {

/// Copies the selected files, and the headers that they find without `-I`, to
/// `Given.OutputFolder`, which stands for the deepest folder that holds them.
llvm::Error writeCopy(const Options &Given, llvm::ArrayRef<Summary> Units,
                      const Files &Changed);

} // namespace cuahead

#endif
