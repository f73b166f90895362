// Compiles the translation units that a set of edits touches.
#ifndef CUAHEAD_PLAN_TRIALS_H
#define CUAHEAD_PLAN_TRIALS_H

#include "Nvcc/Trial.h"
#include "Plan/Plan.h"

namespace cuahead {

Compiled compileWith(const Summary &Unit, const Edits &Changes,
                     const PlanRequest &Request, Depth HowFar);

using Measurements = std::map<const Summary *, Compiled>;

class Trials {
public:
  explicit Trials(const PlanRequest &Request);

  /// The CUDA units that read a file which `Changes` edit.
  std::set<const Summary *> unitsReading(const Edits &Changes) const;
  /// In parallel.
  Measurements measure(const std::set<const Summary *> &Units,
                       const Edits &Changes);

private:
  const PlanRequest &Request;
  std::multimap<Name, const Summary *> Readers;
  std::map<std::pair<const Summary *, Edits>, Compiled> Known;
};

} // namespace cuahead

#endif
