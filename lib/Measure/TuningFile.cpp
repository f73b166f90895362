#include "Measure/TuningFile.h"
#include "Measure/StoredChoices.h"
#include "Measure/StoredFile.h"
#include "Nvcc/Flags.h"
#include "Rules/Rules.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {
namespace {

constexpr int FormatVersion = 1;

using Architectures = std::set<std::string>;

/// What was measured on one architecture.
struct Results {
  std::vector<std::string> BuiltFor;
  std::vector<StoredChoice> Entries;
  std::vector<Gain> Gains;
};

using TuningFile = std::map<std::string, Results>;

bool readStrategy(const json::Value &Value, Prefetching &Strategy,
                  json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  std::string Into;
  int64_t Distance = 0;
  if (!Fields.map("into", Into) || !Fields.map("distance", Distance) ||
      !Fields.mapOptional("wide", Strategy.Wide))
    return false;
  if (Distance < 1 || Distance > MaxDistance) {
    static_assert(MaxDistance == 1024);
    Where.field("distance").report("expected 1 to 1024");
    return false;
  }
  Strategy.Distance = Distance;
  for (PrefetchInto Known : {PrefetchInto::Registers, PrefetchInto::L2,
                             PrefetchInto::L1, PrefetchInto::Batch})
    if (spelling(Known) == Into) {
      Strategy.Into = Known;
      return true;
    }
  Where.field("into").report("expected registers, batch, l2 or l1");
  return false;
}

bool readStrategy(const json::Value &Value, Coarsening &Strategy,
                  json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  std::string Form;
  int64_t Factor = 0;
  if (!Fields.map("form", Form) || !Fields.map("factor", Factor))
    return false;
  if (Factor < 2 || Factor > Coarsening::MaxFactor) {
    static_assert(Coarsening::MaxFactor == 64);
    Where.field("factor").report("expected 2 to 64");
    return false;
  }
  Strategy.Factor = Factor;
  for (CoarseForm Known :
       {CoarseForm::Packs, CoarseForm::LoadsFirst, CoarseForm::InTurn})
    if (spelling(Known) == Form) {
      Strategy.Form = Known;
      return true;
    }
  Where.field("form").report("expected packs, loads-first or in-turn");
  return false;
}

bool readStrategy(const json::Value &Value, RegisterBudget &Strategy,
                  json::Path Where) {
  int64_t Registers = 0;
  if (!json::ObjectMapper(Value, Where).map("registers", Registers))
    return false;
  if (Registers < RegisterBudget::Least || Registers > RegisterBudget::Most) {
    static_assert(RegisterBudget::Least == 24 && RegisterBudget::Most == 255);
    Where.field("registers").report("expected 24 to 255");
    return false;
  }
  Strategy.Registers = Registers;
  return true;
}

} // namespace

static bool fromJSON(const json::Value &Value, Gain &Measured,
                     json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  return readLaunchedName(Fields, Measured) &&
         Fields.map("before", Measured.Before) &&
         Fields.map("after", Measured.After);
}

static bool fromJSON(const json::Value &Value, StoredChoice &Entry,
                     json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  std::string RuleName;
  if (!Fields || !Fields.map("file", Entry.File) ||
      !Fields.map("function", Entry.Function) ||
      !Fields.map("rule", RuleName) || !Fields.map("subject", Entry.Subject) ||
      !Fields.mapOptional("signature", Entry.Signature) ||
      !Fields.map("apply", Entry.Chosen.Apply) ||
      !Fields.mapOptional("fingerprint", Entry.Chosen.Fingerprint))
    return false;
  Entry.Origin = ruleNamed(RuleName);
  const json::Object &Object = *Value.getAsObject();
  std::optional<Tactic> &Strategy = Entry.Chosen.Strategy;
  if (Object.get("into") || Object.get("distance"))
    return readStrategy(Value, Strategy.emplace().emplace<Prefetching>(),
                        Where);
  if (Object.get("form") || Object.get("factor"))
    return readStrategy(Value, Strategy.emplace().emplace<Coarsening>(), Where);
  if (Object.get("registers"))
    return readStrategy(Value, Strategy.emplace().emplace<RegisterBudget>(),
                        Where);
  return true;
}

namespace {

bool fromJSON(const json::Value &Value, Results &Measured, json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  return Fields && Fields.mapOptional("built_for", Measured.BuiltFor) &&
         Fields.mapOptional("gains", Measured.Gains) &&
         Fields.map("choices", Measured.Entries);
}

/// The results that apply to code compiled for `Targets`, best first: from a
/// GPU that is a target, then from one that ran a build for a target. Without
/// targets, any apply. Among equals, the later architecture comes first.
std::vector<const Results *> applicable(const TuningFile &File,
                                        const Architectures &Targets) {
  auto IsTarget = [&](const std::string &One) { return Targets.contains(One); };
  std::map<std::tuple<bool, size_t, StringRef>, const Results *, std::greater<>>
      Ranked;
  for (const auto &[Gpu, Measured] : File)
    if (Targets.empty() || IsTarget(Gpu) || any_of(Measured.BuiltFor, IsTarget))
      Ranked[{IsTarget(Gpu), Gpu.size(), Gpu}] = &Measured;
  auto InOrder = make_second_range(Ranked);
  return {InOrder.begin(), InOrder.end()};
}

} // namespace

Architectures targetArchitectures(ArrayRef<const Summary *> Units) {
  Architectures Targets;
  for (const Summary *Unit : Units)
    for (Architecture Each : translateFlags(Unit->Compile).Architectures)
      Targets.insert("sm_" + std::to_string(Each.Number));
  return Targets;
}

Error loadTuning(PlanRequest &Request) {
  using FunctionKey = std::pair<Name, Name>;
  const Evidence &Known = *Request.Known;
  std::map<Name, Architectures> TargetsOf;
  for (const Summary *Unit : Known.Units) {
    Architectures Targets = targetArchitectures(Unit);
    for (const Dependency &Read : Unit->Dependencies)
      TargetsOf[Read.File].insert(Targets.begin(), Targets.end());
  }

  std::map<StringRef, TuningFile> ByFolder;
  // A function's choices were measured together, so they have one origin.
  std::map<FunctionKey, const Results *> Origins;
  std::map<FunctionKey, std::vector<const StoredChoice *>> Stored;
  for (const auto &[Source, Targets] : TargetsOf)
    for (StringRef Folder = sys::path::parent_path(Source.text());
         !Folder.empty(); Folder = sys::path::parent_path(Folder)) {
      auto [File, New] = ByFolder.try_emplace(Folder);
      if (New)
        if (Error Failure = readStoredFile(
                joinPath(Folder, TuningFileName), "tuning", FormatVersion,
                [&Read = File->second](json::ObjectMapper &Fields, json::Path) {
                  return Fields.map("architectures", Read);
                }))
          return Failure;
      if (File->second.empty())
        continue;
      std::string Path = relativePath(Source.text(), Folder);
      for (const Results *Measured : applicable(File->second, Targets))
        for (const StoredChoice &Entry : Measured->Entries)
          if (FunctionKey Key{Source, Name(Entry.Function)};
              Entry.File == Path && Entry.Origin &&
              Origins.emplace(Key, Measured).first->second == Measured)
            Stored[Key].push_back(&Entry);
    }
  if (Stored.empty())
    return Error::success();

  std::map<FunctionKey, std::set<StringRef>> Signatures;
  for (const Summary *Unit : Known.Units)
    for (const DeviceFunction &Each : Unit->DeviceFunctions)
      Signatures[{Each.Where.File, Each.Spelling}].insert(
          Each.Signature.text());
  std::map<FunctionKey, std::vector<const Proposal *>> Current;
  for (const Proposal &Offer : Known.Proposals)
    if (!Offer.get<Fault>())
      Current[{Offer.Where.File, Offer.Function}].push_back(&Offer);
  for (const auto &[Key, Entries] : Stored)
    matchChoices(Entries, Current[Key], Signatures[Key], Request.Chosen);

  const KernelIndex Index(Known);
  for (const Results *Measured :
       SetVector<const Results *>(from_range, make_second_range(Origins)))
    for (const Gain &Each : Measured->Gains)
      for (const DeviceFunction *Kernel : Index.definitionsOf(Each))
        if (Each.Before > 0 && Each.After > 0 &&
            Origins.try_emplace({Kernel->Where.File, Kernel->Spelling},
                                Measured)
                    .first->second == Measured)
          Request.Gains[Kernel->Where].push_back(Each);
  return Error::success();
}

} // namespace cuahead
