// Results kept between runs in the user's cache folder. It is safe to delete,
// to damage and to share: whatever cannot be read is computed again.
#ifndef CUAHEAD_SUPPORT_CACHE_H
#define CUAHEAD_SUPPORT_CACHE_H

#include "Support/Archive.h"

namespace cuahead {

/// Tells this executable from other builds, whose archives it cannot read.
llvm::StringRef buildIdentity();

/// Empty if nothing is stored. `Key` holds all that the result depends on.
std::string loadCachedBytes(llvm::StringRef Key);
void storeCachedBytes(llvm::StringRef Key, llvm::StringRef Bytes);

template <class T> std::optional<T> loadCached(llvm::StringRef Key) {
  return decode<T>(loadCachedBytes(Key));
}
template <class T> void storeCached(llvm::StringRef Key, const T &Value) {
  storeCachedBytes(Key, encode(Value));
}

} // namespace cuahead

#endif
