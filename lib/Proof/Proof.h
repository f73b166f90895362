// Merges summaries, and gives each claim a verdict. docs/soundness.md has the
// argument.
#ifndef CUAHEAD_PROOF_PROOF_H
#define CUAHEAD_PROOF_PROOF_H

#include "Proof/Launches.h"
#include <functional>

namespace cuahead {

/// A verdict, and whether the user's promise about launches would settle it.
struct Answer : Verdict {
  bool WantsPromise = false;

  Answer &operator&=(const Answer &Other) {
    if (isWorse(Other.Result, Result) ||
        (Other.Result == Result && WantsPromise))
      *this = Other;
    return *this;
  }
};

inline Answer refuted(Reason Why) {
  return {{Standing::Refuted, {std::move(Why)}}};
}

enum class ParameterUse : uint8_t { Unused, Read, Written };

class Proof {
public:
  /// `IsPromised` says whether the user vouches for a kernel's unseen launches.
  Proof(llvm::ArrayRef<const Summary *> Units, Outsiders Beyond,
        llvm::function_ref<bool(const Function &)> IsPromised, unsigned Jobs);

  void promiseAll();

  Answer decide(const Claim &Asked) const;
  ParameterUse useOf(Location Kernel, Location Parameter) const;

  /// The kernels, and the device functions with unknown callers, that run the
  /// function defined at `Where`.
  llvm::ArrayRef<const Entry *> reaching(Location Where) const;
  /// The first of the events that the loop holds.
  const Reason *eventInLoop(Location Loop,
                            std::initializer_list<Event> Kinds) const;
  /// A write of the loop's, other than the stores that begin at `Known`.
  std::optional<Reason> otherWriteIn(Location Loop,
                                     const std::set<Location> &Known) const;
  /// That the access at `Site` is to no shared or local memory that the loop
  /// reads.
  Answer missesOwnMemory(Location Loop, Location Site) const;
  /// Whether the loop's only barrier is `__syncthreads`.
  bool meetsOnlyAsBlock(Location Loop) const;
  /// Why it may matter, before or after the loop, which thread made each of its
  /// accesses.
  std::optional<Reason> contactAround(Location Loop) const;
  /// Why nvcc may move such an access across a new barrier beside the loop.
  std::optional<Reason> restrictAround(Location Loop) const;
  const std::deque<Entry> &entries() const { return Kernels.All; }
  const Linker &links() const { return Links; }

private:
  void addDeviceEntries(llvm::ArrayRef<const Summary *> Units);
  Answer disjoint(const Entry &Kernel, Region First, Region Second) const;
  /// The same, or the author's `__restrict__` says so.
  Answer separate(const Entry &Kernel, Region First, Region Second) const;
  /// `Stable` is the claim about a loop that this serves, if any.
  Answer unwritten(const Entry &Kernel, Region Place, const Activity &During,
                   const Claim *Stable = nullptr) const;
  Answer apart(const Entry &Kernel, const Claim &Asked) const;
  Answer unaliased(const Entry &Kernel, Region Parameter) const;
  Answer decideSite(const Entry &Kernel, const Claim &Asked) const;

  /// Copies share what is slow to build.
  std::shared_ptr<Linker> OwnLinks;
  std::shared_ptr<Entries> OwnKernels;
  Linker &Links;
  Entries &Kernels;
  std::set<const Entry *> Promised;
  /// By each function, loop and access that they reach.
  std::map<Location, std::vector<const Entry *>> ByFunction, ByLoop, BySite;
};

} // namespace cuahead

#endif
