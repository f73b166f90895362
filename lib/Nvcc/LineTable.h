// Follows the `.file` and `.loc` directives of PTX that has line information.
#ifndef CUAHEAD_NVCC_LINETABLE_H
#define CUAHEAD_NVCC_LINETABLE_H

#include "Model/Location.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <array>
#include <map>

namespace cuahead {

class LineTable {
public:
  LineTable(llvm::StringRef Ptx,
            llvm::function_ref<Name(llvm::StringRef)> FileOf);

  /// Given what follows a `.loc`.
  void moveTo(llvm::StringRef Operands);
  /// Adds the current line, and those of the calls that it was inlined by.
  /// False if nvcc has lost track of it.
  bool addCurrent(SourceLines &Lines) const;

private:
  /// A file's number, a line and a column.
  using Position = std::array<unsigned, 3>;

  std::map<unsigned, Name> Files;
  std::vector<Position> Current;
  /// The latest chain of calls that led to each position.
  std::map<Position, std::vector<Position>> Chains;
};

} // namespace cuahead

#endif
