#include "Support/Name.h"
#include "llvm/ADT/StringMap.h"
#include <mutex>

namespace cuahead {

Name::Name(llvm::StringRef Text) {
  if (Text.empty())
    return;
  static std::mutex Lock;
  static auto &Pool = *new llvm::StringMap<llvm::StringRef>;
  std::lock_guard Guard(Lock);
  auto &Entry = *Pool.try_emplace(Text).first;
  if (Entry.second.empty())
    Entry.second = Entry.first();
  Stored = &Entry.second;
}

} // namespace cuahead
