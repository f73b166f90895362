// The names that text outside functions declares in another build.
#ifndef CUAHEAD_ANALYSIS_DECLARATORS_H
#define CUAHEAD_ANALYSIS_DECLARATORS_H

#include "Analysis/Macros.h"

namespace cuahead {

struct Declarator {
  /// As Clang spells it: `operator[]`, `~Guard`. The keywords `virtual`,
  /// `union` and `this` count too, for what they say of a class.
  Name Identifier;
  /// The token, or the macro use that would expand to it.
  Location Where;
  /// The name before `::`.
  llvm::StringRef Qualifier;
  /// The words in the parentheses of a plain function.
  std::optional<std::vector<llvm::StringRef>> Parameters;
  bool HasBody = false;
  /// The whole declaration, as far as a `;` or a brace.
  std::vector<Word> Head;
};

/// `Text` is a whole file. The members of a class that is skipped as a whole
/// are left out, but for its destructor.
std::vector<Declarator>
findSkippedDeclarators(Words Text, const Macros &Defined,
                       llvm::function_ref<bool(const Location &)> IsSkipped);

} // namespace cuahead

#endif
