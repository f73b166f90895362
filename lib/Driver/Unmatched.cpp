// Finds the settings that have no effect, most likely by a slip of the pen.
#include "Driver/Configuration.h"
#include "Driver/Pipeline.h"
#include "Driver/Selection.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {

static bool matchesAFile(const Exclusion &Pattern) {
  std::error_code Failure;
  if (pathExists(Pattern.Literal))
    return true;
  relyOn(Pattern.Root, PathQuery::Entries);
  for (sys::fs::recursive_directory_iterator
           Entry(Pattern.Root, Failure, /*follow_symlinks=*/false),
       End;
       Entry != End; Entry.increment(Failure)) {
    if (Pattern.covers(Entry->path()))
      return true;
    if (isFolder(Entry->path()))
      relyOn(Entry->path(), PathQuery::Entries);
  }
  return false;
}

Expected<std::vector<Reason>>
findUnmatchedSettings(ArrayRef<const Summary *> Units, const Options &Given) {
  Selection Selected(Given);
  Configurations Configured;
  std::set<std::string> Paths = {Selected.base()};
  for (const Summary *Unit : Units)
    for (const Dependency &Read : Unit->Dependencies)
      Paths.insert(Read.File.str());
  std::map<std::string, std::shared_ptr<const Configuration>> InUse;
  for (const std::string &Path : Paths) {
    auto Own = Configured.governing(Path);
    if (!Own)
      return Own.takeError();
    InUse[(*Own)->Folder] = *Own;
  }

  std::vector<Reason> Found;
  for (const std::string &File : Configured.misnamed())
    Found.push_back(
        {{Name(File), 0, 1, 1},
         "this file is not read; name it " + ConfigurationName.str()});
  auto CheckKernel = [&](const Reason &Named) {
    if (none_of(Units, [&](const Summary *Unit) {
          return Unit->failed() ||
                 any_of(Unit->DeviceFunctions, [&](const DeviceFunction &Each) {
                   return namesFunction(Named.Text, Each.Spelling.text());
                 });
        }))
      Found.push_back({Named.Where, "no kernel is named '" + Named.Text + "'"});
  };
  // A run on a part of the tree does not see the other parts' kernels.
  if (!Given.EditsEverything)
    for (const std::string &Kernel : Given.PromisedKernels)
      CheckKernel({{}, Kernel});
  for (const auto &[Folder, Own] : InUse) {
    for (const Exclusion &Pattern : Own->Excluded)
      if (!matchesAFile(Pattern))
        Found.push_back({Pattern.Written.Where,
                         "'" + Pattern.Written.Text + "' excludes no file"});
    if (!Given.EditsEverything &&
        Selected.contains(joinPath(Folder, ConfigurationName)))
      for_each(Own->NamedKernels, CheckKernel);
  }
  return Found;
}

} // namespace cuahead
