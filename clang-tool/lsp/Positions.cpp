#include "lsp/Positions.h"
#include "llvm/Support/ConvertUTF.h"

using llvm::StringRef;

namespace cuahead::lsp {
namespace {

/// Drops the first character, and returns its length in UTF-16.
int takeCharacter(StringRef &Text) {
  unsigned Bytes = std::max(
      1U, llvm::getUTF8SequenceSize(Text.bytes_begin(), Text.bytes_end()));
  Text = Text.drop_front(Bytes);
  return Bytes == 4 ? 2 : 1;
}

} // namespace

Lines::Lines(StringRef Text)
    : Text(Text), Starts{Text.starts_with("\xEF\xBB\xBF") ? 3U : 0U} {
  for (size_t Index = 0; Index < Text.size(); ++Index)
    if (Text[Index] == '\n' ||
        (Text[Index] == '\r' && Text.substr(Index + 1, 1) != "\n"))
      Starts.push_back(Index + 1);
}

Position Lines::position(size_t Offset) const {
  Offset = std::max(Offset, Starts.front());
  size_t Line = llvm::upper_bound(Starts, Offset) - Starts.begin() - 1;
  int Character = 0;
  for (StringRef Before = Text.slice(Starts[Line], Offset); !Before.empty();)
    Character += takeCharacter(Before);
  return {static_cast<int>(Line), Character};
}

size_t Lines::offset(Position Place) const {
  size_t Line = std::max(Place.line, 0);
  if (Line >= Starts.size())
    return Text.size();
  StringRef Rest =
      Text.slice(Starts[Line], Text.find_first_of("\r\n", Starts[Line]));
  for (int Left = Place.character; Left > 0 && !Rest.empty();)
    Left -= takeCharacter(Rest);
  return Rest.begin() - Text.begin();
}

} // namespace cuahead::lsp
