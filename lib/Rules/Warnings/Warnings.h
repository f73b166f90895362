// Faults that a kernel certainly has: docs/rules/warnings.md.
#ifndef CUAHEAD_RULES_WARNINGS_WARNINGS_H
#define CUAHEAD_RULES_WARNINGS_WARNINGS_H

#include "Rules/Rules.h"

namespace cuahead::warnings {

/// Leaves the trace of each kernel, which all the warnings read.
void surveyKernels(const UnitContext &Context);
/// Notes the kernels that the host may launch only with aligned data.
void surveyDispatch(const UnitContext &Context);

void warnOfBrokenPromises(const Conclusion &Settled);
void warnOfRaces(const Conclusion &Settled);
void warnOfMisalignment(const Conclusion &Settled);
Unmovable kernelsWithRaces(const Evidence &Known);

/// Reports hand-written prefetch asm that does not do what it says.
void findBadPrefetches(RuleContext &Context);

} // namespace cuahead::warnings

#endif
