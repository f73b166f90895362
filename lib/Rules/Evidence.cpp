#include "Rules/Evidence.h"
#include "Analysis/Api.h"
#include "Rules/Merge.h"
#include "Support/Path.h"

using namespace llvm;

namespace cuahead {

static std::map<Location, const DeviceFunction *>
indexFunctions(ArrayRef<const Summary *> Units) {
  std::map<Location, const DeviceFunction *> Index;
  for (const Summary *Unit : Units)
    for (const DeviceFunction &Function : Unit->DeviceFunctions)
      Index.emplace(Function.Where, &Function);
  return Index;
}

static Location findGraphReader(ArrayRef<const Summary *> Units) {
  for (const Summary *Unit : Units)
    for (const Module &Pass : Unit->Modules)
      for (const Function &Code : Pass.Functions)
        for (const Instruction &Step : Code.Body)
          if (Step.Kind == Op::Effect && Step.What == Event::Untraceable &&
              readsGraphNode(Step.Spelling.text()))
            return Step.Where;
  return {};
}

Evidence::Evidence(std::vector<const Summary *> Given, Outsiders Beyond,
                   const Policies &PolicyFor, unsigned Jobs)
    : Units(std::move(Given)), GraphReader(findGraphReader(Units)),
      Functions(indexFunctions(Units)),
      Prover(
          Units, Beyond,
          [&](const Function &Kernel) {
            const DeviceFunction *Written = functionAt(Kernel.Where);
            return (Written && Written->Comments.AssumeNoAlias) ||
                   PolicyFor(Kernel.Where.File, Kernel.Spelling).AssumeNoAlias;
          },
          Jobs) {
  // The rules do not read the instances that the host's compiler makes.
  std::set<Location> MadeForHost;
  for (const Summary *Unit : Units)
    if (Unit->Compile.Dialect != Language::Cuda)
      for (const Module &Pass : Unit->Modules)
        for (const Function &Code : Pass.Functions)
          if (Code.Instantiators != Reach::Internal)
            MadeForHost.insert(Code.Where);
  ProposalMerger Merger;
  for (const Summary *Unit : Units) {
    std::set<Location> Open = MadeForHost;
    const Name Build("in " + displayPath(Unit->Compile.File));
    for (const DeviceFunction &Function : Unit->DeviceFunctions) {
      Merger.addReading(Function.Where, {.Build = Build});
      auto HasUnseenInstances = [&](const Entry *Runner) {
        return Runner->Code->Where == Function.Where &&
               !Prover.links().knowsInstances(*Runner->Code);
      };
      if (Prover.links().isVisible(Function.Instantiators, *Unit) ||
          any_of(Prover.reaching(Function.Where), HasUnseenInstances))
        Open.insert(Function.Where);
    }
    for (const Proposal &Offer : Unit->Proposals)
      if (Offer.ForUnseenInstances == Open.contains(Offer.FunctionWhere))
        Merger.add(Offer);
    for (const Remark &Made : Unit->Remarks)
      Remarks.insert({{Made.Symbol, Made.Origin}, {Unit, &Made}});
    if (Unit->failed())
      for (const Dependency &Read : Unit->Dependencies)
        FailedReaders.emplace(Read.File, Unit);
  }
  Proposals = Merger.take();
}

Evidence Evidence::withEveryPromise() const {
  Evidence Supposed = *this;
  Supposed.Prover.promiseAll();
  return Supposed;
}

const DeviceFunction *Evidence::functionAt(Location Where) const {
  auto Found = Functions.find(Where);
  return Found == Functions.end() ? nullptr : Found->second;
}

std::vector<Evidence::Remarked> Evidence::remarksOn(Location Function,
                                                    RuleId Origin) const {
  std::vector<Remarked> Found;
  if (const DeviceFunction *Known = functionAt(Function))
    append_range(Found, make_second_range(make_range(
                            Remarks.equal_range({Known->Symbol, Origin}))));
  return Found;
}

Location Evidence::looseNaming(Name Key, Name File) const {
  for (const Summary *Unit : Units)
    if (auto Found = Unit->Names.Loose.find(Key);
        Found != Unit->Names.Loose.end() && (!File || Unit->reads(File)))
      for (Location Where : Found->second)
        if (none_of(Units, [&](const Summary *Other) {
              return Other->Names.Settled.contains(Where);
            }))
          return Where;
  return {};
}

const Summary *Evidence::failedReaderOf(Name File) const {
  auto Found = FailedReaders.find(File);
  return Found == FailedReaders.end() ? nullptr : Found->second;
}

} // namespace cuahead
