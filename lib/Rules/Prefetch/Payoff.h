// Guesses, with no GPU, how a loop is best prefetched. docs/rules/prefetch.md
// has the table.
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
  /// A launch in sight has threads to spare, and the loop is long.
  bool Deep = false;
  /// What must hold when the kernel runs, for a pipeline to be used.
  Text When;
  /// The share of a launch's resident threads that it must leave.
  double ThreadsToKeep = 1;
  /// No shorter distance pays.
  unsigned Shortest = 4;
};

/// `How` is usable even where no gain is expected, and is into a cache only if
/// `IntoRegisters` is not set. `Verified`: ptxas will count the registers.
Payoff expectPayoff(const Candidate &Offered, const LoopDraft &Drafted,
                    const LoopFreedom &Freedom, bool IntoRegisters,
                    bool Verified);

} // namespace cuahead

#endif
