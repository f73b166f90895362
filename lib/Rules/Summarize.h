// Parses one translation unit, and runs the analysis and the rules on it. The
// AST goes no further than this.
#ifndef CUAHEAD_RULES_SUMMARIZE_H
#define CUAHEAD_RULES_SUMMARIZE_H

#include "Model/Policy.h"
#include "Model/Summary.h"

namespace cuahead {

class Preambles;

struct Reading {
  Allocators UserAllocators;
  /// Stands in for the files on disk.
  Files Unsaved;
  /// If set, keeps parsed headers between calls.
  Preambles *Reused = nullptr;
  /// As `UnitContext::Guarded`.
  bool Guarded = true;
};

/// Thread-safe. Any failure is in `Summary::Errors`.
Summary summarize(const Command &Compile, const Reading &How);

} // namespace cuahead

#endif
