// The files that Clang sees.
#ifndef CUAHEAD_PARSE_FILEVIEW_H
#define CUAHEAD_PARSE_FILEVIEW_H

#include "Model/Finding.h"
#include "Model/Summary.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace cuahead {

/// The disk, with the dialect's folder and other files that are only in memory.
class FileView : public llvm::vfs::OverlayFileSystem {
public:
  explicit FileView(llvm::StringRef Directory);

  /// `Contents` must end before a null, and outlive the view.
  void add(const llvm::Twine &Path, llvm::StringRef Contents);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &Path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &Path) override;

  /// If set, it gains each path that is looked for in vain.
  Probes *Tried = nullptr;

private:
  void note(const llvm::Twine &Path, std::error_code Result);

  std::string Directory;
  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> Memory;
};

} // namespace cuahead

#endif
