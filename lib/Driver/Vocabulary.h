// The words of files that have not been parsed.
#ifndef CUAHEAD_DRIVER_VOCABULARY_H
#define CUAHEAD_DRIVER_VOCABULARY_H

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace cuahead {

struct Vocabulary {
  /// Every word, also of comments and strings.
  llvm::StringSet<> Used;
  /// The names that text outside functions may define.
  llvm::StringSet<> Defined;
  /// It defines `main`, in every build.
  bool IsProgram = false;
};

/// Reads each file once.
class Vocabularies {
public:
  const Vocabulary &of(llvm::StringRef File);

private:
  llvm::StringMap<Vocabulary> Known;
};

} // namespace cuahead

#endif
