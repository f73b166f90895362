// Which threads see the same thing. Unknown counts as none.
#ifndef CUAHEAD_ANALYSIS_UNIFORMITY_H
#define CUAHEAD_ANALYSIS_UNIFORMITY_H

#include "Analysis/Induction.h"
#include "Model/Polynomial.h"

namespace cuahead {

/// `threadIdx.x` or another member of a built-in variable.
std::optional<Factor> builtInFactor(const clang::Expr *Object,
                                    const SourceText &Source);

/// A set of the members of `threadIdx` and `blockIdx`. Two threads that agree
/// on a value's coordinates agree on the value.
using Coordinates = unsigned;
inline constexpr Coordinates ThreadX = 1, AnyThread = 7, BlockX = 8,
                             AnyBlock = 56;

Coordinates coordinatesOf(const clang::Stmt *Value, const Body &Code);
/// Those that decide whether, and how often, a thread reaches the statement.
Coordinates coordinatesToReach(const clang::Stmt *Node, const Body &Code);
/// The same among the threads that call its function together.
Coordinates coordinatesToReachWithin(const clang::Stmt *Node, const Body &Code);

/// Whether all the threads of a block agree. `At` is a use of the variable.
bool isUniform(const clang::VarDecl *Variable, const clang::Stmt *At,
               const Body &Code);
/// Whether they make the same trips.
bool isUniform(const CountedLoop &Loop, const Body &Code);

} // namespace cuahead

#endif
