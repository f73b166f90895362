// Finds and reads `compile_commands.json`.
#ifndef CUAHEAD_DRIVER_DATABASE_H
#define CUAHEAD_DRIVER_DATABASE_H

#include "Model/Summary.h"
#include "llvm/Support/Error.h"

namespace cuahead {

/// The databases in `Folder`, in the folders above it, and in the build folders
/// of each, nearest first.
std::vector<std::string> databasesNear(llvm::StringRef Folder);

/// `Path` is the file or its folder. Leaves out other languages, and sources
/// that are missing, as generated ones are before a build. `Wanted`, if given,
/// chooses among the command lines, and `LeftOut` gains the sources of the
/// chosen ones that are left out.
llvm::Expected<std::vector<Command>>
readDatabase(llvm::StringRef Path,
             llvm::function_ref<bool(llvm::ArrayRef<std::string>)> Wanted = {},
             std::vector<std::string> *LeftOut = nullptr);

} // namespace cuahead

#endif
