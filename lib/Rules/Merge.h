// One piece of text may be compiled many times: in the instances of a template,
// for several architectures, in several translation units. An edit must suit
// them all.
#ifndef CUAHEAD_RULES_MERGE_H
#define CUAHEAD_RULES_MERGE_H

#include "Model/Proposal.h"
#include <map>

namespace cuahead {

/// Of two readings' reasons, the first stands.
template <class T>
void keepFirst(std::optional<T> &Kept, const std::optional<T> &Other) {
  if (!Kept)
    Kept = Other;
}

/// A plan stands only if the other reading has the same one.
template <class Plan>
void keepAgreed(std::variant<Reason, Plan> &Kept,
                const std::variant<Reason, Plan> &Other,
                const Reason &Disagreement) {
  if (std::holds_alternative<Plan>(Kept) && Kept != Other)
    Kept = std::holds_alternative<Reason>(Other) ? Other : Disagreement;
}

/// Adds the claims that `Kept` lacks.
void mergeClaims(std::vector<Claim> &Kept, llvm::ArrayRef<Claim> Others);

/// Adds what another reading knows of the callees.
void mergeCallees(std::vector<CheckedCallee> &Kept,
                  llvm::ArrayRef<CheckedCallee> Others);

class ProposalMerger {
public:
  struct Reading {
    /// Empty if it stands for all the instances of a unit.
    Name Instance;
    /// How it is compiled, where that varies: `for sm_80`, `in main.cu`.
    Name Build;
    /// It need not agree to an edit within these branches of `if constexpr`.
    std::vector<Span> Discarded;
  };

  /// Notes one more reading of the function defined at `Function`.
  void addReading(Location Function, Reading Next) {
    Readings[Function].push_back(std::move(Next));
  }
  /// Adds what that reading proposes.
  void add(const Proposal &Offer);
  /// In source order. Those that the readings disagree on are refused.
  std::vector<Proposal> take();

private:
  struct Agreement {
    Proposal Kept;
    /// The positions of the readings that propose it.
    std::set<size_t> Proposers;
  };

  std::map<Location, std::vector<Reading>> Readings;
  std::map<std::tuple<Location, RuleId, bool>, Agreement> Merged;
};

} // namespace cuahead

#endif
