// Tells whether kernels have changed since a profile. It reads tokens alone, so
// that profiling needs no flags and no parse.
#ifndef CUAHEAD_MEASURE_KERNELDIGESTS_H
#define CUAHEAD_MEASURE_KERNELDIGESTS_H

#include "Model/Profile.h"

namespace cuahead {

/// By its extension. Other files are not read.
bool mayDefineKernels(llvm::StringRef Path);

/// Of the kernels that a file defines in so many words. `Path` is from the
/// profile's folder, and makes the digests of equal kernels in two files
/// differ.
KernelDigests digestKernels(llvm::StringRef Path, const std::string &Source);

} // namespace cuahead

#endif
