#include "Driver/Editable.h"
#include "Driver/Selection.h"
#include "Edit/Helpers.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {

/// The proof takes no note of what a system header's kernels are given.
static void dropSystemHeaders(ArrayRef<const Summary *> Units,
                              std::set<Name> &Editable,
                              std::vector<Reason> &Warnings) {
  StringSet<> Seen;
  for (const Summary *Unit : Units)
    for (Name Header : Unit->SystemHeaders)
      if (Seen.insert(Header.text()).second)
        if (Name File = realPath(Header.text()); Editable.erase(File))
          Warnings.push_back({{File, 0, 1, 1},
                              "this file is left alone, because " +
                                  displayPath(Unit->Compile.File) +
                                  " reads it as a system header"});
}

Expected<std::set<Name>> findEditable(ArrayRef<const Summary *> Units,
                                      ArrayRef<const Summary *> All,
                                      const Options &Given,
                                      Configurations &Configured,
                                      std::vector<Reason> &Warnings) {
  Selection Selected(Given);
  // Each file that is selected, with the paths that lead to it through links.
  std::map<Name, std::set<std::string>> Routes;
  for (const Summary *Unit : Units) {
    const std::string &Source = Unit->Compile.File;
    if (Selected.contains(Source))
      Routes[realPath(Source)].insert(Source);
  }
  for (const Summary *Unit : Units)
    for (const Dependency &Read : Unit->Dependencies)
      if (Given.EditsEverything || Routes.contains(Read.File) ||
          Selected.contains(Read.File.text()))
        Routes[Read.File].insert(Read.Spellings.begin(), Read.Spellings.end());

  std::set<Name> Editable;
  for (auto &[File, Paths] : Routes) {
    bool Excluded = sys::path::filename(File.text()) == HelperHeaderName;
    Paths.insert(File.str());
    for (StringRef Spelled : Paths) {
      SmallString<256> Path(Spelled);
      sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
      auto Own = Configured.governing(Path);
      if (!Own)
        return Own.takeError();
      Excluded |= any_of((*Own)->Excluded, [&](const Exclusion &Each) {
        return Each.covers(Path);
      });
    }
    if (!Excluded)
      Editable.insert(File);
  }
  dropSystemHeaders(All, Editable, Warnings);
  return Editable;
}

} // namespace cuahead
