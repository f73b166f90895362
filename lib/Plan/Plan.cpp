#include "Plan/Plan.h"
#include "Edit/Apply.h"
#include "Nvcc/Flags.h"
#include "Plan/Remedies.h"
#include "Plan/Screen.h"
#include "Plan/Verify.h"
#include "Rules/Rules.h"
#include "Support/Path.h"

using namespace llvm;

namespace cuahead {

namespace {

void dropRepeatedNotes(Finding &Found) {
  std::set<Reason> Told;
  for (Reason &Note : Found.Notes)
    if (StringRef(Found.Message).ends_with(Note.Text))
      Note.Text = Note.Where == Found.Cause.Where ? "" : "and here";
  erase_if(Found.Notes, [&](const Reason &Note) {
    return Note.Text.empty() || !Told.insert(Note).second;
  });
}

class Planner {
public:
  explicit Planner(const PlanRequest &Request)
      : Request(Request), Known(*Request.Known), Compiler(Request) {}

  Plan run() && {
    Request.report("deciding");
    for (const Rule &Row : allRules())
      if (Row.Bar)
        Barred.merge(Row.Bar(Known));
    for (const Proposal &Offer : Known.Proposals)
      if (Request.Editable(Offer.Where.File) && !Offer.Silent)
        admit(Offer);
    decideAll();
    std::vector<KernelReport> Kernels;
    if (!Request.Provisional)
      Kernels = check();
    Result.Breakdown = Compiler.breakdown();
    reportChangedKernels(Kernels);
    warnOfCompiles();
    conclude(std::move(Kernels));
    for (Candidate &Each : Candidates) {
      dropRepeatedNotes(Each.Report);
      Result.Findings.push_back(std::move(Each.Report));
    }
    reportWarnings();
    sort(Result.Findings, [](const Finding &Left, const Finding &Right) {
      return std::tie(Left.Where, Left.Key, Left.Message) <
             std::tie(Right.Where, Right.Key, Right.Message);
    });
    return std::move(Result);
  }

private:
  bool mayChange(Name File) const {
    return Request.Editable(File) && !Known.failedReaderOf(File);
  }

  bool isTurnedOff(RuleId Origin, Location Function) const {
    const DeviceFunction *Owner = Known.functionAt(Function);
    return Owner && Owner->Comments.Off.contains(Origin);
  }

  void admit(const Proposal &Offer) {
    Candidate Each{&Offer,
                   Request.PolicyFor(Offer.Where.File, Offer.Function),
                   {},
                   Known.Prover.reaching(Offer.FunctionWhere)};
    const auto *Wrong = Offer.get<Fault>();
    if (!Each.Asked.enables(Offer.Origin) ||
        (Wrong && Offer.Comments.Off.contains(Offer.Origin)))
      return;
    Each.Report = {
        keyOf(Offer),        Wrong ? Outcome::Fault : Outcome::LeftAlone,
        Offer.Where,         Offer.Range,
        Offer.FunctionStart, Wrong ? Wrong->Message : "",
        Offer.Fingerprint};
    for (const Entry *Runner : Each.Runners)
      if (Runner->Code->Kernel) {
        Each.Report.Kernels.insert(Runner->Code->Spelling);
        Each.Report.KernelPlaces.insert(Runner->Code->Where);
      }
    Each.Expected = outlookFor(Each.Runners, Request.Observed);
    if (!Each.Expected.Negligible)
      Each.Expected.Negligible =
          whyUncalled(Each.Runners, Known, Request.Observed);
    Each.Report.Negligible = Each.Expected.Negligible.has_value();
    auto Chosen = Request.Chosen.find(Each.Report.Key);
    if (rule(Offer.Origin).OnlyMeasured && Chosen == Request.Chosen.end() &&
        !Request.ForTuning && !Each.Asked.Rules)
      return;
    if (Offer.NeedsTiming && Chosen == Request.Chosen.end() &&
        !Each.Expected.mayGainFromFewerBlocks())
      return;
    if (Chosen != Request.Chosen.end() && !Wrong) {
      if (Chosen->second.Fingerprint.empty() || Offer.Fingerprint.empty() ||
          Chosen->second.Fingerprint == Offer.Fingerprint)
        Each.Chosen = Chosen->second;
      else
        warn({Offer.Where, "the tuned choice for " +
                               labelOf(Offer.Subject, Offer.Where) + " of '" +
                               Offer.Function.str() +
                               "' is stale, since its code has changed; run "
                               "'cuahead tune' again"},
             Each.Report.Key);
    }
    Each.Report.Tuned = Each.Chosen.has_value();
    Candidates.push_back(std::move(Each));
  }

  const Reason *whyUnmovable(const Candidate &Each) const {
    if (rule(Each.Offer->Origin).MovesAccesses && !Each.Offer->get<Fault>())
      for (const Entry *Runner : Each.Runners)
        if (auto Found = Barred.find(Runner); Found != Barred.end())
          return &Found->second;
    return nullptr;
  }

  /// Whether anything but the proof rules the edit out.
  bool isBarred(Candidate &Each) const {
    const Proposal &Offer = *Each.Offer;
    if (Offer.Comments.Off.contains(Offer.Origin) ||
        isTurnedOff(Offer.Origin, Offer.FunctionWhere))
      Each.forgo("a comment turns the rule off");
    else if (const Summary *Failed = Known.failedReaderOf(Offer.Where.File))
      Each.leave({{Offer.Where, displayPath(Failed->Compile.File) +
                                    " includes this file, and did not parse"},
                  Failed->Errors.front()});
    else if (const Reason *Why = whyUnmovable(Each))
      Each.relyOn(refuted(*Why));
    else if (const auto *Refused = Offer.get<Refusal>())
      Each.leave(Refused->Why);
    else
      return Offer.get<Fault>();
    return true;
  }

  void decide(Candidate &Each) {
    Circumstances Given{Known,
                        [this](Name File) { return mayChange(File); },
                        Taken[Each.Offer->Where.File],
                        Request.KeepSymbols,
                        Request.Verify,
                        Declined[Each.Offer->Where.File]};
    if (const auto *Ready = Each.Offer->get<Rewrite>())
      adopt(Each, *Ready, Given);
    else
      rule(Each.Offer->Origin).Decide(Each, Given);
  }

  static bool replaces(const Candidate &Loop, const Edit &Change) {
    return any_of(Loop.Replaces, [&](const Span &Part) {
      return Part.contains(Change.Range);
    });
  }

  static bool isAskedFor(const Candidate &Each) {
    return Each.Chosen || Each.Asked.AllLoops ||
           (Each.Report.Strategy && Each.Offer->Comments.Distance);
  }

  /// Where two rewrites want the same text, the one decided first has it.
  void claimText(Candidate &Each) {
    if (Each.Chosen && !Each.Chosen->Apply && Each.active()) {
      append_range(Declined[Each.Offer->Where.File], Each.Report.Changes);
      return Each.forgo("tuning found no gain in it");
    }
    if (Each.Expected.Negligible && Each.active() && !isAskedFor(Each))
      return Each.forgo(Each.Expected.Negligible->Text);
    if (any_of(Each.Report.Changes, std::mem_fn(&Edit::UsesHelpers)))
      for (const Summary *Unit : Known.Units)
        if (Unit->HelperClash && Unit->reads(Each.Offer->Where.File))
          return Each.leave(*Unit->HelperClash);
    Edits &Others = Taken[Each.Offer->Where.File];
    auto InTheWay = find_if(Others, [&](const Edit &Theirs) {
      return !replaces(Each, Theirs) &&
             any_of(Each.Report.Changes,
                    [&](const Edit &Mine) { return conflict(Mine, Theirs); });
    });
    if (InTheWay != Others.end()) {
      for (auto [Position, Holder] : enumerate(Candidates))
        if (&Holder != &Each && is_contained(Holder.Report.Changes, *InTheWay))
          Winners.insert(Position);
      return Each.forgo(
          {Each.Report.Where, "another rewrite changes the same text"},
          Ground::Rival);
    }
    clearWayFor(Each);
    append_range(Others, Each.Report.Changes);
  }

  void decideAll() {
    std::vector<Candidate *> Loops;
    for (Candidate &Each : Candidates) {
      if (isBarred(Each))
        continue;
      if (rule(Each.Offer->Origin).When == Stage::Loops) {
        Loops.push_back(&Each);
        continue;
      }
      decide(Each);
      claimText(Each);
    }
    for (Candidate *Each : Loops)
      decide(*Each);
    Proposed = Candidates;
    settleRivals();
  }

  /// Takes the edits that `Loop` replaces out of the rewrites that have them.
  void clearWayFor(const Candidate &Loop) {
    auto IsReplaced = [&](const Edit &Change) {
      return replaces(Loop, Change);
    };
    if (Loop.Replaces.empty() ||
        !std::erase_if(Taken[Loop.Offer->Where.File], IsReplaced))
      return;
    for (Candidate &Other : Candidates)
      if (Other.active() && Other.MustShow == Benefit::MoreReadOnlyLoads &&
          std::erase_if(Other.Report.Changes, IsReplaced) &&
          Other.Report.Changes.empty())
        Other.forgo(Reason{Loop.Offer->Where,
                           "the " + spelling(Loop.Offer->Origin).str() +
                               " rule rewrites them"},
                    Ground::Rival);
  }

  /// The latest of `Kept` that lies within what `Each` rewrites.
  static const Candidate *rivalOf(const Candidate &Each,
                                  ArrayRef<const Candidate *> Kept) {
    // They are in the order of their files.
    Kept = Kept.drop_front(partition_point(Kept,
                                           [&](const Candidate *Other) {
                                             return Other->Offer->Range.File !=
                                                    Each.Offer->Range.File;
                                           }) -
                           Kept.begin());
    auto Rival = find_if(reverse(Kept), [&](const Candidate *Other) {
      const Span &Inner = Other->Offer->Range;
      if (!Each.BetweenLoops)
        return Each.Offer->Range.contains(Inner);
      return any_of(Each.Report.Changes, [&](const Edit &Change) {
        return Change.Range.contains(Inner);
      });
    });
    return Rival == Kept.rend() ? nullptr : *Rival;
  }

  /// Of the rewrites of one loop, and of loops within each other, one stays.
  void settleRivals() {
    Candidates = Proposed;
    Winners.clear();
    Taken.clear();
    std::vector<Candidate *> Loops;
    for (Candidate &Each : Candidates)
      if (rule(Each.Offer->Origin).When == Stage::Loops && Each.active())
        Loops.push_back(&Each);
      else
        append_range(Taken[Each.Offer->Where.File], Each.Report.Changes);
    // Inner loops come first, as they run most often.
    sort(Loops, [](const Candidate *Left, const Candidate *Right) {
      const Span &First = Left->Offer->Range, &Second = Right->Offer->Range;
      return std::tie(Second.File, Second.Begin, First.End, Right->Worth,
                      Right) <
             std::tie(First.File, First.Begin, Second.End, Left->Worth, Left);
    });
    std::vector<const Candidate *> Kept;
    for (Candidate *Each : Loops) {
      if (const Candidate *Last = rivalOf(*Each, Kept)) {
        bool Same = Each->Offer->Range == Last->Offer->Range;
        std::string Rewrites =
            "the " + spelling(Last->Offer->Origin).str() + " rule rewrites ";
        Each->forgo(
            Reason{Last->Offer->Where, Same ? Rewrites + "it"
                                       : Last->BetweenLoops
                                           ? Rewrites + "a part of it"
                                           : "the loop inside it is rewritten"},
            Ground::Rival);
        Winners.insert(Last - Candidates.data());
        continue;
      }
      claimText(*Each);
      if (Each->active())
        Kept.push_back(Each);
      if (Each->active() && !Each->Replaces.empty())
        Winners.insert(Each - Candidates.data());
    }
  }

  /// nvcc judges first, since it leaves fewer edits to read. Where one is
  /// rejected after that, or had kept a rival out, it judges the others again.
  std::vector<KernelReport> check() {
    for (;; settleRivals()) {
      std::vector<KernelReport> Kernels;
      if (Request.Verify)
        Kernels = distinct(verify(Candidates, Request, Compiler));
      bool Again = false;
      for (size_t Position : Winners)
        if (!Candidates[Position].active()) {
          Proposed[Position] = Candidates[Position];
          Again = true;
        }
      if (Again)
        continue;
      std::map<size_t, Reason> Rejected = screen(Candidates, Request, Compiler);
      if (Rejected.empty())
        return Kernels;
      for (const auto &[Position, Why] : Rejected)
        Proposed[Position].giveWay(&Candidate::OnRejection, Why);
    }
  }

  /// A kernel in a header is compiled with each unit that includes it.
  static std::vector<KernelReport> distinct(std::vector<KernelReport> Kernels) {
    auto Order = [](const KernelReport &Each) {
      return std::tie(Each.Where, Each.Instance, Each.Architecture);
    };
    sort(Kernels, [&](const auto &Left, const auto &Right) {
      return Order(Left) < Order(Right);
    });
    Kernels.erase(unique(Kernels,
                         [&](const auto &Left, const auto &Right) {
                           return Order(Left) == Order(Right);
                         }),
                  Kernels.end());
    return Kernels;
  }

  void reportChangedKernels(ArrayRef<KernelReport> Kernels) {
    std::set<Location> Changed;
    for (const Candidate &Each : Candidates)
      if (Each.active())
        for (const Entry *Kernel : Each.Runners)
          Changed.insert(Kernel->Code->Where);
    copy_if(
        Kernels, std::back_inserter(Result.Kernels),
        [&](const KernelReport &Each) { return Changed.contains(Each.Where); });
  }

  void conclude(std::vector<KernelReport> Explained) {
    erase_if(Explained, [&](const KernelReport &Kernel) {
      return !Request.ExplainFrames || !Request.Editable(Kernel.Where.File);
    });
    for (const Rule &Row : allRules()) {
      if (!Row.Conclude)
        continue;
      RuleId Origin = idOf(Row);
      auto Wanted = [&](Location Where, Name Function) {
        return Request.Editable(Where.File) && !isTurnedOff(Origin, Where) &&
               Request.PolicyFor(Where.File, Function).enables(Origin);
      };
      Conclusion Settled{Origin, Known, Wanted, {}, Explained, Result.Findings};
      for (Candidate &Each : Candidates)
        if (Each.Offer->Origin == Origin)
          Settled.Candidates.push_back(&Each);
      Row.Conclude(Settled);
    }
    Result.Explained = std::move(Explained);
  }

  void warn(const Reason &What, ProposalKey Key = {}) {
    Result.Findings.push_back(
        {std::move(Key),
         Outcome::Warning,
         What.Where,
         {What.Where.File, What.Where.Offset, What.Where.Offset},
         {},
         What.Text});
  }

  void warnOfCompiles() {
    for (const auto &[Unit, Why] : Compiler.rejectedOriginals())
      warn({{realPath(Unit->Compile.File), 0, 1, 1},
            "nvcc does not compile this file as it stands, so nothing that it "
            "reads is rewritten: " +
                Why.Text});
    std::set<Name> Relinked;
    for (const Summary *Unit : Known.Units)
      if (optimizesAtLinkTime(Unit->Compile))
        for (const Dependency &Read : Unit->Dependencies)
          Relinked.insert(Read.File);
    for (const KernelReport &Kernel : Result.Kernels)
      if (Relinked.contains(Kernel.Where.File))
        return warn({Kernel.Where,
                     "with -dlto, kernels are compiled again when they are "
                     "linked, so nvcc's figures for registers and spills are "
                     "not the final ones"});
  }

  void reportWarnings() {
    std::set<Reason> Warnings;
    for (const Summary *Unit : Known.Units)
      Warnings.insert(Unit->Warnings.begin(), Unit->Warnings.end());
    for (const Reason &Warning : Warnings)
      if (Request.Editable(Warning.Where.File))
        warn(Warning);
    for (const Reason &Warning : Request.Warnings)
      warn(Warning);
  }

  const PlanRequest &Request;
  const Evidence &Known;
  Trials Compiler;
  Unmovable Barred;
  /// As they stand, and as they were before rivals and nvcc had their say.
  std::vector<Candidate> Candidates, Proposed;
  /// The positions of the rewrites that keep a loop's out.
  std::set<size_t> Winners;
  /// The edits so far, by the file of their proposal.
  std::map<Name, Edits> Taken, Declined;
  Plan Result;
};

} // namespace

Edits Plan::changes() const {
  Edits All;
  for (const Finding &Each : Findings)
    append_range(All, Each.Changes);
  return All;
}

Plan makePlan(const PlanRequest &Request) {
  Plan Made = Planner(Request).run();
  checkRemedies(Request, Made.Findings, [](const PlanRequest &Supposed) {
    return Planner(Supposed).run().Findings;
  });
  return Made;
}

} // namespace cuahead
