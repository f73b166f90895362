#include "Rules/Warnings/Locals.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuahead::warnings {

static auto firstFrom(auto &Cells, std::pair<LocalId, int64_t> Place) {
  return partition_point(
      Cells, [&](const Cell &Each) { return Each.place() < Place; });
}

static const Cell *cellLike(const Cell &Sought, const Path &Other) {
  auto Found = firstFrom(Other.Cells, Sought.place());
  return Found != Other.Cells.end() && Found->place() == Sought.place() &&
                 Found->Size == Sought.Size
             ? &*Found
             : nullptr;
}

void Locals::release(LocalId First) {
  Now.Cells.erase(firstFrom(Now.Cells, {First, INT64_MIN}), Now.Cells.end());
}

std::vector<Cell> Locals::cellsOf(const Held &Address) const {
  return {firstFrom(Now.Cells, {Address.Local, INT64_MIN}),
          firstFrom(Now.Cells, {Address.Local + 1, INT64_MIN})};
}

Held Locals::read(const Held &Address, int64_t Size) {
  if (std::optional<int64_t> Offset = Numbers.constantOf(Address.Number);
      Offset && !Escaped.contains(Address.Local))
    if (const Cell *Found = cellLike({Address.Local, *Offset, Size, {}}, Now))
      return Found->Value;
  for (const Cell &Each : cellsOf(Address))
    escape(Each.Value);
  return {Numbers.unknown()};
}

void Locals::write(const Held &Address, int64_t Size, const Held &Value) {
  std::optional<int64_t> Offset = Numbers.constantOf(Address.Number);
  if (!Offset || Escaped.contains(Address.Local)) {
    escape(Value);
    return forget(Address);
  }
  auto First = firstFrom(Now.Cells, {Address.Local, *Offset});
  if (First != Now.Cells.begin() && First[-1].Local == Address.Local &&
      First[-1].Offset + First[-1].Size > *Offset)
    --First;
  Now.Cells.insert(
      Now.Cells.erase(First,
                      firstFrom(Now.Cells, {Address.Local, *Offset + Size})),
      {Address.Local, *Offset, Size, Value});
}

void Locals::erase(function_ref<bool(const Cell &)> Matches) {
  for (const Cell &Each : Now.Cells)
    if (Matches(Each))
      escape(Each.Value);
  llvm::erase_if(Now.Cells, Matches);
}

void Locals::forget(const Held &Address) {
  erase([&](const Cell &Each) { return Each.Local == Address.Local; });
}

void Locals::escape(const Held &Address) {
  if (Address.Local && Escaped.insert(Address.Local).second)
    for (const Cell &Each : cellsOf(Address))
      escape(Each.Value);
}

bool Locals::forgetChanges(const Path &Later) {
  size_t Before = Now.Cells.size();
  if (Later.Reached)
    erase([&](const Cell &Each) {
      const Cell *Found = cellLike(Each, Later);
      return !Found || *Found != Each;
    });
  return Now.Cells.size() < Before;
}

void Locals::assume(TermId Test) {
  if (Test == Zero)
    leave();
  else if (Test != One)
    Now.Tests.push_back(Test);
}

Path Locals::leave() { return std::exchange(Now, {.Reached = false}); }

Path Locals::split(TermId Test) {
  if (Test == One)
    return {.Reached = false};
  Path Other = Now;
  if (Test != Zero)
    Other.Tests.push_back(Numbers.negation(Test));
  assume(Test);
  return Other;
}

TermId Locals::conjunction(ArrayRef<TermId> Tests) {
  TermId All = One;
  for (TermId Each : Tests)
    All = Numbers.select(All, Each, Zero);
  return All;
}

void Locals::join(Path Other) {
  if (!Now.Reached)
    std::swap(Now, Other);
  if (!Other.Reached)
    return;
  size_t Common =
      std::ranges::mismatch(Now.Tests, Other.Tests).in1 - Now.Tests.begin();
  TermId Mine = conjunction(ArrayRef(Now.Tests).drop_front(Common)),
         Theirs = conjunction(ArrayRef(Other.Tests).drop_front(Common));
  Now.Tests.resize(Common);
  if (Mine != Numbers.negation(Theirs))
    assume(Numbers.select(Theirs, One, Mine));

  auto Unmatched = [](const Cell &Each, const Path &In) {
    const Cell *Found = cellLike(Each, In);
    return !Found || Found->Value.Local != Each.Value.Local;
  };
  for (const Cell &Each : Other.Cells)
    if (Each.Value.Local && Unmatched(Each, Now))
      escape(Each.Value);
  erase([&](const Cell &Each) { return Unmatched(Each, Other); });
  for (Cell &Each : Now.Cells) {
    Held &Kept = Each.Value;
    const Held &Met = cellLike(Each, Other)->Value;
    if (Kept == Met)
      continue;
    Kept.Number = Numbers.select(Theirs, Met.Number, Kept.Number);
    if (Kept.Into != Met.Into || Kept.Through != Met.Through)
      Kept.Into = Kept.Through = 0;
  }
}

} // namespace cuahead::warnings
