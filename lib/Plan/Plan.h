// Decides which proposals become edits: asks the proof, chooses what should
// pay, and has nvcc and the validator check the result.
#ifndef CUAHEAD_PLAN_PLAN_H
#define CUAHEAD_PLAN_PLAN_H

#include "Rules/Observed.h"
#include "llvm/ADT/DenseSet.h"
#include <functional>

namespace cuahead {

class Preambles;

/// Told of each step, from any thread. `Total` is 0 if it has no parts.
using Progress =
    std::function<void(llvm::StringRef Step, unsigned Done, unsigned Total)>;

struct PlanRequest {
  std::shared_ptr<const Evidence> Known;
  Policies PolicyFor;
  /// Findings are reported, and edits made, in these files alone.
  std::function<bool(Name File)> Editable;
  /// Units that will be compiled without the edits, so none is checked in them.
  llvm::DenseSet<const Summary *> Unedited;
  /// The text that was summarised: every dependency of every unit.
  Files Originals;
  /// Those of them that differ from the disk.
  Files Unsaved;
  Choices Chosen;
  Observations Observed;
  /// By kernel, for reports.
  std::map<Location, std::vector<Gain>> Gains;
  bool WholeProgram = false;
  /// Why the units are no whole program after all, if they were to be one.
  std::string UnreadCode;
  /// Advises a promise only where it helps, which takes a second plan.
  bool ChecksPromises = true;
  /// Advises `--whole-program` only where it helps, which takes a second proof.
  bool ChecksWholeProgram = false;
  /// Adds no `const` to a parameter, so that no symbol changes its name.
  bool KeepSymbols = false;

  /// Has findings from the rules that only a measurement can ask for.
  bool ForTuning = false;

  bool Verify = true;
  /// Nothing is checked, not even by the validator: the findings are for
  /// showing while the user types, and their edits must not be applied.
  bool Provisional = false;
  /// If set, keeps parsed headers between plans.
  Preambles *Reused = nullptr;
  /// Also compiles unchanged files, to say what causes each stack frame.
  bool ExplainFrames = false;
  unsigned Jobs = 1;
  Progress Observer;
  /// About the set-up, to be reported with the findings.
  std::vector<Reason> Warnings;

  void report(llvm::StringRef Step, unsigned Done = 0,
              unsigned Total = 0) const {
    if (Observer)
      Observer(Step, Done, Total);
  }
};

struct Plan {
  /// In source order. The edits of the rewrites never conflict, and any subset
  /// of them is correct.
  std::vector<Finding> Findings;
  /// The kernels that change, if nvcc was asked.
  std::vector<KernelReport> Kernels;
  /// All whose frames were explained, changed or not.
  std::vector<KernelReport> Explained;
  /// Why nvcc could not do its work, if it could not. The edits that it did not
  /// check are left out.
  std::optional<std::string> Breakdown;

  /// The edits of every rewrite.
  Edits changes() const;
};

Plan makePlan(const PlanRequest &Request);

} // namespace cuahead

#endif
