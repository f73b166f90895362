// Objects, and loads, stores and escapes through values that point to them.
//
// A private object lives in the State, so order matters to it. One that several
// entry points can reach is published: it lives here, and holds everything that
// was ever stored in it. An escaped object holds its contents or any
// escaped address.
#ifndef CUAHEAD_PROOF_MEMORY_H
#define CUAHEAD_PROOF_MEMORY_H

#include "Proof/State.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>
#include <functional>
#include <map>

namespace cuahead {

enum class ObjectKind : uint8_t {
  Local,
  Heap,
  Global,
  Buffer,
  DeviceVariable,
  SharedMemory,
  Constant,
  /// What an unknown pointer points to. It may be any escaped object; the name
  /// only shows when one such pointer is used twice.
  Foreign,
  Function,
};

inline bool hasTrackedContents(ObjectKind Kind) {
  return Kind == ObjectKind::Local || Kind == ObjectKind::Heap ||
         Kind == ObjectKind::Global;
}

/// Whether states record if it has escaped.
inline bool livesInStates(ObjectKind Kind) {
  return hasTrackedContents(Kind) || Kind == ObjectKind::Buffer;
}

struct ObjectKey {
  ObjectKind Kind = ObjectKind::Local;
  /// The calling context, or for a Foreign the object that it was read from.
  unsigned Owner = 0;
  int64_t Index = 0;
  const void *Identity = nullptr;
  auto operator<=>(const ObjectKey &) const = default;
};

struct Object : ObjectKey {
  Name Symbol, Spelling;
  Location Where;
  unsigned Depth = 0;
};

class Memory {
public:
  ObjectId intern(const ObjectKey &Key, Location Where = {}, Name Symbol = {},
                  Name Spelling = {});
  const Object &operator[](ObjectId Id) const { return Objects[Id]; }
  llvm::ArrayRef<ObjectId> localsOf(unsigned Context) {
    return Locals[Context];
  }

  /// With `Pointer`, an unknown result is named as a Foreign where it can be.
  Value load(const State &Now, const Value &Address, int64_t Size,
             bool Pointer = false);
  void store(State &Now, const Value &Address, int64_t Size,
             const Value &Stored);
  void fill(State &Now, const Value &Address, int64_t Size,
            const Value &Filler);
  void copy(State &Now, const Value &To, const Value &From, int64_t Size);
  /// Everything in `Size` bytes (to the end, if 0) at the address.
  Value gather(const State &Now, const Value &Address, int64_t Size) const;

  void escape(State &Now, const Value &Escaping);
  void publish(ObjectId Id);
  bool hasEscaped(const State &Now, ObjectId Id) const;
  bool isPublished(ObjectId Id) const { return Published.contains(Id); }
  /// Whether it could point to an escaped object that it does not name.
  bool isUnknown(const Value &Address) const;
  /// The one word that the address certainly names, if its contents are
  /// tracked.
  const Target *certainTarget(const State &Now, const Value &Address) const;

  /// Called for each buffer or function that escapes.
  std::function<void(ObjectId)> OnEscape;
  /// Whether another thread may be writing it too, so that no write is certain.
  std::function<bool(ObjectId)> IsContended;
  /// Set when published memory grows, after which earlier results are stale.
  bool Changed = false;

private:
  const Contents *contents(const State &Now, ObjectId Id) const;
  /// Null if it may hold more than its contents say.
  const Contents *tracked(const State &Now, ObjectId Id) const;
  void write(State &Now, const Value &Address, const Value &Written,
             llvm::function_ref<bool(Contents &, const Offsets &, bool)> Apply);

  std::deque<Object> Objects;
  std::map<ObjectKey, ObjectId> Ids;
  llvm::DenseMap<unsigned, llvm::SmallVector<ObjectId>> Locals;
  std::map<ObjectId, Contents> Published;
};

} // namespace cuahead

#endif
