#include "Rules/Prefetch/Payoff.h"
#include "Rules/Occupancy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

/// Below this, the first batch's latency and the remainder eat the gain.
static constexpr int64_t FewestTrips = 32;
/// Operations in the unrolled batch.
static constexpr int64_t LargestBatch = 2048;
/// Above this, an iteration's own work hides its loads.
static constexpr int64_t HeaviestBody = 256;

/// Those of the first thread, at the launch that has most.
static std::optional<int64_t> tripsOf(const Candidate &Offered,
                                      const LoopDraft &Drafted,
                                      const Polynomial &Range) {
  auto At = [&](const LaunchShape &Launch, bool Own) -> std::optional<int64_t> {
    auto ValueOf = [&](const Factor &Unknown) -> std::optional<int64_t> {
      using enum Factor::Kind;
      if (Unknown.Is == ThreadIndex || Unknown.Is == BlockIndex)
        return 0;
      if (Unknown.Is == BlockSize || Unknown.Is == GridSize)
        return (Unknown.Is == BlockSize ? Launch.Block
                                        : Launch.Grid)[Unknown.Axis];
      auto Given = Launch.Arguments.find(Unknown.Spelling);
      return Own && Unknown.Is == Parameter && Given != Launch.Arguments.end()
                 ? std::optional(Given->second)
                 : std::nullopt;
    };
    std::optional<int64_t> Extent = Range.evaluate(ValueOf),
                           Step = Drafted.Step.evaluate(ValueOf);
    return Extent && Step > 0
               ? std::optional(*Extent / *Step + (*Extent % *Step > 0))
               : std::nullopt;
  };
  if (std::optional<int64_t> Fixed = At({}, false))
    return Fixed;
  std::optional<int64_t> Most;
  for (const Entry *Kernel : Offered.Runners) {
    if (Kernel->Launched.Unseen)
      return std::nullopt;
    for (const LaunchShape &Launch : Kernel->Launched.Shapes) {
      std::optional<int64_t> Trips =
          At(Launch, Kernel->Code->Where == Offered.Offer->FunctionWhere);
      if (!Trips)
        return std::nullopt;
      Most = std::max(Most, Trips);
    }
  }
  return Most;
}

/// No launch tells its value.
static bool isUnknown(const Factor &Each) {
  return Each.Is == Factor::Kind::Opaque || Each.Is == Factor::Kind::Counter;
}

/// A start that is not known is taken to shorten the loop.
static Polynomial fromZero(Polynomial Extent) {
  std::erase_if(Extent.Terms, [](const auto &Term) {
    return Term.second < 0 && any_of(Term.first, isUnknown);
  });
  return Extent;
}

static Prefetching batchFor(const LoopDraft &Drafted,
                            const LoopFreedom &Freedom, const LaunchSize &Size,
                            std::optional<int64_t> Trips, bool Verified) {
  int64_t Words = 0;
  for (unsigned Index : Freedom.Movable)
    Words += divideCeil(Drafted.Streams[Index].Size, 4);
  bool Sparse = Size.Fills == Fill::Sparse;
  // Two batches are live at once.
  int64_t Registers = Sparse ? 512 : 64;
  // With no ptxas to count them, stay well inside what the block allows.
  if (!Verified)
    Registers = std::min(Registers, registersAllowed(Size) / 2);
  unsigned Distance = Freedom.Meets                                 ? 4
                      : Sparse && !(Drafted.Irregular && Words > 1) ? 32
                                                                    : 16;
  while (Distance > 2 && (2 * Distance * Words > Registers ||
                          Distance * Drafted.Work > LargestBatch ||
                          (Trips && Distance > 4 && Distance * 2 > *Trips)))
    Distance /= 2;
  return {PrefetchInto::Registers, Distance, !Freedom.Widenable.empty()};
}

Payoff expectPayoff(const Candidate &Offered, const LoopDraft &Drafted,
                    const LoopFreedom &Freedom, bool IntoRegisters,
                    bool Verified) {
  LaunchSize Size = sizeOf(Offered.Runners);
  std::optional<int64_t> Trips = tripsOf(Offered, Drafted, Drafted.Extent),
                         MostTrips = Trips ? Trips
                                           : tripsOf(Offered, Drafted,
                                                     fromZero(Drafted.Extent));
  Prefetching How = IntoRegisters
                        ? batchFor(Drafted, Freedom, Size, Trips, Verified)
                        : Prefetching{PrefetchInto::L2, 4};
  auto No = [&](std::string Because) {
    return Payoff{false, How, std::move(Because)};
  };
  auto Yes = [&](std::string Because) {
    return Payoff{true, How, std::move(Because)};
  };
  std::string Few =
      formatv("its {0} threads are too few to hide the latency of a load",
              Size.Threads.value_or(0));

  if (Trips && *Trips < FewestTrips)
    return No(formatv("it makes only {0} trips", std::max<int64_t>(*Trips, 0)));
  if (MostTrips > 1 && MostTrips < FewestTrips)
    return No(formatv("it makes at most {0} trips", *MostTrips));
  if (Drafted.Work > HeaviestBody)
    return No("the work of one iteration hides its loads");
  if (IntoRegisters && How.Wide &&
      any_of(Freedom.Movable,
             [&](unsigned Index) {
               return Drafted.Streams[Index].Contiguous &&
                      !Drafted.Streams[Index].Broadcast;
             }) &&
      (Trips || Size.Fills == Fill::Sparse ||
       !Drafted.Extent.hasFactor(isUnknown)))
    return Yes("each thread walks its own run of memory, which wide loads read "
               "faster");
  if (Size.Fills == Fill::Full)
    return No("its launch has enough threads to hide the latency of a load");
  if (!IntoRegisters) {
    if (!Drafted.Irregular)
      return No("ptxas batches the loads of so plain a body, and prefetch "
                "instructions would hinder it");
    if (Size.Fills == Fill::Unknown && Offered.Asked.Into == PrefetchInto::Auto)
      return No("prefetch instructions pay only in a launch of few threads, "
                "and its size is not known");
    return Yes(Size.Fills == Fill::Sparse
                   ? Few
                   : "ptxas cannot batch the loads of this body");
  }
  if (Size.Fills == Fill::Sparse)
    return Yes(Few);
  if (Freedom.Meets)
    return No("its launch size is not known, and a tiled loop gains only in a "
              "launch of few threads");
  return Yes(
      "its launch may have too few threads to hide the latency of a load");
}

} // namespace cuahead
