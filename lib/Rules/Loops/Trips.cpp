#include "Rules/Loops/Trips.h"

using namespace llvm;

namespace cuahead {

static std::optional<int64_t> tripsOf(const Candidate &Offered,
                                      const LoopText &Drafted,
                                      const Polynomial &Range) {
  auto At = [&](const LaunchShape &Launch, bool Own) -> std::optional<int64_t> {
    auto ValueOf = [&](const Factor &Unknown) -> std::optional<int64_t> {
      return Own || Unknown.Is != Factor::Kind::Parameter
                 ? valueAt(Launch, Unknown)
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
  if (Offered.Expected.Open)
    return std::nullopt;
  for (const auto &[Kernel, Launch] : Offered.Expected.Launches) {
    std::optional<int64_t> Trips =
        At(Launch, Kernel->Code->Where == Offered.Offer->FunctionWhere);
    if (!Trips)
      return std::nullopt;
    Most = std::max(Most, Trips);
  }
  return Most;
}

bool isUnknown(const Factor &Each) {
  return Each.Is == Factor::Kind::Opaque || Each.Is == Factor::Kind::Counter;
}

/// A start that is not known is taken to shorten the loop.
static Polynomial fromZero(Polynomial Extent) {
  std::erase_if(Extent.Terms, [](const auto &Term) {
    return Term.second < 0 && any_of(Term.first, isUnknown);
  });
  return Extent;
}

TripCount tripsOf(const Candidate &Offered, const LoopText &Loop) {
  std::optional<int64_t> Trips = tripsOf(Offered, Loop, Loop.Extent);
  if (!Trips && Loop.Leftover)
    return {std::nullopt, Loop.Leftover};
  return {Trips, Trips ? Trips : tripsOf(Offered, Loop, fromZero(Loop.Extent))};
}

bool gridFitsLoop(const Candidate &Offered, const LoopText &Loop) {
  return Loop.Step.hasFactor([&](const Factor &Each) {
    return Each.Is == Factor::Kind::GridSize &&
           any_of(Offered.Expected.Launches, [&](const Outlook::Launch &Made) {
             return Offered.Expected.Source ? !tripsOf(Offered, Loop).Exactly
                                            : !Made.Shape.Grid[Each.Axis];
           });
  });
}

/// About 2 us of a launch go to starting and ending it.
static std::optional<std::string> whyTooBrief(const Outlook &Expected) {
  constexpr double BriefNanoseconds = 3500;
  if (Expected.Usual->nanosecondsEach() >= BriefNanoseconds)
    return std::nullopt;
  return "a launch takes only " +
         describeTime(Expected.Usual->nanosecondsEach()) +
         ", too little for many trips";
}

std::optional<std::string> whyProfiledLoopIsShort(const Candidate &Offered,
                                                  const LoopText &Loop) {
  constexpr double BriefNanoseconds = 5000;
  const Outlook &Expected = Offered.Expected;
  if (!Expected.Source)
    return std::nullopt;
  if (std::optional<std::string> Why = whyTooBrief(Expected);
      Why || tripsOf(Offered, Loop).Exactly)
    return Why;
  if (double Lifetime = Expected.blockNanoseconds();
      Lifetime < BriefNanoseconds)
    return "a thread runs for only " + describeTime(Lifetime) +
           ", too little for many trips";
  if (Loop.Subordinate || gridFitsLoop(Offered, Loop))
    return "the profile does not tell its trips, and such a loop often makes "
           "few";
  return std::nullopt;
}

bool isSeenToBeShort(const Candidate &Offered, const LoopText &Loop) {
  constexpr int64_t FewestTrips = 3;
  return Offered.Expected.Source &&
         (whyTooBrief(Offered.Expected) ||
          tripsOf(Offered, Loop).Exactly.value_or(FewestTrips) < FewestTrips);
}

bool relyOnBound(Candidate &Offered, const LoopText &Loop,
                 const Proof &Prover) {
  for (const Claim &Needed : Loop.BoundClaims)
    if (Answer Bound = Prover.decide(Needed); !Offered.relyOn(Bound)) {
      Bound.Reasons.front().Text.insert(0, "its bound may change: ");
      Offered.leave(Bound.Reasons);
      return false;
    }
  return true;
}

} // namespace cuahead
