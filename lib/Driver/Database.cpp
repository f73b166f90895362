#include "Driver/Database.h"
#include "Driver/Selection.h"
#include "Nvcc/Flags.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {

static constexpr StringLiteral DatabaseName = "compile_commands.json";

std::vector<std::string> databasesNear(StringRef Folder) {
  std::vector<std::string> Found;
  for (; !Folder.empty(); Folder = sys::path::parent_path(Folder))
    for (StringRef Build : {"", "build", "builddir", "out", "build/Release",
                            "cmake-build-release", "cmake-build-debug"}) {
      std::string Path = joinPath(joinPath(Folder, Build), DatabaseName);
      if (sys::fs::exists(Path))
        Found.push_back(Path);
    }
  return Found;
}

Expected<std::vector<Command>>
readDatabase(StringRef Path, function_ref<bool(ArrayRef<std::string>)> Wanted,
             std::vector<std::string> *LeftOut) {
  std::string File = absolutePath(
      sys::fs::is_directory(Path) ? joinPath(Path, DatabaseName) : Path.str());
  auto Text = readFile(File);
  if (!Text)
    return Text.takeError();
  std::string Problem;
  auto Database = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      *Text, Problem, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!Database)
    return createStringError(displayPath(File) +
                             " is not a compilation database: " + Problem);

  std::set<Command> Commands;
  for (const auto &Entry : Database->getAllCompileCommands()) {
    if (Wanted && !Wanted(Entry.CommandLine))
      continue;
    std::string Directory =
        absolutePath(Entry.Directory, sys::path::parent_path(File));
    std::string Source = inRealFolder(absolutePath(Entry.Filename, Directory));
    auto Listed = readCommandLine(Entry.CommandLine, Directory);
    if (!Listed)
      return createFileError(displayPath(File), Listed.takeError());
    bool Kept = false;
    for (Command &Each : *Listed) {
      bool OtherLanguage = isHeader(Source) && Each.Dialect != Language::Cuda;
      if (inRealFolder(Each.File) != Source || OtherLanguage ||
          !sys::fs::exists(Source))
        continue;
      Each.File = Source;
      Commands.insert(std::move(Each));
      Kept = true;
    }
    if (!Kept && LeftOut)
      LeftOut->push_back(Source);
  }
  return std::vector(Commands.begin(), Commands.end());
}

} // namespace cuahead
