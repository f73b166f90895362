// Places in source files, and remarks about them.
#ifndef CUAHEAD_MODEL_LOCATION_H
#define CUAHEAD_MODEL_LOCATION_H

#include "Support/Archive.h"
#include <set>

namespace cuahead {

/// `File` is a real, absolute path. Offsets and columns count bytes.
struct Location {
  Name File;
  unsigned Offset = 0, Line = 0, Column = 0;

  explicit operator bool() const { return static_cast<bool>(File); }
  auto operator<=>(const Location &) const = default;
  CUAHEAD_FIELDS(File, Offset, Line, Column)
};

/// Lines, each by its file and its number.
using SourceLines = std::set<std::pair<Name, unsigned>>;

/// The bytes [Begin, End) of a file.
struct Span {
  Name File;
  unsigned Begin = 0, End = 0;

  bool contains(const Span &Inner) const {
    return File == Inner.File && Begin <= Inner.Begin && Inner.End <= End;
  }
  bool contains(const Location &Place) const {
    return File == Place.File && Begin <= Place.Offset && Place.Offset < End;
  }
  auto operator<=>(const Span &) const = default;
  CUAHEAD_FIELDS(File, Begin, End)
};

/// Ends a reason that would go if the user said that no file is unseen.
inline constexpr llvm::StringLiteral WholeProgramAdvice =
    " (pass --whole-program if there are none)";

struct Reason {
  Location Where;
  std::string Text;
  /// It is no fact, but says what the user can do.
  bool IsRemedy = false;

  auto operator<=>(const Reason &) const = default;
  CUAHEAD_FIELDS(Where, Text, IsRemedy)
};

} // namespace cuahead

#endif
