// What the profile and the tuning file share in being read.
#ifndef CUAHEAD_MEASURE_STOREDFILE_H
#define CUAHEAD_MEASURE_STOREDFILE_H

#include "Model/Profile.h"
#include "llvm/Support/JSON.h"

namespace cuahead {

/// Has `Read` take the fields of a JSON file of that version, and leaves it
/// uncalled if there is no such file. `Kind` starts the paths in errors.
llvm::Error readStoredFile(
    llvm::StringRef Path, llvm::StringRef Kind, int Version,
    llvm::function_ref<bool(llvm::json::ObjectMapper &, llvm::json::Path)>
        Read);

bool readLaunchedName(llvm::json::ObjectMapper &Fields, LaunchedName &Named);

} // namespace cuahead

#endif
