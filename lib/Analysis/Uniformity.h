// Whether all the threads of a block see the same thing. Unknown counts as no.
#ifndef CUAHEAD_ANALYSIS_UNIFORMITY_H
#define CUAHEAD_ANALYSIS_UNIFORMITY_H

#include "Analysis/Induction.h"

namespace cuahead {

/// `At` is a use of the variable.
bool isUniform(const clang::VarDecl *Variable, const clang::Stmt *At,
               const Body &Code);
/// Whether they make the same trips.
bool isUniform(const CountedLoop &Loop, const Body &Code);

} // namespace cuahead

#endif
