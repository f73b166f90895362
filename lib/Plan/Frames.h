// Says why a kernel still has a stack frame or spills.
#ifndef CUAHEAD_PLAN_FRAMES_H
#define CUAHEAD_PLAN_FRAMES_H

#include "Model/Finding.h"
#include "Model/Summary.h"

namespace cuahead {

/// What runs in a kernel, callees included.
struct FrameSuspects {
  std::vector<const DeviceFunction *> Functions;
  /// The local-memory proposals that were not applied, refused ones included.
  std::vector<const Proposal *> Variables;
};

/// A finding for `--explain`, about `Kernel.After`.
Finding explainFrame(const KernelReport &Kernel, const FrameSuspects &Suspects);

} // namespace cuahead

#endif
