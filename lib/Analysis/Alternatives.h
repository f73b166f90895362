// The declarations that another build may replace, so that compiled text means
// something else there without a word of it changing.
#ifndef CUAHEAD_ANALYSIS_ALTERNATIVES_H
#define CUAHEAD_ANALYSIS_ALTERNATIVES_H

#include "Analysis/SourceText.h"

namespace cuahead {

std::vector<const Declarator *> skippedTwinsOf(const clang::NamedDecl &Named,
                                               const SourceText &Source);

/// Whether an `#if` or a macro decides that it is there, under that name.
bool isOptional(const clang::NamedDecl &Named, const SourceText &Source);

/// Whether skipped text declares its name too, or it is under an `#if` and
/// another declaration would take its place.
bool mayBeReplaced(const clang::NamedDecl &Named, const SourceText &Source);

/// The declarations that this use would name, in a build without the one that
/// it names here.
std::vector<const clang::NamedDecl *>
fallbacksFor(const clang::DeclRefExpr &Use, const SourceText &Source);

/// Whether another build may make it static, shared, volatile or a reference,
/// or stop it being so.
bool hasOtherStorage(const clang::DeclaratorDecl &Named,
                     const SourceText &Source);

/// Whether a call of it may run, in another build, code that
/// `otherDefinitionsOf` does not account for.
bool mayRunOtherCode(const clang::FunctionDecl &Callee,
                     const SourceText &Source);

/// Whether another build may make, copy, destroy or lay out its objects in a
/// way that bears on pointers.
bool mayBehaveOtherwise(const clang::CXXRecordDecl &Class,
                        const SourceText &Source);

} // namespace cuahead

#endif
