// A proposal on its way to becoming a finding: what the deciding half of a
// rule works with.
#ifndef CUAHEAD_RULES_CANDIDATE_H
#define CUAHEAD_RULES_CANDIDATE_H

#include "Rules/Outlook.h"

namespace cuahead {

/// Of two rewrites of one loop, the greater is tried first.
enum class Priority : uint8_t { Low, Middle, High, Asked };

inline constexpr llvm::StringLiteral RemovesNoLocalMemory =
    "the edit removes no local memory";
inline constexpr llvm::StringLiteral AlreadyInRegisters =
    "ptxas keeps it in registers already";

struct Candidate {
  const Proposal *Offer = nullptr;
  Policy Asked;
  std::optional<Choice> Chosen;
  /// The kernels, and the device functions with unknown callers, that run it.
  llvm::ArrayRef<const Entry *> Runners;
  Finding Report;
  Outlook Expected;

  /// Stays only if nvcc shows this.
  Benefit MustShow = Benefit::None;
  /// The bytes of registers that it asks for. In a kernel that has too few, the
  /// largest gives way first.
  int64_t RegisterBytes = 0;
  Priority Worth = Priority::Low;
  /// It rewrites statements and no loop, so only its edits can hold a rival.
  bool BetweenLoops = false;
  /// It adds the kernel's coarse twin, which nvcc judges in the kernel's stead.
  bool AddsTwin = false;
  /// Other rules' edits within these give way to it.
  std::vector<Span> Replaces;
  /// The share of a launch's resident threads that it must leave.
  double ThreadsToKeep = 0;
  /// It does not pay in a kernel that has more, in PTX.
  std::optional<unsigned> MostInstructions;
  /// It lets ptxas use so many registers, which launches of the sizes in sight
  /// are not known to have room for.
  std::optional<unsigned> UnprovedRegisters;

  using Retreat = std::function<void(Candidate &, const Reason &)>;
  /// Where the rule has a weaker edit to offer: if this one does not compile or
  /// validate, and if it costs too much.
  Retreat OnRejection, OnCost;

  bool active() const { return Report.Result == Outcome::Rewrite; }
  void rewrite(std::string Message, Edits Changes);
  /// The first reason is the cause.
  void leave(llvm::ArrayRef<Reason> Reasons);
  void leave(std::string Why) { leave(Reason{Report.Where, std::move(Why)}); }
  /// Leaves the code alone, though the edit could be made.
  void forgo(const Reason &Why, Ground Kind = Ground::NoGain);
  void forgo(std::string Why) { forgo(Reason{Report.Where, std::move(Why)}); }
  /// Uses up the retreat, or leaves the code alone if there is none.
  void giveWay(Retreat Candidate::*How, const Reason &Why);
  /// Records the proof's answer, and leaves the code alone unless it holds.
  bool relyOn(const Answer &Given);
};

Edits editsOf(llvm::ArrayRef<Candidate *> Candidates);

/// What a decision may depend on, besides the candidate.
struct Circumstances {
  const Evidence &Known;
  std::function<bool(Name File)> Editable;
  /// The edits that were decided before, in the candidate's file.
  const Edits &Others;
  /// No symbol may change its name.
  bool KeepSymbols;
  /// nvcc will check the edit.
  bool Verified;
  /// As `Others`, of the rewrites that tuning turned down.
  const Edits &Declined;
};

/// Makes the edits the candidate's, if all that they rest on holds.
void adopt(Candidate &Offered, const Rewrite &Ready,
           const Circumstances &Given);

/// What a rule may add to, once every edit is settled.
struct Conclusion {
  RuleId Origin;
  const Evidence &Known;
  /// Whether the rule's findings are wanted in that function.
  std::function<bool(Location Where, Name Function)> Wanted;
  std::vector<Candidate *> Candidates;
  /// The kernels whose resources the user asked to have explained.
  llvm::ArrayRef<KernelReport> Explained;
  std::vector<Finding> &Findings;
};

} // namespace cuahead

#endif
