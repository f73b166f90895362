// Tells the editor, unasked, what the background work has found.
#ifndef CUAHEAD_LSP_PUBLISHER_H
#define CUAHEAD_LSP_PUBLISHER_H

#include "lsp/Connection.h"
#include "lsp/Review.h"

namespace cuahead::lsp {

class Publisher {
public:
  explicit Publisher(Connection &Editor) : Editor(Editor) {}

  /// Sends the diagnostics and problems that the editor does not have yet.
  void publish(const Review &Made);
  /// From any thread.
  void warn(const std::string &Problem);
  void reportIndexing(unsigned Done, unsigned Total);

private:
  Connection &Editor;
  /// By URI.
  std::map<std::string, json::Object> Published;
  std::set<std::string> Problems;
  unsigned ProgressToken = 0;
};

} // namespace cuahead::lsp

#endif
