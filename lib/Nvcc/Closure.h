// Finds the declarations without which some others would not compile the same.
#ifndef CUAHEAD_NVCC_CLOSURE_H
#define CUAHEAD_NVCC_CLOSURE_H

#include "Nvcc/Outline.h"
#include "llvm/ADT/DenseSet.h"

namespace cuahead {

using DeclarationSet = llvm::DenseSet<const Declaration *>;

/// `Wanted`, and every declaration that a name in one of the result could mean.
DeclarationSet closureOf(const Outline &Whole,
                         llvm::ArrayRef<const Declaration *> Wanted);

} // namespace cuahead

#endif
