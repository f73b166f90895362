#include "Support/Path.h"
#include "Support/Inputs.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;

namespace cuahead {

std::string absolutePath(StringRef Path, StringRef Directory) {
  SmallString<256> Absolute(Path);
  if (!Directory.empty())
    sys::path::make_absolute(Directory, Absolute);
  std::ignore = sys::fs::make_absolute(Absolute);
  sys::path::remove_dots(Absolute);
  return Absolute.str().str();
}

Name realPath(StringRef Path) {
  std::string Absolute = absolutePath(Path);
  // The first takes half the system calls, but only a path that exists.
  std::error_code Error;
  std::string Real = std::filesystem::canonical(Absolute, Error);
  if (Error)
    Real = std::filesystem::weakly_canonical(Absolute, Error);
  if (Error)
    Real = Absolute;
  recordInput(Absolute, PathQuery::RealPath, Real);
  return Name(Real);
}

std::string joinPath(const Twine &Directory, const Twine &Entry) {
  SmallString<256> Joined;
  sys::path::append(Joined, Directory, Entry);
  return Joined.str().str();
}

bool isUnder(StringRef Path, StringRef Root) {
  return Path.consume_front(Root.rtrim('/')) &&
         (Path.empty() || Path.starts_with("/"));
}

std::string relativePath(StringRef Path, StringRef Directory) {
  return std::filesystem::path(Path.str()).lexically_relative(Directory.str());
}

std::string displayPath(StringRef Path) {
  static const Name Here = realPath(".");
  return isUnder(Path, Here.text()) ? relativePath(Path, Here.text())
                                    : Path.str();
}

bool isHeader(StringRef Path) {
  return !is_contained({".cu", ".c", ".cc", ".cpp", ".cxx", ".C", ".c++"},
                       sys::path::extension(Path));
}

} // namespace cuahead
