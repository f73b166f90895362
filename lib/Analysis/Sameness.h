// Whether two expressions are the same in every build and instance.
#ifndef CUAHEAD_ANALYSIS_SAMENESS_H
#define CUAHEAD_ANALYSIS_SAMENESS_H

#include "Analysis/SourceText.h"

namespace cuahead {

/// They are if they are spelled alike, and their names mean the same.
bool areSame(const clang::Expr *First, const clang::Expr *Second,
             const SourceText &Source);
/// What the expression's names mean, in order: members that need no object too.
std::vector<const clang::NamedDecl *>
declarationsNamedIn(const clang::Stmt *Root);

} // namespace cuahead

#endif
