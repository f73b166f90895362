// Between the pipeline's byte offsets and the editor's UTF-16 positions.
#ifndef CUAHEAD_LSP_POSITIONS_H
#define CUAHEAD_LSP_POSITIONS_H

#include "llvm/Support/LSP/Protocol.h"

namespace cuahead::lsp {

using llvm::lsp::Position;
using llvm::lsp::Range;
using llvm::lsp::TextEdit;

/// A file's lines as an editor shows them: a byte order mark takes no room, and
/// a byte that is not UTF-8 is one character.
class Lines {
public:
  explicit Lines(llvm::StringRef Text);

  Position position(size_t Offset) const;
  Range range(size_t Begin, size_t End) const {
    return {position(Begin), position(End)};
  }
  /// A position past the end of its line, or of the text, stands for that end.
  size_t offset(Position Place) const;

private:
  llvm::StringRef Text;
  std::vector<size_t> Starts;
};

} // namespace cuahead::lsp

#endif
