// Lists the names in a unit's text that was not compiled, and what it does with
// them.
#ifndef CUAHEAD_RULES_MENTIONS_H
#define CUAHEAD_RULES_MENTIONS_H

#include "Analysis/Functions.h"
#include "Model/Summary.h"

namespace cuahead {

/// For one pass over the user's `Files`.
void addMentions(Summary &Result, const SourceText &Source,
                 const UserDeclarations &Declared, const SourceFiles &Files);

} // namespace cuahead

#endif
