#include "Driver/Pipeline.h"
#include "Driver/Configuration.h"
#include "Driver/Editable.h"
#include "Driver/Selection.h"
#include "Driver/SummaryCache.h"
#include "Edit/Helpers.h"
#include "Measure/Observe.h"
#include "Measure/TuningFile.h"
#include "Support/Disk.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"
#include <atomic>

using namespace llvm;

namespace cuahead {
namespace {

/// The options that govern the whole run, with the configuration's defaults.
struct RunSettings {
  bool WholeProgram, Verify;
  unsigned Jobs;
};

Expected<RunSettings> runSettings(const Options &Given) {
  auto Own = Configurations().governing(Selection(Given).base());
  if (!Own)
    return Own.takeError();
  const Options &Defaults = (*Own)->Defaults;
  return RunSettings{
      Given.WholeProgram.value_or(Defaults.WholeProgram.value_or(false)),
      Given.Verify.value_or(Defaults.Verify.value_or(true)),
      hardware_concurrency(Given.Jobs ? Given.Jobs : Defaults.Jobs)
          .compute_thread_count()};
}

Error readOriginals(PlanRequest &Request, ArrayRef<const Summary *> Units,
                    const Files &Unsaved) {
  std::map<Name, std::string> Digests;
  for (const Summary *Unit : Units)
    for (const Dependency &Read : Unit->Dependencies) {
      auto [Known, New] = Digests.try_emplace(Read.File);
      if (New) {
        std::string &Text = Request.Originals[Read.File];
        if (auto Open = Unsaved.find(Read.File); Open != Unsaved.end())
          Text = Request.Unsaved[Read.File] = Open->second;
        else if (Error Failure = readFile(Read.File.text()).moveInto(Text))
          return Failure;
        Known->second = digest(Text);
      }
      if (Known->second != Read.Digest)
        return createStringError(displayPath(Read.File.text()) +
                                 " changed while cuahead read it; run again");
    }
  return Error::success();
}

/// Edits are laid out by the style files above them, and may need the helper
/// header beside them.
void relyOnSurroundings(ArrayRef<const Summary *> Units) {
  std::set<StringRef> Folders, Above;
  for (const Summary *Unit : Units)
    for (const Dependency &Read : Unit->Dependencies) {
      Folders.insert(sys::path::parent_path(Read.File.text()));
      for (StringRef Spelling : Read.Spellings)
        Folders.insert(sys::path::parent_path(Spelling));
    }
  for (StringRef Folder : Folders) {
    relyOn(joinPath(Folder, HelperHeaderName), PathQuery::Digest);
    for (; !Folder.empty() && Above.insert(Folder).second;
         Folder = sys::path::parent_path(Folder))
      for (StringRef Style : {".clang-format", "_clang-format"})
        relyOn(joinPath(Folder, Style), PathQuery::Digest);
  }
}

/// By file and spelling, the functions that only `Linked` compile.
std::set<std::pair<Name, Name>>
functionsOfOthers(ArrayRef<const Summary *> Own,
                  ArrayRef<const Summary *> Linked) {
  std::set<std::pair<Name, Name>> Found;
  for (const Summary *Unit : Linked)
    for (const DeviceFunction &Each : Unit->DeviceFunctions)
      Found.insert({Each.Where.File, Each.Spelling});
  for (const Summary *Unit : Own)
    for (const DeviceFunction &Each : Unit->DeviceFunctions)
      Found.erase({Each.Where.File, Each.Spelling});
  return Found;
}

} // namespace

Expected<Reading> readingFor(const Command &Compile) {
  auto Own = Configurations().governing(Compile.File);
  if (!Own)
    return Own.takeError();
  return Reading{.UserAllocators = (*Own)->UserAllocators};
}

Expected<std::vector<Summary>> summarizeAll(ArrayRef<Command> Commands,
                                            const Options &Given,
                                            const Progress &Report) {
  auto Settings = runSettings(Given);
  if (!Settings)
    return Settings.takeError();
  std::vector<Reading> Readings(Commands.size());
  for (auto [Compile, How] : zip(Commands, Readings)) {
    if (Error Failure = readingFor(Compile).moveInto(How))
      return Failure;
    How.Guarded = Given.Guarded;
  }

  std::vector<Summary> Units(Commands.size());
  std::atomic<unsigned> Done = 0;
  if (Report)
    Report("reading", 0, Commands.size());
  FileStates Now;
  DefaultThreadPool Pool(hardware_concurrency(Settings->Jobs));
  for (size_t Index = 0; Index < Commands.size(); ++Index)
    Pool.async([&, Index] {
      Units[Index] =
          summarizeThroughCache(Commands[Index], Readings[Index], Now).Unit;
      // They serve the cache alone, and are much the same in every unit.
      Units[Index].Tried.clear();
      if (Report)
        Report("reading", ++Done, Commands.size());
    });
  Pool.wait();
  return Units;
}

Expected<PlanRequest> requestPlan(std::vector<const Summary *> Units,
                                  const Options &Given, const Files &Unsaved,
                                  ArrayRef<const Summary *> Linked) {
  auto Settings = runSettings(Given);
  if (!Settings)
    return Settings.takeError();
  PlanRequest Request{.Verify = Settings->Verify, .Jobs = Settings->Jobs};
  Request.Unedited.insert_range(Linked);
  std::vector<const Summary *> All = Units;
  append_range(All, Linked);
  if (Error Failure = readOriginals(Request, All, Unsaved))
    return Failure;
  relyOnSurroundings(Units);
  if (Error Failure =
          findUnmatchedSettings(Units, Given).moveInto(Request.Warnings))
    return Failure;

  Configurations Configured;
  std::set<Name> Editable;
  if (Error Failure =
          findEditable(Units, All, Given, Configured, Request.Warnings)
              .moveInto(Editable))
    return Failure;
  std::map<Name, std::shared_ptr<const Configuration>> Governing;
  for (Name File : concat<const Name>(make_first_range(Request.Originals),
                                      std::as_const(Editable)))
    if (Error Failure =
            Configured.governing(File.text()).moveInto(Governing[File]))
      return Failure;
  Request.Editable = [Editable](Name File) { return Editable.contains(File); };
  Request.PolicyFor =
      [Governing, Given,
       Others = functionsOfOthers(Units, Linked)](Name File, Name Function) {
        auto Own = Governing.find(File);
        Policy Asked = Own == Governing.end()
                           ? Configuration().policyFor(Function.text(), Given)
                           : Own->second->policyFor(Function.text(), Given);
        if (Others.contains({File, Function}))
          Asked.Rules.emplace();
        return Asked;
      };
  Outsiders Beyond =
      Given.EditsEverything ? Outsiders::Call : Outsiders::CallAndInclude;
  Request.Known = std::make_shared<Evidence>(
      std::move(All), Settings->WholeProgram ? Outsiders::None : Beyond,
      Request.PolicyFor, Request.Jobs);
  Request.WholeProgram = Settings->WholeProgram;
  if (Error Failure = loadTuning(Request))
    return Failure;
  if (Error Failure = Given.UsesProfile ? observe(Request) : Error::success())
    return Failure;
  return Request;
}

} // namespace cuahead
