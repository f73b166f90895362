#include "Rules/Prefetch/Payoff.h"
#include "Rules/Loops/Trips.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace {

/// Below this, a pipeline's first batch and its remainder eat the gain.
constexpr int64_t FewestDeepTrips = 32;
constexpr int64_t FewestTrips = 4;
/// Up to this, a scheduler has one warp, and even a cached load stalls it.
constexpr int64_t FewThreads = 16384;
/// Operations in the unrolled batch.
constexpr int64_t LargestBatch = 2048;
/// Above this, an iteration's own work hides its loads.
constexpr int64_t HeaviestBody = 256;

class Estimate {
public:
  Estimate(const Candidate &Offered, const LoopDraft &Drafted,
           const LoopFreedom &Freedom, bool Verified)
      : Offered(Offered), Drafted(Drafted), Freedom(Freedom),
        Verified(Verified),
        Proved(sizeOf(Offered.Runners, Drafted.Architecture)),
        Size(Offered.Expected.size(Proved)), Trips(tripsOf(Offered, Drafted)),
        Short(Trips.Exactly
                  ? Trips.Exactly < FewestDeepTrips
                  : Trips.AtMost > 1 && Trips.AtMost < FewestDeepTrips),
        Spare(Size.Fills == Fill::Sparse || Size.Fills == Fill::Mixed) {}

  Payoff intoRegisters() {
    // Wide loads pay in a full launch too. A bound that is loaded is often
    // small.
    bool OwnRuns =
        (Trips.Exactly || !Drafted.Extent.hasFactor(isUnknown)) && !Short &&
        any_of(Freedom.Widenable,
               [&](unsigned Index) {
                 const Stream &Load = Drafted.Streams[Index];
                 return !Load.Broadcast && !slides(Load.Line, Load.Size);
               }) &&
        suitsPipeline();
    bool Deep = (Spare || (OwnRuns && Trips.Exactly)) && !Short;
    bool Asked = Offered.Asked.AllLoops || Offered.Asked.Distance ||
                 Offered.Offer->Comments.Distance;
    Result = {false,
              (Deep || OwnRuns || Asked) && suitsPipeline() ? pipeline()
                                                            : batch(Deep),
              "", Deep};
    if (Freedom.Batchable.empty())
      Result.How = pipeline();
    if (Freedom.Votes ||
        (Freedom.Meets && Size.Fills == Fill::Unknown && suitsPipeline()))
      return acrossBarriers();
    if (std::optional<std::string> Why = whyNever())
      return no(*Why);
    if (Deep && Size.Threads > FewThreads &&
        all_of(Freedom.Pipeable.empty() ? Freedom.Batchable : Freedom.Pipeable,
               [&](unsigned Index) {
                 return Drafted.Streams[Index].Broadcast &&
                        !Drafted.Streams[Index].Cold;
               }) &&
        Freedom.Tests.empty())
      return no(Cached);
    if (!Freedom.Tests.empty() && !Freedom.Held && !Drafted.Strided &&
        Drafted.Ragged)
      return no("its trips depend on data, and may be too few to repay a test "
                "for overlap");
    if (Deep && Size.Fills != Fill::Sparse)
      spendOccupancy();
    if (Deep || OwnRuns)
      return yes(Spare ? tooFew()
                       : "each thread walks its own run of memory, which wide "
                         "loads read faster");
    if (Result.How.Into == PrefetchInto::Registers && !Asked)
      return no(Short ? shortness()
                      : "only a deep pipeline suits it, and no launch is known "
                        "to have threads to spare");
    if (Freedom.Meets)
      return no(Size.Fills == Fill::Full ? Enough
                : Short ? shortness()
                        : "only a pipeline would gain across its barriers, and "
                          "its body does not suit one");
    if (Short && Drafted.Step.asConstant() &&
        (Drafted.Extent.asConstant() || !Freedom.Stalls))
      return no(shortness() + ", and nvcc may unroll it");
    // nvcc's own unrolling has no guards, and beats a batch.
    if (Drafted.Step.asConstant() && Freedom.Tests.empty())
      return no("its step is constant and no store is in the way, so nvcc can "
                "batch its loads");
    if (!Drafted.Strided && !Drafted.Irregular && !Freedom.Stalls)
      return no("nvcc batches the loads of so plain a loop");
    if (!Spare && !Freedom.Held &&
        none_of(Freedom.Batchable,
                [&](unsigned Index) { return Drafted.Streams[Index].Cold; }))
      return no(Cached);
    if (gridFitsLoop(Offered, Drafted))
      return no("its launches work out their grids, so a thread may make only "
                "one trip");
    return yes("each trip waits for its loads before the next one starts");
  }

  Payoff intoCache() {
    Result = {false, {PrefetchInto::L2, 4}, "", true};
    if (std::optional<std::string> Why = whyNever())
      return no(*Why);
    if (Short)
      return no(shortness());
    if (Size.Fills == Fill::Full || Size.Fills == Fill::Mixed)
      return no(Enough);
    if (Offered.Expected.Source && !Trips.Exactly &&
        Offered.Asked.Into == PrefetchInto::Auto)
      return no("prefetch instructions pay only in a long loop, and the "
                "profile does not tell its trips");
    if (!Drafted.Irregular)
      return no("ptxas batches the loads of so plain a body, and prefetch "
                "instructions would hinder it");
    if (Size.Fills == Fill::Unknown && Offered.Asked.Into == PrefetchInto::Auto)
      return no("prefetch instructions pay only in a launch of few threads, "
                "and its size is not known");
    return yes(Spare ? tooFew() : "ptxas cannot batch the loads of this body");
  }

private:
  static constexpr const char *Enough =
      "its launch has enough threads to hide the latency of a load";

  static constexpr const char *Hidden =
      "the work of one iteration hides its loads";

  static constexpr const char *Cached =
      "other threads read the same memory, so a cache is likely to hold it";

  Payoff no(std::string Because) {
    Result.Because = std::move(Because);
    return Result;
  }
  Payoff yes(std::string Because) {
    Result.Gains = true;
    return no(std::move(Because));
  }

  void onlyUpTo(int64_t Threads) {
    Result.When = "cuahead::launched_threads() <= " + std::to_string(Threads);
  }

  /// A kernel's forms share its registers. A pipeline makes up for the threads
  /// that it takes from a large launch, unless each load waits for another.
  /// That one must fit the spare registers, and is for small launches alone.
  void spendOccupancy() {
    if (Size.Fills == Fill::Mixed &&
        Result.How.Into == PrefetchInto::Registers && !Result.How.Wide &&
        !Freedom.Meets && wordsOf(Freedom.Pipeable) == 1 &&
        Drafted.Streams[*Freedom.Pipeable.begin()].Gather) {
      onlyUpTo(Size.On.sparseLimit());
      Result.Shortest = 8;
    } else {
      Result.ThreadsToKeep = 0.5;
    }
  }

  /// All the warps of a block wait for their loads at once.
  Payoff acrossBarriers() {
    bool Heavy = Drafted.Work > HeaviestBody;
    Result.How = {PrefetchInto::Registers, Heavy ? 1U : 4U};
    Result.Shortest = Heavy ? 1 : 2;
    if (Short)
      return no(shortness());
    if (std::optional<std::string> Why =
            whyProfiledLoopIsShort(Offered, Drafted))
      return no(*Why);
    if (Drafted.Work > LargestBatch)
      return no(Hidden);
    if (Size.Fills == Fill::Full)
      return no(Enough);
    if (Freedom.Votes && !Heavy && Size.Fills != Fill::Sparse)
      return no("a test for overlap across its block would cost a large launch "
                "more than it gains");
    if (!Freedom.Votes)
      onlyUpTo(Size.On.sparseLimit() / 2);
    return yes("its barriers make the whole block wait for each load");
  }

  std::string tooFew() const {
    return Size.Fills == Fill::Mixed ? "one of its launches has too few "
                                       "threads to hide the latency of a load"
                                     : formatv("its {0} threads are too few to "
                                               "hide the latency of a load",
                                               *Size.Threads)
                                           .str();
  }

  std::string shortness() const {
    return formatv(
        "it makes {0} {1} trip{2}", Trips.Exactly ? "only" : "at most",
        std::max<int64_t>(*Trips.AtMost, 0), Trips.AtMost == 1 ? "" : "s");
  }

  std::optional<std::string> whyNever() const {
    if (Short && Trips.AtMost < FewestTrips)
      return shortness();
    if (Drafted.Work > HeaviestBody)
      return Hidden;
    return whyProfiledLoopIsShort(Offered, Drafted);
  }

  /// The helper must carry all that a batch would, and read well.
  bool suitsPipeline() const {
    return !Freedom.Pipeable.empty() && Freedom.Tests.empty() &&
           Drafted.Continues.empty() &&
           count_if(Freedom.Pipeable, [&](unsigned Index) {
             return Drafted.Streams[Index].guarded();
           }) <= 1;
  }

  int64_t wordsOf(const std::set<unsigned> &Streams) const {
    int64_t Words = 0;
    for (unsigned Index : Streams)
      Words += divideCeil(Drafted.Streams[Index].Size, 4);
    return Words;
  }

  /// `Live` batches hold so many words each.
  unsigned fit(unsigned Distance, int64_t Words, int64_t Live) const {
    int64_t Registers = Size.Fills == Fill::Sparse ? 512
                        : Spare || Live > 1        ? 64
                                                   : 16;
    // With no ptxas to count them, stay well inside what the block allows.
    if (!Verified)
      Registers = std::min(Registers, registersAllowed(Proved) / 2);
    while (Distance > 2 && (Live * Distance * Words > Registers ||
                            Distance * Drafted.Work > LargestBatch ||
                            (Trips.Exactly && Distance > 4 &&
                             Distance * Live > *Trips.Exactly)))
      Distance /= 2;
    return Distance;
  }

  Prefetching pipeline() const {
    int64_t Words = wordsOf(Freedom.Pipeable);
    // A scheduler's only warp has nothing else to wait with.
    const bool Lone = Offered.Expected.Source && Size.Threads <= FewThreads;
    unsigned Distance = Freedom.Meets ? 4
                        : Size.Fills == Fill::Sparse &&
                                (Lone || !(Drafted.Irregular && Words > 1))
                            ? 32
                            : 16;
    return {PrefetchInto::Registers, fit(Distance, Words, 2),
            !Freedom.Widenable.empty()};
  }

  Prefetching batch(bool Deep) const {
    const bool SeenLong =
        Offered.Expected.Source && Trips.Exactly >= FewestDeepTrips;
    unsigned Distance = Freedom.Meets                  ? 4
                        : Deep                         ? 16
                        : Drafted.Strided && !SeenLong ? 4
                                                       : 8;
    return {PrefetchInto::Batch, fit(Distance, wordsOf(Freedom.Batchable), 1)};
  }

  const Candidate &Offered;
  const LoopDraft &Drafted;
  const LoopFreedom &Freedom;
  const bool Verified;
  const LaunchSize Proved, Size;
  const TripCount Trips;
  const bool Short, Spare;
  Payoff Result;
};

} // namespace

Payoff expectPayoff(const Candidate &Offered, const LoopDraft &Drafted,
                    const LoopFreedom &Freedom, bool IntoRegisters,
                    bool Verified) {
  Estimate Guess(Offered, Drafted, Freedom, Verified);
  return IntoRegisters ? Guess.intoRegisters() : Guess.intoCache();
}

} // namespace cuahead
