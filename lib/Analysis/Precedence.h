// When the text of an expression needs parentheses in a new place.
#ifndef CUAHEAD_ANALYSIS_PRECEDENCE_H
#define CUAHEAD_ANALYSIS_PRECEDENCE_H

#include "Analysis/SourceText.h"
#include "clang/Basic/OperatorPrecedence.h"

namespace cuahead {

/// What the operand of a prefix operator, or the right one of `*`, must have.
inline constexpr clang::prec::Level UnaryPrecedence =
    clang::prec::PointerToMember;

/// Whether it binds less tightly than `Wanted`, in this build or in another.
bool needsParentheses(const clang::Expr *Value, clang::prec::Level Wanted,
                      const SourceText &Source);
/// Its text, with them if so. Nothing if a macro is in the way.
std::optional<Text> spellOperand(const clang::Expr *Value,
                                 clang::prec::Level Wanted,
                                 const SourceText &Source);

} // namespace cuahead

#endif
