#include "Support/Cache.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <mutex>

using namespace llvm;

namespace cuahead {

StringRef buildIdentity() {
  static const std::string Identity = [] {
    sys::fs::file_status Status;
    std::ignore =
        sys::fs::status(sys::fs::getMainExecutable(nullptr, nullptr), Status);
    return formatv("{0} {1} {2}", CUAHEAD_VERSION, Status.getSize(),
                   Status.getLastModificationTime().time_since_epoch().count())
        .str();
  }();
  return Identity;
}

static std::optional<std::string> entryPath(StringRef Key) {
  SmallString<128> Folder;
  if (!sys::path::cache_directory(Folder))
    return std::nullopt;
  BLAKE3 Hash;
  Hash.update(buildIdentity());
  Hash.update(Key);
  // pruneCache removes only files with this prefix.
  return joinPath(Folder, "cuahead/llvmcache-" + toHex(Hash.final<16>()));
}

std::string loadCachedBytes(StringRef Key) {
  auto Path = entryPath(Key);
  if (!Path)
    return "";
  // Not through `readFile`, since no outcome depends on what the cache holds.
  auto Stored = MemoryBuffer::getFile(*Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false,
                                      /*IsVolatile=*/true);
  return Stored ? (*Stored)->getBuffer().str() : "";
}

void storeCachedBytes(StringRef Key, StringRef Bytes) {
  auto Path = entryPath(Key);
  if (!Path)
    return;
  consumeError(writeFile(*Path, Bytes));
  static std::once_flag Pruned;
  std::call_once(Pruned, [&] {
    CachePruningPolicy Limits;
    Limits.MaxSizeBytes = uint64_t{2} << 30;
    pruneCache(sys::path::parent_path(*Path), Limits);
  });
}

} // namespace cuahead
