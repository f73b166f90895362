// Finds what slows a function and takes its author's judgement to change.
// Advice leads to no edit, and to no exit status.
#ifndef CUAHEAD_RULES_ADVICE_ADVICE_H
#define CUAHEAD_RULES_ADVICE_ADVICE_H

#include "Analysis/Body.h"
#include "Model/Proposal.h"

namespace cuahead {

/// Reads one instance of one function that runs on the device.
void advise(const Body &Code, std::set<Advice> &Found);

} // namespace cuahead

#endif
