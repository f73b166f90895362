#include "Plan/Candidate.h"

namespace cuahead {

static std::string headline(const Proposal &Offer) {
  if (Offer.Origin == Rule::Prefetch)
    return "loop not prefetched";
  if (llvm::StringRef(Offer.Subject).starts_with("parameter ") &&
      Offer.Origin == Rule::Restrict)
    return Offer.Message + " not made __restrict__";
  return Offer.Subject;
}

void Candidate::leave(llvm::ArrayRef<Reason> Reasons) {
  Report.Result = Outcome::LeftAlone;
  Report.Message = headline(*Offer) + ": " + Reasons.front().Text;
  Report.Changes.clear();
  Report.Strategy.reset();
  std::vector<Reason> Notes =
      Reasons.drop_front(Reasons.front().Where == Report.Where);
  Report.Notes = std::move(Notes);
}

bool Candidate::rest(const Answer &On) {
  Report.Proof = std::max(On.Result, Report.Proof.value_or(Standing::Proved));
  Report.WantsPromise = On.WantsPromise;
  if (!On.holds())
    leave(On.Reasons);
  else if (On.Result == Standing::Assumed && Report.Notes.empty())
    Report.Notes = On.Reasons;
  return On.holds();
}

} // namespace cuahead
