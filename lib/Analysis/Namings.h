// Finds the words that may call a function in another build or instance.
#ifndef CUAHEAD_ANALYSIS_NAMINGS_H
#define CUAHEAD_ANALYSIS_NAMINGS_H

#include "Analysis/Body.h"
#include "Analysis/Functions.h"
#include "Model/Summary.h"

namespace cuahead {

/// Its identifier. An operator has none, and goes by its operands' classes.
std::set<Name> namingKeysOf(const clang::FunctionDecl &Function,
                            const SourceText &Source);

/// Adds those of one pass over the user's `Files`.
void findNamings(const UserDeclarations &Declared, llvm::ArrayRef<Name> Files,
                 Bodies &Indexed, Namings &Found);

} // namespace cuahead

#endif
