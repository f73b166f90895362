// Decides whether and how a loop is prefetched.
#include "Rules/Merge.h"
#include "Rules/Prefetch/Edits.h"
#include "Rules/Prefetch/Payoff.h"
#include "Rules/Prefetch/Prefetch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

namespace {

/// For each stream, whether it may run ahead in one of the two ways.
using Answers = std::vector<Answer>;

Answer refusal(const Reason &Why) { return {{Standing::Refuted, {Why}}}; }

std::optional<Reason> whyNoBatches(const LoopDraft &Drafted, Location Where,
                                   const Proof &Prover) {
  if (const Reason *Exit = Prover.eventInLoop(Where, {Event::Exit}))
    return *Exit;
  if (Drafted.Unbatchable)
    return Drafted.Unbatchable;
  const Reason *Barrier = Prover.eventInLoop(Where, {Event::Barrier});
  if (Barrier && !Drafted.Uniform)
    return Reason{Barrier->Where,
                  Barrier->Text + ", and their trip counts may differ"};
  return std::nullopt;
}

Answers ask(const LoopDraft &Drafted, Location Where, const Proof &Prover,
            bool IntoRegisters) {
  std::optional<Reason> Whole =
      IntoRegisters ? whyNoBatches(Drafted, Where, Prover) : std::nullopt;
  Answers All;
  for (const Stream &Load : Drafted.Streams) {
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

/// A wide load takes its element's address, and may skip iterations' turns.
std::set<unsigned> widenable(const LoopDraft &Drafted,
                             const LoopFreedom &Freedom, const Edits &Others) {
  std::set<unsigned> Found;
  for (unsigned Index : Freedom.Movable) {
    const Stream &Load = Drafted.Streams[Index];
    if (!Load.Walkers.empty() || Freedom.Meets)
      return {};
    if (Load.Contiguous && none_of(Others, [&](const Edit &Change) {
          return Load.Uses.front().contains(Change.Range);
        }))
      Found.insert(Index);
  }
  return Found;
}

/// A loop that is to be prefetched, at a distance that may yet shrink.
struct Decision {
  LoopDraft Drafted;
  LoopFreedom Freedom;
  /// The distance is a guess, and must not cost the launch threads that it
  /// needs.
  bool Guessed = false;
};

void write(Candidate &Offered, const std::shared_ptr<const Decision> &Made,
           Prefetching How);

/// Halves the distance, or else leaves the loop alone.
void shorten(Candidate &Offered, const std::shared_ptr<const Decision> &Made,
             const Reason &Why) {
  Prefetching How = *Offered.Report.Strategy;
  std::string Note = formatv("at distance {0}, {1}", How.Distance, Why.Text);
  if (How.Into != PrefetchInto::Registers ||
      How.Distance <= (Made->Guessed ? 4 : 2))
    return Offered.leave(Note);
  Offered.Report.Notes.push_back({Offered.Report.Where, Note});
  How.Distance = bit_floor(How.Distance - 1);
  write(Offered, Made, How);
}

void write(Candidate &Offered, const std::shared_ptr<const Decision> &Made,
           Prefetching How) {
  const auto &[Drafted, Freedom, Guessed] = *Made;
  bool IntoRegisters = How.Into == PrefetchInto::Registers;
  const std::set<unsigned> &Streams =
      IntoRegisters ? Freedom.Movable : Freedom.Fetchable;
  std::set<unsigned> Wide;
  std::vector<std::string> Spellings;
  Offered.RegisterBytes = 0;
  for (unsigned Index : Streams) {
    int64_t Batch = How.Distance * Drafted.Streams[Index].Size;
    Spellings.push_back("'" + Drafted.Streams[Index].Spelling + "'");
    Offered.RegisterBytes += IntoRegisters ? Batch : 0;
    if (How.Wide && Freedom.Widenable.contains(Index) && Batch % 8 == 0)
      Wide.insert(Index);
  }
  How.Wide = !Wide.empty();
  std::string Place = IntoRegisters ? "registers" : spelling(How.Into).upper();
  Offered.Report.Strategy = How;
  Offered.Report.Title =
      formatv("Prefetch this loop {0} ahead, into {1}", How.Distance, Place);
  Offered.OnCost = [Made](Candidate &Costly, const Reason &Why) {
    shorten(Costly, Made, Why);
  };
  Offered.rewrite(formatv("prefetch {0} into {1}, {2} iteration{3} ahead{4}",
                          join(Spellings, ", "), Place, How.Distance,
                          How.Distance == 1 ? "" : "s",
                          How.Wide ? ", with wide loads" : ""),
                  IntoRegisters
                      ? loadIntoRegisters(Drafted, Streams, Wide, How.Distance)
                      : fetchIntoCache(Drafted, Streams, How));
}

/// A loop that spreads over the grid may make one trip in each thread. Any
/// other keeps more loads in flight than lost threads did.
double threadsToKeep(bool SpansGrid, const LaunchSize &Size) {
  return Size.Fills == Fill::Sparse ||
                 (Size.Fills == Fill::Unknown && SpansGrid)
             ? 1
             : 0.5;
}

} // namespace

/// Figures that only guide choices may differ. The text may not.
bool mergeLoops(Draft &Into, const Draft &From) {
  auto Kept = Into.as<LoopDraft>(), Other = From.as<LoopDraft>();
  if (Kept.Streams.size() != Other.Streams.size())
    return false;
  for (auto [Mine, Theirs] : zip(Kept.Streams, Other.Streams)) {
    Theirs.Size = Mine.Size = std::max(Mine.Size, Theirs.Size);
    Theirs.Contiguous = Mine.Contiguous &= Theirs.Contiguous;
    Theirs.Broadcast = Mine.Broadcast &= Theirs.Broadcast;
    keepFirst(Mine.Unmovable, Theirs.Unmovable);
    keepFirst(Mine.Unfetchable, Theirs.Unfetchable);
    Theirs.Unmovable = Mine.Unmovable;
    Theirs.Unfetchable = Mine.Unfetchable;
    Theirs.Line = Mine.Line;
  }
  mergeClaims(Kept.BoundClaims, Other.BoundClaims);
  Other.BoundClaims = Kept.BoundClaims;
  keepFirst(Kept.Unbatchable, Other.Unbatchable);
  Other.Unbatchable = Kept.Unbatchable;
  Other.Uniform = Kept.Uniform &= Other.Uniform;
  Other.Irregular = Kept.Irregular |= Other.Irregular;
  Other.Work = Kept.Work = std::max(Kept.Work, Other.Work);
  Other.Extent = Kept.Extent;
  Other.Step = Kept.Step;
  Into = Draft::of(Kept);
  return Kept == Other;
}

void decideLoop(Candidate &Offered, const Circumstances &Given) {
  const Proposal &Offer = *Offered.Offer;
  const Proof &Prover = Given.Known.Prover;
  auto Made =
      std::make_shared<Decision>(Decision{Offer.get<Draft>()->as<LoopDraft>()});
  auto &[Drafted, Freedom, Guessed] = *Made;
  for (const Claim &Needed : Drafted.BoundClaims)
    if (Answer Bound = Prover.decide(Needed); !Offered.relyOn(Bound)) {
      Bound.Reasons.front().Text.insert(0, "its bound may change: ");
      return Offered.leave(Bound.Reasons);
    }
  Answers Moving = ask(Drafted, Offer.Where, Prover, true),
          Fetching = ask(Drafted, Offer.Where, Prover, false);
  Freedom.Movable = streamsToMove(Drafted, holding(Moving));
  Freedom.Fetchable = streamsToFetch(Drafted, holding(Fetching));
  Freedom.Meets = Prover.eventInLoop(Offer.Where, {Event::Barrier});
  Freedom.Widenable = widenable(Drafted, Freedom, Given.Others);
  Offered.Report.Tunable =
      !Freedom.Movable.empty() || !Freedom.Fetchable.empty();

  std::optional<Prefetching> Chosen =
      Offered.Chosen ? Offered.Chosen->Strategy : std::nullopt;
  PrefetchInto Into = Chosen && Chosen->Into != PrefetchInto::Auto
                          ? Chosen->Into
                          : Offered.Asked.Into;
  bool IntoRegisters =
      Into == PrefetchInto::Registers ||
      (Into == PrefetchInto::Auto &&
       (!Freedom.Movable.empty() || Freedom.Fetchable.empty()));
  const std::set<unsigned> &Streams =
      IntoRegisters ? Freedom.Movable : Freedom.Fetchable;
  const Answers &Asked = IntoRegisters ? Moving : Fetching;
  if (Streams.empty())
    return void(Offered.relyOn(mildest(Asked, Offer.Where)));

  Payoff Expected =
      expectPayoff(Offered, Drafted, Freedom, IntoRegisters, Given.Verified);
  bool Wanted =
      Offered.Chosen || Offered.Asked.AllLoops || Offer.Comments.Distance;
  if (!Expected.Gains && !Wanted) {
    if (IntoRegisters || Into != PrefetchInto::Auto)
      return Offered.leave(Expected.Because);
    Answer Why = mildest(Moving, Offer.Where);
    Why.Reasons.push_back({Offer.Where, Expected.Because});
    return void(Offered.relyOn(Why));
  }

  for (auto [Index, Result] : enumerate(Asked))
    if (Streams.contains(Index))
      Offered.relyOn(Result);
  if (!Wanted)
    Offered.Report.Notes.push_back({Offer.Where, Expected.Because});
  for (const Answer &Result : Asked)
    if (!Result.holds())
      Offered.Report.Notes.push_back(Result.Reasons.front());
  Prefetching How = Chosen.value_or(Expected.How);
  How.Into = Into == PrefetchInto::Auto ? Expected.How.Into : Into;
  std::optional<unsigned> Distance =
      Offer.Comments.Distance      ? Offer.Comments.Distance
      : Chosen && Chosen->Distance ? Chosen->Distance
                                   : Offered.Asked.Distance;
  How.Distance = Distance.value_or(Expected.How.Distance);
  Guessed = !Distance && !Wanted;
  if (Guessed)
    Offered.ThreadsToKeep = std::bind_front(
        threadsToKeep, Drafted.Step.hasFactor([](const Factor &Each) {
          return Each.Is == Factor::Kind::BlockSize ||
                 Each.Is == Factor::Kind::GridSize;
        }));
  write(Offered, Made, How);
}

std::vector<Prefetching> prefetchStrategies() {
  std::vector<Prefetching> All;
  for (unsigned Distance : {2, 4, 8, 12, 16, 24, 32, 48, 64})
    All.push_back({PrefetchInto::Registers, Distance});
  for (unsigned Distance : {4, 8, 16, 24, 32, 48, 64})
    All.push_back({PrefetchInto::Registers, Distance, /*Wide=*/true});
  // L1 is left out: it measures the same as L2.
  for (unsigned Distance : {2, 8, 32})
    All.push_back({PrefetchInto::L2, Distance});
  return All;
}

} // namespace cuahead
