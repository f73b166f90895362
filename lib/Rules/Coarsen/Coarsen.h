// The coarsen rule: docs/rules/coarsen.md.
#ifndef CUAHEAD_RULES_COARSEN_COARSEN_H
#define CUAHEAD_RULES_COARSEN_COARSEN_H

#include "Rules/Rules.h"

namespace cuahead {

void proposeCoarse(RuleContext &Context);
void surveyLaunches(const UnitContext &Context);
bool mergeKernels(Draft &Into, const Draft &From);
void decideKernel(Candidate &Offered, const Circumstances &Given);
std::vector<Tactic> coarseStrategies();

} // namespace cuahead

#endif
