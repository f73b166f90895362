#include "Rules/Candidate.h"

namespace cuahead {

void Candidate::rewrite(std::string Message, Edits Changes) {
  Report.Result = Outcome::Rewrite;
  Report.Message = std::move(Message);
  Report.Changes = std::move(Changes);
}

void Candidate::leave(llvm::ArrayRef<Reason> Reasons) {
  Report.Result = Outcome::LeftAlone;
  Report.Message = Offer->Headline + ": " + Reasons.front().Text;
  Report.Changes.clear();
  Report.Strategy.reset();
  std::vector<Reason> Notes =
      Reasons.drop_front(Reasons.front().Where == Report.Where);
  Report.Notes = std::move(Notes);
}

void Candidate::giveWay(Retreat Candidate::*How, const Reason &Why) {
  if (Retreat Weaken = std::exchange(this->*How, nullptr))
    Weaken(*this, Why);
  else
    leave(Why);
}

bool Candidate::relyOn(const Answer &Given) {
  if (!Report.Proof || isWorse(Given.Result, *Report.Proof))
    Report.Proof = Given.Result;
  Report.WantsPromise = Given.WantsPromise;
  if (!Given.holds())
    leave(Given.Reasons);
  else if (Given.Result == Standing::Assumed && Report.Notes.empty())
    Report.Notes = Given.Reasons;
  return Given.holds();
}

Edits editsOf(llvm::ArrayRef<Candidate *> Candidates) {
  Edits All;
  for (const Candidate *Each : Candidates)
    llvm::append_range(All, Each->Report.Changes);
  return All;
}

} // namespace cuahead
