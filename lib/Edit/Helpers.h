// The helper header, and how a rewritten file comes to include it.
#ifndef CUAHEAD_EDIT_HELPERS_H
#define CUAHEAD_EDIT_HELPERS_H

#include "Model/Finding.h"
#include "Model/Summary.h"
#include "llvm/Support/Error.h"

namespace cuahead {

inline constexpr llvm::StringLiteral HelperHeaderName = "cuahead.cuh";

std::string_view helperHeaderText();

/// Text, with "\n" for newlines, to put before the byte at `Offset`.
struct Insertion {
  unsigned Offset = 0;
  std::string Text;
};

struct HelperInclusion {
  /// Empty if the file already includes the header where it is needed.
  std::optional<Insertion> Line;
  /// The file looks for the header in its own folder.
  bool Beside = true;
};

/// For a file that uses the helpers from offset `First` to offset `Last`.
HelperInclusion includeHelpers(llvm::StringRef Source, unsigned First,
                               unsigned Last);

/// Adds the header to `Changed`, unless `Folder` holds this version or a later
/// one. Fails if it holds some other file of that name.
llvm::Error provideHelpers(llvm::StringRef Folder, Files &Changed);

/// A source that `Unit` reaches through a link looks beside the link.
llvm::Error provideHelpersForLinks(const Summary &Unit, Files &Changed);

} // namespace cuahead

#endif
