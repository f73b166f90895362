// What a call may do, as far as syntax and the tables tell.
#ifndef CUAHEAD_ANALYSIS_CALLEES_H
#define CUAHEAD_ANALYSIS_CALLEES_H

#include "Analysis/Api.h"
#include "Analysis/Body.h"

namespace cuahead {

/// What the tables say of the function, if it really is the library's.
std::optional<ApiModel> modelOf(const clang::FunctionDecl &Callee,
                                const SourceText &Source);
/// Unrecognised if another build may give it other instructions.
AsmModel modelOf(const clang::GCCAsmStmt &Asm, const SourceText &Source);

/// Whether the call's result is an integer that depends on its arguments alone.
bool isPureCall(const clang::CallExpr &Call, const Body &Code);
/// Whether the statement may store to anything but the function's plain
/// variables, or meet another thread.
bool mayChangeMemory(const clang::Stmt *Root, const Body &Code);
/// Whether the node itself may end the thread, as a failed assertion does.
bool mayStop(const clang::Stmt *Node, const Body &Code);

/// The function, and those of the user's that it calls by name, directly or
/// not.
std::vector<const Body *> bodiesReachedFrom(const Body &Code);

/// Whether the order in which the two are evaluated could matter.
bool interfere(const clang::Expr *Element, const clang::Expr *Other,
               const Body &Code);

} // namespace cuahead

#endif
