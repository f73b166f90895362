#include "Plan/Loops.h"
#include "Plan/LoopEdits.h"
#include "Plan/Payoff.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace {

/// For each stream, whether it may run ahead in one of the two ways.
using Answers = std::vector<Answer>;

Answer refusal(const Reason &Why) { return {{Standing::Refuted, {Why}}}; }

std::optional<Reason> whyNoBatches(const Candidate &Loop, const Proof &Prover) {
  const struct Loop &Shape = *Loop.Offer->Shape;
  if (Shape.Unbatchable)
    return Shape.Unbatchable;
  if (const Reason *Exit = Prover.eventInLoop(Loop.Offer->Where, {Event::Exit}))
    return *Exit;
  const Reason *Barrier =
      Prover.eventInLoop(Loop.Offer->Where, {Event::Barrier});
  if (Barrier && !Shape.Uniform)
    return Reason{Barrier->Where,
                  Barrier->Text + ", and their trip counts may differ"};
  return std::nullopt;
}

Answers ask(const Candidate &Loop, const Proof &Prover, bool IntoRegisters) {
  Location Where = Loop.Offer->Where;
  std::optional<Reason> Whole =
      IntoRegisters ? whyNoBatches(Loop, Prover) : std::nullopt;
  Answers All;
  for (const Stream &Load : Loop.Offer->Shape->Streams) {
    Answer &Result = All.emplace_back();
    if (const std::optional<Reason> &Own =
            IntoRegisters ? Load.Unmovable : Load.Unfetchable;
        Whole || Own) {
      Result = refusal(Whole ? *Whole : *Own);
    } else {
      Result =
          Prover.decide({IntoRegisters ? ClaimKind::Stable : ClaimKind::Global,
                         Where, Load.Site});
      if (IntoRegisters || Load.Gather)
        for (Location Input : Load.Inputs)
          Result &= Prover.decide({ClaimKind::Stable, Where, Input});
      if (const Reason *Exit = Prover.eventInLoop(Where, {Event::Exit});
          Exit && Load.Gather)
        Result &= refusal(*Exit);
    }
    if (!Result.holds() && !Whole)
      Result.Reasons.front().Text.insert(0, "'" + Load.Spelling +
                                                "' cannot run ahead: ");
  }
  return All;
}

std::set<unsigned> holding(const Answers &All) {
  std::set<unsigned> Held;
  for (auto [Index, Result] : enumerate(All))
    if (Result.holds())
      Held.insert(Index);
  return Held;
}

/// The refusal that is nearest to being lifted.
Answer mildest(const Answers &All, Location Loop) {
  std::optional<Answer> Best;
  for (const Answer &Result : All)
    if (!Result.holds() && (!Best || Result.WantsPromise > Best->WantsPromise))
      Best = Result;
  return Best.value_or(refusal(
      {Loop,
       "the body uses a variable that would advance ahead with the loads"}));
}

void write(Candidate &Loop, Prefetching How) {
  const struct Loop &Shape = *Loop.Offer->Shape;
  bool IntoRegisters = How.Into == PrefetchInto::Registers;
  const std::set<unsigned> &Streams =
      IntoRegisters ? Loop.Freedom.Movable : Loop.Freedom.Fetchable;
  std::set<unsigned> Wide;
  std::vector<std::string> Spellings;
  for (unsigned Index : Streams) {
    Spellings.push_back("'" + Shape.Streams[Index].Spelling + "'");
    if (How.Wide && Loop.Freedom.Widenable.contains(Index) &&
        How.Distance * Shape.Streams[Index].Size % 8 == 0)
      Wide.insert(Index);
  }
  How.Wide = !Wide.empty();
  Loop.Report.Strategy = How;
  Loop.rewrite(formatv("prefetch {0} into {1}, {2} iteration{3} ahead{4}",
                       join(Spellings, ", "),
                       IntoRegisters ? "registers" : spelling(How.Into).upper(),
                       How.Distance, How.Distance == 1 ? "" : "s",
                       How.Wide ? ", with wide loads" : ""),
               IntoRegisters
                   ? loadIntoRegisters(Shape, Streams, Wide, How.Distance)
                   : fetchIntoCache(Shape, Streams, How));
}

/// A wide load takes its element's address, and may skip iterations' turns.
std::set<unsigned> widenable(const Candidate &Loop, const Edits &Others) {
  const struct Loop &Shape = *Loop.Offer->Shape;
  std::set<unsigned> Found;
  for (unsigned Index : Loop.Freedom.Movable) {
    const Stream &Load = Shape.Streams[Index];
    if (!Load.Walkers.empty() || Loop.Freedom.Meets)
      return {};
    if (Load.Contiguous && none_of(Others, [&](const Edit &Change) {
          return Load.Uses.front().contains(Change.Range);
        }))
      Found.insert(Index);
  }
  return Found;
}

} // namespace

void decideLoop(Candidate &Loop, const Proof &Prover, const Edits &Others) {
  const Proposal &Offer = *Loop.Offer;
  for (const Claim &Needed : Offer.Claims)
    if (Answer Bound = Prover.decide(Needed); !Loop.rest(Bound)) {
      Bound.Reasons.front().Text.insert(0, "its bound may change: ");
      return Loop.leave(Bound.Reasons);
    }
  Answers Moving = ask(Loop, Prover, true), Fetching = ask(Loop, Prover, false);
  LoopFreedom &Freedom = Loop.Freedom;
  Freedom.Movable = streamsToMove(*Offer.Shape, holding(Moving));
  Freedom.Fetchable = streamsToFetch(*Offer.Shape, holding(Fetching));
  Freedom.Meets = Prover.eventInLoop(Offer.Where, {Event::Barrier});
  Freedom.Widenable = widenable(Loop, Others);
  Loop.Report.CanUseRegisters = !Freedom.Movable.empty();
  Loop.Report.CanUseCache = !Freedom.Fetchable.empty();
  Loop.Report.CanWiden = !Freedom.Widenable.empty();

  std::optional<Prefetching> Given =
      Loop.Chosen ? Loop.Chosen->Strategy : std::nullopt;
  PrefetchInto Into = Given && Given->Into != PrefetchInto::Auto
                          ? Given->Into
                          : Loop.Asked.Into;
  bool IntoRegisters =
      Into == PrefetchInto::Registers ||
      (Into == PrefetchInto::Auto &&
       (Loop.Report.CanUseRegisters || !Loop.Report.CanUseCache));
  const std::set<unsigned> &Streams =
      IntoRegisters ? Freedom.Movable : Freedom.Fetchable;
  const Answers &Asked = IntoRegisters ? Moving : Fetching;
  if (Streams.empty())
    return void(Loop.rest(mildest(Asked, Offer.Where)));

  Payoff Expected = expectPayoff(Loop, IntoRegisters);
  bool Wanted = Loop.Chosen || Loop.Asked.AllLoops || Offer.Comments.Distance;
  if (!Expected.Gains && !Wanted) {
    if (IntoRegisters || Into != PrefetchInto::Auto)
      return Loop.leave(Expected.Because);
    Answer Why = mildest(Moving, Offer.Where);
    Why.Reasons.push_back({Offer.Where, Expected.Because});
    return void(Loop.rest(Why));
  }

  for (auto [Index, Result] : enumerate(Asked))
    if (Streams.contains(Index))
      Loop.rest(Result);
  if (!Wanted)
    Loop.Report.Notes.push_back({Offer.Where, Expected.Because});
  for (const Answer &Result : Asked)
    if (!Result.holds())
      Loop.Report.Notes.push_back(Result.Reasons.front());
  Prefetching How = Given.value_or(Expected.How);
  How.Into = Into == PrefetchInto::Auto ? Expected.How.Into : Into;
  std::optional<unsigned> Distance =
      Offer.Comments.Distance    ? Offer.Comments.Distance
      : Given && Given->Distance ? Given->Distance
                                 : Loop.Asked.Distance;
  How.Distance = Distance.value_or(Expected.How.Distance);
  Loop.Guessed = !Distance && !Wanted;
  write(Loop, How);
}

void shortenLoop(Candidate &Loop, const std::string &Why) {
  Prefetching How = *Loop.Report.Strategy;
  std::string Note = formatv("at distance {0}, {1}", How.Distance, Why);
  if (How.Into != PrefetchInto::Registers ||
      How.Distance <= (Loop.Guessed ? 4 : 2))
    return Loop.leave(Note);
  Loop.Report.Notes.push_back({Loop.Report.Where, Note});
  How.Distance = bit_floor(How.Distance - 1);
  write(Loop, How);
}

} // namespace cuahead
