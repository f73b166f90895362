// The names that `##` could put together in another build.
#include "Analysis/Macros.h"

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

static bool isJoinedFrom(StringRef Whole, const llvm::StringSet<> &Pieces) {
  std::vector<bool> Reached(Whole.size() + 1);
  for (size_t Begin = 0; Begin < Whole.size(); ++Begin)
    if (Begin == 0 || Reached[Begin])
      for (size_t End = Begin + 1; End <= Whole.size() - (Begin == 0); ++End)
        Reached[End] = Reached[End] || Pieces.contains(Whole.slice(Begin, End));
  return Reached.back();
}

std::vector<StringRef> Macros::pastedBy(Words Use) const {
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
  std::vector<StringRef> Found;
  if (Pastes)
    llvm::copy_if(
        Identifiers.keys(), std::back_inserter(Found), [&](StringRef Whole) {
          return Open ? llvm::any_of(Pieces.keys(),
                                     [&](StringRef Piece) {
                                       return Whole != Piece &&
                                              (Whole.starts_with(Piece) ||
                                               Whole.ends_with(Piece));
                                     })
                      : isJoinedFrom(Whole, Pieces);
        });
  return Found;
}

} // namespace cuahead
