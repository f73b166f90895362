// Reads what `cuahead profile` stored. runner/profile_file.py writes it, and
// docs/profiling.md gives the format.
#ifndef CUAHEAD_MEASURE_PROFILEFILE_H
#define CUAHEAD_MEASURE_PROFILEFILE_H

#include "Model/Profile.h"
#include "llvm/Support/Error.h"
#include <memory>

namespace cuahead {

inline constexpr llvm::StringLiteral ProfileFileName = ".cuahead-profile.json";

/// Reads each file once.
class Profiles {
public:
  /// The nearest one in the folders above a source file, or null.
  llvm::Expected<std::shared_ptr<const Profile>> governing(Name Source);

private:
  std::map<llvm::StringRef, std::shared_ptr<const Profile>> ByFolder;
};

} // namespace cuahead

#endif
