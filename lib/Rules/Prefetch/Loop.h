// A counted loop and its loads, with the text needed to rewrite it. Which loads
// move depends on the proof, so the edits are made later, from this alone.
#ifndef CUAHEAD_RULES_PREFETCH_LOOP_H
#define CUAHEAD_RULES_PREFETCH_LOOP_H

#include "Model/Claim.h"
#include "Model/Edit.h"
#include "Model/Polynomial.h"
#include <set>

namespace cuahead {

/// A declaration in the body that addresses are computed from.
struct IndexLocal {
  Span Statement;
  /// Its lines, if it has them to itself; otherwise the statement.
  Span Removal;
  std::vector<Span> Uses;
  /// The locals and the accesses that its initialiser needs.
  std::set<unsigned> Locals;
  auto operator<=>(const IndexLocal &) const = default;
  CUAHEAD_FIELDS(Statement, Removal, Uses, Locals)
};

/// A variable besides the counter that advances once in each iteration.
struct Walker {
  std::string Spelling;
  Span Update;
  /// Set if the update is a statement of the body, rather than a part of a load
  /// or of the `for` header.
  std::optional<Span> Removal;
  std::vector<Span> Uses;
  /// Declares its value `ahead` iterations on.
  std::string Ahead;
  auto operator<=>(const Walker &) const = default;
  CUAHEAD_FIELDS(Spelling, Update, Removal, Uses, Ahead)
};

/// A load whose address changes from one iteration to the next.
struct Stream {
  std::string Spelling;
  /// Where the proof knows it, and the accesses that its address and its
  /// guard depend on.
  Location Site;
  std::set<Location> Inputs;
  /// Every place where the body makes this very load.
  std::vector<Span> Uses;
  std::string Variable, Type;
  int64_t Size = 0;
  /// Evaluates the load, under its guard, from the counter.
  Text Load;
  std::set<unsigned> Locals, Walkers;
  /// The address, `ahead` iterations on.
  std::string AddressAhead;
  /// Why the load cannot move into a register, or cannot be prefetched.
  std::optional<Reason> Unmovable, Unfetchable;
  /// Streams with equal `Line`s are neighbours in memory.
  Polynomial Line;
  bool Contiguous = false, Gather = false, Guarded = false;
  /// Every thread of a warp reads the same address.
  bool Broadcast = false;

  auto operator<=>(const Stream &) const = default;
  CUAHEAD_FIELDS(Spelling, Site, Inputs, Uses, Variable, Type, Size, Load,
                 Locals, Walkers, AddressAhead, Unmovable, Unfetchable, Line,
                 Contiguous, Gather, Guarded, Broadcast)
};

struct LoopDraft {
  /// What its bound is loaded from must not change.
  std::vector<Claim> BoundClaims;
  /// From the keyword to the closing parenthesis.
  Span Header;
  Span Body;
  /// The line of a `#pragma unroll` above it.
  std::optional<Span> Pragma;
  bool Braced = false;
  /// Past the opening brace, and a comment that ends its line.
  unsigned Opening = 0;
  /// White space before the loop, and one level more.
  std::string Indent, IndentStep;
  /// Comments inside the header, which must survive it.
  std::vector<Span> Comments;
  /// Other declarations and expressions of a `for` initialiser.
  Text Preamble;

  std::string Counter, CounterType, AheadName, LoadedName;
  /// `cuahead::from<int>(0)`, and `.below(n).by(2)`.
  Text Start, Limit;
  std::vector<Span> CounterUses, Continues;
  /// The counter's update, if the body ends with it.
  std::optional<Span> CounterUpdate;

  std::vector<IndexLocal> Locals;
  std::vector<Walker> Walkers;
  std::vector<Stream> Streams;

  /// Why the body cannot become a lambda.
  std::optional<Reason> Unbatchable;
  /// The trips are `Extent / Step`.
  Polynomial Extent, Step;
  /// Every thread of a block makes the same trips.
  bool Uniform = false;
  /// A branch, a division or a call keeps ptxas from batching the loads.
  bool Irregular = false;
  /// Roughly, the operations in one iteration.
  int64_t Work = 0;

  auto operator<=>(const LoopDraft &) const = default;
  CUAHEAD_FIELDS(BoundClaims, Header, Body, Braced, Opening, Indent, IndentStep,
                 Comments, Preamble, Pragma, Counter, CounterType, AheadName,
                 LoadedName, Start, Limit, CounterUses, Continues,
                 CounterUpdate, Locals, Walkers, Streams, Unbatchable, Extent,
                 Step, Uniform, Irregular, Work)
};

/// The streams that the proof lets run ahead, by their positions.
struct LoopFreedom {
  std::set<unsigned> Movable, Widenable, Fetchable;
  /// Its threads meet in the body.
  bool Meets = false;
};

} // namespace cuahead

#endif
