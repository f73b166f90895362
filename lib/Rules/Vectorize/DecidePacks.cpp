// Decides whether a loop runs in packs, and writes it.
#include "Rules/Loops/Trips.h"
#include "Rules/Merge.h"
#include "Rules/Vectorize/Vectorize.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace {

/// The helper compares the packed arrays with each other. No other access may
/// meet a store.
Answer mayPackAll(const PackDraft &Drafted, Location Loop,
                  const Proof &Prover) {
  if (Drafted.Unstorable)
    return refuted(*Drafted.Unstorable);
  std::set<Location> Stores;
  for (const PackedArray &Each : Drafted.Arrays)
    Stores.insert(Each.Stores.begin(), Each.Stores.end());
  if (std::optional<Reason> Write = Prover.otherWriteIn(Loop, Stores))
    return refuted(*Write);
  Answer All;
  for (const Claim &Needed : Drafted.OtherLoads)
    if (!Stores.empty())
      All &= Prover.decide(Needed);
  for (const PackedArray &Each : Drafted.Arrays)
    for (Location Site : Each.Sites) {
      All &= Prover.decide({ClaimKind::Stable, Loop, Site, Stores});
      if (Each.Writes)
        All &= Prover.missesOwnMemory(Loop, Site);
    }
  return All;
}

/// Leaves the arrays that nothing writes while the loop runs.
Answer keepStableLoads(PackDraft &Drafted, Location Loop, const Proof &Prover) {
  Answer All;
  std::erase_if(Drafted.Arrays, [&](const PackedArray &Each) {
    Answer Own;
    for (Location Site : Each.Sites)
      Own &= Prover.decide({ClaimKind::Stable, Loop, Site});
    if (Own.holds())
      All &= Own;
    return Each.Writes || !Own.holds();
  });
  return All;
}

bool isWorthPacking(const PackedArray &Each) {
  return Each.Scattered && !Each.Unaligned;
}

std::optional<std::string> whyNoGain(const Candidate &Offered,
                                     const PackDraft &Drafted, int64_t Lanes) {
  constexpr int64_t LargestPack = 1024;
  TripCount Trips = tripsOf(Offered, Drafted);
  bool Own = Drafted.Shares == Team::Thread;
  if (Trips.Exactly && Trips.Exactly < (Own ? 8 * Lanes : 2))
    return formatv("it makes only {0} trip{1}",
                   std::max<int64_t>(*Trips.Exactly, 0),
                   Trips.Exactly == 1 ? "" : "s");
  if (Drafted.Leftover && Drafted.Leftover < 8 * Lanes)
    return formatv("it makes at most {0} trips", *Drafted.Leftover);
  if (Drafted.Work * Lanes > LargestPack)
    return "the work of one iteration hides its loads";
  if (none_of(Drafted.Arrays, std::mem_fn(&PackedArray::Reads)))
    return "it only stores, and a thread does not wait for a store";
  if (Drafted.Ragged)
    return "its threads make different trips, and may make few";
  if (Drafted.Minor)
    return MinorPart;
  if (!Own && Lanes < 4)
    return "a pack would hold only two of its elements";
  if (gridFitsLoop(Offered, Drafted))
    return "its launches work out their grids, so a thread may make only one "
           "trip";
  return whyProfiledLoopIsShort(Offered, Drafted);
}

Edits write(const PackDraft &Drafted, StringRef Helper) {
  // Braces add a level, where the views must not outlive the loop.
  unsigned Depth = !Drafted.InBlock;
  Text Written = Depth ? "{" + Drafted.line(1) : "";
  for (const Span &Comment : Drafted.Comments)
    Written += Text(Comment) + Drafted.line(Depth);
  std::vector<Text> Views, Arguments = {Drafted.Start + Drafted.Limit};
  Cuts Made;
  auto Turn = [](const PackedArray &Each) {
    return Each.Writes ? 1 : Each.Late ? 2 : 0;
  };
  for (int Now : {0, 1, 2})
    for (const PackedArray &Each : Drafted.Arrays) {
      if (Turn(Each) != Now)
        continue;
      StringRef Role = Each.Cached    ? "reads_cached"
                       : !Each.Writes ? "reads"
                       : Each.Reads   ? "updates"
                                      : "writes";
      Views.push_back(
          Text("auto " + Each.Variable + " = cuahead::" + Role.str() + "(") +
          Each.Arguments + (Each.Unaligned ? ").unaligned();" : ");"));
      Arguments.push_back(Each.Variable);
      for (const Subscript &Use : Each.Uses)
        Made[Use.Whole] = Text(Each.Variable + "[") + Use.Index + "]";
    }
  bool Stores = any_of(Drafted.Arrays, std::mem_fn(&PackedArray::Writes)),
       Loads = any_of(Drafted.Arrays, std::mem_fn(&PackedArray::Reads));
  const std::string &Pack = Drafted.PackName;
  Written +=
      join(Views, Drafted.line(Depth)) +
      (Drafted.unrolled(Depth) + "for (auto " + Drafted.PassName +
       " : cuahead::" + Helper.str() + "(") +
      join(Arguments, ", ") +
      ("))" + Drafted.line(Depth + 1) + "for (auto " + Pack + " : " +
       Drafted.PassName + ")" + Drafted.brace(Depth + 1) +
       (Loads ? Drafted.line(Depth + 2) + Pack + ".load();" : "") +
       Drafted.unrolled(Depth + 2) + "for (" + Drafted.CounterType + " " +
       Drafted.Counter + " : " + Pack + ")") +
      copyWith(Made, {Drafted.Body.File, Drafted.Header.End, Drafted.Body.End})
          .indented(Drafted.steps(Depth + 2)) +
      ((Stores ? Drafted.line(Depth + 2) + Pack + ".store();" : "") +
       Drafted.line(Depth + 1) + "}" + (Depth ? Drafted.line(0) + "}" : ""));
  return Drafted.replace(Written, /*UsesHelpers=*/true);
}

} // namespace

bool mergePacks(PackDraft &Kept, PackDraft Other) {
  for (auto [Mine, Theirs] : zip(Kept.Arrays, Other.Arrays)) {
    Theirs.Size = Mine.Size = std::min(Mine.Size, Theirs.Size);
    Theirs.Scattered = Mine.Scattered;
  }
  mergeFigures(Kept, Other);
  keepFirst(Kept.Unstorable, Other.Unstorable);
  Other.Unstorable = Kept.Unstorable;
  Other.Ragged = Kept.Ragged |= Other.Ragged;
  Other.Minor = Kept.Minor &= Other.Minor;
  return Kept == Other;
}

void decidePacks(Candidate &Offered, PackDraft Drafted, const Proof &Prover) {
  Location Loop = Offered.Offer->Where;
  if (!relyOnBound(Offered, Drafted, Prover))
    return;
  auto Hazards = {Event::Exit, Event::Unrecognised, Event::Wait, Event::Fence,
                  Event::Exchange};
  for (const Reason *Why :
       {Prover.eventInLoop(Loop, Hazards),
        Prover.eventInLoop(Loop, {Event::Barrier, Event::DependentLaunch})})
    if (Why)
      return Offered.leave(*Why);

  Answer Packable = mayPackAll(Drafted, Loop, Prover);
  std::string Helper = "thread_packs";
  if (Drafted.Shares == Team::Thread && !Packable.holds()) {
    Answer Loads = keepStableLoads(Drafted, Loop, Prover);
    if (any_of(Drafted.Arrays, isWorthPacking))
      Packable = Loads;
  }
  if (!Offered.relyOn(Packable))
    return;
  if (Drafted.Shares != Team::Thread) {
    for (const Entry *Kernel : Offered.Runners)
      if (const Reason *Why = Kernel->Touches.Whole.first(Hazards))
        return Offered.leave(*Why);
    std::optional<Reason> Contact = Prover.contactAround(Loop);
    if (!Contact && Drafted.Repeated &&
        any_of(Drafted.Arrays, std::mem_fn(&PackedArray::Writes)))
      Contact = {Loop, "a loop around it may come back to the same elements"};
    if (Contact && Drafted.Shares == Team::Grid)
      return Offered.leave(*Contact);
    if (std::optional<Reason> Why =
            Contact ? Prover.restrictAround(Loop) : std::nullopt)
      return Offered.leave(*Why);
    Helper = Drafted.Shares == Team::Grid ? "grid_packs"
             : Contact                    ? "synced_block_packs"
                                          : "block_packs";
  }

  int64_t Widest = 1;
  std::vector<std::string> Spellings;
  for (const PackedArray &Each : Drafted.Arrays) {
    Widest = std::max(Widest, Each.Size);
    Spellings.push_back("'" + Each.Spelling + "'");
    for (const Subscript &Use : Each.Uses)
      Offered.Replaces.push_back(Use.Whole);
  }
  Offered.Report.Tunable = !isSeenToBeShort(Offered, Drafted);
  bool Wanted = Offered.Chosen || Offered.Asked.AllLoops;
  if (std::optional<std::string> Why =
          whyNoGain(Offered, Drafted, PackBytes / Widest);
      Why && !Wanted)
    return Offered.forgo(*Why);
  Offered.Worth = Priority::Middle;
  Offered.RegisterBytes =
      PackBytes * static_cast<int64_t>(Drafted.Arrays.size());
  Offered.ThreadsToKeep = 1;
  Offered.Report.Title = "Run this loop in packs of 16 bytes";
  std::string Summary =
      formatv("access {0} up to 16 bytes at a time, after a test "
              "of alignment and overlap",
              llvm::join(Spellings, ", "));
  // The batches that stand in for misaligned packs take the most registers.
  Offered.OnCost = [Summary, Leaner = write(Drafted, Helper + "<2>")](
                       Candidate &Costly, const Reason &) {
    Costly.rewrite(Summary, Leaner);
  };
  Offered.rewrite(Summary, write(Drafted, Helper));
}

} // namespace cuahead
