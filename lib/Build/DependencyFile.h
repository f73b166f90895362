// The Makefile fragments that tell a build what a step read.
#ifndef CUAHEAD_BUILD_DEPENDENCYFILE_H
#define CUAHEAD_BUILD_DEPENDENCYFILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cuahead {

llvm::Error writeDependencyFile(llvm::StringRef Path, llvm::StringRef Output,
                                llvm::ArrayRef<std::string> Inputs);

/// In a file that nvcc wrote, puts the second of each pair of paths for the
/// first, and adds `More` to the inputs.
llvm::Error
amendDependencyFile(llvm::StringRef Path,
                    llvm::ArrayRef<std::pair<std::string, std::string>> Renamed,
                    llvm::ArrayRef<std::string> More);

} // namespace cuahead

#endif
