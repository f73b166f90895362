// Interned strings, for the paths and symbols that summaries repeat.
#ifndef CUAHEAD_SUPPORT_NAME_H
#define CUAHEAD_SUPPORT_NAME_H

#include "llvm/ADT/StringRef.h"
#include <compare>
#include <string>

namespace cuahead {

/// Cheap to copy and to test for equality, and ordered by its text.
class Name {
public:
  Name() = default;
  explicit Name(llvm::StringRef Text);

  llvm::StringRef text() const { return Stored ? *Stored : llvm::StringRef(); }
  std::string str() const { return text().str(); }
  explicit operator bool() const { return Stored != nullptr; }

  bool operator==(const Name &) const = default;
  std::strong_ordering operator<=>(const Name &Other) const {
    return *this == Other ? std::strong_ordering::equal
                          : text().compare(Other.text()) <=> 0;
  }

private:
  const llvm::StringRef *Stored = nullptr;
};

} // namespace cuahead

#endif
