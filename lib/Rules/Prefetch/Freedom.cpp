#include "Rules/Prefetch/Freedom.h"
#include "Rules/Prefetch/Edits.h"
#include "Rules/Prefetch/Hoisting.h"

using namespace llvm;

namespace cuahead {
namespace {

std::set<unsigned> holding(const Answers &All) {
  std::set<unsigned> Held;
  for (auto [Index, Result] : enumerate(All))
    if (Result.holds())
      Held.insert(Index);
  return Held;
}

class Inquiry {
public:
  Inquiry(const LoopDraft &Drafted, Location Loop, const Proof &Prover)
      : Drafted(Drafted), Loop(Loop), Prover(Prover) {}

  LoopAnswers run(const Edits &Others) && {
    Freedom.Meets = Prover.eventInLoop(Loop, {Event::Barrier});
    std::optional<Reason> Whole = whyNothingMoves();
    for (auto [Index, Load] : enumerate(Drafted.Streams)) {
      Answer Moves = Whole ? refuted(*Whole) : mayMove(Index);
      bool Tested = any_of(Freedom.Tests, [&](const OverlapTest &Each) {
        return Each.Loaded == Index;
      });
      Answer Pipes = Moves, Batches = Moves;
      if (Moves.holds() && Drafted.Unpipeable)
        Pipes = refuted(*Drafted.Unpipeable);
      else if (Moves.holds() && Load.Unpipeable)
        Pipes = about(Load, refuted(*Load.Unpipeable));
      else if (Tested && !Drafted.Synced)
        Pipes = outright(Load);
      if (Drafted.Synced && Passing.contains(Index))
        Batches = outright(Load);
      else if (Moves.holds() && Drafted.Unrepeatable)
        Batches = refuted(*Drafted.Unrepeatable);
      else if (Moves.holds() && Load.BatchType.empty())
        Batches = about(
            Load,
            refuted({Load.Site, "an array of its values cannot be declared"}));
      if (Load.Invariant && Moves.holds() && !Passing.contains(Index) &&
          Drafted.Runs && Drafted.InBlock && Drafted.Preamble.empty())
        Freedom.Hoistable.insert(Index);
      Result.Piping.push_back(Pipes);
      Result.Batching.push_back(Batches);
      Result.Fetching.push_back(about(Load, mayFetch(Load)));
    }
    Freedom.Pipeable =
        streamsToMove(Drafted, Form::Pipeline, moving(holding(Result.Piping)));
    Freedom.Fetchable =
        streamsToFetch(Drafted, moving(holding(Result.Fetching)));
    findWidenable(Others);
    Freedom.Votes =
        Drafted.Synced && any_of(Freedom.Pipeable, [&](unsigned Index) {
          return Passing.contains(Index);
        });
    if (Freedom.Votes)
      keepTestsOf(Freedom.Pipeable);
    else
      chooseBatch();
    return std::move(Result);
  }

private:
  std::set<unsigned> moving(std::set<unsigned> Streams) const {
    std::erase_if(Streams,
                  [&](unsigned Index) { return Drafted.Streams[Index].Fixed; });
    return Streams;
  }

  static Answer about(const Stream &Load, Answer Given) {
    if (!Given.holds())
      Given.Reasons.front().Text.insert(0, "'" + Load.Spelling +
                                               "' cannot run ahead: ");
    return Given;
  }

  Answer outright(const Stream &Load) const {
    return about(Load, Prover.decide({ClaimKind::Stable, Loop, Load.Site}));
  }

  void keepTestsOf(const std::set<unsigned> &Moved) {
    std::erase_if(Freedom.Tests, [&](const OverlapTest &Each) {
      return !Moved.contains(Each.Loaded);
    });
  }

  std::optional<Reason> whyNothingMoves() const {
    if (const Reason *Exit = Prover.eventInLoop(Loop, {Event::Exit}))
      return *Exit;
    if (Drafted.Unbatchable)
      return Drafted.Unbatchable;
    const Reason *Barrier = Prover.eventInLoop(Loop, {Event::Barrier});
    if (Barrier && !Drafted.Uniform)
      return Reason{Barrier->Where,
                    Barrier->Text + ", and their trip counts may differ"};
    return std::nullopt;
  }

  Answer keepsLayouts(const std::set<Location> &Layouts) const {
    Answer All;
    for (Location Read : Layouts)
      All &= Prover.decide({ClaimKind::StableOrPrivate, Loop, Read});
    return All;
  }

  Answer keepsInputs(const Stream &Load) const {
    Answer All = keepsLayouts(Load.Layouts);
    for (Location Input : Load.Inputs)
      All &= Prover.decide({ClaimKind::Stable, Loop, Input});
    return All;
  }

  Answer mayFetch(const Stream &Load) const {
    if (Load.Unfetchable)
      return refuted(*Load.Unfetchable);
    Answer All = Prover.decide({ClaimKind::Global, Loop, Load.Site});
    if (!Load.Gather)
      return All;
    All &= keepsInputs(Load);
    if (const Reason *Exit = Prover.eventInLoop(Loop, {Event::Exit}))
      All &= refuted(*Exit);
    return All;
  }

  Answer mayMove(unsigned Index) {
    const Stream &Load = Drafted.Streams[Index];
    if (Load.Unmovable)
      return about(Load, refuted(*Load.Unmovable));
    Answer Inputs = keepsInputs(Load),
           Outright = Prover.decide({ClaimKind::Stable, Loop, Load.Site});
    if (!Outright.holds() && Inputs.holds())
      if (std::optional<Answer> Passing = mayPassStores(Index))
        Outright = *Passing;
    return about(Load, Outright &= Inputs);
  }

  /// Store by store: it is apart, or harmless, or can be compared with the load
  /// when the loop runs.
  std::optional<Answer> mayPassStores(unsigned Index) {
    const Stream &Load = Drafted.Streams[Index];
    // A barrier of some threads may order them against the order of the text.
    if (Drafted.Synced && !Prover.meetsOnlyAsBlock(Loop))
      return std::nullopt;
    Claim Others{ClaimKind::Stable, Loop, Load.Site, {}, Drafted.Synced};
    for (const Store &Each : Drafted.Stores)
      Others.Excused.insert(Each.Where.begin(), Each.Where.end());
    Answer All = Prover.decide(Others);
    if (!All.holds())
      return std::nullopt;
    std::vector<OverlapTest> Tests;
    for (auto [Position, Each] : enumerate(Drafted.Stores)) {
      bool Late = Load.LastUse >= Each.End;
      if (Answer Apart =
              Prover.decide({ClaimKind::Apart, Each.Site, Load.Site});
          Apart.holds())
        All &= Apart;
      else if (Each.Relations[Index] == Relation::Follows ||
               (Drafted.Synced && (Late || Apart.Result == Standing::Refuted ||
                                   Each.Array.empty() || Load.Array.empty())) ||
               Each.Motion.empty() || Load.Motion.empty() ||
               !keepsLayouts(Each.Layouts).holds() ||
               (Late && any_of(Load.Walkers, [&](unsigned Walking) {
                  return advancesInLoad(Drafted, Drafted.Walkers[Walking]);
                })))
        return std::nullopt;
      else if (Each.Relations[Index] == Relation::Unknown || Drafted.Synced)
        Tests.push_back({static_cast<unsigned>(Position), Index, Late});
    }
    constexpr size_t MostTests = 12;
    if (Freedom.Tests.size() + Tests.size() > MostTests)
      return std::nullopt;
    append_range(Freedom.Tests, Tests);
    Passing.insert(Index);
    return All;
  }

  /// A wide load takes its element's address, and may skip iterations' turns.
  void findWidenable(const Edits &Others) {
    for (unsigned Index : Freedom.Pipeable) {
      const Stream &Load = Drafted.Streams[Index];
      if (!Load.Walkers.empty() || Freedom.Meets)
        return Freedom.Widenable.clear();
      if (Load.Contiguous && none_of(Others, [&](const Edit &Change) {
            return Load.Uses.front().contains(Change.Range);
          }))
        Freedom.Widenable.insert(Index);
    }
  }

  /// Nothing else may see the element while its sum is in a register.
  bool mayHold(unsigned Position) const {
    const Store &Summed = Drafted.Stores[Position];
    auto Apart = [&](Location Site) {
      return Prover.decide({ClaimKind::Apart, Summed.Site, Site}).Result ==
             Standing::Proved;
    };
    // Only reads of global memory are streams, which are compared with it.
    if (!Prover.decide({ClaimKind::Global, Loop, Summed.Site}).holds())
      return false;
    std::set<Location> Known;
    for (const Store &Other : Drafted.Stores) {
      Known.insert(Other.Where.begin(), Other.Where.end());
      if (&Other != &Summed && !Apart(Other.Site))
        return false;
    }
    for (auto [Index, Load] : enumerate(Drafted.Streams))
      if (!is_contained(Summed.Sum->Uses, Load.Uses.front()) &&
          !Apart(Load.Site) &&
          none_of(Freedom.Tests, [&](const OverlapTest &Each) {
            return Each.Stored == Position && Each.Loaded == Index &&
                   !Each.Late;
          }))
        return false;
    return !Prover.otherWriteIn(Loop, Known) &&
           keepsLayouts(Summed.Sum->AccessorReads).holds();
  }

  void chooseBatch() {
    std::set<unsigned> Allowed = holding(Result.Batching);
    // nvcc takes a load out of the loop by itself, unless a store is in the
    // way.
    std::erase_if(Allowed, [&](unsigned Index) {
      return Drafted.Streams[Index].Fixed && !Passing.contains(Index);
    });
    Freedom.Batchable = streamsToMove(Drafted, Form::Batch, Allowed);
    if (moving(Freedom.Batchable).empty())
      Freedom.Batchable.clear();
    keepTestsOf(Freedom.Batchable);
    Freedom.Stalls = any_of(Freedom.Batchable, [&](unsigned Index) {
      return Passing.contains(Index);
    });
    for (auto [Position, Each] : enumerate(Drafted.Stores))
      if (Each.Sum && !Freedom.Tests.empty() && mayHold(Position))
        Freedom.Held = Position;
  }

  const LoopDraft &Drafted;
  const Location Loop;
  const Proof &Prover;
  LoopAnswers Result;
  LoopFreedom &Freedom = Result.Freedom;
  /// The streams that are not plainly apart from the stores.
  std::set<unsigned> Passing;
};

} // namespace

LoopAnswers askAbout(const LoopDraft &Drafted, Location Loop,
                     const Proof &Prover, const Edits &Others) {
  return Inquiry(Drafted, Loop, Prover).run(Others);
}

Answer mildest(const LoopDraft &Drafted, const Answers &All, Location Loop) {
  if (all_of(Drafted.Streams, std::mem_fn(&Stream::Fixed)))
    return refuted(
        {Loop, "each of its loads has the same address in every iteration"});
  std::optional<Answer> Best;
  for (auto [Load, Result] : zip(Drafted.Streams, All))
    if (!Load.Fixed && !Result.holds() &&
        (!Best || Result.WantsPromise > Best->WantsPromise))
      Best = Result;
  return Best.value_or(refuted(
      {Loop,
       "the body uses a variable that would advance ahead with the loads"}));
}

} // namespace cuahead
