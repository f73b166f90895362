// Between Clang's source locations and the text that users see.
#ifndef CUAHEAD_ANALYSIS_SOURCETEXT_H
#define CUAHEAD_ANALYSIS_SOURCETEXT_H

#include "Analysis/Inactive.h"
#include "Model/Certainty.h"
#include "Model/Edit.h"
#include "Support/Path.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"

namespace cuahead {

class SourceText {
public:
  SourceText(clang::ASTContext &Context, const PassRecord &Read,
             const InactiveText &Inactive)
      : Context(Context), Sources(Context.getSourceManager()),
        Inactive(Inactive), Read(Read) {}

  /// Inside a macro, this is where the argument was written or else where the
  /// macro was used.
  Location locate(clang::SourceLocation Place) const;
  Reason reason(clang::SourceLocation Place, const llvm::Twine &Text) const {
    return {locate(Place), Text.str()};
  }
  bool isSystem(const clang::Decl &Declaration) const;
  /// Whether it is the toolkit's or the C or C++ library's. Only these are
  /// trusted to do what their names say.
  bool isPlatform(const clang::Decl &Declaration) const;
  bool isLibrary(Name File) const { return Read.Libraries.contains(File); }
  /// Whether another build may declare it otherwise.
  bool hasAlternative(const clang::NamedDecl &Declaration) const;
  /// The global namespace and those that the user opens.
  llvm::ArrayRef<const clang::DeclContext *> userScopes() const;
  /// Whether it belongs to the helper header that cuahead writes.
  static bool isHelper(const clang::Decl &Declaration);

  /// The text of the tokens, if replacing it changes them and nothing else.
  /// That excludes part of a macro's expansion, and a macro's argument.
  std::optional<Span> span(clang::SourceRange Tokens) const;
  std::optional<Span> span(const clang::Stmt *Node) const;
  /// As `span`, with the semicolon that ends the statement.
  std::optional<Span> statement(const clang::Stmt *Node) const;
  /// The first token, or the whole macro use that starts with it.
  std::optional<Span> firstToken(clang::SourceLocation Place) const;
  /// Where the tokens were written, whole macro uses included.
  Span extent(clang::SourceRange Tokens) const;

  llvm::StringRef contents(Name File) const;
  llvm::StringRef text(const Span &Range) const {
    return contents(Range.File).slice(Range.Begin, Range.End);
  }
  /// The expression on one line, for messages.
  std::string quote(const clang::Stmt *Node) const;
  llvm::StringRef indentation(Name File, unsigned Offset) const;
  bool startsLine(const Span &Range) const;
  /// How wide a new line may be in the file.
  size_t columns(Name File) const;
  /// `Range` with its indentation and line break, if nothing shares its lines.
  Span withLines(const Span &Range) const;
  /// Tokens and comments, as the raw lexer sees them.
  std::vector<std::pair<clang::tok::TokenKind, Span>>
  tokens(const Span &Range) const;
  /// Those without comments, for telling whether two texts are spelled alike.
  std::vector<llvm::StringRef> words(const Span &Range) const;
  bool holdsDirective(const Span &Range) const;
  /// Whether it uses a macro that another build may define otherwise, or joins
  /// a fragment.
  bool mayDiffer(const Span &Range) const;

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  const InactiveText &Inactive;
  /// The answers of Unsettled.h.
  mutable llvm::DenseMap<const clang::Decl *, bool> Unsettled;
  /// Those of `overloadsOnlyCompute`, by the first overload.
  mutable llvm::DenseMap<const clang::Decl *, bool> OnlyCompute;
  /// Those of Constants.h; unset while one is being sought.
  mutable llvm::DenseMap<const clang::Decl *, std::optional<Certainty>>
      Certainties;

private:
  Name fileName(clang::FileID File) const;

  const PassRecord &Read;
  mutable std::vector<const clang::DeclContext *> Scopes;
  mutable llvm::DenseMap<clang::FileID, Name> Names;
  mutable std::map<Name, clang::FileID> Identifiers;
  mutable std::map<Name, size_t> Columns;
  /// A template's instances ask about the same text again and again.
  using SpanKey = std::tuple<const char *, unsigned, unsigned>;
  mutable llvm::DenseMap<SpanKey, bool> Differing, WithDirective;
};

/// Qualified, without template arguments or anonymous namespaces.
std::string plainName(const clang::NamedDecl &Declaration);

} // namespace cuahead

#endif
