// Cuts a preprocessed unit down to the user's device code and what that names.
// Most of a compile goes to headers, which a trial need not pay for.
#ifndef CUAHEAD_NVCC_SLICE_H
#define CUAHEAD_NVCC_SLICE_H

#include "Model/Summary.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>

namespace cuahead {

struct Slice {
  std::string Text;
  /// For each of the user's files, the first and last line of what is kept.
  std::multimap<Name, std::pair<unsigned, unsigned>> Lines;

  bool keeps(const Location &Place) const;
};

/// Gives the real path of a file that a line marker names, if it is the user's.
using UserFileOf = llvm::function_ref<Name(llvm::StringRef Marked)>;

/// `Kernels` stand in for the host code that launches them. `ForHost` also
/// keeps what nvcc's host stubs need, and host code that does more with a
/// kernel than launch it.
Slice sliceUnit(std::string Source, const std::set<std::string> &Kernels,
                UserFileOf FileOf, bool ForHost);

} // namespace cuahead

#endif
