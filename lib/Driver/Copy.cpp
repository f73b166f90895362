#include "Driver/Copy.h"
#include "Driver/Selection.h"
#include "Edit/Helpers.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {

/// The paths to copy, with `..` folded but links left as they are named.
static Expected<std::set<std::string>> pathsToCopy(const Selection &Selected,
                                                   ArrayRef<Summary> Units,
                                                   const Files &Changed) {
  auto Tree = Selected.files();
  if (!Tree)
    return Tree.takeError();
  std::set<std::string> Paths(Tree->begin(), Tree->end());
  std::string Base = Selected.base();
  for (const Summary &Unit : Units)
    if (Selected.contains(Unit.Compile.File))
      for (const Dependency &Read : Unit.Dependencies)
        for (StringRef Spelling : Read.Spellings)
          if (SmallString<256> Folded = Spelling; isUnder(Spelling, Base)) {
            sys::path::remove_dots(Folded, /*remove_dot_dot=*/true);
            if (realPath(Folded) == Read.File)
              Paths.insert(Folded.str().str());
          }
  for (const std::string &Path : std::set(Paths)) {
    std::string Helpers =
        joinPath(sys::path::parent_path(Path), HelperHeaderName);
    if (Changed.contains(realPath(Path)) &&
        (Changed.contains(realPath(Helpers)) || sys::fs::exists(Helpers)))
      Paths.insert(Helpers);
  }
  return Paths;
}

Error writeCopy(const Options &Given, ArrayRef<Summary> Units,
                const Files &Changed) {
  Selection Selected(Given);
  auto Paths = pathsToCopy(Selected, Units, Changed);
  if (!Paths)
    return Paths.takeError();
  std::string Base = Selected.base();
  for (const std::string &Path : *Paths)
    Base = commonFolder(Base, Path);
  auto CopyOf = [&](StringRef Path) {
    return joinPath(Given.OutputFolder, relativePath(Path, Base));
  };
  std::set<Name> Sources;
  for (const std::string &Path : *Paths)
    Sources.insert({realPath(Path), Name(inRealFolder(Path))});
  for (const std::string &Path : *Paths)
    if (Sources.contains(Name(inRealFolder(CopyOf(Path)))))
      return createStringError("--out would overwrite the source " +
                               displayPath(CopyOf(Path)));

  for (const std::string &Path : *Paths) {
    auto Rewritten = Changed.find(realPath(Path));
    auto Text = Rewritten == Changed.end() ? readFile(Path) : Rewritten->second;
    if (!Text)
      return Text.takeError();
    if (Error Failure = writeFile(CopyOf(Path), *Text))
      return Failure;
    if (auto Mode = sys::fs::getPermissions(Path))
      std::ignore = sys::fs::setPermissions(CopyOf(Path), *Mode);
  }
  return Error::success();
}

} // namespace cuahead
