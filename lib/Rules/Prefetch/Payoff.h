// Guesses, with no GPU, how a loop is best prefetched.
#ifndef CUAHEAD_RULES_PREFETCH_PAYOFF_H
#define CUAHEAD_RULES_PREFETCH_PAYOFF_H

#include "Rules/Candidate.h"
#include "Rules/Prefetch/Loop.h"

namespace cuahead {

struct Payoff {
  bool Gains = false;
  Prefetching How;
  /// Why it should gain, or why not.
  std::string Because;
};

/// `How` is usable even where no gain is expected. `Verified`: ptxas will count
/// the registers.
Payoff expectPayoff(const Candidate &Offered, const LoopDraft &Drafted,
                    const LoopFreedom &Freedom, bool IntoRegisters,
                    bool Verified);

} // namespace cuahead

#endif
