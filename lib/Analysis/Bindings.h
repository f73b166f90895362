// The calls that another build may bind to other code.
#ifndef CUAHEAD_ANALYSIS_BINDINGS_H
#define CUAHEAD_ANALYSIS_BINDINGS_H

#include "Analysis/SourceText.h"
#include "clang/AST/ExprCXX.h"

namespace cuahead {

/// Whether a macro may put another function's name at `Written`.
bool isRenamedByBuild(const clang::FunctionDecl &Callee,
                      clang::SourceLocation Written, const SourceText &Source);

/// Whether, in another build, the type or a base of it may be another of the
/// user's classes.
bool isChosenByBuild(clang::QualType Type, const SourceText &Source);

/// Whether another build may bind the call to another of the user's functions.
bool isOpenByBuild(const clang::CallExpr &Call, const SourceText &Source);
bool isOpenByBuild(const clang::CXXConstructExpr &Construct,
                   const SourceText &Source);

} // namespace cuahead

#endif
