// One entry of the configuration's `exclude`.
#ifndef CUAHEAD_DRIVER_EXCLUSION_H
#define CUAHEAD_DRIVER_EXCLUSION_H

#include "Model/Location.h"
#include "llvm/Support/GlobPattern.h"

namespace cuahead {

struct Exclusion {
  /// `Written` starts at `Folder`. Fails if it is neither a pattern nor a path
  /// that exists.
  static llvm::Expected<Exclusion> read(Reason Written, llvm::StringRef Folder);

  /// Whether it matches the real path, or a folder above that.
  bool covers(llvm::StringRef Path) const;

  Reason Written;
  /// Real paths: of all of it read as a name, and of what comes before its
  /// first wildcard.
  std::string Literal, Root;
  /// One for each name after that; unset for `**`.
  std::vector<std::optional<llvm::GlobPattern>> Steps;
};

} // namespace cuahead

#endif
