// What the user asked for, as it applies to one kernel.
#ifndef CUAHEAD_MODEL_POLICY_H
#define CUAHEAD_MODEL_POLICY_H

#include "Model/Finding.h"

namespace cuahead {

struct Policy {
  std::set<Rule> Rules{AllRules.begin(), AllRules.end()};
  /// The user listed the rules, rather than taking the default.
  bool RulesNamed = false;
  std::optional<unsigned> Distance;
  PrefetchInto Into = PrefetchInto::Auto;
  /// Prefetch wherever it is legal, not only where it should pay.
  bool AllLoops = false;
  bool AssumeNoAlias = false;
  bool operator==(const Policy &) const = default;
};

/// The user's own allocators, by qualified name: the position of the argument
/// that receives the buffer, or nothing if the buffer is returned.
using Allocators = std::map<std::string, std::optional<unsigned>>;

} // namespace cuahead

#endif
