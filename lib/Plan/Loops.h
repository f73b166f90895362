// Decides whether and how a loop is prefetched.
#ifndef CUAHEAD_PLAN_LOOPS_H
#define CUAHEAD_PLAN_LOOPS_H

#include "Plan/Candidate.h"

namespace cuahead {

/// `Others` are the edits of the other rules in its function.
void decideLoop(Candidate &Loop, const Proof &Prover, const Edits &Others);

/// Halves the distance, or else leaves the loop alone.
void shortenLoop(Candidate &Loop, const std::string &Why);

} // namespace cuahead

#endif
