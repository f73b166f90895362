#include "Support/Archive.h"
#include "llvm/ADT/StringExtras.h"

namespace cuahead {

std::string digest(llvm::StringRef Bytes) {
  return llvm::utohexstr(llvm::xxh3_64bits(Bytes), /*LowerCase=*/true,
                         /*Width=*/16);
}

} // namespace cuahead
