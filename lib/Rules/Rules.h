// The table of rules. Nothing outside a rule's folder knows it by name.
#ifndef CUAHEAD_RULES_RULES_H
#define CUAHEAD_RULES_RULES_H

#include "Model/Finding.h"
#include "llvm/ADT/ArrayRef.h"

namespace cuahead {

struct Candidate;
struct Circumstances;
struct Conclusion;
struct Entry;
class Evidence;
struct RuleContext;
struct UnitContext;

/// Rules are decided, and judged by nvcc, in this order.
enum class Stage : uint8_t {
  Expressions, ///< Edits that leave the text around them in place.
  Loops,       ///< Edits that move text which the others may have changed.
  Kernels,     ///< Edits to how all of that is compiled.
};

/// The kernels in which no access may move, each with the reason.
using Unmovable = std::map<const Entry *, Reason>;

/// A rule that makes no drafts needs only `Propose`, and one that only warns
/// does without it.
struct Rule {
  llvm::StringRef Spelling, Summary;
  Stage When;

  /// Reads one instance of one function that runs on the device.
  void (*Propose)(RuleContext &) = nullptr;
  /// Reads one pass over a unit, for what belongs to no such function.
  void (*Survey)(const UnitContext &) = nullptr;

  /// Makes `Kept` suit another reading of its text too, if it can.
  bool (*Merge)(Draft &Kept, const Draft &Other) = nullptr;
  /// Turns a draft into a rewrite, or leaves it with a reason.
  void (*Decide)(Candidate &, const Circumstances &) = nullptr;
  /// Adds findings and notes, once every edit is settled.
  void (*Conclude)(const Conclusion &) = nullptr;
  /// What the tuner tries on its tunable findings.
  std::vector<Tactic> (*Strategies)() = nullptr;
  /// It has no guess of its own, so it is silent until it is tuned or named.
  bool OnlyMeasured = false;
  /// What the user can do where it refuses. Empty if a refusal alone is no sign
  /// that a kernel is held back.
  llvm::StringRef ByHand;
  /// Its edits change when memory is accessed, or by which thread.
  bool MovesAccesses = false;
  /// What it finds bars those edits, even where the rule itself is turned off.
  Unmovable (*Bar)(const Evidence &) = nullptr;
};

llvm::ArrayRef<Rule> allRules();
const Rule &rule(RuleId Which);
/// `Row` is one of `allRules`.
RuleId idOf(const Rule &Row);
std::optional<RuleId> ruleNamed(llvm::StringRef Spelling);
std::vector<llvm::StringRef> ruleNames();
inline llvm::StringRef spelling(RuleId Which) { return rule(Which).Spelling; }

} // namespace cuahead

#endif
