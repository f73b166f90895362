// A proposal on its way to becoming a finding.
#ifndef CUAHEAD_PLAN_CANDIDATE_H
#define CUAHEAD_PLAN_CANDIDATE_H

#include "Model/Policy.h"
#include "Proof/Proof.h"

namespace cuahead {

/// The streams of a loop that the proof lets run ahead, by their positions.
struct LoopFreedom {
  std::set<unsigned> Movable, Widenable, Fetchable;
  /// Its threads meet in the body.
  bool Meets = false;
};

struct Candidate {
  const Proposal *Offer = nullptr;
  Policy Asked;
  std::optional<Choice> Chosen;
  /// The kernels, and the device functions with unknown callers, that run it.
  llvm::ArrayRef<const Entry *> Runners;
  /// nvcc will check the edit.
  bool Verified = true;
  Finding Report;

  /// Stays only if nvcc shows this.
  Benefit Needs = Benefit::None;
  /// For a parameter that gains `const`: the edits without it.
  Edits WithoutConst;
  LoopFreedom Freedom;
  /// Its distance is a guess, to be shortened if it costs resident threads.
  bool Guessed = false;

  bool active() const { return Report.Result == Outcome::Rewrite; }
  void rewrite(std::string Message, Edits Changes) {
    Report.Result = Outcome::Rewrite;
    Report.Message = std::move(Message);
    Report.Changes = std::move(Changes);
  }
  /// The first reason is the cause.
  void leave(llvm::ArrayRef<Reason> Reasons);
  void leave(std::string Cause) {
    leave(Reason{Report.Where, std::move(Cause)});
  }
  /// Records the answer, and leaves the code alone unless it holds.
  bool rest(const Answer &On);
};

} // namespace cuahead

#endif
