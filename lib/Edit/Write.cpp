#include "Edit/Write.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;

namespace cuahead {
namespace {

// A journal is a line with one of these, then for each file the digest of its
// old text, a space, its path from the journal's folder and a NUL.
constexpr StringLiteral Staging = "cuahead journal 1 staging";
constexpr StringLiteral Renaming = "cuahead journal 1 renaming";

/// Keeps two runs from sharing a journal.
class FolderLock {
public:
  explicit FolderLock(StringRef Folder)
      : Descriptor(open(Folder.str().c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(Descriptor, LOCK_EX);
  }
  FolderLock(const FolderLock &) = delete;
  ~FolderLock() { close(Descriptor); }

private:
  int Descriptor;
};

std::string stagedPath(StringRef File) {
  return joinPath(sys::path::parent_path(File),
                  "." + sys::path::filename(File) + ".cuahead-new");
}

/// A missing file counts as empty.
std::string digestOnDisk(StringRef File) {
  return digest(expectedToOptional(readFile(File)).value_or(""));
}

/// Writes what is to replace `File`, with its owner and permissions.
Error stage(StringRef File, StringRef Bytes) {
  std::string Staged = stagedPath(File);
  std::ignore = sys::fs::remove(Staged);
  int Descriptor = -1;
  if (auto Failure =
          sys::fs::openFileForWrite(Staged, Descriptor, sys::fs::CD_CreateNew))
    return createFileError(displayPath(File), Failure);
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  std::error_code Failure;
  if (sys::fs::file_status Old; !sys::fs::status(File, Old)) {
    // Only root may give a file away.
    std::ignore =
        sys::fs::changeFileOwnership(Descriptor, Old.getUser(), Old.getGroup());
    Failure = sys::fs::setPermissions(Descriptor, Old.permissions());
  }
  (Out << Bytes).flush();
  if (fsync(Descriptor) != 0)
    Failure = errnoAsErrorCode();
  Out.close();
  if (Out.has_error())
    Failure = Out.error();
  Out.clear_error();
  return Failure ? createFileError(displayPath(File), Failure)
                 : Error::success();
}

Error unstage(StringRef File) {
  auto Failure = sys::fs::rename(stagedPath(File), File);
  return Failure ? createFileError(displayPath(File), Failure)
                 : Error::success();
}

Error replace(StringRef File, StringRef Bytes) {
  if (Error Failure = stage(File, Bytes))
    return Failure;
  return unstage(File);
}

/// Does what the journal says is left to do.
Expected<Recovery> settle(StringRef Folder) {
  std::string Journal = joinPath(Folder, JournalName);
  std::ignore = sys::fs::remove(stagedPath(Journal));
  if (!sys::fs::exists(Journal))
    return Recovery::None;
  auto Text = readFile(Journal);
  if (!Text)
    return Text.takeError();
  auto [Phase, List] = StringRef(*Text).split('\n');
  if (Phase != Staging && Phase != Renaming)
    return createStringError(displayPath(Journal) +
                             " is damaged, or from a later release");

  std::map<std::string, StringRef> Pending;
  for (StringRef Entry : split(List, '\0'))
    if (auto [Old, Path] = Entry.split(' '); !Path.empty())
      if (std::string File = realPath(joinPath(Folder, Path)).str();
          sys::fs::exists(stagedPath(File)))
        Pending[File] = Old;
  if (Phase == Renaming)
    for (const auto &[File, Old] : Pending)
      if (digestOnDisk(File) != Old)
        return createStringError(formatv(
            "an interrupted fix has yet to replace {0}, which has changed "
            "since; merge {1} into it and delete that, then run again",
            displayPath(File), displayPath(stagedPath(File))));
  for (const auto &[File, Old] : Pending) {
    if (Phase == Staging)
      std::ignore = sys::fs::remove(stagedPath(File));
    else if (Error Failure = unstage(File))
      return Failure;
  }
  if (auto Failure = sys::fs::remove(Journal))
    return createFileError(displayPath(Journal), Failure);
  return Phase == Staging ? Recovery::Undone : Recovery::Finished;
}

Error stageAll(const Files &Originals, const Files &Changed, StringRef Folder) {
  std::string Journal = joinPath(Folder, JournalName), List = "\n";
  for (const auto &[File, Text] : Changed)
    List += digestOnDisk(File.text()) + ' ' +
            relativePath(File.text(), Folder) + '\0';
  if (Error Failure = replace(Journal, Staging.str() + List))
    return Failure;
  for (const auto &[File, Text] : Changed)
    if (Error Failure = stage(File.text(), Text))
      return Failure;
  // The proof rests on the files that stay as they are, too.
  for (const auto &[File, Text] : Originals)
    if (digestOnDisk(File.text()) != digest(Text))
      return createStringError(displayPath(File.text()) +
                               " changed while cuahead was working");
  return replace(Journal, Renaming.str() + List);
}

} // namespace

bool isReadOnly(StringRef File) {
  // The permission bits bind root too.
  auto Mode = sys::fs::getPermissions(File);
  return (Mode &&
          (!(*Mode & sys::fs::all_write) || !sys::fs::can_write(File))) ||
         !sys::fs::can_write(sys::path::parent_path(File));
}

Error writeInPlace(const Files &Originals, const Files &Changed,
                   StringRef Folder) {
  if (Changed.empty())
    return Error::success();
  FolderLock Lock(Folder);
  if (Error Failure = settle(Folder).takeError())
    return Failure;
  if (Error Failure = stageAll(Originals, Changed, Folder)) {
    consumeError(settle(Folder).takeError());
    return createStringError(toString(std::move(Failure)) +
                             "; no file was changed");
  }
  return settle(Folder).takeError();
}

Expected<Recovery> recoverWrites(StringRef Folder) {
  FolderLock Lock(Folder);
  return settle(Folder);
}

} // namespace cuahead
