// What the warnings share once the AST is gone: each kernel with its trace and
// its launches, and the way from a fault to a finding.
#ifndef CUAHEAD_RULES_WARNINGS_KERNELS_H
#define CUAHEAD_RULES_WARNINGS_KERNELS_H

#include "Rules/Candidate.h"
#include "Rules/Warnings/Threads.h"

namespace cuahead::warnings {

struct TracedKernel {
  const Entry &Kernel;
  Trace Traced;

  Setting setting(const LaunchShape &Shape) const {
    return {Traced, *Kernel.Code, Shape};
  }
  /// The first few in sight, or else one of which nothing is known.
  std::vector<Setting> launches() const;
};

/// A kernel has a trace for each architecture that compiles it differently.
void forEachTracedKernel(const Evidence &Known,
                         llvm::function_ref<void(const TracedKernel &)> Visit);

struct Warning {
  SiteId About = 0;
  std::string Subject, Message;
  std::vector<Reason> Notes;
  std::optional<Standing> Proof;
};

/// Adds a finding for each site, however many kernels show its fault.
void report(
    const Conclusion &Settled,
    llvm::function_ref<std::vector<Warning>(const TracedKernel &)> FaultsOf);

} // namespace cuahead::warnings

#endif
