// The identifiers that some files spell, found by how they start and end.
#ifndef CUAHEAD_ANALYSIS_VOCABULARY_H
#define CUAHEAD_ANALYSIS_VOCABULARY_H

#include "llvm/ADT/StringSet.h"
#include <vector>

namespace cuahead {

class Vocabulary {
public:
  void add(llvm::StringRef Identifier) { All.insert(Identifier); }

  /// Those that start or end with one of the pieces, and are longer than it.
  std::vector<llvm::StringRef> extending(const llvm::StringSet<> &Pieces) const;
  /// Those that consist of two or more of the pieces.
  std::vector<llvm::StringRef>
  joinedFrom(const llvm::StringSet<> &Pieces) const;

private:
  void sort() const;

  llvm::StringSet<> All;
  /// In the order of their spelling, and of that read backwards.
  mutable std::vector<llvm::StringRef> ByStart, ByEnd;
};

} // namespace cuahead

#endif
