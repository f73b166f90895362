// The edits to a kernel's declarations.
#ifndef CUAHEAD_RULES_RESTRICT_QUALIFIERS_H
#define CUAHEAD_RULES_RESTRICT_QUALIFIERS_H

#include "Analysis/Functions.h"
#include "Model/Proposal.h"

namespace cuahead {

/// For every pointer parameter of the kernels that the unit does not define.
std::vector<Redeclaration> findRedeclarations(const SourceText &Source,
                                              const UserDeclarations &Declared);

} // namespace cuahead

#endif
