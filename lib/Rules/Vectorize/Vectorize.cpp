#include "Rules/Vectorize/Vectorize.h"

namespace cuahead {

void proposeWide(RuleContext &Context) {
  proposePacks(Context);
  proposeJoins(Context);
}

bool mergeWide(Draft &Into, const Draft &From) {
  auto Kept = Into.as<WideDraft>(), Other = From.as<WideDraft>();
  // The two forms are proposed at different tokens, so they never meet.
  auto *Packs = std::get_if<PackDraft>(&Kept.Form);
  bool Suits = Packs ? mergePacks(*Packs, std::get<PackDraft>(Other.Form))
                     : mergeJoins(std::get<JoinDraft>(Kept.Form),
                                  std::get<JoinDraft>(Other.Form));
  Into = Draft::of(Kept);
  return Suits;
}

void decideWide(Candidate &Offered, const Circumstances &Given) {
  auto Drafted = Offered.Offer->get<Draft>()->as<WideDraft>();
  if (auto *Packs = std::get_if<PackDraft>(&Drafted.Form))
    return decidePacks(Offered, std::move(*Packs), Given.Known.Prover);
  decideJoins(Offered, std::get<JoinDraft>(std::move(Drafted.Form)),
              Given.Known.Prover);
}

} // namespace cuahead
