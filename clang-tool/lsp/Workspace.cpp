#include "lsp/Workspace.h"
#include "Support/Disk.h"
#include "Support/Path.h"

namespace cuahead::lsp {

static std::optional<std::string> readFromDisk(Name File) {
  return llvm::expectedToOptional(readFile(File.text()));
}

const Document *Workspace::find(Name File) const {
  auto Found = Open.find(File);
  return Found == Open.end() ? nullptr : Found->second.get();
}

Files Workspace::unsaved() const {
  Files Differing;
  for (const auto &[File, Opened] : Open)
    if (readFromDisk(File) != Opened->Text)
      Differing[File] = Opened->Text;
  return Differing;
}

std::optional<std::string> Workspace::read(Name File) const {
  const Document *Opened = find(File);
  return Opened ? Opened->Text : readFromDisk(File);
}

std::string Workspace::uri(Name File) const {
  if (const Document *Opened = find(File))
    return Opened->Uri.uri().str();
  std::string Path = File.str();
  for (const std::string &Folder : Folders)
    if (Name Real = realPath(Folder); isUnder(File.text(), Real.text()))
      Path = joinPath(Folder, relativePath(File.text(), Real.text()));
  return llvm::cantFail(URIForFile::fromFile(Path)).uri().str();
}

} // namespace cuahead::lsp
