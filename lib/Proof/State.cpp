#include "Proof/State.h"
#include "llvm/ADT/STLExtras.h"

namespace cuahead {

/// Up to the first limit, selectors keep their values, which unrolls a short
/// loop over an array of buffers. Past the second, states are joined
/// regardless.
static constexpr size_t MaxExactStates = 10, MaxStates = 16;
static constexpr size_t MaxComparedCells = 64;

template <class Part> static Part &unshare(std::shared_ptr<Part> &Shared) {
  if (!Shared)
    Shared = std::make_shared<Part>();
  else if (Shared.use_count() > 1)
    Shared = std::make_shared<Part>(*Shared);
  return *Shared;
}

State::Frame &State::mutableFrame() { return unshare(Frames.back()); }

void State::enter(Frame Registers) {
  Frames.push_back(std::make_shared<Frame>(std::move(Registers)));
}

void State::leave(llvm::ArrayRef<ObjectId> Locals) {
  Frames.pop_back();
  for (ObjectId Local : Locals)
    if (find(Local)) {
      Shelf &Own = unshare(Shelves[Local % ShelfCount]);
      Own.erase(std::ranges::lower_bound(Own, Local, {}, &Entry::first));
    }
}

const Contents *State::find(ObjectId Object) const {
  const Shelf *Own = Shelves[Object % ShelfCount].get();
  if (!Own)
    return nullptr;
  auto Found = std::ranges::lower_bound(*Own, Object, {}, &Entry::first);
  return Found != Own->end() && Found->first == Object ? Found->second.get()
                                                       : nullptr;
}

Contents &State::modify(ObjectId Object) {
  Shelf &Own = unshare(Shelves[Object % ShelfCount]);
  auto Found = std::ranges::lower_bound(Own, Object, {}, &Entry::first);
  if (Found == Own.end() || Found->first != Object)
    Found = Own.insert(Found, {Object, nullptr});
  return unshare(Found->second);
}

bool State::join(Shelf &Mine, const Shelf &Theirs) {
  bool Changed = false;
  auto Own = Mine.begin();
  for (const auto &[Object, New] : Theirs) {
    while (Own != Mine.end() && Own->first < Object)
      ++Own;
    if (Own == Mine.end() || Own->first != Object) {
      Own = Mine.insert(Own, {Object, New});
      Changed = true;
    } else if (Own->second != New) {
      if (*Own->second != *New)
        Changed |= unshare(Own->second).join(*New);
      // Later joins pass over what is shared.
      if (*Own->second == *New)
        Own->second = New;
    }
  }
  return Changed;
}

bool State::join(const State &Other) {
  bool Changed =
      Returned.join(Other.Returned) || (Unexpected && !Other.Unexpected);
  Unexpected &= Other.Unexpected;
  for (auto [Mine, Theirs] : llvm::zip_equal(Frames, Other.Frames))
    if (Mine != Theirs && *Mine != *Theirs)
      for (auto [Own, New] : llvm::zip_equal(unshare(Mine), *Theirs))
        Changed |= Own.join(New);
  for (auto [Mine, Theirs] : llvm::zip_equal(Shelves, Other.Shelves))
    if (Theirs && Mine != Theirs) {
      Changed |= join(unshare(Mine), *Theirs);
      if (*Mine == *Theirs)
        Mine = Theirs;
    }
  return Changed;
}

bool State::clashesWith(const State &Other, bool Exactly) const {
  std::vector<std::pair<Value, Value>> Differing;
  auto Compare = [&](const Value &Mine, const Value &Theirs) {
    if (!Mine.Targets.empty() && !Theirs.Targets.empty() &&
        Differing.size() < MaxComparedCells && Mine != Theirs)
      Differing.emplace_back(Mine, Theirs);
  };
  Compare(Returned, Other.Returned);
  for (auto [Mine, Theirs] : llvm::zip_equal(Frames, Other.Frames))
    if (Mine != Theirs)
      for (auto [Own, New] : llvm::zip_equal(*Mine, *Theirs))
        Compare(Own, New);

  auto SelectorsDiffer = [&](const Contents &Mine, const Contents &Theirs) {
    bool Selects =
        llvm::any_of(Theirs.cells(), std::mem_fn(&Contents::Cell::Selector));
    return llvm::any_of(Mine.cells(), [&](const Contents::Cell &Word) {
      Value New = Theirs.load({Word.Offset}, Word.Size);
      Compare(Word.Held, New);
      return (Word.Selector || (Selects && Mine.cells().size() == 1)) &&
             Word.Held.parity() && New.parity() &&
             (Exactly ? Word.Held != New : Word.Held.parity() != New.parity());
    });
  };
  for (auto [Mine, Theirs] : llvm::zip_equal(Shelves, Other.Shelves)) {
    if (!Mine || !Theirs || Mine == Theirs)
      continue;
    auto New = Theirs->begin();
    for (const auto &[Object, Own] : *Mine) {
      while (New != Theirs->end() && New->first < Object)
        ++New;
      if (New != Theirs->end() && New->first == Object && New->second != Own &&
          SelectorsDiffer(*Own, *New->second))
        return true;
    }
  }

  // Two pointers to one array of buffers may differ only in their offsets.
  auto Meet = [](const Value &Left, const Value &Right) {
    return llvm::any_of(Left.Targets, [&](const Target &Mine) {
      return llvm::is_contained(Right.Targets, Mine);
    });
  };
  for (const auto &[FirstHere, FirstThere] : Differing)
    for (const auto &[SecondHere, SecondThere] : Differing)
      if (&FirstHere != &SecondHere && Meet(FirstHere, SecondThere) &&
          !Meet(FirstHere, SecondHere) && !Meet(FirstThere, SecondThere))
        return true;
  return false;
}

const State *absorb(States &Set, State New) {
  auto Partner = llvm::find_if(Set, [&](const State &Old) {
    return !Old.clashesWith(New, Set.size() < MaxExactStates);
  });
  if (Partner == Set.end()) {
    if (Set.size() < MaxStates)
      return &Set.emplace_back(std::move(New));
    Partner = std::prev(Set.end());
  }
  return Partner->join(New) ? &*Partner : nullptr;
}

} // namespace cuahead
