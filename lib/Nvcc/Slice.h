// Cuts a preprocessed unit down to the user's device code and what that names.
// Most of a compile goes to headers, which a trial need not pay for.
#ifndef CUAHEAD_NVCC_SLICE_H
#define CUAHEAD_NVCC_SLICE_H

#include "Nvcc/Trial.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringSet.h"
#include <map>

namespace cuahead {

struct Slice {
  std::string Text;
  /// For each of the user's files, the first and last line of what is kept.
  std::multimap<Name, std::pair<unsigned, unsigned>> Lines;
  /// The device's, which the host's stubs name too.
  llvm::StringSet<> Variables;

  bool keeps(const Location &Place) const;
};

/// Gives the real path of a file that a line marker names, if it is the user's.
using UserFileOf = llvm::function_ref<Name(llvm::StringRef Marked)>;

/// `Addresses` stand in for the host code that launches kernels. For the host's
/// compiler, it also keeps host code that does more with a kernel than that, or
/// that makes instances of the device's templates. `Variables` are kept
/// whatever names them.
Slice sliceUnit(std::string Source, const std::set<std::string> &Addresses,
                UserFileOf FileOf, const TrialScope &Scope,
                const llvm::StringSet<> &Variables);

} // namespace cuahead

#endif
