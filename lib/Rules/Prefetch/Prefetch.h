// The prefetch rule: docs/rules/prefetch.md.
#ifndef CUAHEAD_RULES_PREFETCH_PREFETCH_H
#define CUAHEAD_RULES_PREFETCH_PREFETCH_H

#include "Rules/Rules.h"

namespace cuahead {

void proposePrefetch(RuleContext &Context);
bool mergeLoops(Draft &Kept, const Draft &Other);
void decideLoop(Candidate &Offered, const Circumstances &Given);
std::vector<Tactic> prefetchStrategies();

} // namespace cuahead

#endif
