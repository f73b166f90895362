#include "Build/DependencyFile.h"
#include "Support/Disk.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuahead {

static std::string escaped(StringRef Path) {
  std::string Result;
  for (char Letter : Path) {
    if (Letter == ' ' || Letter == '#' || Letter == '$')
      Result += Letter == '$' ? '$' : '\\';
    Result += Letter;
  }
  return Result;
}

static std::string listed(ArrayRef<std::string> Paths) {
  std::string List;
  for (const std::string &Path : Paths)
    List += " \\\n    " + escaped(Path);
  return List;
}

Error writeDependencyFile(StringRef Path, StringRef Output,
                          ArrayRef<std::string> Inputs) {
  return writeFile(Path, escaped(Output) + ":" + listed(Inputs) + "\n");
}

Error amendDependencyFile(StringRef Path,
                          ArrayRef<std::pair<std::string, std::string>> Renamed,
                          ArrayRef<std::string> More) {
  auto Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  for (const auto &[Old, New] : Renamed)
    *Text = join(split(*Text, escaped(Old)), escaped(New));
  // The rule ends at the first line that is not continued.
  size_t End = Text->find('\n');
  while (End != std::string::npos && End > 0 && (*Text)[End - 1] == '\\')
    End = Text->find('\n', End + 1);
  Text->insert(std::min(End, Text->size()), listed(More));
  return writeFile(Path, *Text);
}

} // namespace cuahead
