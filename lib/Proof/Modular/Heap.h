// All of a program's objects at once, each holding all that it ever may.
//
// An object is a tree of its parts, and the elements of an array are one part.
// Where accesses disagree on an object's layout, its parts are blended. Nothing
// ever shrinks, and whoever read a place is told when it changes.
#ifndef CUAHEAD_PROOF_MODULAR_HEAP_H
#define CUAHEAD_PROOF_MODULAR_HEAP_H

#include "Proof/Modular/Privacy.h"
#include "Proof/Modular/Sets.h"
#include "llvm/ADT/BitVector.h"
#include <deque>
#include <functional>

namespace cuahead::modular {

using ReaderId = unsigned;
using Readers = llvm::SmallVector<ReaderId, 2>;

struct Place {
  enum class Kind : uint8_t {
    Number,   ///< `Unknown`.
    Object,   ///< Host memory, or a part of `Whole`.
    Buffer,   ///< Device memory, whose contents are not tracked.
    Owned,    ///< The buffer that the pointer `Whole` has held since the last
              ///< swap.
    Within,   ///< Some address in `Whole`, which is one of those three.
    Function, ///< `Code`, or else an unseen one.
  };
  Kind Is = Kind::Number;
  Exposure Exposed = Exposure::None;
  /// Unseen code made it.
  bool Outside = false;
  /// It stands for several objects or buffers that live at once.
  bool Many = false;
  /// It is given pointers other than straight from an allocator or by a swap.
  bool Shares = false;
  bool Swapped = false;
  /// Its address was cast, and may come back as that of its first member.
  bool Untyped = false;
  PlaceId Whole = Unknown, Within = Unknown, Owned = Unknown;
  /// The outermost object around it whose parts are blended, if any.
  PlaceId Blend = Unknown;
  const Part *Layout = nullptr;
  const Function *Code = nullptr;
  Location Where;

  /// What it holds itself, what new parts start with, and what any part holds.
  SetId Held = Nothing, Filled = Nothing, Gathered = Nothing;
  /// How it is used, in bytes: the step between elements, the widest access,
  /// and the start of its first part and the end of its last.
  int64_t Stride = 0, Accessed = 0, PartsBegin = INT64_MAX, PartsEnd = 0;
  llvm::SmallVector<PlaceId, 2> Parts;
  llvm::SmallVector<Name, 1> Classes;
  /// Who waits on its contents, on anything within it, and on `Shares`.
  Readers OfHeld, OfParts, OfSharing;

  bool hasEscaped() const { return Exposed >= Exposure::Named; }
};

/// A size that the program computes. It may span members, where a size of 0
/// stays in an object of the type that is accessed.
inline constexpr int64_t Counted = -1;

class Heap {
public:
  Heap(Sets &Values, const Privacy &Guarded);

  const Place &operator[](PlaceId Id) const { return Places[Id]; }
  /// What a `Within` is in, or else the place itself.
  PlaceId containerOf(PlaceId Id) const {
    return Places[Id].Is == Place::Kind::Within ? Places[Id].Whole : Id;
  }
  PlaceId make(Place::Kind Is, Location Where = {}, bool Many = false);
  PlaceId makeFunction(const Function *Code);

  // Addresses (Addresses.cpp).
  /// A library's code is `Careful`: it names no member that an object lacks.
  SetId member(SetId Objects, const Part &Layout, bool Careful = false);
  SetId element(SetId Arrays, int64_t Stride);
  /// By a constant that names no part.
  SetId shifted(SetId Addresses, int64_t Bytes);
  SetId recast(SetId Objects);
  /// For addresses of objects of the class that are cast to another type.
  SetId untyped(SetId Objects, Name Class);
  /// Anywhere in the same whole objects, or else only in the same parts.
  SetId blurred(SetId Addresses, bool InWhole = true);
  /// Notes that the object has the class, so that `instancesOf` finds it.
  void classify(PlaceId Object, Name Class);
  /// The objects of the class that `Unknown` may point to.
  SetId instancesOf(Name Class);
  /// The same, of every class that has virtual methods.
  SetId polymorphicInstances() { return instancesOf(Polymorphic); }
  /// Stands for the objects of the class that unseen code makes.
  PlaceId outsider(Name Class);

  // Contents (Heap.cpp). A size of 0 is unknown, as is `Counted`.
  SetId load(SetId Addresses, int64_t Size);
  /// `Fresh` is for a buffer that nothing else has yet.
  void store(SetId Addresses, int64_t Size, SetId Stored, bool Fresh = false);
  void fill(SetId Addresses, int64_t Size, SetId Filler);
  void copy(SetId To, SetId From, int64_t Size, Name Class);
  void swap(SetId First, SetId Second);
  SetId gather(SetId Addresses, int64_t Size);
  /// Names each buffer by its allocation rather than by its owner. With
  /// `OnlySwapped`, only where a swap may have changed that.
  SetId settled(SetId Addresses, bool OnlySwapped = false);
  /// The reader is told when more pointers are swapped.
  bool hasSwappedPointers() {
    if (Reader >= WatchesSwaps.size())
      WatchesSwaps.resize(Reader + 1);
    WatchesSwaps.set(Reader);
    return HasSwaps;
  }

  // Unseen code (Escapes.cpp).
  void escape(SetId Addresses, Exposure How = Exposure::Named);

  /// Who is told of changes to what is read from now on.
  ReaderId Reader = 0;
  /// Counts the places that have been visited, for the limit on work.
  uint64_t Work = 0;
  /// Past it, the contents are no longer complete.
  uint64_t Limit = UINT64_MAX;
  std::function<void(ReaderId)> OnChange;
  /// The same, of another instance or swap, since many more tend to follow.
  std::function<void(ReaderId)> OnInstance;
  /// A function's address has left the seen code.
  std::function<void(const Function &)> OnEscape;
  /// An object that unseen code made turns out to have the class.
  std::function<void(PlaceId, Name)> OnOutsider;

private:
  struct Instances {
    llvm::SmallVector<PlaceId> All;
    SetId AsSet = Nothing;
    PlaceId Outsider = Unknown;
    Readers Waiting;
  };

  void watch(Readers &List) const;
  void notify(Readers &List) const;
  void notifyAround(PlaceId Object);
  PlaceId rootOf(PlaceId Object) const;
  PlaceId within(PlaceId Id);
  PlaceId partOf(PlaceId Object, const Part &Layout);
  /// The object that an access of so many bytes stays in.
  PlaceId reachOf(PlaceId Object, int64_t Size) const;
  void noteUse(PlaceId Object, int64_t Stride, int64_t Accessed);
  void blend(PlaceId Object, PlaceId Into);
  void enlist(PlaceId Object, Name Class);
  void forgetClass(PlaceId Object);
  /// With the objects that the other addresses may be, if it is an owner's.
  SetId withInstances(SetId Addresses, Name Class);

  SetId heldBy(PlaceId Object);
  SetId gatherFrom(PlaceId Object);
  void hold(PlaceId Object, SetId Stored, bool Shared = true);
  void share(PlaceId Object);
  void fillObject(PlaceId Object, SetId Filler);
  void copyObject(PlaceId To, PlaceId From, int64_t Size);
  /// Stores at an address that is no object's.
  void storeAstray(PlaceId Address, SetId Stored);
  /// Of a part, by that of its whole.
  Exposure inheritedBy(PlaceId Object) const;
  void escapeContents(PlaceId Object, SetId Held);
  void escapePlace(PlaceId Id, Exposure How);

  Sets &Values;
  const Privacy &Guarded;
  const Name Polymorphic{"virtual"};
  std::deque<Place> Places;
  std::map<Name, Instances> ByClass;
  /// Escapes that wait their turn, so that a long chain takes no stack.
  std::vector<std::pair<PlaceId, Exposure>> Leaving;
  bool Draining = false;
  bool HasSwaps = false;
  llvm::BitVector WatchesSwaps;
  /// How far each set has escaped already.
  llvm::DenseMap<SetId, Exposure> Left;
};

} // namespace cuahead::modular

#endif
