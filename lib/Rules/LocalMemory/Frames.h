// What may give a function a stack frame.
#ifndef CUAHEAD_RULES_LOCALMEMORY_FRAMES_H
#define CUAHEAD_RULES_LOCALMEMORY_FRAMES_H

#include "Model/Finding.h"

namespace cuahead::local {

/// A helper's own reason replaces this one.
inline constexpr llvm::StringLiteral SubscriptedInCallee =
    "it is subscripted in the function called here";

struct FrameVariable {
  Location Where;
  Name Spelling;
  int64_t Bytes = 0;
  /// Where its function subscripts it, where that lends it, and where the
  /// callees subscript it.
  SourceLines Subscripts, Loans, InCallees;
  CUAHEAD_FIELDS(Where, Spelling, Bytes, Subscripts, Loans, InCallees)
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
