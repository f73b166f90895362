// Whole-file reads and writes, with errors that name the file.
#ifndef CUAHEAD_SUPPORT_DISK_H
#define CUAHEAD_SUPPORT_DISK_H

#include "llvm/Support/Error.h"

namespace cuahead {

llvm::Expected<std::string> readFile(llvm::StringRef Path);
/// Replaces the file in one step, and makes its folder if need be.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Bytes);

/// A new folder that is removed with this object.
class TemporaryFolder {
public:
  static llvm::Expected<TemporaryFolder> create();
  TemporaryFolder(TemporaryFolder &&Other)
      : Path(std::exchange(Other.Path, {})) {}
  ~TemporaryFolder();

  /// A real, absolute path.
  const std::string &path() const { return Path; }

private:
  explicit TemporaryFolder(std::string Path) : Path(std::move(Path)) {}
  std::string Path;
};

} // namespace cuahead

#endif
