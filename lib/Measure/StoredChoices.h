// Finds the proposals that stored choices are about. A subject counts loops,
// and the count shifts when one is rewritten, so the code itself is the key.
#ifndef CUAHEAD_MEASURE_STOREDCHOICES_H
#define CUAHEAD_MEASURE_STOREDCHOICES_H

#include "Model/Finding.h"
#include "llvm/ADT/ArrayRef.h"

namespace cuahead {

struct StoredChoice {
  /// The signature is empty in the files of early releases.
  std::string File, Function, Signature, Subject;
  /// Empty for a rule of a later release.
  std::optional<RuleId> Origin;
  Choice Chosen;
};

/// For the functions of one name in one file, whose signatures are `Defined`. A
/// choice whose code has changed goes to what stands in its place, and keeps
/// its fingerprint to show that it is stale.
void matchChoices(llvm::ArrayRef<const StoredChoice *> Stored,
                  llvm::ArrayRef<const Proposal *> Current,
                  const std::set<llvm::StringRef> &Defined, Choices &Chosen);

} // namespace cuahead

#endif
