// The register-budget rule: docs/rules/register-budget.md.
#ifndef CUAHEAD_RULES_REGISTERBUDGET_REGISTERBUDGET_H
#define CUAHEAD_RULES_REGISTERBUDGET_REGISTERBUDGET_H

#include "Rules/Rules.h"

namespace cuahead {

void proposeBudget(RuleContext &Context);
bool mergeBudgets(Draft &Into, const Draft &From);
void decideBudget(Candidate &Offered, const Circumstances &Given);
std::vector<Tactic> budgetStrategies();

} // namespace cuahead

#endif
