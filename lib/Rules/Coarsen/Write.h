// Writes a coarsened kernel and its launches.
#ifndef CUAHEAD_RULES_COARSEN_WRITE_H
#define CUAHEAD_RULES_COARSEN_WRITE_H

#include "Model/Finding.h"
#include "Rules/Coarsen/Kernel.h"

namespace cuahead {

/// The draft must have a plan for the form. `Others` are the edits of other
/// rules, which may lengthen the lines that are copied.
Edits writeCoarse(const KernelDraft &Drafted,
                  llvm::ArrayRef<LaunchText> Launches, const Coarsening &How,
                  const Edits &Others);

} // namespace cuahead

#endif
