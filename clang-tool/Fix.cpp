// `cuahead fix`: rewrites in place, prints a patch, or writes a copy.
#include "Driver/Copy.h"
#include "Driver/Selection.h"
#include "Edit/Apply.h"
#include "Edit/Diff.h"
#include "Edit/Helpers.h"
#include "Edit/Write.h"
#include "Measure/Observe.h"
#include "Report.h"
#include "Subcommands.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cuahead {
namespace {

/// Deals with the journals above and below the selection.
Error recoverInterruptedRuns(const Selection &Selected) {
  auto Tree = Selected.files();
  if (!Tree)
    return Tree.takeError();
  std::set<StringRef> Folders;
  for (StringRef Folder : Selected.roots())
    for (; !Folder.empty(); Folder = sys::path::parent_path(Folder))
      if (sys::fs::exists(joinPath(Folder, JournalName)))
        Folders.insert(Folder);
  for (StringRef File : *Tree)
    if (sys::path::filename(File) == JournalName)
      Folders.insert(sys::path::parent_path(File));
  for (StringRef Folder : Folders) {
    auto Recovered = recoverWrites(Folder);
    if (!Recovered)
      return Recovered.takeError();
    if (*Recovered != Recovery::None)
      errs() << "cuahead: "
             << (*Recovered == Recovery::Undone ? "undid" : "finished")
             << " an interrupted fix in " << displayPath(Folder) << '\n';
  }
  return Error::success();
}

/// Withdraws the rewrites that touch a read-only file, and names those files.
std::set<Name> spareReadOnlyFiles(Plan &Planned) {
  std::set<Name> Protected;
  for (Finding &Each : Planned.Findings) {
    if (Each.Result != Outcome::Rewrite)
      continue;
    for (const Edit &Change : Each.Changes)
      if (Name File = Change.Range.File; isReadOnly(File.text())) {
        Protected.insert(File);
        Each.Result = Outcome::LeftAlone;
        Each.Message = displayPath(File.text()) + " is read-only";
        Each.Cause = {Each.Where, Each.Message};
      }
    if (Each.Result == Outcome::Rewrite)
      continue;
    Each.Changes.clear();
    erase_if(Planned.Kernels, [&](const KernelReport &Kernel) {
      return Each.Kernels.contains(Kernel.Kernel);
    });
  }
  return Protected;
}

Expected<Files> changedFiles(const Report &Found) {
  auto Changed = applyEdits(Found.Request.Originals, Found.Planned.changes());
  if (Changed)
    for (const Summary &Unit : Found.Units)
      if (Error Failure = provideHelpersForLinks(Unit, *Changed))
        return Failure;
  return Changed;
}

/// Returns the folder that the patch applies in: the current one, if it can.
std::string printPatch(const Report &Found, const Files &Changed,
                       const Selection &Selected) {
  std::string Folder = realPath(".").str();
  if (!isUnder(Selected.base(), Folder))
    Folder = Selected.base();
  for (Name File : make_first_range(Changed))
    Folder = commonFolder(Folder, File.text());
  // The user's own files come first, and the helper header after them.
  for (bool Helpers : {false, true})
    for (const auto &[File, Text] : Changed) {
      if (Helpers != (sys::path::filename(File.text()) == HelperHeaderName))
        continue;
      std::optional<std::string> Before =
          Helpers ? expectedToOptional(readFile(File.text()))
                  : Found.Request.Originals.at(File);
      printDiff(outs(), relativePath(File.text(), Folder), Before, Text);
    }
  return Folder;
}

} // namespace

Expected<int> runFix(CommandLine &Line) {
  Reporter Output(Line);
  cl::opt<bool> Diff("diff", cl::desc("Print a patch, and change nothing"),
                     Line.own());
  cl::opt<std::string> Out("out", cl::desc("Write a rewritten copy"),
                           cl::value_desc("DIR"), Line.own());
  auto Given = Line.parse();
  if (!Given)
    return Given.takeError();
  if (Error Failure = Output.validate())
    return Failure;
  if (Out.getNumOccurrences() && (Diff || Out.empty()))
    return createStringError(Diff ? "give --diff or --out, not both"
                                  : "--out needs a folder");
  Given->OutputFolder = Out;
  Selection Selected(*Given);
  bool InPlace = !Diff && Out.empty();
  if (InPlace)
    if (Error Failure = recoverInterruptedRuns(Selected))
      return Failure;

  auto Found = analyze(*Given, Output.purpose());
  if (!Found)
    return Found.takeError();
  std::set<Name> Protected;
  if (InPlace)
    Protected = spareReadOnlyFiles(Found->Planned);
  auto Changed = changedFiles(*Found);
  if (!Changed)
    return Changed.takeError();

  std::string Ending = " in " + counted(Changed->size(), "file");
  if (Diff) {
    std::string Folder = printPatch(*Found, *Changed, Selected);
    outs().flush();
    Ending += "; apply the patch with 'git apply'";
    if (Folder != realPath(".").text())
      Ending += " in " + Folder;
  } else if (InPlace) {
    if (Error Failure =
            writeInPlace(Found->Request.Originals, *Changed, Selected.base()))
      return Failure;
    if (Error Failure = keepProfilesCurrent(Found->Request, *Changed))
      WithColor::warning(errs(), "cuahead")
          << toString(std::move(Failure)) << '\n';
    Ending += "; review them, then build and run your tests";
  } else {
    if (Error Failure = writeCopy(*Given, Found->Units, *Changed))
      return Failure;
    Ending += "; the copy is in " + Out;
  }

  if (Error Failure = Output.print(*Found, Diff ? errs() : outs()))
    return Failure;
  for (Name File : Protected)
    WithColor::error(errs(), displayPath(File.text()))
        << "the file is read-only, so its rewrites were not made\n";
  size_t Rewrites = Found->count(Outcome::Rewrite);
  Output.conclude(*Found, Rewrites ? counted(Rewrites, "rewrite") + Ending
                                   : "nothing was rewritten");
  return Found->failed() || !Protected.empty() ? Failed : Done;
}

} // namespace cuahead
