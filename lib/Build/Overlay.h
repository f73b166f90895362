// What one compile needs in order to see rewritten sources.
#ifndef CUAHEAD_BUILD_OVERLAY_H
#define CUAHEAD_BUILD_OVERLAY_H

#include "Plan/Plan.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cuahead {

struct Overlay {
  /// With `#line` directives that keep the user's line numbers.
  Files Rewritten;
  /// Every file that the compile reads, if any is rewritten.
  std::vector<Dependency> Dependencies;
  /// Why the compile's sources could not be analysed.
  std::vector<Reason> Errors;
  CUAHEAD_FIELDS(Rewritten, Dependencies, Errors)
};

/// The new text of each file that `Planned` changes.
llvm::Expected<Files> rewriteKeepingLines(const Files &Originals,
                                          const Plan &Planned);

/// The share of `Rewritten` that `Units` read.
Overlay overlayFor(llvm::ArrayRef<const Summary *> Units,
                   const Files &Rewritten);

} // namespace cuahead

#endif
