// Turns edits into new file contents.
#ifndef CUAHEAD_EDIT_APPLY_H
#define CUAHEAD_EDIT_APPLY_H

#include "Model/Finding.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cuahead {

/// Whether the two cannot both apply. They can if they are equal, if they are
/// apart, or if one lies inside bytes that the other copies.
bool conflict(const Edit &First, const Edit &Second);

/// The files that change, and only those. Equal edits apply once. A file whose
/// edits use the helpers gains their `#include`, and the helper header is added
/// beside it unless it is there and current. `Originals` holds every edited
/// file. Fails if edits conflict.
llvm::Expected<Files> applyEdits(const Files &Originals, const Edits &Changes);

/// The byte of the file that a byte of new text copies, or stands in for.
struct ByteOrigin {
  unsigned Offset = 0;
  bool Copied = false;
};

/// The bytes [Begin, End) become `Text`, exactly.
struct Splice {
  unsigned Begin = 0, End = 0;
  std::string Text;
  /// One for each byte of `Text`.
  std::vector<ByteOrigin> Origins;
};

struct Splicing {
  /// In order, and apart from each other.
  std::map<Name, std::vector<Splice>> Changed;
  /// Copies of the helper header.
  Files Added;
};

/// What `applyEdits` does, for formats that carry plain replacements.
llvm::Expected<Splicing> spliceEdits(const Files &Originals,
                                     const Edits &Changes);
/// Edits with the same result, whose literals already hold their layout and the
/// file's line endings.
llvm::Expected<Edits> settleLayout(const Files &Originals,
                                   const Edits &Changes);
/// The bytes [Begin, End) of `Source`, with the splices in them made.
Splice joinSplices(llvm::StringRef Source, llvm::ArrayRef<Splice> Splices,
                   unsigned Begin, unsigned End);

} // namespace cuahead

#endif
