// The templates of which another build may make other instances, as in
// `kernel<USE_CACHE>` or `kernel(buffer)` with a type that an `#if` chooses.
#ifndef CUAHEAD_ANALYSIS_VARYINGTEMPLATES_H
#define CUAHEAD_ANALYSIS_VARYINGTEMPLATES_H

#include "Analysis/Functions.h"

namespace cuahead {

class VaryingTemplates {
public:
  VaryingTemplates() = default;
  /// `Mentioned` has the names in text that was not compiled.
  VaryingTemplates(const UserDeclarations &Declared, const SourceText &Source,
                   const std::map<Name, Location> &Mentioned);

  /// Whether it is, or lies in, an instance of one.
  bool contains(const clang::FunctionDecl &Function) const;

private:
  llvm::DenseSet<const clang::Decl *> Templates;
};

} // namespace cuahead

#endif
