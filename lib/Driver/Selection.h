// The files that the command line's PATHs select.
#ifndef CUAHEAD_DRIVER_SELECTION_H
#define CUAHEAD_DRIVER_SELECTION_H

#include "Driver/Options.h"
#include "llvm/Support/Error.h"

namespace cuahead {

/// The files named, and those under the folders named, except in hidden
/// folders and build folders.
class Selection {
public:
  explicit Selection(const Options &Given);

  /// Absolute. A named file that is a link stays one.
  const std::vector<std::string> &roots() const { return Roots; }
  /// The deepest folder that holds all the roots.
  std::string base() const;

  /// Whether the absolute path is itself one of the PATHs.
  bool names(llvm::StringRef File) const;
  bool contains(llvm::StringRef File) const;
  /// In order. Links to files are listed; links to folders are not followed.
  llvm::Expected<std::vector<std::string>> files() const;

private:
  bool skips(llvm::StringRef Folder) const;

  std::vector<std::string> Roots;
  /// The roots, and what those that are links lead to.
  std::set<std::string, std::less<>> Named;
  std::string OutputFolder;
};

/// The absolute path with its folder's links resolved, but not its own.
std::string inRealFolder(llvm::StringRef Path);
/// The deepest folder that holds both `Folder` and `Path`.
std::string commonFolder(llvm::StringRef Folder, llvm::StringRef Path);

} // namespace cuahead

#endif
