#include "Analysis/SourceText.h"
#include "Edit/Layout.h"
#include "clang/AST/Expr.h"
#include "clang/Lex/Lexer.h"
#include "clang/Sema/ExternalSemaSource.h"

using namespace clang;

namespace cuahead {

Name SourceText::fileName(FileID File) const {
  // It is the map's own empty key.
  if (File.isInvalid())
    return {};
  auto [Entry, New] = Names.try_emplace(File);
  if (New)
    if (OptionalFileEntryRef Reference = Sources.getFileEntryRefForID(File)) {
      Entry->second = realPath(Reference->getName());
      Identifiers.emplace(Entry->second, File);
    }
  return Entry->second;
}

Location SourceText::locate(SourceLocation Place) const {
  if (Place.isInvalid())
    return {};
  auto [File, Offset] = Sources.getDecomposedLoc(Sources.getFileLoc(Place));
  return {fileName(File), Offset, Sources.getLineNumber(File, Offset),
          Sources.getColumnNumber(File, Offset)};
}

bool SourceText::isSystem(const Decl &Declaration) const {
  SourceLocation Place = Declaration.getLocation();
  return Place.isInvalid() ||
         Sources.isInSystemHeader(Sources.getExpansionLoc(Place));
}

bool SourceText::isPlatform(const Decl &Declaration) const {
  if (!isSystem(Declaration))
    return false;
  SourceLocation Place = Sources.getExpansionLoc(Declaration.getLocation());
  Name File = Place.isValid() ? fileName(Sources.getFileID(Place)) : Name();
  return !Read.UserFiles.contains(File) && !Read.Libraries.contains(File);
}

ArrayRef<const DeclContext *> SourceText::userScopes() const {
  if (!Scopes.empty())
    return Scopes;
  std::vector<const DeclContext *> Parts = {Context.getTranslationUnitDecl()};
  for (size_t Index = 0; Index < Parts.size(); ++Index)
    for (const Decl *Each : Parts[Index]->noload_decls())
      if (const auto *Space = dyn_cast<NamespaceDecl>(Each);
          Space && !isPlatform(*Space))
        Parts.push_back(Space);
  // A library may have been precompiled.
  SmallVector<NamespaceDecl *> Precompiled;
  if (auto *Reader =
          dyn_cast_or_null<ExternalSemaSource>(Context.getExternalSource());
      Reader && !Read.Libraries.empty())
    Reader->ReadKnownNamespaces(Precompiled);
  llvm::append_range(Parts, Precompiled);
  llvm::DenseSet<const DeclContext *> Seen;
  for (const DeclContext *Part : Parts)
    if (Seen.insert(Part->getPrimaryContext()).second)
      Scopes.push_back(Part);
  return Scopes;
}

bool SourceText::isHelper(const Decl &Declaration) {
  for (const DeclContext *Scope = Declaration.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope))
      if (Space->getName() == "cuahead")
        return true;
  return false;
}

std::optional<Span> SourceText::span(SourceRange Tokens) const {
  SourceLocation First = Tokens.getBegin(), Last = Tokens.getEnd();
  if (Tokens.isInvalid())
    return std::nullopt;
  const LangOptions &Language = Context.getLangOpts();
  if (First.isMacroID() &&
      !Lexer::isAtStartOfMacroExpansion(First, Sources, Language, &First))
    return std::nullopt;
  if (Last.isMacroID() &&
      !Lexer::isAtEndOfMacroExpansion(Last, Sources, Language, &Last))
    return std::nullopt;
  if (Sources.getFileID(First) != Sources.getFileID(Last))
    return std::nullopt;
  return extent({First, Last});
}

std::optional<Span> SourceText::span(const Stmt *Node) const {
  return span(Node->getSourceRange());
}

std::optional<Span> SourceText::statement(const Stmt *Node) const {
  std::optional<Span> Range = span(Node);
  if (!Range || text(*Range).ends_with(";") ||
      (text(*Range).ends_with("}") && !isa<Expr>(Node)))
    return Range;
  std::optional<Token> Next = Lexer::findNextToken(
      Sources.getExpansionRange(Node->getEndLoc()).getEnd(), Sources,
      Context.getLangOpts());
  if (!Next || !Next->is(tok::semi))
    return std::nullopt;
  Range->End = Sources.getFileOffset(Next->getEndLoc());
  return Range;
}

std::optional<Span> SourceText::firstToken(SourceLocation Place) const {
  if (Place.isMacroID() &&
      !Lexer::isAtStartOfMacroExpansion(Place, Sources, Context.getLangOpts()))
    return std::nullopt;
  return extent(Place);
}

Span SourceText::extent(SourceRange Tokens) const {
  CharSourceRange Range = Sources.getExpansionRange(Tokens);
  auto [File, Begin] = Sources.getDecomposedLoc(Range.getBegin());
  unsigned End =
      Sources.getFileOffset(Range.getEnd()) +
      Lexer::MeasureTokenLength(Range.getEnd(), Sources, Context.getLangOpts());
  return {fileName(File), Begin, std::max(Begin, End)};
}

StringRef SourceText::contents(Name File) const {
  auto Found = Identifiers.find(File);
  return Found == Identifiers.end() ? "" : Sources.getBufferData(Found->second);
}

std::string SourceText::quote(const Stmt *Node) const {
  std::string Written, Quoted;
  if (std::optional<Span> Range = span(Node)) {
    Written = text(*Range);
  } else {
    llvm::raw_string_ostream Out(Written);
    Node->printPretty(Out, nullptr, Context.getPrintingPolicy());
  }
  for (char Character : Written)
    if (!llvm::isSpace(Character))
      Quoted += Character;
    else if (!Quoted.ends_with(' '))
      Quoted += ' ';
  return Quoted;
}

StringRef SourceText::indentation(Name File, unsigned Offset) const {
  StringRef Before = contents(File).take_front(Offset);
  return Before.substr(Before.rfind('\n') + 1).take_while([](char Character) {
    return Character == ' ' || Character == '\t';
  });
}

bool SourceText::startsLine(const Span &Range) const {
  return indentation(Range.File, Range.Begin).end() == text(Range).begin();
}

size_t SourceText::columns(Name File) const {
  auto [Known, New] = Columns.try_emplace(File);
  if (New)
    Known->second = columnsOf(contents(File));
  return Known->second;
}

Span SourceText::withLines(const Span &Range) const {
  StringRef Rest = contents(Range.File).substr(Range.End);
  size_t Break = Rest.find_first_not_of(" \t\r");
  if (!startsLine(Range) || Break == StringRef::npos || Rest[Break] != '\n')
    return Range;
  unsigned Indent = indentation(Range.File, Range.Begin).size();
  return {Range.File, Range.Begin - Indent,
          Range.End + static_cast<unsigned>(Break) + 1};
}

std::vector<std::pair<tok::TokenKind, Span>>
SourceText::tokens(const Span &Range) const {
  std::vector<std::pair<tok::TokenKind, Span>> Found;
  StringRef Buffer = contents(Range.File);
  if (Buffer.empty())
    return Found;
  Lexer Raw(Sources.getLocForStartOfFile(Identifiers.at(Range.File)),
            Context.getLangOpts(), Buffer.begin(), Buffer.begin() + Range.Begin,
            Buffer.end());
  Raw.SetCommentRetentionState(true);
  for (Token Next;;) {
    Raw.LexFromRawLexer(Next);
    unsigned Begin = Sources.getFileOffset(Next.getLocation());
    if (Next.is(tok::eof) || Begin >= Range.End)
      return Found;
    Found.push_back(
        {Next.getKind(), {Range.File, Begin, Begin + Next.getLength()}});
  }
}

std::vector<StringRef> SourceText::words(const Span &Range) const {
  std::vector<StringRef> Found;
  for (auto [Kind, Token] : tokens(Range))
    if (Kind != tok::comment)
      Found.push_back(text(Token));
  return Found;
}

bool SourceText::mayDiffer(const Span &Range) const {
  auto [Known, New] =
      Differing.try_emplace({Range.File.text().data(), Range.Begin, Range.End});
  if (New)
    Known->second = !Inactive.fragmentsIn(Range).empty() ||
                    llvm::any_of(words(Range), [&](StringRef Word) {
                      return Inactive.macros().mayDiffer(Word);
                    });
  return Known->second;
}

bool SourceText::holdsDirective(const Span &Range) const {
  auto [Known, New] = WithDirective.try_emplace(
      {Range.File.text().data(), Range.Begin, Range.End});
  if (!New)
    return Known->second;
  auto Tokens = tokens(Range);
  for (size_t Index = 0; Index + 1 < Tokens.size(); ++Index)
    Known->second |= Tokens[Index].first == tok::hash &&
                     text(Tokens[Index + 1].second) != "pragma";
  return Known->second;
}

std::string plainName(const NamedDecl &Declaration) {
  std::string Plain = Declaration.getNameAsString();
  for (const DeclContext *Scope = Declaration.getDeclContext(); Scope;
       Scope = Scope->getParent()) {
    const auto *Named = dyn_cast<NamedDecl>(Scope);
    // Cooperative groups lie in a versioned namespace that is not inline.
    if (Named && Named->getIdentifier() &&
        !((Scope->isInlineNamespace() || Named->getName() == "__v1") &&
          Declaration.getASTContext().getSourceManager().isInSystemHeader(
              Named->getLocation())))
      Plain.insert(0, Named->getNameAsString() + "::");
  }
  return Plain;
}

} // namespace cuahead
