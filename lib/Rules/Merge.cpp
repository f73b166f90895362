#include "Rules/Merge.h"
#include "llvm/ADT/STLExtras.h"

namespace cuahead {

template <class T>
static void keepFirst(std::optional<T> &Kept, const std::optional<T> &Other) {
  if (!Kept)
    Kept = Other;
}

/// Figures that only guide choices may differ. The text may not.
static bool mergeLoops(Loop &Kept, Loop Other) {
  if (Kept.Streams.size() != Other.Streams.size())
    return false;
  for (auto [Mine, Theirs] : llvm::zip(Kept.Streams, Other.Streams)) {
    Theirs.Size = Mine.Size = std::max(Mine.Size, Theirs.Size);
    Theirs.Contiguous = Mine.Contiguous &= Theirs.Contiguous;
    Theirs.Broadcast = Mine.Broadcast &= Theirs.Broadcast;
    keepFirst(Mine.Unmovable, Theirs.Unmovable);
    keepFirst(Mine.Unfetchable, Theirs.Unfetchable);
    Theirs.Unmovable = Mine.Unmovable;
    Theirs.Unfetchable = Mine.Unfetchable;
    Theirs.Line = Mine.Line;
  }
  keepFirst(Kept.Unbatchable, Other.Unbatchable);
  Other.Unbatchable = Kept.Unbatchable;
  Other.Uniform = Kept.Uniform &= Other.Uniform;
  Other.Irregular = Kept.Irregular |= Other.Irregular;
  Other.Work = Kept.Work = std::max(Kept.Work, Other.Work);
  Other.Extent = Kept.Extent;
  Other.Step = Kept.Step;
  return Kept == Other;
}

static bool mergeQualifiers(std::vector<Qualifiers> &Kept,
                            const std::vector<Qualifiers> &Others) {
  for (const Qualifiers &Other : Others) {
    auto Same = llvm::find_if(Kept, [&](const Qualifiers &Mine) {
      return Mine.Declaration == Other.Declaration;
    });
    if (Same == Kept.end()) {
      Kept.push_back(Other);
      continue;
    }
    if (Same->Restrict != Other.Restrict)
      return false;
    keepFirst(Same->NoConst, Other.NoConst);
    if (!Same->NoConst && Same->Const != Other.Const)
      Same->NoConst = {Other.Declaration, "its instances need different edits"};
  }
  return true;
}

static Reason disagreement(const Proposal &Offer) {
  return {Offer.Where, "the edit would not suit every instance of the template "
                       "or every way that the file is compiled"};
}

void ProposalMerger::add(const Proposal &Offer) {
  auto [Entry, New] =
      Merged.try_emplace({Offer.Where, Offer.Origin, Offer.Fault}, Offer, 0);
  auto &[Kept, Count] = Entry->second;
  ++Count;
  keepFirst(Kept.Refusal, Offer.Refusal);
  if (New || Kept.Refusal || Kept.Fault)
    return;
  if (Kept.Changes != Offer.Changes ||
      Kept.Shape.has_value() != Offer.Shape.has_value() ||
      (Kept.Shape && !mergeLoops(*Kept.Shape, *Offer.Shape)) ||
      !mergeQualifiers(Kept.Declarations, Offer.Declarations))
    Kept.Refusal = disagreement(Kept);
  for (const Claim &Needed : Offer.Claims)
    if (!llvm::is_contained(Kept.Claims, Needed))
      Kept.Claims.push_back(Needed);
  Kept.Bytes = std::max(Kept.Bytes, Offer.Bytes);
}

std::vector<Proposal> ProposalMerger::take() {
  std::vector<Proposal> All;
  for (auto &[Offer, Count] : llvm::make_second_range(Merged)) {
    if (Count < Readings[Offer.FunctionWhere] && !Offer.Refusal && !Offer.Fault)
      Offer.Refusal = disagreement(Offer);
    All.push_back(std::move(Offer));
  }
  return All;
}

} // namespace cuahead
