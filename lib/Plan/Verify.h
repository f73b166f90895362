// Has nvcc judge the rewrites, and weakens or drops those that it objects to.
#ifndef CUAHEAD_PLAN_VERIFY_H
#define CUAHEAD_PLAN_VERIFY_H

#include "Plan/Trials.h"
#include "Rules/Candidate.h"

namespace cuahead {

/// Returns every kernel of the units that were compiled, changed or not.
std::vector<KernelReport> verify(std::vector<Candidate> &Candidates,
                                 const PlanRequest &Request, Trials &Compiler);

} // namespace cuahead

#endif
