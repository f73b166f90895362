// Code actions: the rewrites, and the comments that govern them.
#ifndef CUAHEAD_LSP_ACTIONS_H
#define CUAHEAD_LSP_ACTIONS_H

#include "lsp/Connection.h"
#include "lsp/Review.h"

namespace cuahead::lsp {

inline constexpr llvm::StringLiteral QuickFix = "quickfix",
                                     FixAll = "source.fixAll.cuahead";

struct ActionRequest {
  Name File;
  Range Selection;
  /// The kinds wanted; all if empty.
  std::vector<std::string> Only;
  /// The cursor moved, and nobody asked.
  bool Automatic = false;
  /// The editor checks versions and creates files.
  bool Versioned = false;
  std::function<bool()> StillWanted;
};

/// Whether there could be any. Quick.
bool hasActions(const Review &Made, const ActionRequest &Request);

/// Each carries its edit. None, unless the review is final. May run nvcc.
json::Array actions(const Review &Made, const ActionRequest &Request);

} // namespace cuahead::lsp

#endif
