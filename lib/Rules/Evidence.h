// All that is known of a set of units. It is built once for a run, since the
// proof is slow, and any number of plans and threads may then share it.
#ifndef CUAHEAD_RULES_EVIDENCE_H
#define CUAHEAD_RULES_EVIDENCE_H

#include "Model/Policy.h"
#include "Proof/Proof.h"

namespace cuahead {

/// For a function, by its file and its `Function::Spelling`.
using Policies = std::function<Policy(Name File, Name Function)>;

class Evidence {
public:
  /// `PolicyFor` says which kernels the user vouches for. The units must
  /// outlive this.
  Evidence(std::vector<const Summary *> Units, Outsiders Beyond,
           const Policies &PolicyFor, unsigned Jobs);

  /// As if the user vouched for every kernel. The proof is not built again.
  Evidence withEveryPromise() const;

  struct Remarked {
    const Summary *Unit;
    const Remark *Made;
  };

  const DeviceFunction *functionAt(Location Where) const;
  /// The rule's remarks, from every unit, on the function defined there.
  std::vector<Remarked> remarksOn(Location Function, RuleId Origin) const;
  /// Where a unit that reads `File`, or any unit for none, names a function in
  /// text that no unit accounts for.
  Location looseNaming(Name Key, Name File) const;
  /// A unit that reads the file and did not parse, or null.
  const Summary *failedReaderOf(Name File) const;
  /// Whether device code lets the function's address escape.
  bool escapesOnDevice(const Function &Code) const {
    return Escaped.contains(&Code);
  }

  const std::vector<const Summary *> Units;
  /// Where some host code looks at the launches in a graph, if any does.
  const Location GraphReader;

private:
  std::map<Location, const DeviceFunction *> Functions;
  std::multimap<std::pair<Name, RuleId>, Remarked> Remarks;
  std::map<Name, const Summary *> FailedReaders;
  /// By a function's key, each unit's first naming that no unit settles.
  std::multimap<Name, std::pair<const Summary *, Location>> LooseNamings;
  std::set<const Function *> Escaped;

public:
  Proof Prover;
  /// Merged over the units, in source order.
  std::vector<Proposal> Proposals;
};

} // namespace cuahead

#endif
