#include "Plan/Plan.h"
#include "Edit/Apply.h"
#include "Plan/Frames.h"
#include "Plan/Loops.h"
#include "Plan/Parameters.h"
#include "Plan/Verify.h"
#include "Rules/Merge.h"
#include "Support/Path.h"

using namespace llvm;

namespace cuahead {
namespace {

std::vector<Proposal> mergeProposals(ArrayRef<const Summary *> Units) {
  ProposalMerger Merger;
  for (const Summary *Unit : Units) {
    for (const DeviceFunction &Function : Unit->DeviceFunctions)
      Merger.addReading(Function.Where);
    for (const Proposal &Offer : Unit->Proposals)
      Merger.add(Offer);
  }
  return Merger.take();
}

std::map<Location, const DeviceFunction *>
indexFunctions(ArrayRef<const Summary *> Units) {
  std::map<Location, const DeviceFunction *> Index;
  for (const Summary *Unit : Units)
    for (const DeviceFunction &Function : Unit->DeviceFunctions)
      Index.emplace(Function.Where, &Function);
  return Index;
}

class Planner {
public:
  explicit Planner(const PlanRequest &Request)
      : Request(Request), Proposals(mergeProposals(Request.Units)),
        Functions(indexFunctions(Request.Units)),
        Prover(Request.Units, Request.WholeProgram,
               [this](const Function &Kernel) { return isPromised(Kernel); }),
        Parameters(
            Prover, Request.Units, Proposals,
            [this](Name File) {
              return this->Request.Editable(File) && !Unparsed.contains(File);
            },
            Request.KeepSymbols) {
    for (const Summary *Unit : Request.Units)
      if (Unit->failed())
        for (const Dependency &Read : Unit->Dependencies)
          Unparsed.emplace(Read.File, Unit);
  }

  Plan run() && {
    for (const Proposal &Offer : Proposals)
      if (Request.Editable(Offer.Where.File))
        admit(Offer);
    decideAll();
    if (Request.Verify)
      reportKernels(verify(Candidates, Request, Prover));
    for (Candidate &Each : Candidates) {
      if (!Each.active() && Each.Offer->Origin == Rule::Restrict &&
          Prover.useOf(Each.Offer->FunctionWhere, Each.Offer->Where) ==
              ParameterUse::Read)
        Each.Report.Notes.push_back(
            {Each.Report.Where, "the kernel only reads through it"});
      Result.Findings.push_back(std::move(Each.Report));
    }
    reportBrokenPromises();
    reportWarnings();
    sort(Result.Findings, [](const Finding &Left, const Finding &Right) {
      return std::tie(Left.Where, Left.Key, Left.Message) <
             std::tie(Right.Where, Right.Key, Right.Message);
    });
    return std::move(Result);
  }

private:
  const DeviceFunction *functionAt(Location Where) const {
    auto Found = Functions.find(Where);
    return Found == Functions.end() ? nullptr : Found->second;
  }

  bool isPromised(const Function &Kernel) const {
    const DeviceFunction *Written = functionAt(Kernel.Where);
    return (Written && Written->Comments.AssumeNoAlias) ||
           Request.PolicyFor(Kernel.Where.File, Kernel.Spelling).AssumeNoAlias;
  }

  void admit(const Proposal &Offer) {
    Candidate Each{&Offer,
                   Request.PolicyFor(Offer.Where.File, Offer.Function),
                   {},
                   Prover.reaching(Offer.FunctionWhere),
                   Request.Verify};
    if (!Each.Asked.Rules.contains(Offer.Origin) ||
        (Offer.Fault && Offer.Comments.Off.contains(Offer.Origin)))
      return;
    Each.Report = {
        {Offer.Where.File, Offer.Function, Offer.Origin, Offer.Subject},
        Offer.Fault ? Outcome::Fault : Outcome::LeftAlone,
        Offer.Where,
        Offer.Range,
        Offer.FunctionStart,
        Offer.Message,
        Offer.Fingerprint};
    for (const Entry *Runner : Each.Runners)
      if (Runner->Code->Kernel)
        Each.Report.Kernels.insert(Runner->Code->Spelling);
    if (auto Chosen = Request.Chosen.find(Each.Report.Key);
        Chosen != Request.Chosen.end() && !Offer.Fault) {
      if (Chosen->second.Fingerprint.empty() ||
          Chosen->second.Fingerprint == Offer.Fingerprint)
        Each.Chosen = Chosen->second;
      else
        warn({Offer.Where, "the tuned choice for " + Offer.Subject + " of '" +
                               Offer.Function.str() +
                               "' is stale, since its code has changed; run "
                               "'cuahead tune' again"},
             Each.Report.Key);
    }
    Candidates.push_back(std::move(Each));
  }

  /// Whether anything but the proof rules the edit out.
  bool isBarred(Candidate &Each) const {
    const Proposal &Offer = *Each.Offer;
    const DeviceFunction *Owner = functionAt(Offer.FunctionWhere);
    auto Failed = Unparsed.find(Offer.Where.File);
    if (Offer.Comments.Off.contains(Offer.Origin) ||
        (Owner && Owner->Comments.Off.contains(Offer.Origin)))
      Each.leave("a comment turns the rule off");
    else if (Failed != Unparsed.end())
      Each.leave({{Offer.Where, displayPath(Failed->second->Compile.File) +
                                    " includes this file, and did not parse"},
                  Failed->second->Errors.front()});
    else if (Offer.Refusal)
      Each.leave(*Offer.Refusal);
    else if (const Reason *Open = openCall(Each))
      Each.leave(*Open);
    else
      return Offer.Fault;
    return true;
  }

  /// A loop is safe only for the instances that were seen.
  const Reason *openCall(const Candidate &Each) const {
    const DeviceFunction *Owner = functionAt(Each.Offer->FunctionWhere);
    return Each.Offer->Shape && !Request.WholeProgram && Owner &&
                   Owner->OpenCall
               ? &*Owner->OpenCall
               : nullptr;
  }

  void decidePlain(Candidate &Each) const {
    const Proposal &Offer = *Each.Offer;
    for (const Claim &Needed : Offer.Claims)
      if (!Each.rest(Prover.decide(Needed)))
        return;
    bool Named = Each.Asked.RulesNamed;
    if (!all_of(Offer.Changes, [&](const Edit &Change) {
          return Request.Editable(Change.Range.File) &&
                 !Unparsed.contains(Change.Range.File);
        }))
      return Each.leave(
          "a file that may not be changed would need an edit too");
    if (Offer.Needs == Benefit::LessLocalMemory && !Request.Verify && !Named)
      return Each.leave("only nvcc can tell whether the edit helps; drop "
                        "--no-verify, or name the rule in --rules");
    Each.Needs = Named && Offer.Origin == Rule::PostIncrement ? Benefit::None
                                                              : Offer.Needs;
    Each.rewrite(Offer.Message, Offer.Changes);
  }

  /// Where two rewrites want the same text, the one decided first has it.
  void claimText(Candidate &Each, Edits &Taken) const {
    if (Each.Chosen && !Each.Chosen->Apply && Each.active())
      return Each.leave("tuning found no gain in it");
    if (any_of(Each.Report.Changes, [&](const Edit &Mine) {
          return any_of(Taken, [&](const Edit &Theirs) {
            return conflict(Mine, Theirs);
          });
        }))
      return Each.leave("another rewrite changes the same text");
    append_range(Taken, Each.Report.Changes);
  }

  void decideAll() {
    std::map<Name, Edits> Taken;
    std::vector<Candidate *> Loops;
    for (Candidate &Each : Candidates) {
      if (isBarred(Each))
        continue;
      if (Each.Offer->Shape) {
        Loops.push_back(&Each);
        continue;
      }
      if (Each.Offer->Declarations.empty())
        decidePlain(Each);
      else
        Parameters.decide(Each);
      claimText(Each, Taken[Each.Offer->Where.File]);
    }
    // Inner loops come first, as they run most often.
    const Candidate *Last = nullptr;
    for (Candidate *Each : reverse(Loops)) {
      Edits &Own = Taken[Each->Offer->Where.File];
      decideLoop(*Each, Prover, Own);
      if (Each->active() && Last &&
          Each->Offer->Range.contains(Last->Offer->Range))
        Each->leave(
            Reason{Last->Offer->Where, "the loop inside it is prefetched"});
      claimText(*Each, Own);
      if (Each->active())
        Last = Each;
    }
  }

  void reportKernels(std::vector<KernelReport> Kernels) {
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
    std::set<Location> Changed;
    std::map<Location, FrameSuspects> Suspects;
    for (const Candidate &Each : Candidates)
      for (const Entry *Kernel : Each.Runners)
        if (Each.active())
          Changed.insert(Kernel->Code->Where);
        else if (Each.Offer->Origin == Rule::LocalMemory &&
                 !is_contained(Suspects[Kernel->Code->Where].Variables,
                               Each.Offer))
          Suspects[Kernel->Code->Where].Variables.push_back(Each.Offer);

    for (const KernelReport &Kernel : Kernels) {
      if (Changed.contains(Kernel.Where))
        Result.Kernels.push_back(Kernel);
      if (!Request.ExplainFrames ||
          (!Kernel.After.Stack && !Kernel.After.Spills) ||
          !Request.Editable(Kernel.Where.File))
        continue;
      FrameSuspects Own = Suspects[Kernel.Where];
      for (const Entry *Instance : Prover.reaching(Kernel.Where))
        for (Location Where : Instance->Does.Functions)
          if (const DeviceFunction *Run = functionAt(Where);
              Run && !is_contained(Own.Functions, Run))
            Own.Functions.push_back(Run);
      Result.Findings.push_back(explainFrame(Kernel, Own));
    }
  }

  void reportBrokenPromises() {
    for (const BrokenPromise &Broken : Prover.brokenPromises()) {
      Location Where = Broken.Parameter.Where;
      StringRef Spelling = Broken.Parameter.Spelling.text();
      const DeviceFunction *Kernel = functionAt(Broken.KernelWhere);
      if (!Request.Editable(Where.File) ||
          !Request.PolicyFor(Where.File, Broken.Kernel)
               .Rules.contains(Rule::Restrict) ||
          (Kernel && Kernel->Comments.Off.contains(Rule::Restrict)))
        continue;
      Finding &Fault = Result.Findings.emplace_back(Finding{
          {Where.File, Broken.Kernel, Rule::Restrict,
           "promise " + Spelling.str()},
          Outcome::Fault,
          Where,
          {Where.File, Where.Offset,
           static_cast<unsigned>(Where.Offset + Spelling.size())},
          Broken.KernelWhere,
          "'" + Spelling.str() +
              "' is __restrict__, but the program breaks that promise"});
      Fault.Proof = Standing::Refuted;
      Fault.Notes = Broken.Reasons;
      Fault.Kernels = {Broken.Kernel};
    }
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

  void reportWarnings() {
    std::set<Reason> Warnings;
    for (const Summary *Unit : Request.Units)
      Warnings.insert(Unit->Warnings.begin(), Unit->Warnings.end());
    for (const Reason &Warning : Warnings)
      if (Request.Editable(Warning.Where.File))
        warn(Warning);
  }

  const PlanRequest &Request;
  const std::vector<Proposal> Proposals;
  const std::map<Location, const DeviceFunction *> Functions;
  /// The files that a unit which failed to parse reads.
  std::map<Name, const Summary *> Unparsed;
  Proof Prover;
  ParameterPlanner Parameters;
  std::vector<Candidate> Candidates;
  Plan Result;
};

} // namespace

Edits Plan::changes() const {
  Edits All;
  for (const Finding &Each : Findings)
    append_range(All, Each.Changes);
  return All;
}

Plan makePlan(const PlanRequest &Request) { return Planner(Request).run(); }

} // namespace cuahead
