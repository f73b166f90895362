#include "Proof/State.h"
#include "llvm/ADT/STLExtras.h"

namespace cuahead {

/// Up to the first limit, selectors keep their values, which unrolls a short
/// loop over an array of buffers. Past the second, states are joined
/// regardless.
static constexpr size_t MaxExactStates = 10, MaxStates = 16;
static constexpr size_t MaxComparedCells = 64;

template <class Part> static Part &unshare(std::shared_ptr<Part> &Shared) {
  if (Shared.use_count() > 1)
    Shared = std::make_shared<Part>(*Shared);
  return *Shared;
}

State::Frame &State::mutableFrame() { return unshare(Frames.back()); }

void State::enter(Frame Registers) {
  Frames.push_back(std::make_shared<Frame>(std::move(Registers)));
}

void State::leave(llvm::function_ref<bool(ObjectId)> IsLocal) {
  Frames.pop_back();
  std::erase_if(Objects,
                [&](const Entry &Held) { return IsLocal(Held.first); });
}

const Contents *State::find(ObjectId Object) const {
  auto Found = std::ranges::lower_bound(Objects, Object, {}, &Entry::first);
  return Found != Objects.end() && Found->first == Object ? Found->second.get()
                                                          : nullptr;
}

Contents &State::modify(ObjectId Object) {
  auto Found = std::ranges::lower_bound(Objects, Object, {}, &Entry::first);
  if (Found == Objects.end() || Found->first != Object)
    Found = Objects.insert(Found, {Object, std::make_shared<Contents>()});
  return unshare(Found->second);
}

bool State::join(const State &Other) {
  bool Changed = Returned.join(Other.Returned);
  for (auto [Mine, Theirs] : llvm::zip_equal(Frames, Other.Frames))
    if (Mine != Theirs && *Mine != *Theirs)
      for (auto [Own, New] : llvm::zip_equal(unshare(Mine), *Theirs))
        Changed |= Own.join(New);

  std::vector<Entry> Missing;
  auto Mine = Objects.begin();
  for (const Entry &Theirs : Other.Objects) {
    while (Mine != Objects.end() && Mine->first < Theirs.first)
      ++Mine;
    if (Mine == Objects.end() || Mine->first != Theirs.first) {
      Missing.push_back(Theirs);
    } else if (Mine->second != Theirs.second) {
      if (*Mine->second != *Theirs.second)
        Changed |= unshare(Mine->second).join(*Theirs.second);
      // Later joins pass over what is shared.
      if (*Mine->second == *Theirs.second)
        Mine->second = Theirs.second;
    }
  }
  if (!Missing.empty()) {
    decltype(Objects) Merged;
    std::ranges::merge(Objects, Missing, std::back_inserter(Merged), {},
                       &Entry::first, &Entry::first);
    Objects = std::move(Merged);
  }
  return Changed || !Missing.empty();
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

  auto Theirs = Other.Objects.begin();
  for (const auto &[Object, Mine] : Objects) {
    while (Theirs != Other.Objects.end() && Theirs->first < Object)
      ++Theirs;
    if (Theirs == Other.Objects.end() || Theirs->first != Object ||
        Theirs->second == Mine)
      continue;
    bool Selects = llvm::any_of(Theirs->second->cells(),
                                std::mem_fn(&Contents::Cell::Selector));
    for (const Contents::Cell &Word : Mine->cells()) {
      Value New = Theirs->second->load({Word.Offset}, Word.Size);
      Compare(Word.Held, New);
      if ((Word.Selector || (Selects && Mine->cells().size() == 1)) &&
          Word.Held.parity() && New.parity() &&
          (Exactly ? Word.Held != New : Word.Held.parity() != New.parity()))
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
