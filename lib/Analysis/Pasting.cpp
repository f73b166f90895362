// The names that `##` could put together in another build.
#include "Analysis/Macros.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuahead {

/// `, ##__VA_ARGS__` joins nothing.
static bool pastesAt(Words Text, size_t Index) {
  return isKind(Text, Index, tok::hashhash) &&
         !isKind(Text, Index - 1, tok::comma);
}

/// Whether the word stands beside `##`, or is a whole argument, which a macro
/// may put there.
static bool mayBePasted(Words Text, size_t Index) {
  auto Separates = [&](size_t At, tok::TokenKind Parenthesis) {
    return At >= Text.size() || Text[At].Kind == tok::comma ||
           Text[At].Kind == Parenthesis;
  };
  return (Text[Index].Kind == tok::raw_identifier ||
          Text[Index].Kind == tok::numeric_constant) &&
         (pastesAt(Text, Index - 1) || pastesAt(Text, Index + 1) ||
          (Separates(Index - 1, tok::l_paren) &&
           Separates(Index + 1, tok::r_paren)));
}

ArrayRef<StringRef> Macros::pastedBy(Words Use) const {
  auto [Entry, New] = Pastings.try_emplace(
      llvm::join(llvm::map_range(Use, std::mem_fn(&Word::Spelling)), " "));
  std::vector<StringRef> &Found = Entry->second;
  if (!New)
    return Found;
  llvm::StringSet<> Pieces, Seen;
  bool Pastes = false, Open = false;
  auto Collect = [&](Words Text, ArrayRef<StringRef> Parameters) {
    for (auto [Index, Token] : llvm::enumerate(Text)) {
      Pastes |= pastesAt(Text, Index);
      if (!mayBePasted(Text, Index) ||
          llvm::is_contained(Parameters, Token.Spelling))
        continue;
      Pieces.insert(Token.Spelling);
      // A flag may set it to anything.
      Open |= isConfigurable(Token.Spelling) && !takesArguments(Token.Spelling);
    }
  };
  Collect(Use, {});
  forEachExpansion(Use, Seen, [&](const Definition &Defined) {
    Collect(Defined.Body, Defined.Parameters);
  });
  if (Pastes)
    Found = Open ? Spelled.extending(Pieces) : Spelled.joinedFrom(Pieces);
  return Found;
}

} // namespace cuahead
