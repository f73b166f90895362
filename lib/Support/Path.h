// How files are named throughout the pipeline.
#ifndef CUAHEAD_SUPPORT_PATH_H
#define CUAHEAD_SUPPORT_PATH_H

#include "Support/Name.h"
#include "llvm/ADT/Twine.h"

namespace cuahead {

/// `Path`, taken from `Directory` (the current one, if empty) if relative.
std::string absolutePath(llvm::StringRef Path, llvm::StringRef Directory = {});
/// Absolute, with links resolved as far as the path exists.
Name realPath(llvm::StringRef Path);
std::string joinPath(const llvm::Twine &Directory, const llvm::Twine &Entry);
/// Whether `Path` is `Root` or lies under it.
bool isUnder(llvm::StringRef Path, llvm::StringRef Root);
/// `Path` from `Directory`, with `..` where needed.
std::string relativePath(llvm::StringRef Path, llvm::StringRef Directory);
/// Relative if it lies under the current folder.
std::string displayPath(llvm::StringRef Path);
/// Whether its extension is not that of a C, C++ or CUDA source file.
bool isHeader(llvm::StringRef Path);

} // namespace cuahead

#endif
