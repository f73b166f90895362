// The language server: `cuahead lsp`.
#ifndef CUAHEAD_LSP_SERVER_H
#define CUAHEAD_LSP_SERVER_H

#include "Driver/Options.h"

namespace cuahead::lsp {

/// Serves one editor on standard input and output. Returns the exit status that
/// the protocol asks for: 0 after `shutdown`, and otherwise 1.
int serve(const Options &Given);

} // namespace cuahead::lsp

#endif
