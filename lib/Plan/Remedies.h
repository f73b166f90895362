// Makes sure that the options which a refusal advises would lift it.
#ifndef CUAHEAD_PLAN_REMEDIES_H
#define CUAHEAD_PLAN_REMEDIES_H

#include "Plan/Plan.h"

namespace cuahead {

/// Decides again as if each option were given. Where that only meets another
/// refusal, the advice goes. nvcc is not asked.
void checkRemedies(
    const PlanRequest &Request, std::vector<Finding> &Findings,
    llvm::function_ref<std::vector<Finding>(const PlanRequest &)> Decide);

} // namespace cuahead

#endif
