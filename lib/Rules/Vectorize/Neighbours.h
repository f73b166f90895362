// Accesses to neighbouring elements within one pass over a block, as in `w[at]`
// and `w[at + 1]`, with the text needed to make one access of them.
#ifndef CUAHEAD_RULES_VECTORIZE_NEIGHBOURS_H
#define CUAHEAD_RULES_VECTORIZE_NEIGHBOURS_H

#include "Rules/Loops/LoopText.h"

namespace cuahead {

/// The statements from a group's first access to its last.
struct Stretch {
  Span Statements;
  /// They begin with the whole line of a `#pragma unroll`.
  bool AtPragma = false;
  /// The start of a new line among them.
  std::string Line;
  /// For a lone statement: the space before it, and the braces that it gains.
  std::optional<Span> Gap;
  std::string Opening, Closing;
  auto operator<=>(const Stretch &) const = default;
  CUAHEAD_FIELDS(Statements, AtPragma, Line, Gap, Opening, Closing)
};

/// `array[first]` and the elements after it.
struct NeighbourGroup {
  std::string Spelling, Variable;
  Text Count, Array, First;
  /// Each access, and its subscript within the group.
  Cuts Uses;
  Stretch Within;
  bool Reads = false, Writes = false;
  int64_t Elements = 0, Size = 0;
  /// That it is aligned in every iteration of the loop around it, if that can
  /// be told at the loop's start.
  std::vector<Text> Alignment;
  /// Its loads move to the start of the stretch, and its stores to the end.
  std::optional<Reason> Unjoinable;
  std::vector<Claim> Claims;

  auto operator<=>(const NeighbourGroup &) const = default;
  CUAHEAD_FIELDS(Spelling, Variable, Count, Array, First, Uses, Within, Reads,
                 Writes, Elements, Size, Alignment, Unjoinable, Claims)
};

/// A loop that can run as two passes, of which the first is aligned.
struct TwoPasses : LoopText {
  Location Where;
  /// Without its semicolon. It runs once, before both.
  std::optional<Span> Init;
  /// The initialiser declares one `int`, so the passes' counter can join it.
  bool InitIsInt = false;
  bool StartsLine = false;
  std::string JoinedName;

  auto operator<=>(const TwoPasses &) const = default;
  CUAHEAD_FIELDS(text(), Where, Init, InitIsInt, StartsLine, JoinedName)
};

/// The groups of one loop's body, or those of a function that are in no loop.
struct JoinDraft {
  std::vector<NeighbourGroup> Groups;
  bool InLoop = false;
  /// They are a very small part of what their function does.
  bool Minor = false;
  std::optional<TwoPasses> Loop;

  auto operator<=>(const JoinDraft &) const = default;
  CUAHEAD_FIELDS(Groups, InLoop, Minor, Loop)
};

} // namespace cuahead

#endif
