// The restrict rule: docs/rules/restrict.md.
#ifndef CUAHEAD_RULES_RESTRICT_RESTRICT_H
#define CUAHEAD_RULES_RESTRICT_RESTRICT_H

#include "Rules/Rules.h"

namespace cuahead {

void proposeRestrict(RuleContext &Context);
void surveyDeclarations(const UnitContext &Context);
bool mergeParameters(Draft &Kept, const Draft &Other);
void decideParameter(Candidate &Parameter, const Circumstances &Given);
void concludeRestrict(const Conclusion &Settled);

/// The part of `proposeRestrict` for loads that a qualifier cannot reach.
void proposeReadOnlyLoads(RuleContext &Context);

} // namespace cuahead

#endif
