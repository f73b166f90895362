// Spares the parser a unit whose files have not changed.
#ifndef CUAHEAD_DRIVER_SUMMARYCACHE_H
#define CUAHEAD_DRIVER_SUMMARYCACHE_H

#include "Parse/FileStates.h"
#include "Rules/Summarize.h"

namespace cuahead {

struct DatedSummary {
  Summary Unit;
  /// For what the summary has no digests of.
  std::string Stamp;

  /// Whether summarising the unit again would give the same.
  bool isCurrent(FileStates &Now) const;
  CUAHEAD_FIELDS(Unit, Stamp)
};

/// All that the command's flags and its compilers, as they answer now, bring to
/// the reading of its file.
std::string compilerKeyOf(const Command &Compile);

/// `summarizeIsolated`, unless a current summary is stored. `Now` has the same
/// unsaved files as `How`, and what was made from them is not stored.
DatedSummary summarizeThroughCache(const Command &Compile, Reading How,
                                   FileStates &Now);

} // namespace cuahead

#endif
