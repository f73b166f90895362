// Whether coarsening should pay, and in which form.
#ifndef CUAHEAD_RULES_COARSEN_PAYOFF_H
#define CUAHEAD_RULES_COARSEN_PAYOFF_H

#include "Rules/Candidate.h"
#include "Rules/Coarsen/Kernel.h"

namespace cuahead {

/// A thread that has more keeps the GPU busy by itself.
inline constexpr unsigned LightInstructions = 120;

/// Why the draft has no plan for the form, or null.
const Reason *obstacleTo(CoarseForm Form, const KernelDraft &Drafted);

struct CoarsePayoff {
  /// The best form first, and then those to retreat to.
  std::vector<Coarsening> Forms;
  /// Set if none of them is expected to gain.
  std::optional<std::string> NoGain;
};

CoarsePayoff expectPayoff(const Candidate &Offered, const KernelDraft &Drafted,
                          bool Verified);

} // namespace cuahead

#endif
