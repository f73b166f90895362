// What the launches of each kernel pass to it.
#ifndef CUAHEAD_PROOF_LAUNCHES_H
#define CUAHEAD_PROOF_LAUNCHES_H

#include "Model/Claim.h"
#include "Proof/Effects.h"
#include "llvm/ADT/MapVector.h"
#include <deque>

namespace cuahead {

/// What is constant of one launch.
struct LaunchShape {
  std::array<std::optional<int64_t>, 3> Grid, Block;
  std::map<Name, int64_t> Arguments;
  /// By root, how far it lies past an address that an allocation could have.
  std::map<unsigned, int64_t> Offsets;
  /// Another build or instance may launch a block of another size.
  bool BlockMayVary = false;
  /// As `Instruction::Cooperative`.
  bool Cooperative = false;
  /// It is in skipped text, and nothing is known of its size.
  bool OfOtherBuild = false;

  std::optional<int64_t> blocks() const { return product(Grid); }
  std::optional<int64_t> threadsPerBlock() const { return product(Block); }
  auto operator<=>(const LaunchShape &) const = default;

private:
  static std::optional<int64_t> product(const decltype(Grid) &Sizes) {
    if (!Sizes[0] || !Sizes[1] || !Sizes[2])
      return std::nullopt;
    return static_cast<int64_t>(static_cast<uint64_t>(*Sizes[0]) * *Sizes[1] *
                                *Sizes[2]);
  }
};

using RegionPair = std::pair<Region, Region>;

/// A launch that certainly passes two pointers into one buffer, close together.
struct Collision {
  Location Where;
  /// In bytes, from the pair's first pointer to its second.
  int64_t Distance = 0;
  LaunchShape Shape;
  auto operator<=>(const Collision &) const = default;
};

struct Launches {
  /// Lesser region first. Pairs that are missing never overlap, or are both
  /// only read.
  std::map<RegionPair, Verdict> Overlaps;
  /// The same, of launches in functions that nothing calls. They count only if
  /// no launch is `Live`.
  std::map<RegionPair, Verdict> DeadOverlaps;
  bool Live = false;
  std::multimap<RegionPair, Collision> Collisions;
  std::set<LaunchShape> Shapes;
  std::set<Location> Places;
  /// Why there may be other launches.
  std::optional<Reason> Unseen;
  /// The only unseen callers are on the host.
  bool UnseenOnlyOnHost = false;
  /// A limit on work made the prover give up on some of it.
  bool Limited = false;

  void distrust(const Reason &Why) {
    if (!Unseen)
      Unseen = Why;
  }
};

/// One instance of a kernel, or a device function whose callers are not known.
struct Entry {
  const Function *Code = nullptr;
  Effects Touches;
  Launches Launched;

  /// "'in'", for messages.
  std::string describe(Region Place) const;
  /// The pairs of global regions of which one is written, the lesser first.
  std::vector<RegionPair> contestedPairs() const;
  /// Only a `Certain` overlap overrides a promise.
  Verdict sameBuffer(const RegionPair &Pair, Location Launch,
                     Location Allocation, bool Certain) const;
  Verdict untraced(Region Loose, Region Other, Location Launch) const;
};

/// Whether the launch at that position gives the two slices that the kernel
/// stays within.
bool areApartSlices(const Function &Launcher, size_t Position,
                    const Entry &Kernel, const RegionPair &Pair);

/// Why the event, on the host, leaves the launches of every kernel unknown.
std::optional<Reason> whyUnfollowable(Event What, Name Cause, Location Where);

using LaunchesByKernel = llvm::MapVector<const Entry *, Launches>;

/// Entries by their function in the host's module of its unit.
class Entries {
public:
  /// Runs the units' kernels, `Jobs` at a time.
  Entries(const Linker &Links, llvm::ArrayRef<const Summary *> Units,
          unsigned Jobs);

  Entry &operator[](const Function &Code);
  /// Like `[]`, but a new entry's effects wait for `runQueued`.
  Entry &queue(const Function &Code);
  /// Finds the effects of the queued entries, `Jobs` at a time.
  void runQueued();

  std::deque<Entry> All;

private:
  const Linker &Links;
  unsigned Jobs;
  std::vector<Entry *> Queued;
  std::map<std::pair<const Summary *, Name>, std::vector<Entry *>> Known;
  /// By unit, instance and number of roots.
  std::map<std::tuple<const Summary *, Name, size_t>, Effects> Prepared;
};

struct ProgramOutline;

void distrustAll(const ProgramOutline &Outline, Entries &Kernels,
                 LaunchesByKernel &Found, const Reason &Why);

/// The two provers, each of which is sound alone. The first runs the program in
/// order from `main`, and the second summarises its functions.
LaunchesByKernel runLaunches(const ProgramOutline &Outline, const Linker &Links,
                             Entries &Kernels);
LaunchesByKernel summarizeLaunches(const ProgramOutline &Outline,
                                   const Linker &Links, Entries &Kernels);
/// Runs each function that holds a launch alone. Only the shapes and the
/// collisions hold.
LaunchesByKernel runLaunchersAlone(const ProgramOutline &Outline,
                                   const Linker &Links, Entries &Kernels);

/// Adds the program's launches to `Kernels`, with the best that either prover
/// says of them.
void findLaunches(const Program &Linked, const Linker &Links, Entries &Kernels);

} // namespace cuahead

#endif
