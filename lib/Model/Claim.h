// The questions that rules ask of the proof, and its answers.
#ifndef CUAHEAD_MODEL_CLAIM_H
#define CUAHEAD_MODEL_CLAIM_H

#include "Model/Location.h"
#include "llvm/ADT/STLExtras.h"
#include <array>
#include <set>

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
  /// As Stable, but it may read the thread's own memory, which the rule
  /// answers for.
  StableOrPrivate,
  /// The accesses at `Owner` and at `Subject` share no memory.
  Apart,
};

struct Claim {
  ClaimKind Kind = ClaimKind::Unaliased;
  Location Owner, Subject;
  /// For Stable: where stores begin that the rule answers for.
  std::set<Location> Excused;
  /// For Stable: the block will meet just before the loop, and the rule answers
  /// for those stores in all of its threads.
  bool AfterBarrier = false;
  auto operator<=>(const Claim &) const = default;
  CUAHEAD_FIELDS(Kind, Owner, Subject, Excused, AfterBarrier)
};

enum class Standing : uint8_t { Proved, Assumed, Unknown, Refuted };

inline bool isWorse(Standing First, Standing Second) {
  static constexpr std::array BestFirst = {Standing::Proved, Standing::Assumed,
                                           Standing::Unknown,
                                           Standing::Refuted};
  return llvm::find(BestFirst, First) > llvm::find(BestFirst, Second);
}

struct Verdict {
  Standing Result = Standing::Proved;
  /// The first is the cause; the others locate its parts.
  std::vector<Reason> Reasons;

  bool holds() const { return isWorse(Standing::Unknown, Result); }
  /// Keeps the worse of the two.
  Verdict &operator&=(const Verdict &Other) {
    if (isWorse(Other.Result, Result))
      *this = Other;
    return *this;
  }
};

} // namespace cuahead

#endif
