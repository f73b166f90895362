// Compiles the translation units that a set of edits touches.
#ifndef CUAHEAD_PLAN_TRIALS_H
#define CUAHEAD_PLAN_TRIALS_H

#include "Nvcc/Trial.h"
#include "Plan/Plan.h"
#include <mutex>

namespace cuahead {

using Measurements = std::map<const Summary *, Compiled>;

class Trials {
public:
  explicit Trials(const PlanRequest &Request);

  /// The CUDA units that read a file which `Changes` edit.
  std::set<const Summary *> unitsReading(const Edits &Changes) const;
  /// In parallel.
  Measurements measure(const std::set<const Summary *> &Units,
                       const Edits &Changes, const TrialScope &Scope);
  /// Thread-safe.
  Compiled compile(const Summary &Unit, const Edits &Changes,
                   const TrialScope &Scope);

  /// The units that it rejected with no edit, and its first error in each.
  std::map<const Summary *, Reason> rejectedOriginals() const;
  /// Why nvcc first could not do its work. It is not run again after that.
  std::optional<std::string> breakdown() const {
    std::lock_guard Lock(Guard);
    return Breakdown;
  }

private:
  const PlanRequest &Request;
  std::multimap<Name, const Summary *> Readers;
  std::map<std::tuple<const Summary *, Edits, TrialScope>, Compiled> Known;
  mutable std::mutex Guard;
  std::optional<std::string> Breakdown;
};

} // namespace cuahead

#endif
