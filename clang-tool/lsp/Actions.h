// Code actions: the rewrites, and the comments that govern them.
#ifndef CUAHEAD_LSP_ACTIONS_H
#define CUAHEAD_LSP_ACTIONS_H

#include "lsp/WorkspaceEdit.h"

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
  EditSupport Applies;
  /// The editor can show an action that cannot be taken, with the reason.
  bool ShowsDisabled = false;
  /// Otherwise, it is told the reason if the user asked.
  std::function<void(const std::string &)> Tell;
  std::function<bool()> StillWanted;
};

/// Whether there could be any. Quick.
bool hasActions(const Review &Made, const ActionRequest &Request);

/// Each carries its edit. None, unless the review is final. May run nvcc.
json::Array actions(const Review &Made, const ActionRequest &Request);

} // namespace cuahead::lsp

#endif
