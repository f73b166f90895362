// How rules are referred to, and the comments that govern them.
#ifndef CUAHEAD_MODEL_RULE_H
#define CUAHEAD_MODEL_RULE_H

#include "Support/Archive.h"
#include <set>

namespace cuahead {

/// A row of the table in Rules/Rules.cpp.
enum class RuleId : uint8_t {};

inline constexpr unsigned MaxDistance = 1024;

/// What the `// cuahead:` comments above a function or a statement say.
struct Directives {
  std::set<RuleId> Off;
  std::optional<unsigned> Distance;
  bool AssumeNoAlias = false;
  auto operator<=>(const Directives &) const = default;
  CUAHEAD_FIELDS(Off, Distance, AssumeNoAlias)
};

} // namespace cuahead

#endif
