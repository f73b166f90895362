// Turns the pipeline's edits into the protocol's.
#ifndef CUAHEAD_LSP_WORKSPACEEDIT_H
#define CUAHEAD_LSP_WORKSPACEEDIT_H

#include "lsp/Connection.h"
#include "lsp/Review.h"

namespace cuahead::lsp {

/// What an editor can do with an edit, beyond replacing text.
struct EditSupport {
  bool ChecksVersions = false, CreatesFiles = false;
};

/// Fails if the editor cannot apply it, or the new text would copy bytes that
/// the protocol cannot carry.
llvm::Expected<json::Value>
workspaceEdit(const Review &Made, const Edits &Changes, EditSupport Editor);

} // namespace cuahead::lsp

#endif
