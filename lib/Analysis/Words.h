// Text as tokens, for code that has no AST.
#ifndef CUAHEAD_ANALYSIS_WORDS_H
#define CUAHEAD_ANALYSIS_WORDS_H

#include "Model/Location.h"
#include "clang/Basic/TokenKinds.h"
#include "llvm/ADT/ArrayRef.h"
#include <map>

namespace cuahead {

struct Word {
  clang::tok::TokenKind Kind;
  llvm::StringRef Spelling;
  Location Where;
  /// The directive that it is part of, if any.
  llvm::StringRef Directive;
  bool StartsLine;
};

using Words = llvm::ArrayRef<Word>;

/// `Source` must end before a null, and outlive the words.
std::vector<Word> lex(Name File, llvm::StringRef Source);
bool isKind(Words Text, size_t Index, clang::tok::TokenKind Kind);
/// The index past the bracket that closes the one at `Open`.
size_t skipGroup(Words Text, size_t Open, clang::tok::TokenKind Closing);
/// Whether a name that is no keyword stands before a parenthesis.
bool isCallee(Words Text, size_t Index);
/// The arguments in the parentheses at `Open`, if there are any there.
std::vector<Words> argumentsAt(Words Text, size_t Open);
/// `;`, `{` or `}`.
bool isDelimiter(const Word &Token);
/// Of braces and parentheses.
bool isBalanced(Words Text);
/// The word, with the parentheses that follow it, if any do.
Words useAt(Words Text, size_t Index);
/// A declaration without what follows each `=`.
std::vector<Word> withoutValues(Words Declaration);
/// The words after `Index` on its line.
Words restOfLine(Words Text, size_t Index);

/// Whether the word is the name of a directive.
bool startsDirective(Words Text, size_t Index);
/// Those of a whole file's `#if`s, outer ones first.
std::vector<Span> branchesOf(Words Text);

/// Every identifier of a file, and where it first stands.
void collectIdentifiers(Name File, llvm::StringRef Source,
                        std::map<Name, Location> &Identifiers);

} // namespace cuahead

#endif
