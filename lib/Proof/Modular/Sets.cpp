#include "Proof/Modular/Sets.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuahead::modular {

Sets::Sets() : Members(1) { of(Unknown); }

SetId Sets::intern(ArrayRef<PlaceId> Sorted) {
  if (Sorted.empty())
    return Nothing;
  if (auto Known = Ids.find(Sorted); Known != Ids.end())
    return Known->second;
  Members.push_back(Sorted.copy(Storage));
  return Ids[Members.back()] = Members.size() - 1;
}

SetId Sets::from(SmallVectorImpl<PlaceId> &Unsorted) {
  std::ranges::sort(Unsorted);
  Unsorted.erase(unique(Unsorted), Unsorted.end());
  return intern(Unsorted);
}

SetId Sets::join(ArrayRef<SetId> All) {
  if (All.size() <= 2)
    return All.empty() ? Nothing : join(All.front(), All.back());
  SmallVector<SetId> Distinct(All);
  std::ranges::sort(Distinct);
  Distinct.erase(unique(Distinct), Distinct.end());
  SmallVector<PlaceId> Found;
  for (SetId Each : Distinct)
    append_range(Found, Members[Each]);
  return from(Found);
}

SetId Sets::join(SetId First, SetId Second) {
  if (First > Second)
    std::swap(First, Second);
  if (First == Nothing || First == Second)
    return Second;
  auto [Known, New] = Joins.try_emplace({First, Second});
  if (New) {
    SmallVector<PlaceId, 16> Both;
    std::ranges::set_union(Members[First], Members[Second],
                           std::back_inserter(Both));
    Known->second = intern(Both);
  }
  return Known->second;
}

} // namespace cuahead::modular
