#include "Build/BuildTarget.h"
#include "Build/DependencyFile.h"
#include "Driver/Configuration.h"
#include "Driver/Database.h"
#include "Driver/Pipeline.h"
#include "Driver/Selection.h"
#include "Measure/ProfileFile.h"
#include "Measure/TuningFile.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {
namespace {

/// None, if the source is not compiled in this configuration.
using SourceSummaries = std::vector<Summary>;

Expected<std::vector<Command>> commandsOf(const BuildTarget &Target) {
  return readDatabase(Target.Database, [&](ArrayRef<std::string> Words) {
    return writesTo(Words, Target.Objects);
  });
}

Expected<std::vector<std::string>> sourcesOf(const BuildTarget &Target) {
  auto List = readFile(joinPath(Target.Folder, "sources"));
  if (!List)
    return List.takeError();
  SmallVector<StringRef> Lines;
  SplitString(*List, Lines, "\n");
  return std::vector<std::string>(Lines.begin(), Lines.end());
}

} // namespace

bool writesTo(ArrayRef<std::string> Words, StringRef Objects) {
  return any_of(Words, [&](StringRef Word) {
    size_t Start = Word.find(Objects);
    return Start != StringRef::npos && (Start == 0 || Word[Start - 1] == '/');
  });
}

std::set<std::string> inputsOf(const Summary &Unit) {
  std::set<std::string> Inputs = {Unit.Compile.File};
  std::set<StringRef> Folders;
  for (const Dependency &Each : Unit.Dependencies) {
    Inputs.insert(Each.Spellings.begin(), Each.Spellings.end());
    for (StringRef Folder = Each.File.text(); !Folder.empty();
         Folder = sys::path::parent_path(Folder))
      Folders.insert(Folder);
  }
  for (Name Header : Unit.SystemHeaders)
    Inputs.insert(Header.str());
  for (StringRef Folder : Folders)
    for (StringRef Settings :
         {ConfigurationName, TuningFileName, ProfileFileName})
      Inputs.insert(joinPath(Folder, Settings));
  std::erase_if(Inputs, [](StringRef Path) { return !sys::fs::exists(Path); });
  return Inputs;
}

std::string BuildTarget::fileFor(StringRef Source, StringRef Extension) const {
  auto Hash = MD5::hash(arrayRefFromStringRef(Source)).digest();
  return joinPath(Folder, sys::path::filename(Source) + "-" +
                              Hash.str().take_front(8) + Extension);
}

Error BuildTarget::writeSummary(StringRef Source) const {
  auto Commands = commandsOf(*this);
  if (!Commands)
    return Commands.takeError();
  erase_if(*Commands, [File = inRealFolder(Source)](const Command &Each) {
    return Each.File != File;
  });
  auto Units = summarizeAll(*Commands, {.Paths = {Source.str()}, .Jobs = 1});
  if (!Units)
    return Units.takeError();
  std::vector<std::string> Inputs = {Source.str()};
  for (const Summary &Unit : *Units)
    append_range(Inputs, inputsOf(Unit));
  std::string Path = fileFor(Source, ".summary");
  if (Error Failure = writeDependencyFile(Path + ".d", Path, Inputs))
    return Failure;
  return writeFile(Path, encode<SourceSummaries>(*Units));
}

Expected<BuildTarget::Summaries> BuildTarget::readSummaries() const {
  auto Sources = sourcesOf(*this);
  if (!Sources)
    return Sources.takeError();
  Summaries Result;
  for (const std::string &Source : *Sources) {
    std::string Path = fileFor(Source, ".summary");
    auto Bytes = readFile(Path);
    if (!Bytes)
      return Bytes.takeError();
    auto Units = decode<SourceSummaries>(*Bytes);
    if (!Units) {
      std::ignore = sys::fs::remove(Path);
      return createStringError(Path + " was damaged; build again");
    }
    move(*Units, std::back_inserter(Result.Units));
  }
  auto Commands = commandsOf(*this);
  if (!Commands)
    return Commands.takeError();
  Result.Complete = Commands->size() == Result.Units.size();
  return Result;
}

Error BuildTarget::writeOverlays(ArrayRef<Summary> Units,
                                 const Files &Rewritten) const {
  auto Sources = sourcesOf(*this);
  if (!Sources)
    return Sources.takeError();
  std::map<std::string, std::vector<const Summary *>> BySource;
  for (const Summary &Unit : Units)
    BySource[Unit.Compile.File].push_back(&Unit);
  for (const std::string &Source : *Sources) {
    std::string Path = fileFor(Source, ".overlay");
    std::string Bytes =
        encode(overlayFor(BySource[inRealFolder(Source)], Rewritten));
    if (expectedToOptional(readFile(Path)) != Bytes)
      if (Error Failure = writeFile(Path, Bytes))
        return Failure;
  }
  return Error::success();
}

} // namespace cuahead
