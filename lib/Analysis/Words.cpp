#include "Analysis/Words.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cuahead {

std::vector<Word> lex(Name File, StringRef Source) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.CUDA = Language.LineComment = Language.RawStringLiterals = true;
  Lexer Raw(SourceLocation(), Language, Source.begin(), Source.begin(),
            Source.end());
  std::vector<Word> Found;
  unsigned Line = 1, LineStart = 0, Counted = 0;
  StringRef Directive;
  for (Token Next; Raw.LexFromRawLexer(Next), !Next.is(tok::eof);) {
    unsigned Offset =
        Raw.getBufferLocation() - Source.begin() - Next.getLength();
    for (; Counted < Offset; ++Counted)
      if (Source[Counted] == '\n')
        ++Line, LineStart = Counted + 1;
    StringRef Spelling = Source.substr(Offset, Next.getLength());
    if (Next.isAtStartOfLine())
      Directive = Next.is(tok::hash) ? Spelling : "";
    else if (Directive == "#")
      Directive = Spelling;
    Found.push_back({Next.getKind(),
                     Spelling,
                     {File, Offset, Line, Offset - LineStart + 1},
                     Directive,
                     Next.isAtStartOfLine()});
  }
  return Found;
}

bool isKind(Words Text, size_t Index, tok::TokenKind Kind) {
  return Index < Text.size() && Text[Index].Kind == Kind;
}

size_t skipGroup(Words Text, size_t Open, tok::TokenKind Closing) {
  int Depth = 0;
  for (size_t Index = Open; Index < Text.size(); ++Index) {
    Depth += Text[Index].Kind == Text[Open].Kind;
    Depth -= Text[Index].Kind == Closing;
    if (Depth == 0)
      return Index + 1;
  }
  return Text.size();
}

bool isCallee(Words Text, size_t Index) {
  static constexpr std::array Keywords = {
      "if",     "for",  "while",    "switch",  "return",        "sizeof",
      "float",  "int",  "double",   "catch",   "__attribute__", "defined",
      "size_t", "else", "unsigned", "_Pragma", "static_assert"};
  return isKind(Text, Index, tok::raw_identifier) &&
         isKind(Text, Index + 1, tok::l_paren) &&
         !llvm::is_contained(Keywords, Text[Index].Spelling);
}

std::vector<Words> argumentsAt(Words Text, size_t Open) {
  std::vector<Words> Found;
  if (!isKind(Text, Open, tok::l_paren))
    return Found;
  size_t Begin = Open + 1, End = skipGroup(Text, Open, tok::r_paren);
  for (size_t Index = Begin; Index < End; ++Index)
    if (Text[Index].Kind == tok::l_paren) {
      Index = skipGroup(Text, Index, tok::r_paren) - 1;
    } else if (Text[Index].Kind == tok::comma || Index + 1 == End) {
      Found.push_back(Text.slice(Begin, Index - Begin));
      Begin = Index + 1;
    }
  return Found;
}

bool isDelimiter(const Word &Token) {
  return llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace},
                            Token.Kind);
}

bool isBalanced(Words Text) {
  int Depth = 0;
  for (const Word &Token : Text) {
    Depth += Token.Kind == tok::l_brace || Token.Kind == tok::l_paren;
    Depth -= Token.Kind == tok::r_brace || Token.Kind == tok::r_paren;
    if (Depth < 0)
      return false;
  }
  return Depth == 0;
}

Words useAt(Words Text, size_t Index) {
  return Text.slice(Index,
                    isKind(Text, Index + 1, tok::l_paren)
                        ? skipGroup(Text, Index + 1, tok::r_paren) - Index
                        : 1);
}

std::vector<Word> withoutValues(Words Declaration) {
  std::vector<Word> Kept;
  // How deep in parentheses, within a value.
  std::optional<int> Depth;
  for (const Word &Token : Declaration) {
    if (Depth == 0 && (Token.Kind == tok::comma || Token.Kind == tok::r_paren))
      Depth.reset();
    if (Depth)
      *Depth += (Token.Kind == tok::l_paren) - (Token.Kind == tok::r_paren);
    else if (Token.Kind == tok::equal)
      Depth = 0;
    else
      Kept.push_back(Token);
  }
  return Kept;
}

Words restOfLine(Words Text, size_t Index) {
  return Text.drop_front(Index + 1).take_until(
      [](const Word &Next) { return Next.StartsLine; });
}

bool startsDirective(Words Text, size_t Index) {
  return Index > 0 && Index < Text.size() && Text[Index - 1].Directive == "#" &&
         !Text[Index].StartsLine;
}

std::vector<Span> branchesOf(Words Text) {
  std::vector<Span> Branches;
  std::vector<size_t> Open;
  for (auto [Index, Token] : llvm::enumerate(Text)) {
    if (!startsDirective(Text, Index))
      continue;
    bool Switches = Token.Directive.starts_with("el");
    if ((Switches || Token.Directive == "endif") && !Open.empty()) {
      Branches[Open.back()].End = Token.Where.Offset;
      Open.pop_back();
    }
    if (Switches || Token.Directive.starts_with("if")) {
      Open.push_back(Branches.size());
      Branches.push_back({Token.Where.File, Token.Where.Offset, ~0U});
    }
  }
  // An include guard is no condition.
  if (!Branches.empty() && Text.size() > 5 && Text[1].Spelling == "ifndef" &&
      Text[4].Spelling == "define" && Text[5].Spelling == Text[2].Spelling)
    Branches.erase(Branches.begin());
  return Branches;
}

void collectIdentifiers(Name File, StringRef Source,
                        std::map<Name, Location> &Identifiers) {
  for (const Word &Current : lex(File, Source))
    if (Current.Kind == tok::raw_identifier)
      Identifiers.emplace(Name(Current.Spelling), Current.Where);
}

} // namespace cuahead
