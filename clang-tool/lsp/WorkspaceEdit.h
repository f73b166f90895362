// Turns the pipeline's edits into the protocol's.
#ifndef CUAHEAD_LSP_WORKSPACEEDIT_H
#define CUAHEAD_LSP_WORKSPACEEDIT_H

#include "lsp/Connection.h"
#include "lsp/Review.h"

namespace cuahead::lsp {

/// `Versioned` is for editors that check versions and create files. Fails if
/// the new text would copy bytes that the protocol cannot carry.
llvm::Expected<json::Value> workspaceEdit(const Review &Made,
                                          const Edits &Changes, bool Versioned);

} // namespace cuahead::lsp

#endif
