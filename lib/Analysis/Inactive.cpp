#include "Analysis/Inactive.h"
#include "Analysis/Api.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cuahead {
namespace {

struct Word {
  tok::TokenKind Kind;
  StringRef Spelling;
  Location Where;
  /// The directive that it is part of, if any.
  StringRef Directive;
  bool StartsLine;
};

std::vector<Word> lex(Name File, StringRef Source) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  Lexer Raw(SourceLocation(), Language, Source.begin(), Source.begin(),
            Source.end());
  std::vector<Word> Words;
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
    Words.push_back({Next.getKind(),
                     Spelling,
                     {File, Offset, Line, Offset - LineStart + 1},
                     Directive,
                     Next.isAtStartOfLine()});
  }
  return Words;
}

bool isKind(ArrayRef<Word> Words, size_t Index, tok::TokenKind Kind) {
  return Index < Words.size() && Words[Index].Kind == Kind;
}

/// The index past the bracket that closes the one at `Open`.
size_t skipGroup(ArrayRef<Word> Words, size_t Open, tok::TokenKind Closing) {
  int Depth = 0;
  for (size_t Index = Open; Index < Words.size(); ++Index) {
    Depth += Words[Index].Kind == Words[Open].Kind;
    Depth -= Words[Index].Kind == Closing;
    if (Depth == 0)
      return Index + 1;
  }
  return Words.size();
}

bool isCallee(ArrayRef<Word> Words, size_t Index) {
  static constexpr std::array Keywords = {
      "if",     "for",  "while",    "switch",  "return",        "sizeof",
      "float",  "int",  "double",   "catch",   "__attribute__", "defined",
      "size_t", "else", "unsigned", "_Pragma", "static_assert"};
  return isKind(Words, Index, tok::raw_identifier) &&
         isKind(Words, Index + 1, tok::l_paren) &&
         !llvm::is_contained(Keywords, Words[Index].Spelling);
}

bool keepsNothing(StringRef Callee) {
  std::optional<ApiModel> Model = apiModel(Callee);
  return Model &&
         (Model->Does == Behaviour::Pure || Model->Does == Behaviour::Read ||
          Callee.starts_with("cudaMem"));
}

std::vector<Mention> mentionsIn(ArrayRef<Word> Words) {
  std::vector<Mention> Found;
  // For each open parenthesis, whether its arguments are harmless.
  std::vector<bool> Harmless = {false};
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    const Word &Current = Words[Index];
    if (Current.Kind == tok::l_paren)
      Harmless.push_back(isCallee(Words, Index - 1)
                             ? keepsNothing(Words[Index - 1].Spelling)
                             : Harmless.back());
    else if (Current.Kind == tok::r_paren && Harmless.size() > 1)
      Harmless.pop_back();
    if (Current.Kind != tok::raw_identifier)
      continue;
    bool Called = isCallee(Words, Index);
    bool Modified = isKind(Words, Index - 1, tok::amp) ||
                    isKind(Words, Index + 1, tok::equal);
    Found.push_back({Name(Current.Spelling), Current.Where, Called,
                     Harmless.back() && !Called && !Modified});
  }
  return Found;
}

using Macros = std::multimap<StringRef, Mention>;

void noteDefinitions(ArrayRef<Word> Code, InactiveText &Text) {
  for (size_t Index = 0; Index < Code.size(); ++Index) {
    if (!isCallee(Code, Index))
      continue;
    size_t Open = skipGroup(Code, Index + 1, tok::r_paren);
    while (isKind(Code, Open, tok::raw_identifier))
      ++Open;
    // Only the signature differs if the text stops short of a body.
    if (!isKind(Code, Open, tok::l_brace))
      continue;
    size_t End = skipGroup(Code, Open, tok::r_brace);
    for (const Mention &Inner : mentionsIn(Code.slice(Open, End - Open)))
      Text.Definitions.emplace(Name(Code[Index].Spelling), Inner);
  }
}

void noteSkippedWords(ArrayRef<Word> Words,
                      llvm::function_ref<bool(const Location &)> IsSkipped,
                      InactiveText &Text, Macros &Alternatives) {
  std::vector<Word> Code;
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    const Word &Current = Words[Index];
    if (!IsSkipped(Current.Where))
      continue;
    if (Current.Directive.empty())
      Code.push_back(Current);
    if (Current.Directive != "define" || Words[Index - 1].Directive != "#")
      continue;
    ArrayRef<Word> Line = Words.drop_front(Index + 1).take_until(
        [](const Word &Next) { return Next.StartsLine; });
    if (!Line.empty())
      for (const Mention &Inner : mentionsIn(Line.drop_front()))
        Alternatives.emplace(Line.front().Spelling, Inner);
  }
  for (const Mention &Found : mentionsIn(Code))
    Text.Mentions.insert({{Found.Where.File, Found.Where.Offset}, Found});
  noteDefinitions(Code, Text);
}

/// A use of a macro mentions what its skipped definitions do. If those do more
/// than harmless calls, it mentions its own arguments too.
void noteMacroUses(ArrayRef<Word> Words, const Macros &Alternatives,
                   InactiveText &Text) {
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    auto [First, Last] = Alternatives.equal_range(Words[Index].Spelling);
    if (First == Last || !Words[Index].Directive.empty())
      continue;
    std::pair Place(Words[Index].Where.File, Words[Index].Where.Offset);
    std::map<Name, int> Uses;
    std::optional<Location> UsesParameter;
    for (const auto &[Macro, Inner] : llvm::make_range(First, Last)) {
      Text.Mentions.emplace(Place, Inner);
      // A parameter stands once in the list, and again where it is used.
      if (!Inner.Harmless && !Inner.Called && ++Uses[Inner.Identifier] > 1)
        UsesParameter = Inner.Where;
    }
    if (!UsesParameter || !isKind(Words, Index + 1, tok::l_paren))
      continue;
    size_t End = skipGroup(Words, Index + 1, tok::r_paren);
    for (Mention Argument : mentionsIn(Words.slice(Index + 1, End - Index - 1)))
      if (!Argument.Called && !isCallee(Words, Index + 2)) {
        Argument.Where = *UsesParameter;
        Text.Mentions.emplace(Place, Argument);
      }
  }
}

} // namespace

InactiveText
findInactiveText(const std::map<Name, StringRef> &Sources,
                 llvm::function_ref<bool(const Location &)> IsSkipped) {
  InactiveText Text;
  Macros Alternatives;
  std::vector<std::vector<Word>> Lexed;
  for (const auto &[File, Source] : Sources)
    noteSkippedWords(Lexed.emplace_back(lex(File, Source)), IsSkipped, Text,
                     Alternatives);
  for (const std::vector<Word> &Words : Lexed)
    noteMacroUses(Words, Alternatives, Text);
  return Text;
}

void collectIdentifiers(Name File, StringRef Source,
                        std::map<Name, Location> &Identifiers) {
  for (const Word &Current : lex(File, Source))
    if (Current.Kind == tok::raw_identifier)
      Identifiers.emplace(Name(Current.Spelling), Current.Where);
}

} // namespace cuahead
