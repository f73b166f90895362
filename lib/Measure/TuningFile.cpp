#include "Measure/TuningFile.h"
#include "Nvcc/Flags.h"
#include "Rules/Rules.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {
namespace {

constexpr int FormatVersion = 1;

using Architectures = std::set<std::string>;

struct StoredChoice {
  std::string File, Function, Subject;
  /// Empty for a rule of a later release.
  std::optional<RuleId> Origin;
  Choice Chosen;
};

/// What was measured on one architecture.
struct Results {
  std::vector<std::string> BuiltFor;
  std::vector<StoredChoice> Entries;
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

bool fromJSON(const json::Value &Value, StoredChoice &Entry, json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  std::string RuleName;
  if (!Fields || !Fields.map("file", Entry.File) ||
      !Fields.map("function", Entry.Function) ||
      !Fields.map("rule", RuleName) || !Fields.map("subject", Entry.Subject) ||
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

bool fromJSON(const json::Value &Value, Results &Measured, json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  return Fields && Fields.mapOptional("built_for", Measured.BuiltFor) &&
         Fields.map("choices", Measured.Entries);
}

Expected<TuningFile> parseTuningFile(StringRef Contents) {
  Contents.consume_front("\xEF\xBB\xBF");
  Expected<json::Value> Value = json::parse(Contents);
  if (!Value)
    return Value.takeError();
  json::Path::Root Root("tuning");
  json::ObjectMapper Fields(*Value, Root);
  int Version = 0;
  if (!Fields || !Fields.map("version", Version))
    return Root.getError();
  if (Version != FormatVersion)
    return createStringError(
        formatv("it has version {0}, and this cuahead reads version {1}",
                Version, FormatVersion));
  TuningFile File;
  if (!Fields.map("architectures", File))
    return Root.getError();
  return File;
}

/// Empty if the folder has none.
Expected<TuningFile> readTuningFile(StringRef Folder) {
  std::string Path = joinPath(Folder, TuningFileName);
  if (!sys::fs::exists(Path))
    return TuningFile();
  Expected<std::string> Contents = readFile(Path);
  if (!Contents)
    return Contents.takeError();
  Expected<TuningFile> File = parseTuningFile(*Contents);
  if (!File)
    return createFileError(displayPath(Path), File.takeError());
  return File;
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

Expected<Choices> loadTuning(ArrayRef<const Summary *> Units) {
  std::map<Name, Architectures> TargetsOf;
  for (const Summary *Unit : Units) {
    Architectures Targets = targetArchitectures(Unit);
    for (const Dependency &Read : Unit->Dependencies)
      TargetsOf[Read.File].insert(Targets.begin(), Targets.end());
  }

  std::map<StringRef, TuningFile> ByFolder;
  Choices Chosen;
  for (const auto &[Source, Targets] : TargetsOf) {
    // A function's choices were measured together, so they have one origin.
    std::map<StringRef, const Results *> Origins;
    for (StringRef Folder = sys::path::parent_path(Source.text());
         !Folder.empty(); Folder = sys::path::parent_path(Folder)) {
      auto [File, New] = ByFolder.try_emplace(Folder);
      if (New)
        if (Error Failure = readTuningFile(Folder).moveInto(File->second))
          return Failure;
      if (File->second.empty())
        continue;
      std::string Path = relativePath(Source.text(), Folder);
      for (const Results *Measured : applicable(File->second, Targets))
        for (const StoredChoice &Entry : Measured->Entries)
          if (Entry.File == Path && Entry.Origin &&
              Origins.emplace(Entry.Function, Measured).first->second ==
                  Measured)
            Chosen[{Source, Name(Entry.Function), *Entry.Origin,
                    Entry.Subject}] = Entry.Chosen;
    }
  }
  return Chosen;
}

} // namespace cuahead
