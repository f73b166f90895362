#include "Nvcc/Shadow.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;
namespace fs = std::filesystem;

namespace cuahead {

static constexpr unsigned MaxLinks = 40;

Shadow::Shadow(StringRef Folder)
    : Folder(Folder), Root(joinPath(Folder, "root")) {}

void Shadow::check(std::error_code Result) {
  if (!Failure && Result != std::errc::file_exists)
    Failure = Result;
}

/// Makes each folder on the way a folder of the mirror, and each link on the
/// way a link within it.
void Shadow::mirror(StringRef Path, unsigned Links) {
  std::error_code Ignored, Result;
  fs::path Here = "/";
  for (const fs::path &Step : fs::path(Path.str()).relative_path()) {
    fs::path Next = Step == ".."                  ? Here.parent_path()
                    : Step == "." || Step.empty() ? Here
                                                  : Here / Step;
    if (Links < MaxLinks && fs::is_symlink(Next, Ignored)) {
      mirror((Here / fs::read_symlink(Next, Ignored)).string(), Links + 1);
      std::string Target = realPath(Next.string()).str();
      fs::create_symlink(Root + Target, Root + Next.string(), Result);
      check(Result);
      Next = Target;
    } else if (!Opened.contains(Next) && fs::is_directory(Next, Ignored)) {
      Opened.insert(Next);
      fs::create_directories(Root + Next.string(), Result);
      check(Result);
    }
    Here = Next;
  }
}

Error Shadow::build(ArrayRef<Dependency> Dependencies, const Files &Changed) {
  mirror("/.");
  for (const Dependency &Read : Dependencies) {
    mirror(Read.File.text());
    for (const std::string &Spelling : Read.Spellings)
      mirror(Spelling);
  }
  for (const auto &[File, Text] : Changed) {
    mirror(File.text());
    if (Error Problem = writeFile(Root + File.str(), Text))
      return Problem;
  }
  // Everything else is a link to the real thing: nvcc may read files that
  // Clang did not.
  for (const std::string &Each : Opened) {
    std::error_code Unreadable, Result;
    for (fs::directory_iterator Entry(Each, Unreadable), End; Entry != End;
         Entry.increment(Unreadable)) {
      fs::create_symlink(Entry->path(), Root + Entry->path().string(), Result);
      check(Result);
    }
  }
  return Failure ? createFileError(Folder, Failure) : Error::success();
}

void Shadow::dropLinks() {
  std::error_code Ignored;
  for (const std::string &Each : Opened)
    for (fs::directory_iterator Entry(Root + Each, Ignored), End; Entry != End;
         Entry.increment(Ignored))
      if (Entry->is_symlink(Ignored))
        fs::remove(Entry->path(), Ignored);
}

static bool isPlain(StringRef Path) {
  return all_of(Path, [](char Letter) {
    return isAlnum(Letter) || StringRef("/._-+").contains(Letter);
  });
}

Expected<std::string> Shadow::inputFor(StringRef Source) {
  std::string Mirrored = mirrorOf(Source);
  if (isPlain(realPath(Source).text()))
    return Mirrored;
  // nvcc resolves its input's links, and hands that path to a shell as well.
  std::string Wrapper = joinPath(Folder, "input.cu");
  if (Error Problem = writeFile(Wrapper, "#include \"" + Mirrored + "\"\n"))
    return Problem;
  return Wrapper;
}

std::string Shadow::mirrorOf(StringRef Path) {
  if (isPlain(Path))
    return Root + Path.str();
  std::error_code Result;
  std::string Alias = "cuahead-alias-" + utostr(Aliases++);
  std::string Link = joinPath(Folder, Alias);
  if (fs::is_directory(Path.str(), Result)) {
    fs::create_symlink(Root + Path.str(), Link, Result);
    return Link;
  }
  // A file's includes are found beside the name that it was opened by.
  StringRef Parent = sys::path::parent_path(Path);
  StringRef Last = sys::path::filename(Path);
  if (isPlain(Last))
    return joinPath(mirrorOf(Parent), Last);
  if (Opened.contains(realPath(Parent).str()))
    Link = joinPath(mirrorOf(Parent), Alias);
  fs::create_symlink(Root + Path.str(), Link, Result);
  return Link;
}

Name Shadow::originalOf(StringRef Mirrored) const {
  StringRef Real = realPath(Mirrored).text();
  Real.consume_front(Root);
  return Name(Real);
}

} // namespace cuahead
