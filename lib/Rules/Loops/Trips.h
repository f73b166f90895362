// How often a loop runs, as far as its launches tell. For guesses only.
#ifndef CUAHEAD_RULES_LOOPS_TRIPS_H
#define CUAHEAD_RULES_LOOPS_TRIPS_H

#include "Rules/Candidate.h"
#include "Rules/Loops/LoopText.h"

namespace cuahead {

/// Those of the first thread, at the launch that has most.
struct TripCount {
  std::optional<int64_t> Exactly, AtMost;
};

TripCount tripsOf(const Candidate &Offered, const LoopText &Loop);
/// Whether no launch can tell the factor's value.
bool isUnknown(const Factor &Each);
/// Whether its step is the whole grid, and a launch in sight works out a
/// grid for itself. That is most often one thread to an element.
bool gridFitsLoop(const Candidate &Offered, const LoopText &Loop);

/// Set if there is a profile, and it suggests few trips without counting them.
std::optional<std::string> whyProfiledLoopIsShort(const Candidate &Offered,
                                                  const LoopText &Loop);

/// Whether a profile leaves no doubt of that, so that tuning is in vain.
bool isSeenToBeShort(const Candidate &Offered, const LoopText &Loop);

/// Asks the proof of the loop's bound, and leaves the loop alone if it may
/// change.
bool relyOnBound(Candidate &Offered, const LoopText &Loop, const Proof &Prover);

} // namespace cuahead

#endif
