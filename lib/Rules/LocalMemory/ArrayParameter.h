// Turns a pointer parameter into a reference to an array, so that a helper
// knows the length and the compiler holds every caller to it.
#ifndef CUAHEAD_RULES_LOCALMEMORY_ARRAYPARAMETER_H
#define CUAHEAD_RULES_LOCALMEMORY_ARRAYPARAMETER_H

#include "Rules/LocalMemory/Lenders.h"

namespace cuahead::local {

/// The words of the one length that the arrays have in every build, if the
/// helper and the functions that hand them on can say them.
std::optional<std::string> spellLength(const Lenders &Given,
                                       const RuleContext &Context);

/// Adds the edits to each declaration of the parameter's function.
std::optional<Reason> referToArray(const clang::ParmVarDecl &Parameter,
                                   llvm::StringRef Length,
                                   const RuleContext &Context, Edits &Changes);

/// Adds the edit that gives the function template parameters of those names.
std::optional<Reason> addLengthParameters(const clang::FunctionDecl &Function,
                                          llvm::ArrayRef<std::string> Names,
                                          const SourceText &Source,
                                          Edits &Changes);

} // namespace cuahead::local

#endif
