// Decides the qualifiers of kernel parameters, in all their declarations.
#ifndef CUAHEAD_PLAN_PARAMETERS_H
#define CUAHEAD_PLAN_PARAMETERS_H

#include "Plan/Candidate.h"
#include <functional>

namespace cuahead {

class ParameterPlanner {
public:
  ParameterPlanner(const Proof &Prover, llvm::ArrayRef<const Summary *> Units,
                   llvm::ArrayRef<Proposal> Proposals,
                   std::function<bool(Name)> Editable, bool KeepSymbols);

  void decide(Candidate &Parameter) const;

private:
  std::vector<Qualifiers> declarationsOf(const Proposal &Offer) const;

  const Proof &Prover;
  std::function<bool(Name)> Editable;
  bool KeepSymbols;
  std::multimap<std::pair<Name, unsigned>,
                std::pair<const Summary *, const Qualifiers *>>
      Foreign;
  /// The definitions that see each prototype.
  std::map<Location, std::set<Location>> Definers;
};

/// Falls back to restrict alone.
void dropConst(Candidate &Parameter, const Reason &Why);

} // namespace cuahead

#endif
