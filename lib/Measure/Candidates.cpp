#include "Measure/Candidates.h"
#include "Rules/Rules.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ThreadPool.h"
#include <atomic>
#include <cmath>

using namespace llvm;

namespace cuahead {
namespace {

bool isTunableLoop(const Finding &Found) {
  return Found.Tunable && !Found.Kernels.empty() && !Found.Negligible;
}

/// A rule's loops of one depth never contain each other, so one plan can try
/// them all.
std::map<std::pair<RuleId, unsigned>, std::vector<const Finding *>>
loopsByDepth(const Plan &Planned) {
  std::map<std::pair<RuleId, unsigned>, std::vector<const Finding *>> Layers;
  std::map<RuleId, std::vector<Span>> OpenByRule;
  for (const Finding &Loop :
       make_filter_range(Planned.Findings, isTunableLoop)) {
    std::vector<Span> &Open = OpenByRule[Loop.Key.Origin];
    while (!Open.empty() && !Open.back().contains(Loop.Range))
      Open.pop_back();
    Layers[{Loop.Key.Origin, Open.size()}].push_back(&Loop);
    Open.push_back(Loop.Range);
  }
  return Layers;
}

/// A rule that has none still has its one edit to try.
std::vector<std::optional<Tactic>> strategiesOf(RuleId Origin) {
  if (!rule(Origin).Strategies)
    return {std::nullopt};
  std::vector<Tactic> All = rule(Origin).Strategies();
  return {All.begin(), All.end()};
}

/// One plan keeps few cores busy, as it waits for its slowest unit at each
/// step, so the jobs are shared among several.
std::vector<Plan> makePlans(const PlanRequest &Request,
                            ArrayRef<Choices> Trials,
                            function_ref<void(unsigned, unsigned)> Report) {
  unsigned JobsEach =
      std::max<size_t>(1, std::min<size_t>(std::sqrt(Request.Jobs),
                                           Request.Known->Units.size()));
  std::vector<Plan> Plans(Trials.size());
  std::atomic<unsigned> Done = 0;
  DefaultThreadPool Pool(hardware_concurrency(Request.Jobs / JobsEach));
  for (size_t Index = 0; Index < Trials.size(); ++Index)
    Pool.async([&, Index] {
      PlanRequest Own = Request;
      Own.Chosen = Trials[Index];
      Own.Jobs = JobsEach;
      Plans[Index] = makePlan(Own);
      Report(++Done, Trials.size());
    });
  Pool.wait();
  return Plans;
}

/// A kernel's finding marks only its name.
Span extentOf(const Finding &Found) {
  for (const Edit &Change : Found.Changes)
    if (Change.Range.contains(Found.Range))
      return Change.Range;
  return Found.Range;
}

class SiteCollector {
public:
  /// A candidate keeps the edits of the first plan that has it.
  void add(const Plan &Planned, bool Default) {
    std::set<const SiteOption *> New;
    for (const Finding &Found : Planned.Findings) {
      if (Found.Result != Outcome::Rewrite || Found.Kernels.empty() ||
          Found.Negligible)
        continue;
      Site &Owner = siteOf(Found);
      auto [Entry, Added] = Owner.Options.try_emplace(Found.Strategy);
      if (Added)
        New.insert(&Entry->second);
      if (!New.contains(&Entry->second))
        continue;
      if (rule(Owner.Origin).When == Stage::Loops)
        Owner.Extent = extentOf(Found);
      Owner.Proposals[Found.Key] = Found.Fingerprint;
      Owner.Kernels.insert(Found.KernelPlaces.begin(),
                           Found.KernelPlaces.end());
      Entry->second.Default = Default;
      append_range(Entry->second.Changes, Found.Changes);
    }
  }

  std::vector<Site> take() {
    std::vector<Site> All;
    for (Site &Found : make_second_range(Sites))
      All.push_back(std::move(Found));
    return All;
  }

private:
  Site &siteOf(const Finding &Found) {
    ProposalKey Key = Found.Key;
    std::string Label = labelOf(Key.Subject, Found.Where);
    if (Found.TunedTogether) {
      Key.Subject.clear();
      Label = spelling(Key.Origin);
    } else if (!Found.Strategy) {
      Label = (spelling(Key.Origin) + " on " + Label).str();
    }
    if (!Found.Kernels.contains(Key.Function))
      Label += " in " + Key.Function.str();
    return Sites.try_emplace(Key, Site{Key.Origin, Label}).first->second;
  }

  std::map<ProposalKey, Site> Sites;
};

} // namespace

std::vector<Site> findSites(PlanRequest Request,
                            function_ref<void(unsigned, unsigned)> Report) {
  Request.Chosen.clear();
  Request.ForTuning = true;
  const Plan Untuned = makePlan(Request);
  SiteCollector Collector;
  Collector.add(Untuned, /*Default=*/true);

  Choices NoLoops;
  for (const Finding &Loop : make_filter_range(Untuned.Findings, isTunableLoop))
    NoLoops[Loop.Key].Apply = false;
  // The first two find the rewrites that give way to a loop's, or that only pay
  // without another.
  std::vector<Choices> Trials{NoLoops, NoLoops};
  for (const Finding &Each : Untuned.Findings)
    if (Each.Result == Outcome::Rewrite && Each.TunedTogether)
      Trials.back()[Each.Key].Apply = false;
  for (const auto &[Layer, Loops] : loopsByDepth(Untuned))
    for (const std::optional<Tactic> &Wanted : strategiesOf(Layer.first)) {
      Choices &Chosen = Trials.emplace_back(NoLoops);
      for (const Finding *Loop : Loops)
        Chosen[Loop->Key] = {.Strategy = Wanted};
    }
  for (const Plan &Planned : makePlans(Request, Trials, Report))
    Collector.add(Planned, /*Default=*/false);
  return Collector.take();
}

} // namespace cuahead
