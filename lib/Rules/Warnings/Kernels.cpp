#include "Rules/Warnings/Kernels.h"
#include "Rules/Warnings/Warnings.h"

using namespace llvm;

namespace cuahead::warnings {

static constexpr size_t MaxLaunches = 16;

std::vector<Setting> TracedKernel::launches() const {
  std::vector<Setting> All;
  for (const LaunchShape &Shape : Kernel.Launched.Shapes)
    if (All.size() < MaxLaunches)
      All.push_back(setting(Shape));
  if (All.empty())
    All.push_back(setting({}));
  return All;
}

void forEachTracedKernel(const Evidence &Known,
                         function_ref<void(const TracedKernel &)> Visit) {
  std::map<std::pair<const Summary *, Name>, std::set<StringRef>> Traces;
  for (const Summary *Unit : Known.Units)
    for (const Remark &Made : Unit->Remarks)
      if (rule(Made.Origin).Survey == surveyKernels)
        Traces[{Unit, Made.Symbol}].insert(Made.Content.Encoded);
  auto KeyOf = [&](const Entry &Kernel) {
    return std::pair(&Known.Prover.links().unitOf(*Kernel.Code),
                     Kernel.Code->Instance);
  };
  // Distinct instances can share a name, and then no trace is known for theirs.
  std::map<std::pair<const Summary *, Name>, unsigned> Namesakes;
  for (const Entry &Kernel : Known.Prover.entries())
    Namesakes[KeyOf(Kernel)] += Kernel.Code->Kernel;
  for (const Entry &Kernel : Known.Prover.entries())
    if (Kernel.Code->Kernel && Namesakes[KeyOf(Kernel)] == 1)
      for (StringRef Encoded : Traces[KeyOf(Kernel)])
        Visit({Kernel, *decode<Trace>(Encoded)});
}

void report(const Conclusion &Settled,
            function_ref<std::vector<Warning>(const TracedKernel &)> FaultsOf) {
  std::map<Location, Finding> Found;
  forEachTracedKernel(Settled.Known, [&](const TracedKernel &Each) {
    const Function &Kernel = *Each.Kernel.Code;
    if (!Settled.Wanted(Kernel.Where, Kernel.Spelling))
      return;
    for (Warning &Fault : FaultsOf(Each)) {
      const Site &About = Each.Traced.Sites[Fault.About];
      if (About.Comments.Off.contains(Settled.Origin) ||
          !Settled.Wanted(About.FunctionWhere, About.Function) ||
          !Settled.Wanted(About.Where, About.Function))
        continue;
      Finding Made{
          {About.Where.File, About.Function, Settled.Origin, Fault.Subject},
          Outcome::Fault,
          About.Where,
          About.Range,
          About.FunctionStart,
          Fault.Message};
      Made.Proof = Fault.Proof;
      Made.Notes = std::move(Fault.Notes);
      Finding &Kept =
          Found.try_emplace(About.Where, std::move(Made)).first->second;
      Kept.Kernels.insert(Kernel.Spelling);
      Kept.KernelPlaces.insert(Kernel.Where);
    }
  });
  append_range(Settled.Findings, make_second_range(Found));
}

} // namespace cuahead::warnings
