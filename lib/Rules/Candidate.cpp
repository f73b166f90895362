#include "Rules/Candidate.h"
#include "Support/Path.h"

namespace cuahead {

void Candidate::rewrite(std::string Message, Edits Changes) {
  Report.Result = Outcome::Rewrite;
  Report.Message = std::move(Message);
  Report.Changes = std::move(Changes);
}

void Candidate::leave(llvm::ArrayRef<Reason> Reasons) {
  Report.Cause = Reasons.front();
  Report.LeftFor = Ground::Obstacle;
  Report.Result = Outcome::LeftAlone;
  Report.Message = Offer->Headline + ": " + Reasons.front().Text;
  Report.Changes.clear();
  Report.Strategy.reset();
  std::vector<Reason> Notes = Reasons.drop_front();
  if (Report.Cause.Where && Report.Cause.Where != Report.Where)
    Notes.insert(Notes.begin(), {Report.Cause.Where, "the cause is here"});
  Report.Notes = std::move(Notes);
}

void Candidate::forgo(const Reason &Why, Ground Kind) {
  leave(Why);
  Report.LeftFor = Kind;
}

void Candidate::giveWay(Retreat Candidate::*How, const Reason &Why) {
  if (Retreat Weaken = std::exchange(this->*How, nullptr))
    Weaken(*this, Why);
  else
    leave(Why);
}

bool Candidate::relyOn(const Answer &Given) {
  if (!Report.Proof || isWorse(Given.Result, *Report.Proof))
    Report.Proof = Given.Result;
  Report.WantsPromise = Given.WantsPromise;
  if (!Given.holds())
    leave(Given.Reasons);
  else if (Given.Result == Standing::Assumed && Report.Notes.empty())
    Report.Notes = Given.Reasons;
  return Given.holds();
}

static std::optional<Reason> findUncheckedCall(const CheckedCallee &Callee,
                                               const Circumstances &Given) {
  const std::string Named = "'" + Callee.Spelling.str() + "'";
  const Linker &Links = Given.Known.Prover.links();
  for (const Function *Code : Links.definedAt(Callee.Where))
    if (auto Why = Links.opennessByName(*Code))
      return Why;
  for (Name Key : Callee.Keys)
    if (Location Where = Given.Known.looseNaming(
            Key, Callee.Linked ? Name() : Callee.Where.File))
      return Reason{Where, Named + " may be called from here, in a build or an "
                                   "instance that was not seen"};
  if (Callee.Linked && Given.KeepSymbols)
    return Reason{Callee.Where, "other files may link to " + Named};
  for (const Summary *Unit : Given.Known.Units) {
    bool Reads = Unit->reads(Callee.Where.File);
    if (Reads ? Callee.OnHost && Unit->Compile.Dialect != Language::Cuda
              : Callee.Linked &&
                    Linker::mayCall(
                        *Unit, Given.Known.functionAt(Callee.Where)->Symbol))
      return Reason{Callee.Where, displayPath(Unit->Compile.File) +
                                      " may call " + Named + " too"};
  }
  return std::nullopt;
}

void adopt(Candidate &Offered, const Rewrite &Ready,
           const Circumstances &Given) {
  for (const Claim &Needed : Ready.Claims)
    if (!Offered.relyOn(Given.Known.Prover.decide(Needed)))
      return;
  for (const CheckedCallee &Callee : Ready.Callees)
    if (std::optional<Reason> Why = findUncheckedCall(Callee, Given))
      return Offered.leave(*Why);
  if (!llvm::all_of(Ready.Changes, [&](const Edit &Change) {
        return Given.Editable(Change.Range.File);
      }))
    return Offered.leave(
        "a file that may not be changed would need an edit too");
  if (std::optional<Reason> Why = Given.Known.Prover.links().mentionByReaders(
          Ready.Redeclared, Ready.Changes))
    return Offered.leave(*Why);
  Offered.Report.Tunable = Ready.Doubt.has_value();
  if (Ready.Doubt && !Offered.Chosen && !Offered.Asked.AllLoops)
    return Offered.forgo(*Ready.Doubt);
  bool Named = Offered.Asked.Rules.has_value();
  Offered.Report.AwaitsNvcc =
      Ready.MustShow == Benefit::LessLocalMemory && !Given.Verified && !Named;
  if (Offered.Report.AwaitsNvcc)
    return Offered.leave("only nvcc can tell whether the edit helps; drop "
                         "--no-verify, or name the rule in --rules");
  Offered.MustShow =
      Named && Ready.KeptIfNamed ? Benefit::None : Ready.MustShow;
  Offered.Report.Title = Ready.Title;
  Offered.rewrite(Ready.Message, Ready.Changes);
}

Edits editsOf(llvm::ArrayRef<Candidate *> Candidates) {
  Edits All;
  for (const Candidate *Each : Candidates)
    llvm::append_range(All, Each->Report.Changes);
  return All;
}

} // namespace cuahead
