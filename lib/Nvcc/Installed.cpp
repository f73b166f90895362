#include "Nvcc/Installed.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {

/// The package or prefix that a package manager put `Folder` in, if any did.
static StringRef installationOf(StringRef Folder) {
  for (StringRef Above = sys::path::parent_path(Folder); !Above.empty();
       Folder = std::exchange(Above, sys::path::parent_path(Above))) {
    StringRef Last = sys::path::filename(Folder);
    if (is_contained({"site-packages", "dist-packages"},
                     sys::path::filename(Above)) ||
        Folder == "/usr/include" ||
        (Last == "include" && sys::fs::exists(joinPath(Above, "conda-meta"))) ||
        (Last.starts_with("python3") &&
         sys::fs::exists(joinPath(Folder, "Python.h"))))
      return Folder;
  }
  return {};
}

static bool shareAnEntry(StringRef Folder, StringRef Other) {
  std::error_code Failure;
  for (sys::fs::directory_iterator Entry(Other, Failure), End; Entry != End;
       Entry.increment(Failure))
    if (sys::fs::exists(joinPath(Folder, sys::path::filename(Entry->path()))))
      return true;
  return false;
}

Arguments withInstalledAsSystem(Arguments Given, StringRef Source) {
  Arguments Result, Later;
  for (Argument &Each : reverse(Given)) {
    if (Each.Option != "-I")
      continue;
    StringRef Root = installationOf(realPath(*Each.Value).text());
    if (Root.empty() || isUnder(realPath(Source).text(), Root) ||
        any_of(Later, [&](const Argument &Own) {
          return shareAnEntry(*Each.Value, *Own.Value);
        }))
      Later.push_back(Each);
    else
      Result.insert(Result.begin(), {"-isystem", Each.Value});
  }
  // A folder that is named both ways counts as a system folder.
  append_range(Result, Given);
  return Result;
}

} // namespace cuahead
