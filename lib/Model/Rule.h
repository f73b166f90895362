// The rules, and the comments that govern them.
#ifndef CUAHEAD_MODEL_RULE_H
#define CUAHEAD_MODEL_RULE_H

#include "Support/Archive.h"
#include <array>
#include <set>

namespace cuahead {

enum class Rule : uint8_t { Restrict, Prefetch, PostIncrement, LocalMemory };
inline constexpr std::array AllRules = {Rule::Restrict, Rule::Prefetch,
                                        Rule::PostIncrement, Rule::LocalMemory};

inline llvm::StringRef spelling(Rule Which) {
  static constexpr std::array Names = {"restrict", "prefetch", "post-increment",
                                       "local-memory"};
  return Names[static_cast<size_t>(Which)];
}

inline std::optional<Rule> ruleNamed(llvm::StringRef Spelling) {
  for (Rule Candidate : AllRules)
    if (spelling(Candidate) == Spelling)
      return Candidate;
  return std::nullopt;
}

inline constexpr unsigned MaxDistance = 1024;

/// What the `// cuahead:` comments above a function or a statement say.
struct Directives {
  std::set<Rule> Off;
  std::optional<unsigned> Distance;
  bool AssumeNoAlias = false;
  auto operator<=>(const Directives &) const = default;
  CUAHEAD_FIELDS(Off, Distance, AssumeNoAlias)
};

} // namespace cuahead

#endif
