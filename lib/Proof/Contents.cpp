#include "Proof/Contents.h"
#include "llvm/ADT/STLExtras.h"

namespace cuahead {

/// Past these, an object's writes are blended, so that loops converge.
static constexpr size_t MaxCells = 512, MaxSmears = 32;

/// What a load sees of a write that may overlap it.
static Value seen(const Offsets &At, int64_t Size, const Offsets &Written,
                  int64_t WrittenSize, const Value &Held) {
  if (!At.overlaps(Size, Written, std::max<int64_t>(WrittenSize, 1)))
    return {};
  if (WrittenSize == 0 || Held.asConstant() == 0)
    return WrittenSize == 0 ||
                   (WrittenSize == Size && At.linesUp(Written, Size))
               ? Held
               : Value::any();
  if (WrittenSize == Size && At.linesUp(Written, Size))
    return Held;
  return Held.scrambled();
}

/// By the aliasing rules, `p[i] = 1` on ints or floats leaves pointers alone.
static bool spares(const Value &Pointer, int64_t WrittenSize,
                   const Value &Written) {
  return !Pointer.Targets.empty() && Written.Targets.empty() &&
         (WrittenSize == 2 || WrittenSize == 4);
}

size_t Contents::position(int64_t Offset, int64_t Size) const {
  return llvm::partition_point(Cells,
                               [&](const Cell &Word) {
                                 return std::tie(Word.Offset, Word.Size) <
                                        std::tie(Offset, Size);
                               }) -
         Cells.begin();
}

const Contents::Cell *Contents::find(int64_t Offset, int64_t Size) const {
  const Cell *Word = Cells.begin() + position(Offset, Size);
  return Word != Cells.end() && Word->Offset == Offset && Word->Size == Size
             ? Word
             : nullptr;
}

Contents::Cell *Contents::find(int64_t Offset, int64_t Size) {
  return const_cast<Cell *>(std::as_const(*this).find(Offset, Size));
}

llvm::ArrayRef<Contents::Cell> Contents::cellsNear(const Offsets &At,
                                                   int64_t Size) const {
  if (!At.exact())
    return Cells;
  return {Cells.begin() + position(At.Base - WidestCell, 0),
          Cells.begin() + position(At.Base + Size, 0)};
}

void Contents::insert(const Cell &Word) {
  WidestCell = std::max(WidestCell, Word.Size);
  Cells.insert(Cells.begin() + position(Word.Offset, Word.Size), Word);
}

Value Contents::load(const Offsets &At, int64_t Size) const {
  if (const Cell *Word = At.exact() ? find(At.Base, Size) : nullptr)
    return Word->Held;
  Value Result;
  for (const Cell &Word : cellsNear(At, Size))
    Result.join(seen(At, Size, {Word.Offset}, Word.Size, Word.Held));
  for (const Smear &Write : Smears)
    Result.join(seen(At, Size, Write.At, Write.Size, Write.Held));
  return Result;
}

Value Contents::gather(const Offsets &Bytes) const {
  Value Result;
  for (const Cell &Word : Cells)
    if (Bytes.overlaps(1, {Word.Offset}, Word.Size))
      Result.join(Word.Held);
  for (const Smear &Write : Smears)
    if (Bytes.overlaps(1, Write.At, std::max<int64_t>(Write.Size, 1)))
      Result.join(Write.Held);
  return Result;
}

void Contents::erase(int64_t Offset, int64_t Size) {
  Offsets Bytes = Offsets{Offset}.bytes(Size);
  std::erase_if(Smears, [&](const Smear &Write) {
    return Bytes.contains(Write.At.bytes(std::max<int64_t>(Write.Size, 1)));
  });
  llvm::erase_if(Cells, [&](const Cell &Word) {
    if (!Bytes.overlaps(1, {Word.Offset}, Word.Size))
      return false;
    Offsets Own = Offsets{Word.Offset}.bytes(Word.Size);
    if (!Bytes.contains(Own))
      remember({Own, 0, Word.Held.scrambled()});
    return true;
  });
}

bool Contents::remember(const Smear &New) {
  for (Smear &Old : Smears)
    if (Old.Size == New.Size && Old.At == New.At)
      return Old.Held.join(New.Held);
  if (Smears.size() < MaxSmears) {
    Smears.push_back(New);
    return true;
  }
  if (Smears.back().Size != 0 || Smears.back().At != Offsets::anywhere())
    Smears.back() = {Offsets::anywhere(), 0, Smears.back().Held.scrambled()};
  else if (Value Old = Smears.back().Held; !Old.join(New.Held.scrambled()))
    return false;
  Smears.back().Held.join(New.Held.scrambled());
  return true;
}

bool Contents::smear(const Smear &New) {
  bool Changed = remember(New);
  for (Cell &Word : Cells)
    if (!spares(Word.Held, New.Size, New.Held))
      Changed |= Word.Held.join(
          seen({Word.Offset}, Word.Size, New.At, New.Size, New.Held));
  return Changed;
}

bool Contents::store(const Offsets &At, int64_t Size, const Value &Stored,
                     bool Certain) {
  Cell *Word = At.exact() ? find(At.Base, Size) : nullptr;
  bool Alone =
      Word && llvm::count_if(cellsNear(At, Size), [&](const Cell &Other) {
                return At.overlaps(Size, {Other.Offset}, Other.Size);
              }) == 1;
  if (Alone && !Certain)
    return Word->Held.join(Stored);
  if (Alone) {
    Word->Held = Stored;
    return true;
  }
  if (!Certain || !At.exact() || Size == 0 || Cells.size() >= MaxCells)
    return smear({At, Size, Stored});
  erase(At.Base, Size);
  insert({At.Base, Size, Stored});
  return true;
}

bool Contents::fill(const Offsets &Bytes, const Value &Filler, bool Certain) {
  if (Certain)
    erase(Bytes.Base, Bytes.Count);
  return smear({Bytes, 0, Filler}) || Certain;
}

bool Contents::copy(int64_t To, const Contents &Source, int64_t From,
                    int64_t Size, bool Certain) {
  Offsets Read = Offsets{From}.bytes(Size), Written = Offsets{To}.bytes(Size);
  Offsets Shift{To - From};
  bool Changed = Certain;
  if (Certain)
    erase(To, Size);
  for (const Smear &Write : Source.Smears) {
    Offsets Bytes = Write.At.bytes(std::max<int64_t>(Write.Size, 1));
    if (Read.contains(Bytes))
      Changed |= smear({Write.At + Shift, Write.Size, Write.Held});
    else if (Read.overlaps(1, Bytes, 1))
      Changed |= smear({Written, 0,
                        Write.Size == 0 || Write.Size == PointerSize
                            ? Write.Held
                            : Write.Held.scrambled()});
  }
  for (const Cell &Word : Source.Cells)
    if (Read.contains(Offsets{Word.Offset}.bytes(Word.Size)))
      Changed |=
          store({Word.Offset + Shift.Base}, Word.Size, Word.Held, Certain);
    else if (Read.overlaps(1, {Word.Offset}, Word.Size))
      Changed |= smear({Written, 0, Word.Held.scrambled()});
  return Changed;
}

bool Contents::join(const Contents &Other) {
  bool Changed = (Other.Escaped && !Escaped) || (Other.Many && !Many);
  Escaped |= Other.Escaped;
  Many |= Other.Many;
  llvm::SmallVector<Cell, 2> Missing;
  for (const Cell &Word : Other.Cells)
    if (Cell *Mine = find(Word.Offset, Word.Size)) {
      Mine->Selector |= Word.Selector;
    } else {
      Missing.push_back(Word);
      Missing.back().Held.join(load({Word.Offset}, Word.Size));
    }
  for (Cell &Word : Cells)
    Changed |= Word.Held.join(Other.load({Word.Offset}, Word.Size));
  for (const Cell &Word : Missing)
    if (Cells.size() < MaxCells) {
      insert(Word);
      Changed = true;
    } else {
      Changed |= remember({{Word.Offset}, Word.Size, Word.Held});
    }
  for (const Smear &Write : Other.Smears)
    Changed |= remember(Write);
  return Changed;
}

void Contents::markSelector(int64_t Offset) {
  for (Cell &Word : Cells)
    Word.Selector |= Word.Offset == Offset;
}

} // namespace cuahead
