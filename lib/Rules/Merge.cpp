#include "Rules/Merge.h"
#include "Rules/Rules.h"
#include "llvm/ADT/STLExtras.h"

namespace cuahead {

void mergeClaims(std::vector<Claim> &Kept, llvm::ArrayRef<Claim> Others) {
  for (const Claim &Needed : Others)
    if (!llvm::is_contained(Kept, Needed))
      Kept.push_back(Needed);
}

void mergeCallees(std::vector<CheckedCallee> &Kept,
                  llvm::ArrayRef<CheckedCallee> Others) {
  for (const CheckedCallee &Other : Others) {
    auto Same = llvm::find_if(Kept, [&](const CheckedCallee &Each) {
      return Each.Where == Other.Where;
    });
    CheckedCallee &Mine = Same == Kept.end() ? Kept.emplace_back(Other) : *Same;
    Mine.Linked |= Other.Linked;
    Mine.Keys.insert(Other.Keys.begin(), Other.Keys.end());
  }
}

static bool isSettled(const Proposal &Offer) {
  return Offer.get<Refusal>() || Offer.get<Fault>();
}

static bool merge(Proposal &Kept, const Proposal &Other) {
  if (Kept.Content.index() != Other.Content.index())
    return false;
  if (auto *Mine = std::get_if<Draft>(&Kept.Content))
    return *Mine == *Other.get<Draft>() ||
           rule(Kept.Origin).Merge(*Mine, *Other.get<Draft>());
  auto &Mine = std::get<Rewrite>(Kept.Content);
  mergeClaims(Mine.Claims, Other.get<Rewrite>()->Claims);
  mergeCallees(Mine.Callees, Other.get<Rewrite>()->Callees);
  keepFirst(Mine.Doubt, Other.get<Rewrite>()->Doubt);
  return Mine.Changes == Other.get<Rewrite>()->Changes;
}

static std::string describe(Name Instance, Name Build, bool SameBuild) {
  return "'" + Instance.str() + "'" +
         (SameBuild ? "" : " as compiled " + Build.str());
}

static Refusal disagreement(const Proposal &Kept,
                            const ProposalMerger::Reading &First,
                            const ProposalMerger::Reading &Other,
                            Name Instance) {
  bool SameBuild = First.Build == Other.Build;
  if (SameBuild && Instance == Kept.Instance)
    return {{Kept.Where, "the edit would not suit every way that " +
                             describe(Instance, {}, true) + " is compiled"}};
  return {{Kept.Where, "the edit for " +
                           describe(Kept.Instance, First.Build, SameBuild) +
                           " would not suit " +
                           describe(Instance, Other.Build, SameBuild)}};
}

void ProposalMerger::add(const Proposal &Offer) {
  auto [Entry, New] = Merged.try_emplace(
      {Offer.Where, Offer.Origin, Offer.get<Fault>()}, Agreement{Offer});
  auto &[Kept, Proposers] = Entry->second;
  const std::vector<Reading> &All = Readings.at(Offer.FunctionWhere);
  Proposers.insert(All.size() - 1);
  Kept.Silent &= Offer.Silent;
  Kept.NeedsTiming |= Offer.NeedsTiming;
  Kept.Partners.insert(Offer.Partners.begin(), Offer.Partners.end());
  if (New || isSettled(Kept))
    return;
  if (Offer.get<Refusal>())
    Kept.Content = Offer.Content;
  else if (!merge(Kept, Offer))
    Kept.Content =
        disagreement(Kept, Readings.at(Kept.FunctionWhere)[*Proposers.begin()],
                     All.back(), Offer.Instance);
}

std::vector<Proposal> ProposalMerger::take() {
  std::vector<Proposal> All;
  for (auto &[Offer, Proposers] : llvm::make_second_range(Merged)) {
    // A loop's edits stay within it.
    auto HasSay = [&, &Offer = Offer](const Reading &Each) {
      return rule(Offer.Origin).When != Stage::Loops ||
             llvm::none_of(Each.Discarded, [&](const Span &Branch) {
               return Branch.contains(Offer.Range);
             });
    };
    const std::vector<Reading> &Made = Readings.at(Offer.FunctionWhere);
    for (auto [Position, Each] : llvm::enumerate(Made))
      if (!isSettled(Offer) && !Proposers.contains(Position) && HasSay(Each))
        Offer.Content =
            disagreement(Offer, Made[*Proposers.begin()], Each,
                         Each.Instance ? Each.Instance : Offer.Function);
    All.push_back(std::move(Offer));
  }
  return All;
}

} // namespace cuahead
