// The elements of memory that a loop's body reads and writes.
#ifndef CUAHEAD_RULES_LOOPS_ELEMENTS_H
#define CUAHEAD_RULES_LOOPS_ELEMENTS_H

#include "Rules/Loops/Context.h"

namespace cuahead {

struct Touch {
  /// The subscript, dereference or call, and the part of it that is used.
  const clang::Expr *Element, *Part;
  /// The whole statement that assigns to it, if it is a plain one.
  const clang::Expr *Assignment = nullptr;
  bool Loads = false;
  /// A loop inside this one repeats it.
  bool Nested = false;

  /// Its address is taken, or it is used in some other way.
  bool isOpen() const { return !Assignment && !Loads; }
};

/// Those that may be in global memory, outside lambdas and in source order.
std::vector<Touch> touchesIn(const clang::Stmt *Root, const Body &Code);

/// Where the proof may know the write of its assignment: at its start or, in an
/// instance that overloads it, at its operator.
std::set<Location> whereStored(const Touch &Made, const SourceText &Source);

/// Whether each run of the statement makes one of the assignments, jumps aside.
bool makesOneOf(const clang::Stmt *Node,
                llvm::ArrayRef<const clang::Expr *> Assignments);

/// Why the statement may touch global memory other than by loading and storing
/// its `touchesIn`, or may tell one thread from another by a call.
std::optional<Reason> findHiddenWork(const clang::Stmt *Root, const Body &Code);

/// Why its values cannot be kept in registers, if they cannot.
std::optional<Reason> checkType(const clang::Expr *Part, const Body &Code);
/// The text of the access, unless a macro has a say in it.
std::optional<Span> spanOf(const clang::Expr *Part, const Body &Code);

} // namespace cuahead

#endif
