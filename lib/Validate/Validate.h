// Checks that a unit means the same with some edits as without them.
// docs/soundness.md says what that covers.
#ifndef CUAHEAD_VALIDATE_VALIDATE_H
#define CUAHEAD_VALIDATE_VALIDATE_H

#include "Model/Finding.h"
#include "Model/Summary.h"

namespace cuahead {

class Preambles;

struct Difference {
  /// In the old text.
  Reason Why;
  /// The outermost function that holds it, if any.
  Span Within;
};

using Differences = std::vector<Difference>;

struct Rewriting {
  /// The old text of every edited file, and of those that differ from the disk.
  const Files &Originals, &Unsaved;
  const Edits &Changes;
  /// If set, keeps parsed headers between calls.
  Preambles *Reused = nullptr;
};

/// The first difference in each function. Thread-safe; that there is none is
/// cached by content.
Differences validate(const Summary &Unit, const Rewriting &Tried);

} // namespace cuahead

#endif
