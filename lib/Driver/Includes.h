// Follows `#include` lines without preprocessing, to learn which files are part
// of others and which folders a tree's headers are in.
#ifndef CUAHEAD_DRIVER_INCLUDES_H
#define CUAHEAD_DRIVER_INCLUDES_H

#include "Model/Summary.h"
#include "llvm/ADT/StringMap.h"

namespace cuahead {

class IncludeSearch {
public:
  /// `Tree` holds the files that a header may turn out to be.
  explicit IncludeSearch(llvm::ArrayRef<std::string> Tree);

  struct Reach {
    /// Real paths of what the unit includes, directly or not.
    std::set<Name> Included;
    /// The folders that its flags lack.
    std::vector<std::string> Folders;
    /// A macro names a file that it includes, which could be any.
    bool Computed = false;
  };
  Reach follow(const Command &Compile);

  /// Whether the file defines or launches a kernel, whatever its extension.
  bool looksLikeCuda(llvm::StringRef File) { return scan(File).HasKernels; }

private:
  struct Inclusion {
    std::string Spelling;
    bool Quoted = false;
  };
  struct Scanned {
    std::vector<Inclusion> Inclusions;
    bool HasKernels = false, Computed = false;
  };

  const Scanned &scan(llvm::StringRef File);
  std::optional<std::string> guessFolder(llvm::StringRef Spelling,
                                         llvm::StringRef Unit) const;

  llvm::StringMap<std::vector<std::string>> ByFilename;
  llvm::StringMap<Scanned> Files;
};

} // namespace cuahead

#endif
