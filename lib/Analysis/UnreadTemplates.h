// The host code in templates that no instance here has, and that another build
// may instantiate from its skipped text.
#ifndef CUAHEAD_ANALYSIS_UNREADTEMPLATES_H
#define CUAHEAD_ANALYSIS_UNREADTEMPLATES_H

#include "Analysis/Functions.h"

namespace cuahead {

class UnreadTemplates {
public:
  UnreadTemplates(const UserDeclarations &Declared, const SourceText &Source);

  /// What the templates mention that text with this name may instantiate. Each
  /// is given once.
  Mentions readFor(Name Identifier);
  /// The same for a name that only chooses among functions, whose instances in
  /// sight are accounted for.
  Mentions readUninstantiated(Name Identifier);
  /// The same for the operators of an object.
  Mentions readOperatorsOf(const clang::CXXRecordDecl &Class);
  /// The user's class and alias templates that the declaration spells, and so
  /// may instantiate.
  std::set<Name> spelledBy(const clang::NamedDecl &Named) const;

private:
  using Index = std::multimap<Name, const clang::FunctionDecl *>;
  Mentions read(const Index &Patterns, Name Key);
  Mentions read(const clang::FunctionDecl &Pattern);

  const SourceText &Source;
  Index Instantiated, ByName, ByOperand;
  llvm::DenseSet<const clang::FunctionDecl *> Read;
  llvm::StringSet<> TypeTemplates;
};

} // namespace cuahead

#endif
