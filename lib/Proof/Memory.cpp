#include "Proof/Memory.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace cuahead {

/// Chains of unknown pointers are named this far.
static constexpr unsigned MaxForeignDepth = 3;

ObjectId Memory::intern(const ObjectKey &Key, Location Where, Name Symbol,
                        Name Spelling) {
  auto [Entry, New] = Ids.try_emplace(Key, Objects.size());
  if (New)
    Objects.push_back({Key, Symbol, Spelling, Where});
  if (New && Key.Kind == ObjectKind::Local)
    Locals[Key.Owner].push_back(Entry->second);
  return Entry->second;
}

const Contents *Memory::contents(const State &Now, ObjectId Id) const {
  auto Shared = Published.find(Id);
  return Shared != Published.end() ? &Shared->second : Now.find(Id);
}

const Contents *Memory::tracked(const State &Now, ObjectId Id) const {
  static const Contents Unwritten;
  if (!hasTrackedContents(Objects[Id].Kind))
    return nullptr;
  const Contents *Held = contents(Now, Id);
  if (!Held)
    return &Unwritten;
  return Held->Escaped ? nullptr : Held;
}

bool Memory::hasEscaped(const State &Now, ObjectId Id) const {
  ObjectKind Kind = Objects[Id].Kind;
  if (Kind == ObjectKind::Foreign || Kind == ObjectKind::DeviceVariable)
    return true;
  const Contents *Held = contents(Now, Id);
  return Held && Held->Escaped;
}

bool Memory::isUnknown(const Value &Address) const {
  return Address.isWild() ||
         llvm::any_of(Address.Targets, [&](const Target &Place) {
           return Objects[Place.Object].Kind == ObjectKind::Foreign;
         });
}

const Target *Memory::certainTarget(const State &Now,
                                    const Value &Address) const {
  if (Address.Targets.size() != 1 || Address.isWild())
    return nullptr;
  const Target &Place = Address.Targets.front();
  const Contents *Held = tracked(Now, Place.Object);
  return Place.At.exact() && Held && !Held->Many &&
                 !isPublished(Place.Object) && !IsContended(Place.Object)
             ? &Place
             : nullptr;
}

Value Memory::load(const State &Now, const Value &Address, int64_t Size,
                   bool Pointer) {
  Value Result = Address.isWild() ? Value::any() : Value();
  for (const Target &Place : Address.Targets) {
    unsigned Depth = Objects[Place.Object].Depth;
    const Contents *Held = contents(Now, Place.Object);
    if (Held)
      Result.join(Held->load(Place.At, Size));
    if (tracked(Now, Place.Object))
      continue;
    if (Pointer && Place.At.exact() && Address.Targets.size() == 1 &&
        Depth < MaxForeignDepth) {
      ObjectId Named =
          intern({ObjectKind::Foreign, Place.Object, Place.At.Base, this});
      Objects[Named].Depth = Depth + 1;
      Result.join(Value::address(Named));
    } else {
      Result.join(Value::any());
    }
  }
  return Result;
}

Value Memory::gather(const State &Now, const Value &Address,
                     int64_t Size) const {
  Value Result = Address.isWild() ? Value::any() : Value();
  for (const Target &Place : Address.Targets) {
    if (const Contents *Held = contents(Now, Place.Object))
      Result.join(Held->gather(Place.At.bytes(Size)));
    if (!tracked(Now, Place.Object))
      Result.join(Value::any());
  }
  return Result;
}

void Memory::write(
    State &Now, const Value &Address, const Value &Written,
    llvm::function_ref<bool(Contents &, const Offsets &, bool)> Apply) {
  bool Certain = certainTarget(Now, Address);
  bool Escapes = Address.isWild();
  for (const Target &Place : Address.Targets) {
    if (!tracked(Now, Place.Object)) {
      Escapes = true;
    } else if (isPublished(Place.Object)) {
      Changed |= Apply(Published[Place.Object], Place.At, false);
      for (const Target &Reached : Written.Targets)
        publish(Reached.Object);
    } else {
      Apply(Now.modify(Place.Object), Place.At, Certain);
    }
  }
  if (Escapes)
    escape(Now, Written);
}

void Memory::store(State &Now, const Value &Address, int64_t Size,
                   const Value &Stored) {
  write(Now, Address, Stored, [&](Contents &Held, Offsets At, bool Certain) {
    return Held.store(At, Size, Stored, Certain);
  });
}

void Memory::fill(State &Now, const Value &Address, int64_t Size,
                  const Value &Filler) {
  write(Now, Address, Filler, [&](Contents &Held, Offsets At, bool Certain) {
    // As a word, one member of an array's elements stays apart from the others.
    if (Size != 0 && Filler == Value::any())
      return Held.store(At, Size, Filler, Certain);
    return Held.fill(At.bytes(Size), Filler, Certain && Size != 0);
  });
}

void Memory::copy(State &Now, const Value &To, const Value &From,
                  int64_t Size) {
  Value Copied = gather(Now, From, Size);
  bool Placed = Size != 0 && !From.isWild() &&
                llvm::all_of(From.Targets, [&](const Target &Place) {
                  return Place.At.exact() && tracked(Now, Place.Object);
                });
  std::vector<std::pair<Contents, int64_t>> Sources;
  if (Placed)
    for (const Target &Place : From.Targets)
      Sources.emplace_back(*tracked(Now, Place.Object), Place.At.Base);
  // With no exact places, a short record still keeps its words apart.
  constexpr int64_t MaxWords = 16;
  std::vector<Value> Words;
  if (Size > 0 && Size % PointerSize == 0 && Size <= MaxWords * PointerSize &&
      !Copied.Targets.empty())
    for (int64_t Offset = 0; Offset < Size; Offset += PointerSize)
      Words.push_back(
          load(Now, From.indexed(Value::constant(Offset), 1, 0), PointerSize));

  write(Now, To, Copied, [&](Contents &Held, Offsets At, bool Certain) {
    bool Grew = false;
    if (Placed && At.exact()) {
      for (const auto &[Source, Base] : Sources)
        Grew |= Held.copy(At.Base, Source, Base, Size,
                          std::exchange(Certain, false));
    } else if (!Words.empty()) {
      for (auto [Index, Word] : llvm::enumerate(Words))
        Grew |=
            Held.store(At + Offsets{static_cast<int64_t>(Index) * PointerSize},
                       PointerSize, Word, Certain);
    } else {
      Grew =
          Held.fill(At.bytes(Size), Copied.scrambled(), Certain && Size != 0);
    }
    return Grew;
  });
}

void Memory::escape(State &Now, const Value &Escaping) {
  std::vector<Target> Pending(Escaping.Targets.begin(), Escaping.Targets.end());
  llvm::SmallDenseSet<ObjectId> Visited;
  while (!Pending.empty()) {
    ObjectId Id = Pending.back().Object;
    Pending.pop_back();
    ObjectKind Kind = Objects[Id].Kind;
    if (!hasTrackedContents(Kind))
      OnEscape(Id);
    if (!livesInStates(Kind) || !Visited.insert(Id).second)
      continue;
    if (!hasEscaped(Now, Id)) {
      Changed |= isPublished(Id);
      (isPublished(Id) ? Published[Id] : Now.modify(Id)).Escaped = true;
    }
    // After a join, an escaped object may hold what has not escaped yet.
    llvm::append_range(Pending,
                       contents(Now, Id)->gather(Offsets::anywhere()).Targets);
  }
}

void Memory::publish(ObjectId Id) {
  if (!livesInStates(Objects[Id].Kind))
    return;
  auto [Entry, New] = Published.try_emplace(Id);
  Changed |= New;
  if (New && Objects[Id].Kind == ObjectKind::Global)
    Entry->second.fill(Offsets::anywhere(), Value::constant(0), false);
}

} // namespace cuahead
