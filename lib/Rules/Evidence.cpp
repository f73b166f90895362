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

static auto indexLooseNamings(ArrayRef<const Summary *> Units) {
  std::set<Location> Settled;
  for (const Summary *Unit : Units)
    Settled.insert(Unit->Names.Settled.begin(), Unit->Names.Settled.end());
  std::multimap<Name, std::pair<const Summary *, Location>> Index;
  for (const Summary *Unit : Units)
    for (const auto &[Key, Places] : Unit->Names.Loose)
      if (auto First = find_if(
              Places, [&](Location Where) { return !Settled.contains(Where); });
          First != Places.end())
        Index.insert({Key, {Unit, *First}});
  return Index;
}

/// The rules do not read the instances that the host's compiler makes, nor
/// those that the proof does not know.
static std::set<Location>
functionsWithUnreadInstances(ArrayRef<const Summary *> Units,
                             const Proof &Prover) {
  std::set<Location> Found;
  for (const Summary *Unit : Units)
    if (Unit->Compile.Dialect != Language::Cuda)
      for (const Module &Pass : Unit->Modules)
        for (const Function &Code : Pass.Functions)
          if (Code.Instantiators != Reach::Internal)
            Found.insert(Code.Where);
  for (const Entry &Runner : Prover.entries())
    if (!Prover.links().knowsInstances(*Runner.Code))
      Found.insert(Runner.Code->Where);
  return Found;
}

Evidence::Evidence(std::vector<const Summary *> Given, Outsiders Beyond,
                   const Policies &PolicyFor, unsigned Jobs)
    : Units(std::move(Given)), GraphReader(findGraphReader(Units)),
      Functions(indexFunctions(Units)), LooseNamings(indexLooseNamings(Units)),
      Prover(
          Units, Beyond,
          [&](const Function &Kernel) {
            const DeviceFunction *Written = functionAt(Kernel.Where);
            return (Written && Written->Comments.AssumeNoAlias) ||
                   PolicyFor(Kernel.Where.File, Kernel.Spelling).AssumeNoAlias;
          },
          Jobs) {
  for (const Entry &Runner : Prover.entries())
    Escaped.insert(Runner.Touches.Escaped.begin(),
                   Runner.Touches.Escaped.end());
  const std::set<Location> Unread = functionsWithUnreadInstances(Units, Prover);
  ProposalMerger Merger;
  for (const Summary *Unit : Units) {
    std::set<Location> Visible;
    const Name Build("in " + displayPath(Unit->Compile.File));
    for (const DeviceFunction &Function : Unit->DeviceFunctions) {
      Merger.addReading(Function.Where, {.Build = Build});
      if (Prover.links().isVisible(Function.Instantiators, *Unit))
        Visible.insert(Function.Where);
    }
    for (const Proposal &Offer : Unit->Proposals)
      if (Offer.ForUnseenInstances == (Visible.contains(Offer.FunctionWhere) ||
                                       Unread.contains(Offer.FunctionWhere)))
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
  for (auto [Unit, Where] :
       make_second_range(make_range(LooseNamings.equal_range(Key))))
    if (!File || Unit->reads(File))
      return Where;
  return {};
}

const Summary *Evidence::failedReaderOf(Name File) const {
  auto Found = FailedReaders.find(File);
  return Found == FailedReaders.end() ? nullptr : Found->second;
}

} // namespace cuahead
