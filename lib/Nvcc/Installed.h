// Tells the include folders of installed libraries from the user's own.
#ifndef CUAHEAD_NVCC_INSTALLED_H
#define CUAHEAD_NVCC_INSTALLED_H

#include "Nvcc/Arguments.h"

namespace cuahead {

/// Turns each `-I` that a package manager owns, as setuptools passes PyTorch's,
/// into an `-isystem`, unless another header could then be found. A package
/// that holds `Source` is the user's own.
Arguments withInstalledAsSystem(Arguments Given, llvm::StringRef Source);

} // namespace cuahead

#endif
