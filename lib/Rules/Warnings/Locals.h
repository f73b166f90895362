// What a thread's own variables hold at one point of its trace.
#ifndef CUAHEAD_RULES_WARNINGS_LOCALS_H
#define CUAHEAD_RULES_WARNINGS_LOCALS_H

#include "Rules/Warnings/Trace.h"
#include "llvm/ADT/DenseSet.h"

namespace cuahead::warnings {

/// A variable or a temporary. Later ones have greater numbers, and 0 is none.
using LocalId = unsigned;

/// A number or an address. Objects of class type travel as addresses.
struct Held {
  /// For the address of a local, the offset in it.
  TermId Number = Zero;
  LocalId Local = 0;
  BufferId Into = 0;
  PromiseId Through = 0;
  /// A cast has raised the alignment of what it points to.
  bool Recast = false;
  bool operator==(const Held &) const = default;
};

struct Cell {
  LocalId Local;
  int64_t Offset, Size;
  Held Value;

  std::pair<LocalId, int64_t> place() const { return {Local, Offset}; }
  bool operator==(const Cell &) const = default;
};

/// One way through the code, or several that have met.
struct Path {
  /// What holds if a thread is on it.
  std::vector<TermId> Tests;
  /// In order of place. Nothing is known of the bytes that they leave out.
  std::vector<Cell> Cells;
  bool Reached = true;
};

class Locals {
public:
  explicit Locals(Terms &Numbers) : Numbers(Numbers) {}

  Held allocate() { return {.Local = Next++}; }
  LocalId next() const { return Next; }
  /// Ends the locals from `First` on.
  void release(LocalId First);

  Held read(const Held &Address, int64_t Size);
  void write(const Held &Address, int64_t Size, const Held &Value);
  /// What is known of the local that the address is in.
  std::vector<Cell> cellsOf(const Held &Address) const;
  /// The local that the address is in changes in an unknown way.
  void forget(const Held &Address);
  /// Pointers that are not followed may lead to it from now on.
  void escape(const Held &Address);
  /// Forgets each cell that `Later` has changed; whether there was one.
  bool forgetChanges(const Path &Later);

  void assume(TermId Test);
  /// Returns the path on which the test fails, and goes on with the other.
  Path split(TermId Test);
  /// Leaves the present path, and returns it.
  Path leave();
  void join(Path Other);
  TermId guard() { return Now.Reached ? conjunction(Now.Tests) : Zero; }

  Path Now;

private:
  TermId conjunction(llvm::ArrayRef<TermId> Tests);
  void erase(llvm::function_ref<bool(const Cell &)> Matches);

  Terms &Numbers;
  LocalId Next = 1;
  llvm::DenseSet<LocalId> Escaped;
};

} // namespace cuahead::warnings

#endif
