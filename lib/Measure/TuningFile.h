// Reads the choices that `cuahead tune` stored. runner/tuning_file.py writes
// them, and docs/tuning.md gives the format.
#ifndef CUAHEAD_MEASURE_TUNINGFILE_H
#define CUAHEAD_MEASURE_TUNINGFILE_H

#include "Plan/Plan.h"
#include "llvm/Support/Error.h"

namespace cuahead {

inline constexpr llvm::StringLiteral TuningFileName = ".cuahead-tuning.json";

/// The architectures that the units' flags name, such as `sm_90`.
std::set<std::string>
targetArchitectures(llvm::ArrayRef<const Summary *> Units);

/// Adds the choices and the gains for the files that the units read, from the
/// tuning files in the folders above them, and for the architectures that each
/// is compiled for.
llvm::Error loadTuning(PlanRequest &Request);

} // namespace cuahead

#endif
