// Unified diffs that `git apply` and `patch -p1` accept.
#ifndef CUAHEAD_EDIT_DIFF_H
#define CUAHEAD_EDIT_DIFF_H

#include "llvm/Support/raw_ostream.h"
#include <optional>

namespace cuahead {

/// `Path` is relative. `Before` is empty for a new file.
void printDiff(llvm::raw_ostream &Out, llvm::StringRef Path,
               std::optional<llvm::StringRef> Before, llvm::StringRef After);

} // namespace cuahead

#endif
