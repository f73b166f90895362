#include "lsp/WorkspaceEdit.h"
#include "Edit/Apply.h"
#include "Edit/Helpers.h"
#include "Support/Path.h"

namespace cuahead::lsp {

/// As `fix` makes them. A copy of the helper header is one splice.
static llvm::Expected<std::map<Name, std::vector<Splice>>>
splicesOf(const Review &Made, const Edits &Changes) {
  const Files &Originals = Made.Request.Originals;
  llvm::Expected<Splicing> Spliced = spliceEdits(Originals, Changes);
  if (!Spliced)
    return Spliced.takeError();
  Files Written = std::move(Spliced->Added);
  for (const auto &[File, Splices] : Spliced->Changed) {
    const std::string &Source = Originals.at(File);
    Written[File] = joinSplices(Source, Splices, 0, Source.size()).Text;
  }
  for (const Summary *Unit : Made.Request.Known->Units)
    if (llvm::Error Failure = provideHelpersForLinks(*Unit, Written))
      return Failure;

  for (const auto &[File, Text] : Written)
    if (std::string Present = Made.Seen.read(File).value_or("");
        Present != Text)
      Spliced->Changed.insert(
          {File, {{0, static_cast<unsigned>(Present.size()), Text}}});
  return std::move(Spliced->Changed);
}

llvm::Expected<json::Value>
workspaceEdit(const Review &Made, const Edits &Changes, EditSupport Editor) {
  auto Changed = splicesOf(Made, Changes);
  if (!Changed)
    return Changed.takeError();

  json::Array Steps;
  json::Object ByUri;
  for (const auto &[File, Splices] : *Changed) {
    const std::optional<std::string> Before = Made.Seen.read(File);
    const Lines Places(Before ? *Before : llvm::StringRef());
    std::vector<TextEdit> Replacements;
    for (const Splice &Each : Splices) {
      if (!json::isUTF8(Each.Text))
        return llvm::createStringError(displayPath(File.text()) +
                                       " is not UTF-8: open it first");
      Replacements.push_back({Places.range(Each.Begin, Each.End), Each.Text});
    }
    std::string Uri = Made.Seen.uri(File);
    const Document *Opened = Made.Seen.find(File);
    if (!Before && !Editor.CreatesFiles)
      return llvm::createStringError(
          "this editor cannot create files; first save the output of 'cuahead "
          "helpers' as " +
          displayPath(File.text()));
    if (!Before)
      Steps.push_back(json::Object{{"kind", "create"}, {"uri", Uri}});
    Steps.push_back(json::Object{
        {"textDocument",
         json::Object{{"uri", Uri},
                      {"version", Opened ? json::Value(Opened->Version)
                                         : json::Value(nullptr)}}},
        {"edits", Replacements}});
    ByUri[Uri] = Replacements;
  }
  if (Editor.ChecksVersions || Editor.CreatesFiles)
    return json::Object{{"documentChanges", std::move(Steps)}};
  return json::Object{{"changes", std::move(ByUri)}};
}

} // namespace cuahead::lsp
