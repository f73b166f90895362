#include "Nvcc/Preprocessed.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/Sequence.h"

using namespace clang;

namespace cuahead {

static LangOptions language() {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.CUDA = Language.LineComment = Language.RawStringLiterals = true;
  Language.GNUKeywords = Language.Bool = Language.WChar = true;
  return Language;
}

size_t pastGroup(Lexemes Text, size_t Open) {
  bool Angled = Text[Open].Kind == tok::less;
  int Depth = 0;
  for (size_t Index = Open; Index < Text.size(); ++Index) {
    tok::TokenKind Kind = Text[Index].Kind;
    bool Opens =
        llvm::is_contained({tok::l_paren, tok::l_square, tok::l_brace}, Kind);
    bool Closes =
        llvm::is_contained({tok::r_paren, tok::r_square, tok::r_brace}, Kind);
    if (!Angled)
      Depth += Opens - Closes;
    else if (Opens)
      Index = pastGroup(Text, Index) - 1;
    else if (Closes || Kind == tok::semi)
      break;
    else
      Depth += (Kind == tok::less) - (Kind == tok::greater) -
               2 * (Kind == tok::greatergreater) -
               3 * (Kind == tok::greatergreatergreater);
    if (Depth <= 0)
      return Index + 1;
  }
  return Angled ? Open + 1 : Text.size();
}

Preprocessed::Preprocessed(std::string Given)
    : Source(std::move(Given)), Words(language()) {
  LangOptions Language = language();
  const char *Start = Source.data();
  Lexer Raw(SourceLocation(), Language, Start, Start, Start + Source.size());
  Markers.push_back({0, 0, {"\"\""}});
  for (Token Next; Raw.LexFromRawLexer(Next), !Next.is(tok::eof);) {
    unsigned End = Raw.getBufferLocation() - Start;
    if (Next.is(tok::hash)) {
      unsigned Break = std::min(Source.find('\n', End), Source.size());
      addDirective(End - 1, Break);
      Raw.seek(Break, /*IsAtStartOfLine=*/true);
    } else if (!Next.is(tok::raw_identifier)) {
      All.push_back({Next.getKind(), End, nullptr});
    } else {
      const IdentifierInfo &Word = Words.get(Next.getRawIdentifier());
      // GCC's library has classes named as Clang's built-in traits are.
      const char *Keyword = tok::getKeywordSpelling(Word.getTokenID());
      if (Keyword && (Word.getName() != Keyword || Keyword[0] != '_' ||
                      Word.getTokenID() == tok::kw___attribute))
        All.push_back({Word.getTokenID(), End, nullptr});
      else
        All.push_back({tok::identifier, End, &Word});
    }
  }
}

void Preprocessed::addDirective(unsigned Begin, unsigned End) {
  StringRef Rest = StringRef(Source).slice(Begin + 1, End).ltrim();
  if (unsigned Line; !Rest.consumeInteger(10, Line)) {
    size_t Close = Rest.rfind('"') + 1;
    Markers.push_back({Begin,
                       End,
                       {Rest.take_front(Close).ltrim(), Line,
                        Rest.substr(Close).contains('3')}});
  } else if (Rest.consume_front("pragma ") &&
             (Rest.contains("diag") || Rest.starts_with("pack") ||
              Rest.starts_with("GCC visibility"))) {
    Pragmas.push_back({Begin, End});
  }
}

template <class Directives>
static auto within(const Directives &Sorted, unsigned Begin, unsigned End) {
  auto From = [&](unsigned Offset) {
    return llvm::partition_point(
        Sorted, [&](const auto &Each) { return Each.End <= Offset; });
  };
  return llvm::make_range(From(Begin), From(End));
}

Preprocessed::Origin Preprocessed::markerBefore(const Lexeme &Token) const {
  return std::prev(within(Markers, 0, Token.End).end())->Next;
}

Preprocessed::Origin Preprocessed::originAt(unsigned Offset) const {
  const Directive &Last = *std::prev(within(Markers, 0, Offset).end());
  Origin Found = Last.Next;
  Found.Line += StringRef(Source).slice(Last.End + 1, Offset).count('\n');
  return Found;
}

std::pair<unsigned, unsigned> Preprocessed::extentOf(Lexemes Part) const {
  return {Part.data() == All.data() ? 0 : Part.data()[-1].End, Part.back().End};
}

void Preprocessed::copy(Lexemes Part, std::string &Out) const {
  // Without the flags that enter and leave files, which would no longer pair.
  auto Mark = [&](const Origin &From) {
    Out += ("\n# " + Twine(From.Line) + " " + From.File +
            (From.System ? " 3" : ""))
               .str();
  };
  auto [Begin, End] = extentOf(Part);
  Mark(originAt(Begin));
  Out += '\n';
  for (const Directive &Marker : within(Markers, Begin, End)) {
    Out.append(Source, Begin, Marker.Begin - Begin);
    Mark(Marker.Next);
    Begin = Marker.End;
  }
  Out.append(Source, Begin, End - Begin);
}

void Preprocessed::copyLastingPragmas(Lexemes Part, std::string &Out) const {
  auto [Begin, End] = extentOf(Part);
  for (const Directive &Each : within(Pragmas, Begin, End))
    Out += '\n' + Source.substr(Each.Begin, Each.End - Each.Begin);
}

bool isAttributeAt(Lexemes Text, size_t Index) {
  return Index > 2 && Text[Index - 3].Kind == tok::kw___attribute &&
         Text[Index].Identifier;
}

bool hasAttribute(Lexemes Text, StringRef Attribute) {
  return llvm::any_of(llvm::seq(Text.size()), [&](size_t Index) {
    return isAttributeAt(Text, Index) &&
           Text[Index].Identifier->getName() == Attribute;
  });
}

} // namespace cuahead
