// Sets of places, each stored once, so that a set is a number.
#ifndef CUAHEAD_PROOF_MODULAR_SETS_H
#define CUAHEAD_PROOF_MODULAR_SETS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"
#include <vector>

namespace cuahead::modular {

using PlaceId = unsigned;
using SetId = unsigned;

/// Any number but zero, or the address of whatever has escaped.
inline constexpr PlaceId Unknown = 0;

inline constexpr SetId Nothing = 0, OnlyUnknown = 1;

class Sets {
public:
  Sets();

  /// Sorted. It stays valid while sets are added.
  llvm::ArrayRef<PlaceId> operator[](SetId Id) const { return Members[Id]; }
  SetId of(PlaceId Place) { return intern(Place); }
  SetId from(llvm::SmallVectorImpl<PlaceId> &Unsorted);
  SetId join(SetId First, SetId Second);
  /// Stores only the result, where joining them in turn would store each step.
  SetId join(llvm::ArrayRef<SetId> All);
  /// Whether `Into` grew.
  bool add(SetId &Into, SetId More) {
    SetId Before = Into;
    Into = join(Into, More);
    return Into != Before;
  }
  /// Whether it names no place in particular.
  static bool isNumber(SetId Id) { return Id == Nothing || Id == OnlyUnknown; }

private:
  SetId intern(llvm::ArrayRef<PlaceId> Sorted);

  llvm::BumpPtrAllocator Storage;
  std::vector<llvm::ArrayRef<PlaceId>> Members;
  llvm::DenseMap<llvm::ArrayRef<PlaceId>, SetId> Ids;
  llvm::DenseMap<std::pair<SetId, SetId>, SetId> Joins;
};

} // namespace cuahead::modular

#endif
