#include "Analysis/Vocabulary.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuahead {

static bool endsEarlier(StringRef First, StringRef Second) {
  return std::ranges::lexicographical_compare(reverse(First), reverse(Second));
}

/// The words that have a piece and more. `Order` puts them right after it.
static std::vector<StringRef> longerThan(const StringSet<> &Pieces,
                                         ArrayRef<StringRef> Sorted, auto Order,
                                         auto Has) {
  BitVector Marked(Sorted.size());
  for (StringRef Piece : Pieces.keys()) {
    const StringRef *First = upper_bound(Sorted, Piece, Order);
    const StringRef *Last =
        std::partition_point(First, Sorted.end(), [&](StringRef Whole) {
          return Has(Whole, Piece);
        });
    Marked.set(First - Sorted.begin(), Last - Sorted.begin());
  }
  std::vector<StringRef> Found;
  for (unsigned Index : Marked.set_bits())
    Found.push_back(Sorted[Index]);
  return Found;
}

static bool startsWith(StringRef Whole, StringRef Piece) {
  return Whole.starts_with(Piece);
}
static bool endsWith(StringRef Whole, StringRef Piece) {
  return Whole.ends_with(Piece);
}

static bool isJoinedFrom(StringRef Whole, const StringSet<> &Pieces) {
  std::vector<bool> Reached(Whole.size() + 1);
  for (size_t Begin = 0; Begin < Whole.size(); ++Begin)
    if (Begin == 0 || Reached[Begin])
      for (size_t End = Begin + 1; End <= Whole.size() - (Begin == 0); ++End)
        Reached[End] = Reached[End] || Pieces.contains(Whole.slice(Begin, End));
  return Reached.back();
}

void Vocabulary::sort() const {
  if (ByStart.size() == All.size())
    return;
  ByStart.assign(All.keys().begin(), All.keys().end());
  ByEnd = ByStart;
  llvm::sort(ByStart);
  llvm::sort(ByEnd, endsEarlier);
}

std::vector<StringRef> Vocabulary::extending(const StringSet<> &Pieces) const {
  sort();
  std::vector<StringRef> Found =
      longerThan(Pieces, ByStart, std::less(), startsWith);
  size_t Starting = Found.size();
  for (StringRef Whole : longerThan(Pieces, ByEnd, endsEarlier, endsWith))
    if (!binary_search(ArrayRef(Found).take_front(Starting), Whole))
      Found.push_back(Whole);
  return Found;
}

std::vector<StringRef> Vocabulary::joinedFrom(const StringSet<> &Pieces) const {
  sort();
  std::vector<StringRef> Found =
      longerThan(Pieces, ByStart, std::less(), startsWith);
  erase_if(Found,
           [&](StringRef Whole) { return !isJoinedFrom(Whole, Pieces); });
  return Found;
}

} // namespace cuahead
