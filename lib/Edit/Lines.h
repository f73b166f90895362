// Keeps a compiler's idea of file names and lines that of the user's sources.
#ifndef CUAHEAD_EDIT_LINES_H
#define CUAHEAD_EDIT_LINES_H

#include "Edit/Apply.h"

namespace cuahead {

/// As `joinSplices`, with `#line` wherever a line has moved.
std::string applyKeepingLines(llvm::StringRef Source,
                              llvm::ArrayRef<Splice> Splices);

/// `Text`, which now claims to be the file `Path`.
std::string presentedAs(llvm::StringRef Path, llvm::StringRef Text);

} // namespace cuahead

#endif
