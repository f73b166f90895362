// What the user asked for, as it applies to one kernel.
#ifndef CUAHEAD_MODEL_POLICY_H
#define CUAHEAD_MODEL_POLICY_H

#include "Model/Finding.h"

namespace cuahead {

struct Policy {
  /// All of them, unless the user lists some.
  std::optional<std::set<RuleId>> Rules;
  std::optional<unsigned> Distance;
  PrefetchInto Into = PrefetchInto::Auto;
  /// Prefetch wherever it is legal, not only where it should pay.
  bool AllLoops = false;
  bool AssumeNoAlias = false;

  bool enables(RuleId Which) const { return !Rules || Rules->contains(Which); }
  bool operator==(const Policy &) const = default;
};

/// The user's own allocators, by qualified name: the position of the argument
/// that receives the buffer, or nothing if the buffer is returned.
using Allocators = std::map<std::string, std::optional<unsigned>>;

} // namespace cuahead

#endif
