// Writes a coarsened kernel and its launches.
#ifndef CUAHEAD_RULES_COARSEN_WRITE_H
#define CUAHEAD_RULES_COARSEN_WRITE_H

#include "Model/Finding.h"
#include "Rules/Coarsen/Kernel.h"

namespace cuahead {

/// All that is decided of a kernel, but its form and its factor.
struct CoarseKernel {
  KernelDraft Drafted;
  std::vector<LaunchText> Launches;
  /// Other rules' edits to its parameters, which lengthen their copies.
  Edits Qualifiers;
  /// Nothing has counted the twin's registers, so it must say that it suits the
  /// largest block.
  bool NeedsBounds = false;
};

/// The draft must have a plan for the form.
Edits writeCoarse(const CoarseKernel &Decided, const Coarsening &How);

} // namespace cuahead

#endif
