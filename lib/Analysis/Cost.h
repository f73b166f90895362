// A rough measure of a statement. It guides choices, and justifies nothing.
#ifndef CUAHEAD_ANALYSIS_COST_H
#define CUAHEAD_ANALYSIS_COST_H

#include "Analysis/Body.h"

namespace cuahead {

struct Cost {
  /// The arithmetic that runs, which the latency of a load can hide behind.
  int64_t Operations = 0;
  /// Its size, with the loops in it unrolled.
  int64_t Instructions = 0;
  /// It holds a branch, a division or a call, which ptxas keeps loads behind.
  bool Irregular = false;
  /// Those by a variable, each of which is one instruction only in PTX.
  int64_t Divisions = 0;
};

/// The most iterations that are ever unrolled.
inline constexpr int64_t MaxUnrolledTrips = 64;

Cost costOf(const clang::Stmt *Node, const Body &Code);

/// Whether it, with the loops around it, is a very small part of its function.
bool isMinor(const clang::Stmt *Node, const Body &Code);

} // namespace cuahead

#endif
