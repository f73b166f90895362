// Decides which proposals become edits: asks the proof, chooses what should
// pay, and has nvcc check the result.
#ifndef CUAHEAD_PLAN_PLAN_H
#define CUAHEAD_PLAN_PLAN_H

#include "Model/Policy.h"
#include "Model/Summary.h"
#include <functional>

namespace cuahead {

struct PlanRequest {
  std::vector<const Summary *> Units;
  bool WholeProgram = false;
  /// For a function, by its file and its `Function::Spelling`.
  std::function<Policy(Name File, Name Function)> PolicyFor;
  /// Findings are reported, and edits made, in these files alone.
  std::function<bool(Name File)> Editable;
  /// The text that was summarised: every dependency of every unit.
  Files Originals;
  /// Those of them that differ from the disk.
  Files Unsaved;
  Choices Chosen;
  /// Adds no `const` to a parameter, so that no symbol changes its name.
  bool KeepSymbols = false;

  bool Verify = true;
  /// Also compiles unchanged files, to say what causes each stack frame.
  bool ExplainFrames = false;
  unsigned Jobs = 1;
  /// Called, from any thread, as nvcc's runs finish.
  std::function<void(unsigned Done, unsigned Total)> Progress;
};

struct Plan {
  /// In source order. The edits of the rewrites never conflict, and any subset
  /// of them is correct.
  std::vector<Finding> Findings;
  /// The kernels that change, if nvcc was asked.
  std::vector<KernelReport> Kernels;

  /// The edits of every rewrite.
  Edits changes() const;
};

Plan makePlan(const PlanRequest &Request);

} // namespace cuahead

#endif
