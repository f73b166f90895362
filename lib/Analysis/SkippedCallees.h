// What the name of a function means in text that was not compiled.
#ifndef CUAHEAD_ANALYSIS_SKIPPEDCALLEES_H
#define CUAHEAD_ANALYSIS_SKIPPEDCALLEES_H

#include "Analysis/Functions.h"

namespace cuahead {

class SkippedCallees {
public:
  using Functions = std::vector<const clang::FunctionDecl *>;

  SkippedCallees(const UserDeclarations &Declared, const SourceText &Source);

  /// The user's own, of any kind.
  llvm::ArrayRef<const clang::NamedDecl *>
  declarationsOf(Name Identifier) const;
  /// Every function of that name, in any scope. Nothing if some build may have
  /// anything else by it.
  const std::optional<Functions> &named(Name Identifier) const;
  /// Whether the text takes only the value of the pointer that it names, so
  /// that the variable itself stays as it is.
  bool onlyReads(const Mention &Found) const;

private:
  std::optional<Functions> find(Name Identifier) const;

  const SourceText &Source;
  llvm::StringMap<llvm::SmallVector<const clang::NamedDecl *, 1>> Own;
  mutable std::map<Name, std::optional<Functions>> Known;
};

} // namespace cuahead

#endif
