// Decides whether and how a loop is prefetched.
#include "Rules/Loops/Trips.h"
#include "Rules/Merge.h"
#include "Rules/Prefetch/Edits.h"
#include "Rules/Prefetch/Freedom.h"
#include "Rules/Prefetch/Payoff.h"
#include "Rules/Prefetch/Prefetch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

namespace {

/// A loop that is to be prefetched, at a distance that may yet shrink.
struct Decision {
  LoopDraft Drafted;
  LoopFreedom Freedom;
  /// As in `Payoff`.
  Text When;
  unsigned Shortest = 2;
};

bool isCache(PrefetchInto Into) {
  return Into == PrefetchInto::L1 || Into == PrefetchInto::L2;
}

const std::set<unsigned> &streamsFor(const LoopFreedom &Freedom,
                                     PrefetchInto Into) {
  return isCache(Into)                 ? Freedom.Fetchable
         : Into == PrefetchInto::Batch ? Freedom.Batchable
                                       : Freedom.Pipeable;
}

void write(Candidate &Offered, const std::shared_ptr<const Decision> &Made,
           Prefetching How);

/// Halves the distance, or else leaves the loop alone.
void shorten(Candidate &Offered, const std::shared_ptr<const Decision> &Made,
             const Reason &Why) {
  Prefetching How = std::get<Prefetching>(*Offered.Report.Strategy);
  std::string Note = formatv("at distance {0}, {1}", How.Distance, Why.Text);
  if (isCache(How.Into) || How.Distance <= Made->Shortest)
    return Offered.leave(Note);
  Offered.Report.Notes.push_back({Offered.Report.Where, Note});
  // Few steps lie above the shortest that pays.
  How.Distance = How.Distance == 16 && Made->Shortest == 8
                     ? 12
                     : bit_floor(How.Distance - 1);
  write(Offered, Made, How);
}

void write(Candidate &Offered, const std::shared_ptr<const Decision> &Made,
           Prefetching How) {
  const auto &[Drafted, Freedom, When, Shortest] = *Made;
  const std::set<unsigned> &Streams = streamsFor(Freedom, How.Into);
  std::set<unsigned> Wide;
  std::vector<std::string> Spellings;
  Offered.RegisterBytes = 0;
  for (unsigned Index : Streams) {
    int64_t Batch = How.Distance * Drafted.Streams[Index].Size;
    Spellings.push_back("'" + Drafted.Streams[Index].Spelling + "'");
    Offered.RegisterBytes += isCache(How.Into) ? 0 : Batch;
    if (How.Wide && How.Into == PrefetchInto::Registers &&
        Freedom.Widenable.contains(Index) && Batch % 8 == 0)
      Wide.insert(Index);
  }
  How.Wide = !Wide.empty();
  Offered.Report.Strategy = How;
  Offered.OnCost = [Made](Candidate &Costly, const Reason &Why) {
    shorten(Costly, Made, Why);
  };
  const char *Plural = How.Distance == 1 ? "" : "s",
             *Tested =
                 Freedom.Tests.empty() ? "" : ", after a test for overlap";
  if (How.Into == PrefetchInto::Batch) {
    Offered.Report.Title =
        formatv("Load this loop in batches of {0}", How.Distance);
    return Offered.rewrite(formatv("load {0} for {1} iteration{2} at once{3}",
                                   llvm::join(Spellings, ", "), How.Distance,
                                   Plural, Tested),
                           loadInBatches(Drafted, Freedom, How.Distance));
  }
  std::string Place =
      isCache(How.Into) ? spelling(How.Into).upper() : "registers";
  Offered.Report.Title =
      formatv("Prefetch this loop {0} ahead, into {1}", How.Distance, Place);
  Offered.rewrite(
      formatv("prefetch {0} into {1}, {2} iteration{3} ahead{4}",
              llvm::join(Spellings, ", "), Place, How.Distance, Plural,
              How.Wide                              ? ", with wide loads"
              : Freedom.Votes && !isCache(How.Into) ? Tested
              : When.empty() ? ""
                             : ", in launches of few threads"),
      isCache(How.Into)
          ? fetchIntoCache(Drafted, Streams, How)
          : loadIntoRegisters(Drafted, Freedom, Wide, How.Distance, When));
}

/// Each load that takes its address from a guarded one would wait for it anew.
bool hoist(Candidate &Offered, const LoopDraft &Drafted,
           const LoopAnswers &Proved) {
  std::set<unsigned> Hoisted;
  std::vector<std::string> Spellings;
  Cuts All;
  for (const Stream &Load : Drafted.Streams)
    if (!Load.Fixed)
      All[Load.Uses.front()];
  // They are in the order of the text, so a load comes before those inside it.
  Cuts Gone;
  for (unsigned Index : Proved.Freedom.Hoistable) {
    const Stream &Load = Drafted.Streams[Index];
    if (!liesInside(All, Load.Uses.front()) ||
        !Proved.Batching[Index].holds() ||
        all_of(Load.Uses,
               [&](const Span &Use) { return liesInside(Gone, Use); }))
      continue;
    Offered.relyOn(Proved.Batching[Index]);
    Hoisted.insert(Index);
    Spellings.push_back("'" + Load.Spelling + "'");
    for (const Span &Use : Load.Uses)
      Gone[Use];
  }
  if (Hoisted.empty())
    return false;
  Offered.ThreadsToKeep = 1;
  Offered.Report.Title = "Load what this loop does not change once";
  Offered.rewrite("load " + llvm::join(Spellings, ", ") +
                      " once, before the loop",
                  loadOnce(Drafted, Hoisted));
  return true;
}

void mergeStreams(Stream &Mine, Stream &Theirs) {
  Theirs.Size = Mine.Size = std::max(Mine.Size, Theirs.Size);
  for (bool Stream::*Flag :
       {&Stream::Adjacent, &Stream::Contiguous, &Stream::Broadcast,
        &Stream::Cold, &Stream::Invariant})
    Theirs.*Flag = Mine.*Flag &= Theirs.*Flag;
  for (auto Why :
       {&Stream::Unmovable, &Stream::Unpipeable, &Stream::Unfetchable}) {
    keepFirst(Mine.*Why, Theirs.*Why);
    Theirs.*Why = Mine.*Why;
  }
  for (Text Stream::*Spelled :
       {&Stream::Motion, &Stream::Array, &Stream::BatchType})
    if (Mine.*Spelled != Theirs.*Spelled)
      Mine.*Spelled = Theirs.*Spelled = {};
  Theirs.Line = Mine.Line;
}

void mergeStores(Store &Mine, Store &Theirs) {
  for (auto [Own, Other] : zip(Mine.Relations, Theirs.Relations))
    if (Own != Other)
      Own = Other = Relation::Unknown;
  for (Text Store::*Spelled : {&Store::Motion, &Store::Array})
    if (Mine.*Spelled != Theirs.*Spelled)
      Mine.*Spelled = Theirs.*Spelled = {};
  if (Mine.Sum != Theirs.Sum)
    Mine.Sum = Theirs.Sum = std::nullopt;
}

} // namespace

/// Figures that only guide choices may differ. The text may not.
bool mergeLoops(Draft &Into, const Draft &From) {
  auto Kept = Into.as<LoopDraft>(), Other = From.as<LoopDraft>();
  for (auto [Mine, Theirs] : zip(Kept.Streams, Other.Streams))
    mergeStreams(Mine, Theirs);
  for (auto [Mine, Theirs] : zip(Kept.Stores, Other.Stores))
    mergeStores(Mine, Theirs);
  mergeFigures(Kept, Other);
  keepFirst(Kept.Unpipeable, Other.Unpipeable);
  Other.Unpipeable = Kept.Unpipeable;
  for (bool LoopDraft::*Flag :
       {&LoopDraft::Uniform, &LoopDraft::Strided, &LoopDraft::Runs})
    Other.*Flag = Kept.*Flag &= Other.*Flag;
  for (bool LoopDraft::*Flag : {&LoopDraft::Irregular, &LoopDraft::Ragged})
    Other.*Flag = Kept.*Flag |= Other.*Flag;
  Into = Draft::of(Kept);
  return Kept == Other;
}

void decideLoop(Candidate &Offered, const Circumstances &Given) {
  const Proposal &Offer = *Offered.Offer;
  auto Made =
      std::make_shared<Decision>(Decision{Offer.get<Draft>()->as<LoopDraft>()});
  auto &[Drafted, Freedom, When, Shortest] = *Made;
  if (!relyOnBound(Offered, Drafted, Given.Known.Prover))
    return;
  LoopAnswers Proved =
      askAbout(Drafted, Offer.Where, Given.Known.Prover, Given.Others);
  Freedom = Proved.Freedom;
  bool Moves = !Freedom.Pipeable.empty() || !Freedom.Batchable.empty();
  Offered.Report.Tunable = (Moves || !Freedom.Fetchable.empty()) &&
                           !isSeenToBeShort(Offered, Drafted);

  std::optional<Prefetching> Chosen =
      Offered.Chosen ? tacticAs<Prefetching>(Offered.Chosen->Strategy)
                     : std::nullopt;
  PrefetchInto Into = Chosen && Chosen->Into != PrefetchInto::Auto
                          ? Chosen->Into
                          : Offered.Asked.Into;
  bool Auto = Into == PrefetchInto::Auto;
  Payoff Expected =
      expectPayoff(Offered, Drafted, Freedom,
                   Auto ? Moves || Freedom.Fetchable.empty() : !isCache(Into),
                   Given.Verified);
  // A batch is in registers too.
  if (Auto ||
      (Into == PrefetchInto::Registers && Freedom.Pipeable.empty() && Moves))
    Into = Expected.How.Into;
  const std::set<unsigned> &Streams = streamsFor(Freedom, Into);
  const Answers &Asked =
      isCache(Into) ? Proved.Fetching
      : Into == PrefetchInto::Batch || (!Moves && !Drafted.Unrepeatable)
          ? Proved.Batching
          : Proved.Piping;
  bool Wanted =
      Offered.Chosen || Offered.Asked.AllLoops || Offer.Comments.Distance;
  if (Auto && (Streams.empty() || (!Expected.Gains && !Wanted)) &&
      !Offered.Expected.hasBriefBlocks() && hoist(Offered, Drafted, Proved))
    return;
  if (Streams.empty())
    return void(Offered.relyOn(mildest(Drafted, Asked, Offer.Where)));
  if (!Expected.Gains && !Wanted) {
    if (!Auto || Moves)
      return Offered.forgo(Expected.Because);
    Answer Why = mildest(Drafted, Proved.Batching, Offer.Where);
    Why.Reasons.push_back({Offer.Where, Expected.Because});
    return void(Offered.relyOn(Why));
  }

  for (unsigned Index : Streams)
    Offered.relyOn(Asked[Index]);
  if (!Wanted)
    Offered.Report.Notes.push_back({Offer.Where, Expected.Because});
  for (auto [Load, Result] : zip(Drafted.Streams, Asked))
    if (!Result.holds() && !Load.Fixed)
      Offered.Report.Notes.push_back(Result.Reasons.front());
  Prefetching How = Chosen.value_or(Expected.How);
  How.Into = Into;
  How.Wide |= !Chosen && Into != Expected.How.Into;
  std::optional<unsigned> Distance =
      Offer.Comments.Distance      ? Offer.Comments.Distance
      : Chosen && Chosen->Distance ? Chosen->Distance
                                   : Offered.Asked.Distance;
  How.Distance = Distance.value_or(Expected.How.Distance);
  bool Guessed = !Distance && !Wanted;
  bool WalksOwnRun = any_of(Streams, [&](unsigned Index) {
    return Drafted.Streams[Index].Adjacent && !Drafted.Streams[Index].Broadcast;
  });
  Offered.Worth = !Guessed ? Priority::Asked
                  : Expected.Deep && (How.Wide || !WalksOwnRun) ? Priority::High
                                                                : Priority::Low;
  if (Guessed) {
    Shortest = Expected.Shortest;
    Offered.ThreadsToKeep = Expected.ThreadsToKeep;
  }
  // A tuned choice that the guess could have come to must have the guess's
  // text.
  if (Into == Expected.How.Into &&
      (!Distance || (Chosen && How.Distance <= Expected.How.Distance)))
    When = Expected.When;
  write(Offered, Made, How);
}

std::vector<Tactic> prefetchStrategies() {
  std::vector<Prefetching> All;
  for (unsigned Distance : {2, 4, 8, 12, 16, 24, 32, 48, 64})
    All.push_back({PrefetchInto::Registers, Distance});
  for (unsigned Distance : {4, 8, 16, 24, 32, 48, 64})
    All.push_back({PrefetchInto::Registers, Distance, /*Wide=*/true});
  for (unsigned Distance : {4, 8})
    All.push_back({PrefetchInto::Batch, Distance});
  // L1 is left out: it measures the same as L2.
  for (unsigned Distance : {2, 8, 32})
    All.push_back({PrefetchInto::L2, Distance});
  return {All.begin(), All.end()};
}

} // namespace cuahead
