// Guesses, with no GPU, how a loop is best prefetched.
#ifndef CUAHEAD_PLAN_PAYOFF_H
#define CUAHEAD_PLAN_PAYOFF_H

#include "Plan/Candidate.h"

namespace cuahead {

struct Payoff {
  bool Gains = false;
  Prefetching How;
  /// Why it should gain, or why not.
  std::string Because;
};

/// `How` is usable even where no gain is expected.
Payoff expectPayoff(const Candidate &Loop, bool IntoRegisters);

} // namespace cuahead

#endif
