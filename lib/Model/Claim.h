// The questions that rules ask of the proof, and its answers.
#ifndef CUAHEAD_MODEL_CLAIM_H
#define CUAHEAD_MODEL_CLAIM_H

#include "Model/Location.h"

namespace cuahead {

enum class ClaimKind : uint8_t {
  /// Kernel `Owner` may declare its parameter `Subject` restrict.
  Unaliased,
  /// The access at `Subject` is to global memory that nothing writes during
  /// the kernel.
  ReadOnly,
  /// Nothing writes what the access at `Subject` reads while loop `Owner` runs.
  Stable,
  /// The access at `Subject`, in loop `Owner`, is to global memory.
  Global,
};

struct Claim {
  ClaimKind Kind = ClaimKind::Unaliased;
  Location Owner, Subject;
  auto operator<=>(const Claim &) const = default;
  CUAHEAD_FIELDS(Kind, Owner, Subject)
};

/// From best to worst.
enum class Standing : uint8_t { Proved, Assumed, Unknown, Refuted };

struct Verdict {
  Standing Result = Standing::Proved;
  /// The first is the cause; the others locate its parts.
  std::vector<Reason> Reasons;

  bool holds() const { return Result <= Standing::Assumed; }
  /// Keeps the worse of the two.
  Verdict &operator&=(const Verdict &Other) {
    if (Other.Result > Result)
      *this = Other;
    return *this;
  }
};

} // namespace cuahead

#endif
