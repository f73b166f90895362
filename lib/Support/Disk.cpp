#include "Support/Disk.h"
#include "Support/Archive.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;

namespace cuahead {

Expected<std::string> readFile(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false,
                                      /*IsVolatile=*/true);
  recordInput(Path, PathQuery::Digest,
              Buffer ? digest((*Buffer)->getBuffer()) : "");
  if (!Buffer)
    return createFileError(displayPath(Path), Buffer.getError());
  return (*Buffer)->getBuffer().str();
}

Error writeFile(StringRef Path, StringRef Bytes) {
  std::string Absolute = absolutePath(Path);
  if (auto Failure =
          sys::fs::create_directories(sys::path::parent_path(Absolute)))
    return createFileError(Path, Failure);
  // TempFile would take a `%` in the folder's name for a placeholder.
  SmallString<32> Suffix;
  sys::fs::createUniquePath(".%%%%%%%%.tmp", Suffix, /*MakeAbsolute=*/false);
  std::string Staged = (Absolute + Suffix).str();
  std::error_code Failure;
  raw_fd_ostream Out(Staged, Failure);
  if (!Failure) {
    Out << Bytes;
    Out.close();
    Failure = Out.error();
    Out.clear_error();
  }
  if (!Failure)
    Failure = sys::fs::rename(Staged, Absolute);
  if (!Failure)
    return Error::success();
  std::ignore = sys::fs::remove(Staged);
  return createFileError(Path, Failure);
}

Expected<TemporaryFolder> TemporaryFolder::create() {
  SmallString<128> Path;
  if (auto Failure = sys::fs::createUniqueDirectory("cuahead", Path)) {
    recordMishap();
    return createStringError("cannot make a temporary folder: " +
                             Failure.message());
  }
  return TemporaryFolder(realPath(Path).str());
}

TemporaryFolder::~TemporaryFolder() {
  if (Path.empty())
    return;
  std::error_code Ignored;
  std::filesystem::remove_all(Path, Ignored);
  forgetInputsUnder(Path);
}

} // namespace cuahead
