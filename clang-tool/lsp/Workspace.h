// What the editor has open.
#ifndef CUAHEAD_LSP_WORKSPACE_H
#define CUAHEAD_LSP_WORKSPACE_H

#include "Model/Finding.h"
#include "llvm/Support/LSP/Protocol.h"

namespace cuahead::lsp {

using llvm::lsp::URIForFile;

/// One version of an open file.
struct Document {
  Name File;
  URIForFile Uri;
  int64_t Version = 0;
  std::string Text;
};

/// Cheap to copy, so that each background step has its own.
struct Workspace {
  /// As the editor spells them, which may be through a link.
  std::set<std::string> Folders;
  /// By real path.
  std::map<Name, std::shared_ptr<const Document>> Open;

  const Document *find(Name File) const;
  /// The open documents that differ from the disk.
  Files unsaved() const;
  /// The text in the editor, or else on disk.
  std::optional<std::string> read(Name File) const;
  /// What the editor calls the file.
  std::string uri(Name File) const;
};

} // namespace cuahead::lsp

#endif
