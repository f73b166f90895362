// What another build may give a meaning that its tokens cannot account for.
//
// A build may change numbers, arithmetic types, the platform's names and
// specifiers that do not affect results: other analyses allow for those. Any
// other difference in how something is declared makes it unsettled, and with it
// each expression that names it or has it as its type.
#ifndef CUAHEAD_ANALYSIS_UNSETTLED_H
#define CUAHEAD_ANALYSIS_UNSETTLED_H

#include "Analysis/SourceText.h"

namespace cuahead {

bool isUnsettled(const clang::NamedDecl &Named, const SourceText &Source);
bool isUnsettled(clang::QualType Type, const SourceText &Source);
/// Of the node itself, whatever its operands are.
bool isUnsettled(const clang::Stmt *Node, const SourceText &Source);

/// Whether it is a variable or a function that a flag may replace by any other.
bool isNamedByFlag(const clang::Expr *Use, const SourceText &Source);

} // namespace cuahead

#endif
