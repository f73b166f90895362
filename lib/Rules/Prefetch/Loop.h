// A counted loop and its loads, with the text needed to rewrite it. Which loads
// move depends on the proof, so the edits are made later, from this alone.
#ifndef CUAHEAD_RULES_PREFETCH_LOOP_H
#define CUAHEAD_RULES_PREFETCH_LOOP_H

#include "Rules/Loops/LoopText.h"
#include <set>

namespace cuahead {

/// A variable that the body computes, and that addresses are computed from.
struct IndexLocal {
  std::vector<Span> Statements;
  /// Their lines, where they have them to themselves. Empty if the variable
  /// outlives the body.
  std::vector<Span> Removals;
  /// Outside those statements.
  std::vector<Span> Uses;
  auto operator<=>(const IndexLocal &) const = default;
  CUAHEAD_FIELDS(Statements, Removals, Uses)
};

/// A variable besides the counter that advances once in each iteration.
struct Walker {
  std::string Spelling;
  /// For its value at the start of a batch.
  std::string FirstName;
  Span Update;
  /// Set if the update is a statement of the body, rather than a part of a load
  /// or of the `for` header.
  std::optional<Span> Removal;
  std::vector<Span> Uses;
  /// Declares its value `ahead` iterations on.
  std::string Ahead;
  auto operator<=>(const Walker &) const = default;
  CUAHEAD_FIELDS(Spelling, FirstName, Update, Removal, Uses, Ahead)
};

/// `T w = a[i];`, whose variable can be the loaded value itself.
struct Receiver {
  Span Declarator, Removal;
  auto operator<=>(const Receiver &) const = default;
  CUAHEAD_FIELDS(Declarator, Removal)
};

/// A load that the loop repeats.
struct Stream {
  std::string Spelling;
  /// Where the proof knows it, and the accesses that its address and its
  /// guard depend on.
  Location Site;
  std::set<Location> Inputs, Layouts;
  /// Every place where the body makes this very load.
  std::vector<Span> Uses;
  /// Where the last of them starts.
  unsigned LastUse = 0;
  /// The operator, if the load is that of a compound assignment.
  std::optional<Span> Update;
  std::optional<Receiver> Received;
  /// Of its value in a pipeline, and of its values in a batch.
  std::string Variable, Type, BatchVariable;
  Text BatchType;
  int64_t Size = 0;
  /// The condition under which it is loaded, if any.
  Text Test;
  std::set<unsigned> Locals, Walkers;
  /// The arguments of `cuahead::loads`, if it moves evenly; and its array, if
  /// that is the same for the whole block.
  Text Motion, Array;
  /// The address, `ahead` iterations on.
  std::string AddressAhead;
  /// Why the load cannot move into a register at all, or not through the
  /// helper, or cannot be prefetched.
  std::optional<Reason> Unmovable, Unpipeable, Unfetchable;
  /// Streams with equal `Line`s are neighbours in memory.
  Polynomial Line;
  /// It moves by one element, either way; and upward, so that the helper can
  /// widen it.
  bool Adjacent = false, Contiguous = false;
  bool Gather = false;
  /// Its address is the same in every iteration.
  bool Fixed = false;
  /// So is its guard, and it is a number or a pointer.
  bool Invariant = false;
  /// Every thread of a warp reads the same address.
  bool Broadcast = false;
  /// Each thread reads addresses of its own, so no cache is likely to hold
  /// them.
  bool Cold = false;

  bool guarded() const { return !Test.empty(); }
  /// One variable serves a whole batch.
  bool isLoadedOnce() const {
    return Fixed && !guarded() && Locals.empty() && !Update;
  }

  auto operator<=>(const Stream &) const = default;
  CUAHEAD_FIELDS(Spelling, Site, Inputs, Layouts, Uses, LastUse, Update,
                 Received, Variable, Type, BatchVariable, BatchType, Size, Test,
                 Locals, Walkers, Motion, Array, AddressAhead, Unmovable,
                 Unpipeable, Unfetchable, Line, Adjacent, Contiguous, Gather,
                 Fixed, Invariant, Broadcast, Cold)
};

/// What the text alone says of a load and a store.
enum class Relation : uint8_t {
  Unknown,
  /// No iteration loads what the store wrote before, as in `x[i] = f(x[i])`.
  Harmless,
  /// The load is of what was stored a moment ago.
  Follows,
};

/// A sum in `out[j]`, as a variable that is stored once for each batch.
struct Accumulator {
  std::string Variable, Type;
  /// Every read and write of it.
  std::vector<Span> Uses;
  /// What the body reads besides its streams.
  std::set<Location> AccessorReads;
  auto operator<=>(const Accumulator &) const = default;
  CUAHEAD_FIELDS(Variable, Type, Uses, AccessorReads)
};

/// A statement of the body that assigns to an element.
struct Store {
  /// Where the proof knows its element, and its write.
  Location Site;
  std::set<Location> Where;
  /// Loads from this offset on come after it.
  unsigned End = 0;
  std::set<Location> Layouts;
  Text Motion, Array;
  /// One for each stream.
  std::vector<Relation> Relations;
  std::optional<Accumulator> Sum;
  auto operator<=>(const Store &) const = default;
  CUAHEAD_FIELDS(Site, Where, End, Layouts, Motion, Array, Relations, Sum)
};

struct LoopDraft : LoopText {
  std::string AheadName, LoadedName, SlotName, FirstName, BatchName;
  std::vector<Span> CounterUses, Continues;
  /// The counter's own update.
  Span Advance;

  std::vector<IndexLocal> Locals;
  std::vector<Walker> Walkers;
  std::vector<Stream> Streams;
  std::vector<Store> Stores;

  /// Why the body cannot become a lambda.
  std::optional<Reason> Unpipeable;
  /// Every iteration calls `__syncthreads`.
  bool Synced = false;
  /// It makes a constant number of trips, and some, in every build.
  bool Runs = false;
  /// Its start or its bound is worked out from what it loads or counts.
  bool Ragged = false;
  /// Every thread of a block makes the same trips.
  bool Uniform = false;
  /// A branch, a division or a call keeps ptxas from batching the loads.
  bool Irregular = false;
  /// Neighbouring threads take neighbouring iterations.
  bool Strided = false;

  auto operator<=>(const LoopDraft &) const = default;
  CUAHEAD_FIELDS(text(), AheadName, LoadedName, SlotName, FirstName, BatchName,
                 CounterUses, Continues, Advance, Locals, Walkers, Streams,
                 Stores, Unpipeable, Synced, Runs, Ragged, Uniform, Irregular,
                 Strided)
};

/// A load and a store that must be compared when the loop runs.
struct OverlapTest {
  unsigned Stored, Loaded;
  /// The load comes after the store in the body.
  bool Late;
};

/// The streams that the proof lets run ahead in each way, by their positions.
struct LoopFreedom {
  std::set<unsigned> Pipeable, Widenable, Batchable, Fetchable;
  /// Those that can be loaded once, before the loop.
  std::set<unsigned> Hoistable;
  /// What a batch needs, or a pipeline if `Votes`.
  std::vector<OverlapTest> Tests;
  /// The whole block must agree before its loads run ahead.
  bool Votes = false;
  /// The store whose sum a batch keeps in a register.
  std::optional<unsigned> Held;
  /// Its threads meet in the body.
  bool Meets = false;
  /// nvcc cannot tell that its loads may pass its stores.
  bool Stalls = false;
};

} // namespace cuahead

#endif
