// The output of a preprocessor, as tokens and the lines that they came from.
#ifndef CUAHEAD_NVCC_PREPROCESSED_H
#define CUAHEAD_NVCC_PREPROCESSED_H

#include "clang/Basic/IdentifierTable.h"
#include "llvm/ADT/ArrayRef.h"
#include <vector>

namespace cuahead {

struct Lexeme {
  clang::tok::TokenKind Kind;
  unsigned End;
  /// Null unless it is an identifier.
  const clang::IdentifierInfo *Identifier;
};

using Lexemes = llvm::ArrayRef<Lexeme>;

/// The index past the bracket that closes the one at `Open`. For a `<` that
/// nothing closes, the index past that.
size_t pastGroup(Lexemes Text, size_t Open);

/// Whether the token is the first word in an `__attribute__((...))`.
bool isAttributeAt(Lexemes Text, size_t Index);
bool hasAttribute(Lexemes Text, llvm::StringRef Attribute);

class Preprocessed {
public:
  explicit Preprocessed(std::string Source);
  Preprocessed(const Preprocessed &) = delete;

  /// Without directives.
  Lexemes lexemes() const { return All; }

  struct Origin {
    /// With its quotes and escapes.
    llvm::StringRef File;
    unsigned Line = 1;
    bool System = false;
  };
  /// As the last line marker before the token has it.
  Origin markerBefore(const Lexeme &Token) const;
  Origin originOf(const Lexeme &Token) const { return originAt(Token.End); }

  /// Appends some of `lexemes()`, so that they keep their files and lines.
  void copy(Lexemes Part, std::string &Out) const;
  /// Appends those pragmas before and among them that hold for later text too.
  void copyLastingPragmas(Lexemes Part, std::string &Out) const;

private:
  struct Directive {
    unsigned Begin, End;
    /// Where the next line is from, if this is a line marker.
    Origin Next;
  };

  void addDirective(unsigned Begin, unsigned End);
  Origin originAt(unsigned Offset) const;
  /// From the end of the token before it.
  std::pair<unsigned, unsigned> extentOf(Lexemes Part) const;

  const std::string Source;
  clang::IdentifierTable Words;
  std::vector<Lexeme> All;
  std::vector<Directive> Markers, Pragmas;
};

} // namespace cuahead

#endif
