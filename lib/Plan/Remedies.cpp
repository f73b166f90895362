#include "Plan/Remedies.h"

using namespace llvm;

namespace cuahead {
namespace {

bool advisesWholeProgram(const Finding &Each) {
  return StringRef(Each.Message).contains(WholeProgramAdvice) ||
         any_of(Each.Notes, [](const Reason &Note) {
           return StringRef(Note.Text).contains(WholeProgramAdvice);
         });
}

void dropWholeProgramAdvice(Finding &Each) {
  auto Drop = [](std::string &Text) {
    if (size_t Start = Text.find(WholeProgramAdvice); Start != Text.npos)
      Text.erase(Start, WholeProgramAdvice.size());
  };
  Drop(Each.Message);
  Drop(Each.Cause.Text);
  for (Reason &Note : Each.Notes)
    Drop(Note.Text);
}

/// The obstacle that no promise removes is the one worth knowing.
void takeReason(Finding &Each, const Finding &Supposed) {
  Each.Message = Supposed.Message;
  Each.Cause = Supposed.Cause;
  Each.Notes = Supposed.Notes;
  Each.LeftFor = Supposed.LeftFor;
  Each.WantsPromise = false;
  if (Supposed.Proof == Standing::Refuted)
    Each.Proof = Supposed.Proof;
}

} // namespace

void checkRemedies(
    const PlanRequest &Request, std::vector<Finding> &Findings,
    function_ref<std::vector<Finding>(const PlanRequest &)> Decide) {
  if (Request.ForTuning)
    return;
  auto Suppose = [&](std::shared_ptr<const Evidence> Known) {
    PlanRequest Supposed = Request;
    Supposed.Known = std::move(Known);
    Supposed.Provisional = true;
    Supposed.Observer = nullptr;
    std::map<std::pair<Location, ProposalKey>, Finding> Outcomes;
    for (Finding &Each : Decide(Supposed))
      if (Each.Result == Outcome::Rewrite || Each.Result == Outcome::LeftAlone)
        Outcomes.try_emplace({Each.Where, Each.Key}, Each);
    return Outcomes;
  };
  auto Refusals = make_filter_range(Findings, [](const Finding &Each) {
    return Each.Result == Outcome::LeftAlone;
  });

  if (Request.ChecksPromises &&
      any_of(Refusals, std::mem_fn(&Finding::WantsPromise))) {
    auto Promised =
        Suppose(std::make_shared<Evidence>(Request.Known->withEveryPromise()));
    for (Finding &Each : Refusals)
      if (auto Then = Promised.find({Each.Where, Each.Key});
          Each.WantsPromise && Then != Promised.end() &&
          Then->second.Result == Outcome::LeftAlone)
        takeReason(Each, Then->second);
  }

  if (!Request.UnreadCode.empty())
    for (Finding &Each : make_filter_range(Refusals, advisesWholeProgram))
      Each.Notes.push_back({Each.Where, Request.UnreadCode});
  if (Request.WholeProgram || !Request.UnreadCode.empty())
    return void(for_each(Findings, dropWholeProgramAdvice));
  if (!Request.ChecksWholeProgram || none_of(Refusals, advisesWholeProgram))
    return;
  auto Whole = Suppose(std::make_shared<Evidence>(
      Request.Known->Units, Outsiders::None, Request.PolicyFor, Request.Jobs));
  for (Finding &Each : Refusals)
    if (auto Then = Whole.find({Each.Where, Each.Key});
        Then == Whole.end() || Then->second.Result == Outcome::LeftAlone)
      dropWholeProgramAdvice(Each);
}

} // namespace cuahead
