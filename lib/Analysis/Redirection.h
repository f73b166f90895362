// What a method could make its object's pointers point to, in any instance of
// its template.
#ifndef CUAHEAD_ANALYSIS_REDIRECTION_H
#define CUAHEAD_ANALYSIS_REDIRECTION_H

#include "clang/AST/Decl.h"

namespace cuahead {

/// Whether its text could give a member anything but null or a new buffer, or
/// let other code do so.
bool mayRedirect(const clang::FunctionDecl &Method);
/// Whether no method of that name in its class could.
bool keepsItsBuffers(const clang::FunctionDecl &Callee);

} // namespace cuahead

#endif
