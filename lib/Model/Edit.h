// Changes to source text.
#ifndef CUAHEAD_MODEL_EDIT_H
#define CUAHEAD_MODEL_EDIT_H

#include "Model/Location.h"

namespace cuahead {

/// Literal text, followed by the bytes [Begin, End) of the edited file. Other
/// edits inside those bytes apply to the copy, so rewrites compose.
struct Piece {
  std::string Literal;
  unsigned Begin = 0, End = 0;
  /// Goes before each line that starts within the copy.
  std::string Indent;
  auto operator<=>(const Piece &) const = default;
  CUAHEAD_FIELDS(Literal, Begin, End, Indent)
};

/// Replacement text. Its newlines are "\n", whatever the file uses.
struct Text {
  std::vector<Piece> Pieces;

  Text() = default;
  Text(std::string Literal) : Pieces{{std::move(Literal)}} {}
  Text(const char *Literal) : Text(std::string(Literal)) {}
  Text(const Span &Copied) : Pieces{{"", Copied.Begin, Copied.End}} {}

  bool empty() const { return Pieces.empty(); }
  /// With its copied lines moved to the right.
  Text indented(const std::string &By) && {
    for (Piece &Each : Pieces)
      Each.Indent += By;
    return std::move(*this);
  }
  Text &operator+=(const Text &More) {
    Pieces.insert(Pieces.end(), More.Pieces.begin(), More.Pieces.end());
    return *this;
  }
  friend Text operator+(Text Left, const Text &Right) { return Left += Right; }
  auto operator<=>(const Text &) const = default;
  CUAHEAD_FIELDS(Pieces)
};

/// Never empty in range: an insertion replaces the token next to it.
struct Edit {
  Span Range;
  Text Replacement;
  /// The replacement calls the helper header.
  bool UsesHelpers = false;
  /// The replacement is whole statements, which clang-format lays out.
  bool LaidOut = false;
  auto operator<=>(const Edit &) const = default;
  CUAHEAD_FIELDS(Range, Replacement, UsesHelpers, LaidOut)
};

using Edits = std::vector<Edit>;

} // namespace cuahead

#endif
