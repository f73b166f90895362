// When a statement runs.
#ifndef CUAHEAD_ANALYSIS_CONTROL_H
#define CUAHEAD_ANALYSIS_CONTROL_H

#include "Analysis/Body.h"

namespace cuahead {

struct Condition {
  const clang::Expr *Test;
  bool Holds;
  auto operator<=>(const Condition &) const = default;
};

/// Outermost first.
using Guard = std::vector<Condition>;

/// Whether `Node` runs exactly once each time that its parent does, jumps
/// aside.
bool runsWithParent(const clang::Stmt *Node, const Body &Code);
/// The same for a statement around it.
bool runsWith(const clang::Stmt *Outer, const clang::Stmt *Node,
              const Body &Code);
/// The conditions under which an iteration that is not cut short by an exit
/// runs `Node` once. Nothing, if more than conditions decides.
std::optional<Guard> guardOf(const clang::Stmt *Node, const clang::Stmt *Loop,
                             const Body &Code);
inline bool runsInEveryIteration(const clang::Stmt *Node,
                                 const clang::Stmt *Loop, const Body &Code) {
  return guardOf(Node, Loop, Code) == Guard();
}

/// The `continue` statements that leave `Node`.
std::vector<const clang::ContinueStmt *> continuesOf(const clang::Stmt *Node);
/// A jump out of the loop's body or into it, other than a `continue` that was
/// compiled.
std::optional<Location> findExit(const clang::Stmt *Loop, const Body &Code);

} // namespace cuahead

#endif
