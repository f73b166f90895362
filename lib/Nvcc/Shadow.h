// A tree of links that mirrors the file system, except for some changed files.
// Includes resolve in it as they do outside, relative ones and links too.
#ifndef CUAHEAD_NVCC_SHADOW_H
#define CUAHEAD_NVCC_SHADOW_H

#include "Model/Finding.h"
#include "Model/Summary.h"
#include "llvm/Support/Error.h"

namespace cuahead {

class Shadow {
public:
  /// `Folder` is a real path, and is empty or missing.
  explicit Shadow(llvm::StringRef Folder);

  /// Mirrors every path by which one of `Dependencies` is read.
  llvm::Error build(llvm::ArrayRef<Dependency> Dependencies,
                    const Files &Changed);
  /// Leaves only the changed files, so that nothing walks into a cycle.
  void dropLinks();

  /// With an absolute path after it, the mirror of that path.
  const std::string &root() const { return Root; }

  /// A path to the mirror of `Path`, free of characters that nvcc's shell
  /// commands and comma lists would act on.
  std::string mirrorOf(llvm::StringRef Path);
  /// As `mirrorOf`, for the file that nvcc is to compile.
  llvm::Expected<std::string> inputFor(llvm::StringRef Source);
  /// The real path of the user's file that a path in the mirror stands for.
  Name originalOf(llvm::StringRef Mirrored) const;

private:
  void mirror(llvm::StringRef Path, unsigned Links = 0);
  void check(std::error_code Result);

  std::string Folder, Root;
  /// Real paths of the folders whose mirrors are folders rather than links.
  std::set<std::string> Opened;
  unsigned Aliases = 0;
  std::error_code Failure;
};

} // namespace cuahead

#endif
