// Keeps a summary of every translation unit in the workspace.
#ifndef CUAHEAD_LSP_INDEX_H
#define CUAHEAD_LSP_INDEX_H

#include "Driver/Options.h"
#include "Parse/Preambles.h"
#include "lsp/Review.h"

namespace cuahead::lsp {

class Index {
public:
  /// Told how many of the stale units are done. Returns false to give up.
  using Watcher = std::function<bool(unsigned Done, unsigned Total)>;

  explicit Index(Options Given) : Given(std::move(Given)) {}

  /// Summarises what changed and asks the proof, but not nvcc. `Rescan` also
  /// looks for new sources and flags. Nothing, if the watcher gave up; the
  /// summaries made by then are kept.
  std::optional<Review> review(const Workspace &Seen, bool Rescan,
                               const Watcher &Watch);

private:
  struct Entry {
    Allocators UserAllocators;
    std::shared_ptr<const DatedSummary> Latest;
  };

  llvm::Error findUnits(const Workspace &Seen);
  bool summarizeStale(const Workspace &Seen, const Files &Unsaved,
                      const Watcher &Watch);

  Options Given;
  std::map<Command, Entry> Units;
  Preambles Reused;
};

} // namespace cuahead::lsp

#endif
