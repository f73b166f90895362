// The last check of the rewrites, as they will be written: the validator's, and
// that of the host's compiler.
#ifndef CUAHEAD_PLAN_SCREEN_H
#define CUAHEAD_PLAN_SCREEN_H

#include "Plan/Trials.h"
#include "Rules/Candidate.h"

namespace cuahead {

/// The rewrites that must give way, by their positions, each with its reason.
/// If there are none, all of them hold together.
std::map<size_t, Reason> screen(llvm::ArrayRef<Candidate> Candidates,
                                const PlanRequest &Request, Trials &Compiler);

} // namespace cuahead

#endif
