// What the pipeline made of the workspace at one moment.
#ifndef CUAHEAD_LSP_REVIEW_H
#define CUAHEAD_LSP_REVIEW_H

#include "Driver/SummaryCache.h"
#include "Plan/Plan.h"
#include "lsp/Positions.h"
#include "lsp/Workspace.h"

namespace cuahead::lsp {

struct Review {
  Workspace Seen;
  /// Every unit of the workspace, which `Request` points to.
  std::vector<std::shared_ptr<const DatedSummary>> Units;
  PlanRequest Request;
  Plan Result;
  /// The validator has checked the result, and so has nvcc if it is to be
  /// asked.
  bool Final = false;
  /// Why there is no result, such as a mistake in the configuration.
  std::string Problem;

  /// The findings in a file, each with the place that an editor marks: its
  /// range, cut short at the end of a line.
  std::vector<std::pair<const Finding *, Range>> marks(Name File) const;
  /// Whether the files that are not open are still as they were.
  bool matchesDisk() const;
};

} // namespace cuahead::lsp

#endif
