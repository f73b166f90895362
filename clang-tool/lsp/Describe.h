// Shows a review in the editor, as diagnostics and on hover.
#ifndef CUAHEAD_LSP_DESCRIBE_H
#define CUAHEAD_LSP_DESCRIBE_H

#include "lsp/Connection.h"
#include "lsp/Review.h"

namespace cuahead::lsp {

json::Value diagnostic(const Review &Made, const Finding &Found, Range Mark);

/// Hints where `fix` would rewrite, warnings where the source is at fault, and
/// the reason if the file could not be analysed.
json::Array diagnostics(const Review &Made, const Document &Opened);

/// What the proof said of the code at `Place`, and what nvcc made of its
/// kernels. Null if there is nothing to say.
json::Value hover(const Review &Made, const Document &Opened, Position Place,
                  bool Markdown);

} // namespace cuahead::lsp

#endif
