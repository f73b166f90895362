// The local-memory rule: docs/rules/local-memory.md.
#ifndef CUAHEAD_RULES_LOCALMEMORY_LOCALMEMORY_H
#define CUAHEAD_RULES_LOCALMEMORY_LOCALMEMORY_H

#include "Rules/Rules.h"

namespace cuahead {

void proposeLocalMemory(RuleContext &Context);
/// Only the proposal for what a helper is lent is a draft.
bool mergeHelpers(Draft &Into, const Draft &From);
void decideHelper(Candidate &Offered, const Circumstances &Given);
/// Says why each kernel still has a stack frame or spills.
void explainFrames(const Conclusion &Settled);

} // namespace cuahead

#endif
