#include "Edit/Helpers.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuahead {
namespace {

constexpr StringLiteral IncludeLine = "#include \"cuahead.cuh\"\n";

/// A preprocessor line, or a token of code.
struct Item {
  unsigned Begin = 0, End = 0;
  /// Without its `#`; empty for code.
  StringRef Directive, Operand;
  tok::TokenKind Kind = tok::hash;
};

std::vector<Item> lexUpTo(const std::string &Source, unsigned Limit) {
  clang::LangOptions Dialect;
  Dialect.CPlusPlus = Dialect.CPlusPlus11 = Dialect.CPlusPlus14 = true;
  Dialect.LineComment = Dialect.RawStringLiterals = true;
  const char *Start = Source.c_str();
  clang::Lexer Lexer({}, Dialect, Start, Start, Start + Source.size());
  Lexer.SetCommentRetentionState(true);
  std::vector<Item> Items;
  bool InDirective = false, AtLineStart = false;
  for (clang::Token Token;;) {
    Lexer.LexFromRawLexer(Token);
    unsigned End = Lexer.getCurrentBufferOffset();
    unsigned Begin = End - Token.getLength();
    if (Token.is(tok::eof) || Begin > Limit)
      return Items;
    AtLineStart |= Token.isAtStartOfLine();
    InDirective &= !AtLineStart;
    if (InDirective) {
      Item &Line = Items.back();
      Line.End = End;
      StringRef &Word = Line.Directive.empty() ? Line.Directive : Line.Operand;
      if (Word.empty() && Token.isNot(tok::comment))
        Word = StringRef(Source).slice(Begin, End);
    } else {
      InDirective = AtLineStart && Token.is(tok::hash);
      Items.push_back({.Begin = Begin, .End = End, .Kind = Token.getKind()});
    }
    AtLineStart &= Token.is(tok::comment);
  }
}

bool opens(const Item &Line) { return Line.Directive.starts_with("if"); }
bool switches(const Item &Line) { return Line.Directive.starts_with("el"); }
bool closes(const Item &Line) { return Line.Directive == "endif"; }

/// The file, or one branch of an `#if`.
struct Branch {
  /// The index of its first item.
  size_t Start = 0;
  bool AtFileScope = true;
  /// How it includes the helpers, if it does before they are used.
  StringRef Helpers;
};

/// The branches that hold both offsets, outermost first.
std::vector<Branch> enclosingBranches(ArrayRef<Item> Items, unsigned First) {
  std::vector<Branch> Open(1);
  int Depth = 0;
  bool BetweenDeclarations = true;
  for (auto [Index, Each] : enumerate(Items)) {
    if ((switches(Each) || closes(Each)) && Open.size() > 1)
      Open.pop_back();
    bool Before = Each.Begin < First;
    if (opens(Each) || switches(Each))
      Open.push_back({Index + 1, Before && Depth == 0 && BetweenDeclarations});
    if (Before && Each.Directive == "include" &&
        sys::path::filename(Each.Operand.trim('"')) == HelperHeaderName)
      Open.back().Helpers = Each.Operand.trim('"');
    if (Each.Kind == tok::hash || Each.Kind == tok::comment)
      continue;
    Depth += (Each.Kind == tok::l_brace) - (Each.Kind == tok::r_brace);
    BetweenDeclarations = is_contained({tok::semi, tok::r_brace}, Each.Kind);
  }
  return Open;
}

unsigned nextLine(StringRef Source, unsigned Offset) {
  return std::min(Source.find('\n', Offset), Source.size() - 1) + 1;
}

bool isBlankLine(StringRef Source, unsigned Offset) {
  return Source.slice(Offset, nextLine(Source, Offset)).trim().empty();
}

/// After the `#include`s that lead the branch, or else after its guard, or else
/// after a comment that stands apart at its top.
Insertion placeInclude(StringRef Source, ArrayRef<Item> Items, size_t Start) {
  unsigned Offset = Start ? nextLine(Source, Items[Start - 1].End)
                    : Source.starts_with("\xEF\xBB\xBF") ? 3
                                                         : 0;
  bool AfterInclude = false, PendingInclude = false, AtTop = true;
  int Nesting = 0;
  for (const Item &Each : Items.drop_front(Start)) {
    unsigned After = nextLine(Source, Each.End);
    if (Each.Kind == tok::comment) {
      if (AtTop && Source.slice(Each.End, After).trim().empty() &&
          isBlankLine(Source, After)) {
        Offset = After;
        AtTop = false;
      }
      continue;
    }
    if (Each.Kind != tok::hash)
      break;
    bool Guards = Each.Directive == "pragma"
                      ? Each.Operand == "once"
                      : Each.Directive == "define" && Start &&
                            Each.Operand == Items[Start - 1].Operand;
    AtTop = false;
    Nesting += opens(Each) - closes(Each);
    // An included source file may use macros that are defined for its sake.
    if (Each.Directive == "include" && !isHeader(Each.Operand.trim('"')))
      break;
    PendingInclude |= Each.Directive == "include";
    if (Nesting == 0 && (PendingInclude || (Guards && !AfterInclude))) {
      Offset = After;
      AfterInclude = std::exchange(PendingInclude, false);
    }
  }
  std::string Text = IncludeLine.str();
  if (!AfterInclude && Offset > 3 && isBlankLine(Source, Offset))
    Text.insert(0, "\n");
  else if (!AfterInclude && !isBlankLine(Source, Offset))
    Text += "\n";
  return {Offset, Text};
}

std::optional<unsigned> helpersVersion(StringRef Header) {
  StringRef Rest = Header.split("#define CUAHEAD_HELPERS_VERSION").second;
  unsigned Version = 0;
  if (Rest.ltrim().consumeInteger(10, Version))
    return std::nullopt;
  return Version;
}

} // namespace

HelperInclusion includeHelpers(StringRef Source, unsigned First,
                               unsigned Last) {
  std::string Terminated = Source.str();
  std::vector<Item> Items = lexUpTo(Terminated, Last);
  std::vector<Branch> Branches = enclosingBranches(Items, First);
  for (const Branch &Each : Branches)
    if (!Each.Helpers.empty())
      return {std::nullopt, Each.Helpers == HelperHeaderName};
  // The innermost, so that `#ifdef __CUDACC__` keeps C++ from a C includer.
  auto Chosen = find_if(reverse(Branches),
                        [](const Branch &Each) { return Each.AtFileScope; });
  return {placeInclude(Terminated, Items, Chosen->Start)};
}

Error provideHelpers(StringRef Folder, Files &Changed) {
  Name Path = realPath(joinPath(Folder, HelperHeaderName));
  if (sys::fs::exists(Path.text())) {
    auto Present = readFile(Path.text());
    if (!Present)
      return Present.takeError();
    auto Version = helpersVersion(*Present);
    // An editor leaves a file that it creates empty until it is saved.
    if (!Version && !Present->empty())
      return createStringError(displayPath(Path.text()) +
                               " is not cuahead's helper header; rename it");
    if (Version >= helpersVersion(helperHeaderText()))
      return Error::success();
  }
  Changed[Path] = helperHeaderText();
  return Error::success();
}

Error provideHelpersForLinks(const Summary &Unit, Files &Changed) {
  for (const Dependency &Read : Unit.Dependencies) {
    auto Text = Changed.find(Read.File);
    if (Text == Changed.end() ||
        !StringRef(Text->second).contains(IncludeLine.rtrim()))
      continue;
    for (StringRef Spelling : Read.Spellings)
      if (sys::fs::is_symlink_file(Spelling))
        if (Error Failure =
                provideHelpers(sys::path::parent_path(Spelling), Changed))
          return Failure;
  }
  return Error::success();
}

} // namespace cuahead
