// Runs a program and keeps what it prints.
#ifndef CUAHEAD_SUPPORT_PROCESS_H
#define CUAHEAD_SUPPORT_PROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cuahead {

struct Finished {
  int Status = 0;
  /// Standard output and standard error together.
  std::string Output;
};

/// No shell is involved. Fails if the program cannot start, or is killed.
llvm::Expected<Finished> runCaptured(llvm::ArrayRef<std::string> Arguments);

} // namespace cuahead

#endif
