// What may give a function a stack frame.
#ifndef CUAHEAD_RULES_LOCALMEMORY_FRAMES_H
#define CUAHEAD_RULES_LOCALMEMORY_FRAMES_H

#include "Model/Location.h"

namespace cuahead::local {

struct FrameVariable {
  Location Where;
  Name Spelling;
  int64_t Bytes = 0;
  CUAHEAD_FIELDS(Where, Spelling, Bytes)
};

/// The rule's remark on a function.
struct FrameCauses {
  std::vector<FrameVariable> Variables;
  /// Calls that need a frame of their own, such as `printf`.
  std::vector<Reason> Calls;
  CUAHEAD_FIELDS(Variables, Calls)
};

} // namespace cuahead::local

#endif
