#include "Analysis/Parallel.h"

using namespace clang;

namespace cuahead {

std::vector<ParallelMark> parallelMarksOf(Words Text, const Macros &Defined) {
  auto NamesOpenMP = [](const Word &Token) {
    StringRef First = Token.Spelling.ltrim("\" \t").take_while(llvm::isAlpha);
    return First == "omp" || First == "acc";
  };
  auto IsPragma = [](const Word &Token) { return Token.Spelling == "_Pragma"; };
  std::vector<ParallelMark> Marks;
  for (auto [Index, Token] : llvm::enumerate(Text)) {
    // What a `_Pragma` says may be put together by other macros.
    bool FromMacro = Token.Directive.empty() &&
                     Token.Kind == tok::raw_identifier &&
                     Defined.mayExpandTo(Token.Spelling, IsPragma);
    bool Marked = false;
    if (Token.Directive == "pragma")
      Marked = startsDirective(Text, Index - 1) && NamesOpenMP(Token);
    else if (Token.Directive.empty() && (FromMacro || IsPragma(Token))) {
      Marked = llvm::any_of(useAt(Text, Index), [&](const Word &Part) {
        return NamesOpenMP(Part) ||
               Defined.mayExpandTo(Part.Spelling, NamesOpenMP);
      });
    } else if (Token.Directive.empty())
      Marked = Token.Spelling == "omp" &&
               (isKind(Text, Index + 1, tok::coloncolon) ||
                isKind(Text, Index + 1, tok::colon));
    if (Marked)
      Marks.push_back({Token.Where.Offset, FromMacro});
  }
  return Marks;
}

} // namespace cuahead
