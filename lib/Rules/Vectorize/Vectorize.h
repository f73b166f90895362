// The vectorize rule: docs/rules/vectorize.md.
#ifndef CUAHEAD_RULES_VECTORIZE_VECTORIZE_H
#define CUAHEAD_RULES_VECTORIZE_VECTORIZE_H

#include "Rules/Rules.h"

namespace cuahead {

void proposePacks(RuleContext &Context);
bool mergePacks(Draft &Kept, const Draft &Other);
void decidePacks(Candidate &Offered, const Circumstances &Given);

} // namespace cuahead

#endif
