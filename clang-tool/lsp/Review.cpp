#include "lsp/Review.h"

namespace cuahead::lsp {

std::vector<std::pair<const Finding *, Range>> Review::marks(Name File) const {
  llvm::StringRef Text = Seen.find(File)->Text;
  const Lines Places(Text);
  std::vector<std::pair<const Finding *, Range>> Marks;
  for (const Finding &Found : Result.Findings) {
    if (Found.Where.File != File)
      continue;
    size_t Begin = Found.Where.Offset, End = Text.find_first_of(" (", Begin);
    if (Found.Range.File == File)
      Begin = Found.Range.Begin, End = Found.Range.End;
    End = std::min(End, Text.find_first_of("\r\n", Begin));
    Marks.emplace_back(&Found, Places.range(Begin, End));
  }
  return Marks;
}

bool Review::matchesDisk() const {
  FileStates Now(Request.Unsaved);
  return llvm::all_of(Units,
                      [&](const auto &Unit) { return Unit->isCurrent(Now); });
}

} // namespace cuahead::lsp
