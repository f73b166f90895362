// A loop over neighbouring elements, with the text needed to run it in packs.
#ifndef CUAHEAD_RULES_VECTORIZE_PACKS_H
#define CUAHEAD_RULES_VECTORIZE_PACKS_H

#include "Rules/Loops/LoopText.h"

namespace cuahead {

/// The threads whose iterations are neighbours.
enum class Team : uint8_t { Thread, Block, Grid };

/// `array[index]` in the body.
struct Subscript {
  Span Whole, Index;
  auto operator<=>(const Subscript &) const = default;
  CUAHEAD_FIELDS(Whole, Index)
};

/// One array at one offset from the counter.
struct PackedArray {
  std::string Spelling, Variable;
  /// The array and the terms of the offset.
  Text Arguments;
  std::vector<Subscript> Uses;
  /// Where the proof knows its accesses, and its writes.
  std::set<Location> Sites, Stores;
  bool Reads = false, Writes = false, Cached = false;
  /// It is read after some store of the iteration.
  bool Late = false;
  /// Its offset differs from that of the others by a few elements.
  bool Unaligned = false;
  /// The threads of a warp are at places of their own in it.
  bool Scattered = false;
  int64_t Size = 0;

  auto operator<=>(const PackedArray &) const = default;
  CUAHEAD_FIELDS(Spelling, Variable, Arguments, Uses, Sites, Stores, Reads,
                 Writes, Cached, Late, Unaligned, Scattered, Size)
};

struct PackDraft : LoopText {
  Team Shares = Team::Thread;
  std::string PassName, PackName;
  std::vector<PackedArray> Arrays;
  /// Why its stores cannot wait for the end of a pack.
  std::optional<Reason> Unstorable;
  /// That no store changes what the other loads read.
  std::vector<Claim> OtherLoads;
  /// A loop around it may give an element to another thread next time.
  bool Repeated = false;
  /// Each thread's trips are its own, as in a row of a sparse matrix.
  bool Ragged = false;
  /// It is a very small part of what its function does.
  bool Minor = false;

  auto operator<=>(const PackDraft &) const = default;
  CUAHEAD_FIELDS(text(), Shares, PassName, PackName, Arrays, Unstorable,
                 OtherLoads, Repeated, Ragged, Minor)
};

} // namespace cuahead

#endif
