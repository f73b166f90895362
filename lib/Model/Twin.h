// The names of what a coarsened kernel gains: a twin for large launches, and a
// function that holds the body of both.
#ifndef CUAHEAD_MODEL_TWIN_H
#define CUAHEAD_MODEL_TWIN_H

#include "llvm/ADT/StringRef.h"

namespace cuahead {

inline std::string twinOf(llvm::StringRef Kernel) {
  return Kernel.str() + "_coarse";
}

inline std::string threadFunctionOf(llvm::StringRef Kernel) {
  return Kernel.str() + "_thread";
}

} // namespace cuahead

#endif
