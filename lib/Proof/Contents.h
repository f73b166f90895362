// What one object in memory may hold.
#ifndef CUAHEAD_PROOF_CONTENTS_H
#define CUAHEAD_PROOF_CONTENTS_H

#include "Proof/Value.h"

namespace cuahead {

class Contents {
public:
  /// A word whose place is known. It alone decides a load of that very word.
  struct Cell {
    int64_t Offset, Size;
    Value Held;
    /// An integer that chooses among pointers.
    bool Selector = false;
    bool operator==(const Cell &) const = default;
  };

  Value load(const Offsets &At, int64_t Size) const;
  /// Everything that the bytes may hold, in no order.
  Value gather(const Offsets &Bytes) const;

  /// These return whether anything changed. A `Certain` write replaces what was
  /// there; any other may or may not have happened.
  bool store(const Offsets &At, int64_t Size, const Value &Stored,
             bool Certain);
  bool fill(const Offsets &Bytes, const Value &Filler, bool Certain);
  bool copy(int64_t To, const Contents &Source, int64_t From, int64_t Size,
            bool Certain);
  bool join(const Contents &Other);

  bool operator==(const Contents &) const = default;

  void markSelector(int64_t Offset);
  llvm::ArrayRef<Cell> cells() const { return Cells; }

  /// Unseen code may hold its address, so its contents are unknown.
  bool Escaped = false;
  /// It stands for several objects, so no write to it is certain.
  bool Many = false;

private:
  /// A write whose place is uncertain. With a `Size` of 0 it covers `At`
  /// evenly.
  struct Smear {
    Offsets At;
    int64_t Size;
    Value Held;
    bool operator==(const Smear &) const = default;
  };

  size_t position(int64_t Offset, int64_t Size) const;
  const Cell *find(int64_t Offset, int64_t Size) const;
  Cell *find(int64_t Offset, int64_t Size);
  /// Includes all that an access could overlap.
  llvm::ArrayRef<Cell> cellsNear(const Offsets &At, int64_t Size) const;
  void insert(const Cell &Word);
  void erase(int64_t Offset, int64_t Size);
  bool smear(const Smear &New);
  bool remember(const Smear &New);

  /// Sorted by offset, then size.
  llvm::SmallVector<Cell, 1> Cells;
  int64_t WidestCell = 0;
  std::vector<Smear> Smears;
};

} // namespace cuahead

#endif
