// The runs of nvcc that make up one trial.
#ifndef CUAHEAD_NVCC_TRIALRUN_H
#define CUAHEAD_NVCC_TRIALRUN_H

#include "Nvcc/Toolkit.h"
#include "Nvcc/Trial.h"

namespace cuahead {

/// Compiles a slice of the unit where that is enough, and otherwise all of it.
/// Fails where the trouble is not the source's.
llvm::Expected<Compiled> runTrial(const Summary &Unit, const Files &Changed,
                                  const Toolkit &Cuda,
                                  llvm::ArrayRef<GpuTarget> Targets,
                                  const TrialScope &Scope);

} // namespace cuahead

#endif
