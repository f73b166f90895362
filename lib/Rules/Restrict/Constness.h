// Carries `const` from a pointer into everything that it flows to.
#ifndef CUAHEAD_RULES_RESTRICT_CONSTNESS_H
#define CUAHEAD_RULES_RESTRICT_CONSTNESS_H

#include "Rules/Context.h"

namespace cuahead {

struct ConstEdits {
  Edits Changes;
  std::optional<Reason> Obstacle;
  std::set<Name> Callees;
};

/// Adds `const` to what one declaration points or refers to.
ConstEdits qualifyDeclaration(const SourceText &Source,
                              const clang::VarDecl &Pointer);

/// The edits to locals, casts and callees that keep the function compiling, and
/// meaning the same, once its parameter points to `const`.
ConstEdits carryConst(const RuleContext &Context,
                      const clang::ParmVarDecl &Parameter);

/// Why other code depends on the exact types of the function's parameters.
std::optional<Reason> fixedSignature(const SourceText &Source,
                                     const UserDeclarations &Declared,
                                     const clang::FunctionDecl &Written);

} // namespace cuahead

#endif
