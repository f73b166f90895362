// Finds the system headers that a unit includes before it does anything else.
#ifndef CUAHEAD_PARSE_LEADINGINCLUDES_H
#define CUAHEAD_PARSE_LEADINGINCLUDES_H

#include "Model/Finding.h"

namespace cuahead {

/// Text that includes them as the unit would, and leaves no macro of its own.
/// It looks inside the first of the user's headers, past its include guard.
std::string leadingIncludes(llvm::StringRef Unit,
                            llvm::ArrayRef<std::string> UserFolders,
                            const Files &Unsaved);

} // namespace cuahead

#endif
