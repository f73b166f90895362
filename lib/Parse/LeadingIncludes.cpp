#include "Parse/LeadingIncludes.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuahead {
namespace {

struct Directive {
  StringRef Keyword, Argument;
};

/// The directives before the file's first token of code.
std::vector<Directive> openingDirectives(const std::string &Text) {
  LangOptions Language;
  Language.LineComment = true;
  Lexer Raw(SourceLocation(), Language, Text.data(), Text.data(),
            Text.data() + Text.size());
  std::vector<Directive> Found;
  Token Next;
  for (Raw.LexFromRawLexer(Next); Next.is(tok::hash);) {
    Directive &Line = Found.emplace_back();
    while (Raw.LexFromRawLexer(Next),
           !Next.isAtStartOfLine() && !Next.is(tok::eof)) {
      const char *End = Raw.getBufferLocation();
      StringRef &Part = Line.Keyword.empty() ? Line.Keyword : Line.Argument;
      const char *Begin = Part.empty() ? End - Next.getLength() : Part.begin();
      Part = StringRef(Begin, End - Begin);
    }
  }
  return Found;
}

struct Search {
  ArrayRef<std::string> UserFolders;
  const Files &Unsaved;
  std::set<Name> Entered;

  /// The user's file that an `#include` in `Includer` names, if there is one.
  std::optional<std::string> resolve(StringRef Header, StringRef Includer) {
    std::vector<std::string> Folders = UserFolders;
    if (Header.starts_with('"'))
      Folders.emplace(Folders.begin(), llvm::sys::path::parent_path(Includer));
    for (const std::string &Folder : Folders) {
      std::string Path = absolutePath(Header.drop_front().drop_back(), Folder);
      if (llvm::sys::fs::exists(Path) || Unsaved.contains(realPath(Path)))
        return Path;
    }
    return std::nullopt;
  }

  std::string scan(StringRef File) {
    Name Path = realPath(File);
    if (!Entered.insert(Path).second)
      return "";
    auto Open = Unsaved.find(Path);
    std::string Text = Open != Unsaved.end()
                           ? Open->second
                           : expectedToOptional(readFile(File)).value_or("");
    std::vector<Directive> All = openingDirectives(Text);
    ArrayRef<Directive> Lines = All;
    StringRef Guard;
    if (Lines.size() > 1 && Lines[0].Keyword == "ifndef" &&
        Lines[1].Keyword == "define" &&
        Lines[0].Argument == Lines[1].Argument) {
      Guard = Lines[0].Argument;
      Lines = Lines.drop_front(2);
    }

    std::string Found;
    for (const auto &[Keyword, Argument] : Lines) {
      if (Keyword == "pragma" && Argument == "once")
        continue;
      if (Keyword != "include" || Argument.size() < 3 ||
          !StringRef("<\"").contains(Argument.front()))
        break;
      if (std::optional<std::string> Own = resolve(Argument, File)) {
        Found += scan(*Own);
        break;
      }
      Found += "#include <" + Argument.drop_front().drop_back().str() + ">\n";
    }
    if (Guard.empty() || Found.empty())
      return Found;
    return llvm::formatv("#ifndef {0}\n#define {0}\n{1}#undef {0}\n#endif\n",
                         Guard, Found);
  }
};

} // namespace

std::string leadingIncludes(StringRef Unit, ArrayRef<std::string> UserFolders,
                            const Files &Unsaved) {
  return Search{UserFolders, Unsaved}.scan(Unit);
}

} // namespace cuahead
