// Macros that hide a function or a variable, and that another build lacks.
#include "Analysis/Api.h"
#include "Analysis/Inactive.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuahead {

void InactiveText::findMaskingMacros(
    const std::map<Name, std::vector<Word>> &Lexed) {
  llvm::StringSet<> Declared, OptionalHeaders;
  std::map<Name, std::vector<Span>> Branches;
  auto IsOptional = [&](const Word &Token) {
    return llvm::any_of(Branches[Token.Where.File], [&](const Span &Branch) {
      return Branch.contains(Token.Where);
    });
  };
  for (const auto &[File, Text] : Lexed) {
    Branches[File] = branchesOf(Text);
    for (const Declarator &Each : findSkippedDeclarators(
             Text, Macros(), [](const Location &) { return true; }))
      // A macro's own use, outside a function, has no type before it.
      if (!Each.Head.empty() && Each.Head.front().Where != Each.Where)
        Declared.insert(Each.Identifier.text());
    for (const Word &Token : Text)
      if (Token.Directive == "include" && Token.Kind == tok::string_literal &&
          IsOptional(Token))
        OptionalHeaders.insert(
            llvm::sys::path::filename(Token.Spelling.trim('"')));
  }
  for (const auto &[File, Text] : Lexed)
    for (auto [Index, Token] : llvm::enumerate(Text)) {
      StringRef Macro = Token.Spelling;
      if (!startsDirective(Text, Index - 1) || !Defined.isDefined(Macro) ||
          (Token.Directive != "define" && Token.Directive != "undef"))
        continue;
      bool Skipped = isSkipped(Token.Where),
           MayLack =
               Token.Directive == "undef"
                   ? Skipped
                   : !Skipped && (IsOptional(Token) ||
                                  OptionalHeaders.contains(
                                      llvm::sys::path::filename(File.text())));
      if (MayLack && (Declared.contains(Macro) ||
                      !declaratorsOf(Name(Macro)).empty() || apiModel(Macro)))
        Defined.markAsMasking(Macro);
    }
}

} // namespace cuahead
