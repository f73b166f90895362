// Finds what other builds and other instances could change about a constant.
#ifndef CUAHEAD_ANALYSIS_CONSTANTS_H
#define CUAHEAD_ANALYSIS_CONSTANTS_H

#include "Analysis/SourceText.h"
#include "Model/Certainty.h"

namespace cuahead {

Certainty certaintyOf(const clang::Expr *Value, const SourceText &Source);
Certainty certaintyOf(const clang::TemplateArgumentLoc &Argument,
                      const SourceText &Source);
Certainty certaintyOf(clang::QualType Type, const SourceText &Source);
/// Of a function's template arguments, written or deduced.
Certainty certaintyOfArguments(const clang::FunctionDecl &Instance,
                               const SourceText &Source);
/// Of its type, whatever its value is.
Certainty certaintyOfType(const clang::Expr *Value, const SourceText &Source);
/// Whether another build may change the type that is written for a cast, or for
/// the variable, member or function that gives the value.
bool hasTypeOfBuild(const clang::Expr *Value, const SourceText &Source);
/// Whether another build may give the type other members or enumerators.
bool hasOtherMembers(const clang::TagDecl &Tag, const SourceText &Source);
/// Whether the token comes from a macro that another build may define
/// otherwise.
bool comesFromConfigurableMacro(clang::SourceLocation Token,
                                const SourceText &Source);

} // namespace cuahead

#endif
