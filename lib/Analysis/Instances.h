// What another instance of a template could run that this one does not.
#ifndef CUAHEAD_ANALYSIS_INSTANCES_H
#define CUAHEAD_ANALYSIS_INSTANCES_H

#include "Analysis/SourceText.h"
#include "Model/Code.h"
#include "llvm/ADT/DenseSet.h"

namespace cuahead {

/// Who could make more instances of the function, or of one around it.
Reach instantiatorsOf(const clang::FunctionDecl &Function,
                      const SourceText &Source);

/// Text that may reach other objects in another instance, with no call.
const clang::Stmt *findOpenText(const clang::FunctionDecl &Instance,
                                const SourceText &Source);

/// The calls and constructions of an instance that may run other code in
/// another. A parameter's operators, and overloads that only map values to a
/// value, are trusted to touch nothing but their operands.
llvm::DenseSet<const clang::Expr *>
findOpenCalls(const clang::FunctionDecl &Instance, const SourceText &Source);

/// The text that an `if constexpr` left out of an instance.
std::optional<Span> discardedBranch(const clang::IfStmt &If,
                                    const SourceText &Source);

} // namespace cuahead

#endif
