// Spells the kernel instances that a unit uses, so that a trial can have nvcc
// make them without the host code that does.
#ifndef CUAHEAD_ANALYSIS_KERNELADDRESSES_H
#define CUAHEAD_ANALYSIS_KERNELADDRESSES_H

#include "Analysis/Functions.h"

namespace cuahead {

/// Such as `&::blur<float, 3>`. One that has no name outside its function does
/// not compile.
std::set<std::string> spellKernelAddresses(const UserDeclarations &Declared);

} // namespace cuahead

#endif
