#include "Driver/Selection.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {

std::string inRealFolder(StringRef Path) {
  std::string Absolute = absolutePath(Path);
  return joinPath(realPath(sys::path::parent_path(Absolute)).text(),
                  sys::path::filename(Absolute));
}

std::string commonFolder(StringRef Folder, StringRef Path) {
  while (!isUnder(Path, Folder))
    Folder = sys::path::parent_path(Folder);
  return Folder.str();
}

Selection::Selection(const Options &Given) {
  for (const std::string &Path :
       Given.Paths.empty() ? std::vector<std::string>{"."} : Given.Paths) {
    Roots.push_back(isFolder(Path) ? realPath(Path).str() : inRealFolder(Path));
    Named.insert({Roots.back(), realPath(Path).str()});
  }
  if (!Given.OutputFolder.empty())
    OutputFolder = realPath(Given.OutputFolder).str();
}

std::string Selection::base() const {
  std::string Base = Roots.front();
  if (!isFolder(Base))
    Base = sys::path::parent_path(Roots.front());
  for (const std::string &Root : Roots)
    Base = commonFolder(Base, Root);
  return Base;
}

bool Selection::skips(StringRef Folder) const {
  StringRef Last = sys::path::filename(Folder);
  return Last.starts_with(".") || Folder == OutputFolder ||
         is_contained({"build", "CMakeFiles", "node_modules"}, Last) ||
         pathExists(joinPath(Folder, "CMakeCache.txt")) ||
         pathExists(joinPath(Folder, "meson-info"));
}

bool Selection::names(StringRef File) const { return Named.contains(File); }

bool Selection::contains(StringRef File) const {
  if (names(File))
    return true;
  for (StringRef Folder = sys::path::parent_path(File); !Folder.empty();
       Folder = sys::path::parent_path(Folder)) {
    if (names(Folder))
      return true;
    if (skips(Folder))
      return false;
  }
  return false;
}

Expected<std::vector<std::string>> Selection::files() const {
  std::set<std::string> Found;
  for (const std::string &Root : Roots) {
    sys::fs::file_status Status;
    if (auto Failure = sys::fs::status(Root, Status))
      return createFileError(displayPath(Root), Failure);
    if (sys::fs::is_regular_file(Status)) {
      Found.insert(Root);
      continue;
    }
    std::error_code Failure;
    sys::fs::recursive_directory_iterator Entry(Root, Failure,
                                                /*follow_symlinks=*/false);
    if (Failure)
      return createFileError(displayPath(Root), Failure);
    for (; Entry != decltype(Entry)(); Entry.increment(Failure)) {
      if (sys::fs::is_regular_file(Entry->path()))
        Found.insert(Entry->path());
      else if (skips(Entry->path()))
        Entry.no_push();
    }
  }
  return std::vector(Found.begin(), Found.end());
}

} // namespace cuahead
