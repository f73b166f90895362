#include "lsp/Index.h"
#include "Driver/Includes.h"
#include "Driver/Pipeline.h"
#include "Support/Path.h"
#include "llvm/Support/ThreadPool.h"

namespace cuahead::lsp {
namespace {

/// A header's includers get preambles of their own only if they are this few.
constexpr size_t FewIncluders = 4;

bool readsOpenFile(const Summary &Unit, const Workspace &Seen) {
  return llvm::any_of(Unit.Dependencies, [&](const Dependency &Read) {
    return Seen.find(Read.File);
  });
}

bool isIncluded(Name File, llvm::ArrayRef<Command> Commands) {
  IncludeSearch Search({});
  return llvm::any_of(Commands, [&](const Command &Compile) {
    return Search.follow(Compile).Included.contains(File);
  });
}

/// The files of the units that can have an edit in an open file: those that
/// read one, and those that define a kernel that one declares.
std::set<Name> filesInView(llvm::ArrayRef<const Summary *> Units,
                           const Workspace &Seen) {
  std::set<Name> Declared, InView;
  for (const Summary *Unit : Units)
    for (const Remark &Other : Unit->Remarks)
      if (Other.DefinedElsewhere && Seen.find(Other.Where.File))
        Declared.insert(Other.Symbol);
  for (const Summary *Unit : Units)
    if (readsOpenFile(*Unit, Seen) ||
        llvm::any_of(Unit->DeviceFunctions, [&](const DeviceFunction &Defined) {
          return Declared.contains(Defined.Symbol);
        }))
      for (const Dependency &Read : Unit->Dependencies)
        InView.insert(Read.File);
  return InView;
}

/// Proofs still use every unit, but nvcc is spared those that nobody looks at.
/// An open source counts as selected, wherever it is.
void focus(PlanRequest &Request, const Workspace &Seen) {
  Request.PolicyFor =
      [InView = filesInView(Request.Known->Units, Seen),
       Configured = std::move(Request.PolicyFor)](Name File, Name Function) {
        Policy Wanted = Configured(File, Function);
        if (!InView.contains(File))
          Wanted.Rules.emplace();
        return Wanted;
      };
  std::set<Name> Outside;
  for (Name File : llvm::make_first_range(Seen.Open))
    if (File.text().ends_with(".cu") &&
        llvm::none_of(Seen.Folders, [&](const std::string &Folder) {
          return isUnder(File.text(), realPath(Folder).text());
        }))
      Outside.insert(File);
  Request.Editable = [Outside,
                      Selected = std::move(Request.Editable)](Name File) {
    return Outside.contains(File) || Selected(File);
  };
}

} // namespace

llvm::Error Index::findUnits(const Workspace &Seen) {
  std::vector<Command> Commands;
  Options One = Given;
  auto Add = [&](std::string Path) -> llvm::Error {
    One.Paths = {std::move(Path)};
    llvm::Expected<std::vector<Command>> More = findCommands(One);
    if (!More)
      return More.takeError();
    llvm::append_range(Commands, *More);
    return llvm::Error::success();
  };
  for (const std::string &Folder : Seen.Folders)
    if (llvm::Error Failure = Add(Folder))
      return Failure;
  // A source outside the folders, unknown to their build, or never saved.
  for (Name File : llvm::make_first_range(Seen.Open)) {
    if (!File.text().ends_with(".cu") ||
        llvm::any_of(Commands, [&](const Command &Compile) {
          return realPath(Compile.File) == File;
        }))
      continue;
    if (!llvm::sys::fs::exists(File.text()))
      Commands.push_back(
          {.File = File.str(),
           .Directory = llvm::sys::path::parent_path(File.text()).str(),
           .Flags = Given.NvccFlags});
    else if (!isIncluded(File, Commands))
      if (llvm::Error Failure = Add(File.str()))
        return Failure;
  }

  std::map<Command, Entry> Found;
  for (const Command &Compile : Commands) {
    llvm::Expected<Reading> How = readingFor(Compile);
    if (!How)
      return How.takeError();
    auto Known = Units.find(Compile);
    bool Same = Known != Units.end() &&
                Known->second.UserAllocators == How->UserAllocators;
    Found[Compile] = Same ? Known->second : Entry{How->UserAllocators};
  }
  Units = std::move(Found);
  return llvm::Error::success();
}

bool Index::summarizeStale(const Workspace &Seen, const Files &Unsaved,
                           const Watcher &Watch) {
  FileStates Now(Unsaved);
  std::vector<std::pair<const Command, Entry> *> Stale;
  for (auto &Unit : Units)
    if (!Unit.second.Latest || !Unit.second.Latest->isCurrent(Now))
      Stale.push_back(&Unit);

  std::atomic<unsigned> Done = 0;
  std::atomic<bool> Wanted = Watch(0, Stale.size());
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Given.Jobs));
  for (auto *Unit : Stale)
    Pool.async([&, Unit] {
      if (!Wanted)
        return;
      auto &[Compile, Known] = *Unit;
      bool Edited = Seen.find(realPath(Compile.File)) ||
                    (Known.Latest && Stale.size() <= FewIncluders &&
                     readsOpenFile(Known.Latest->Unit, Seen));
      Known.Latest = std::make_shared<DatedSummary>(summarizeThroughCache(
          Compile, {Known.UserAllocators, Unsaved, Edited ? &Reused : nullptr},
          Now));
      if (!Watch(++Done, Stale.size()))
        Wanted = false;
    });
  Pool.wait();
  return Wanted;
}

std::optional<Review> Index::review(const Workspace &Seen, bool Rescan,
                                    const Watcher &Watch) {
  Review Made{Seen};
  auto Failed = [&](llvm::Error Failure) {
    Made.Problem = toString(std::move(Failure));
    Made.Final = true;
    return Made;
  };
  if (Rescan)
    if (llvm::Error Failure = findUnits(Seen))
      return Failed(std::move(Failure));
  Files Unsaved = Seen.unsaved();
  if (!summarizeStale(Seen, Unsaved, Watch))
    return std::nullopt;

  std::vector<const Summary *> Summaries;
  for (const auto &[Compile, Known] : Units) {
    Made.Units.push_back(Known.Latest);
    Summaries.push_back(&Known.Latest->Unit);
  }
  if (Summaries.empty()) {
    Made.Final = true;
    return Made;
  }
  Given.Paths.assign(Seen.Folders.begin(), Seen.Folders.end());
  if (Given.Paths.empty())
    for (Name File : llvm::make_first_range(Seen.Open))
      Given.Paths.push_back(llvm::sys::path::parent_path(File.text()).str());
  if (llvm::Error Failure =
          requestPlan(Summaries, Given, Unsaved).moveInto(Made.Request))
    return Failed(std::move(Failure));
  focus(Made.Request, Seen);
  Made.Request.Reused = &Reused;
  PlanRequest Quick = Made.Request;
  Quick.Provisional = true;
  Quick.Verify = false;
  Made.Result = makePlan(Quick);
  return Made;
}

} // namespace cuahead::lsp
