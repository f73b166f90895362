// Lists the rewrites that the tuner may choose from. Each comes out of a real
// plan, so it has passed the proof and nvcc's check.
#ifndef CUAHEAD_MEASURE_CANDIDATES_H
#define CUAHEAD_MEASURE_CANDIDATES_H

#include "Plan/Plan.h"

namespace cuahead {

/// One way to rewrite a site.
struct SiteOption {
  Edits Changes;
  /// What `fix` does untuned.
  bool Default = false;
};

/// What one decision is about: a loop, a variable or a kernel's parameters.
struct Site {
  RuleId Origin{};
  /// For progress and results: `restrict`, `loop at line 12`.
  std::string Label;
  /// For a loop or a whole kernel. Of two that nest, a plan rewrites only one.
  std::optional<Span> Extent;
  /// The proposals that it decides, with their fingerprints.
  std::map<ProposalKey, std::string> Proposals;
  std::set<Location> Kernels;
  /// By strategy for a loop, a launch or a budget. Any other site has one,
  /// without a strategy.
  std::map<std::optional<Tactic>, SiteOption> Options;
};

/// Ignores `Request.Chosen`. Makes a number of plans that depends on how deeply
/// loops nest, not on how many there are, and reports after each, from any
/// thread.
std::vector<Site>
findSites(PlanRequest Request,
          llvm::function_ref<void(unsigned Done, unsigned Total)> Report);

} // namespace cuahead

#endif
