#include "lsp/Publisher.h"
#include "lsp/Describe.h"

namespace cuahead::lsp {

void Publisher::publish(const Review &Made) {
  auto Send = [&](json::Object Parameters) {
    Editor.notify("textDocument/publishDiagnostics", std::move(Parameters));
  };
  auto Earlier = std::exchange(Published, {});
  for (const auto &[File, Opened] : Made.Seen.Open) {
    std::string Uri = Opened->Uri.uri().str();
    Published[Uri] = json::Object{{"uri", Uri},
                                  {"version", Opened->Version},
                                  {"diagnostics", diagnostics(Made, *Opened)}};
    if (Earlier[Uri] != Published[Uri])
      Send(Published[Uri]);
    Earlier.erase(Uri);
  }
  for (const auto &[Closed, Parameters] : Earlier)
    Send(json::Object{{"uri", Closed}, {"diagnostics", json::Array()}});

  std::set<std::string> Known = std::exchange(Problems, {});
  if (!Made.Problem.empty())
    Problems.insert(Made.Problem);
  for (const Finding &Found : Made.Result.Findings)
    if (Found.Result == Outcome::Warning && !Found.Where)
      Problems.insert(Found.Message);
  for (const Reason &Slip : Made.Request.Warnings)
    if (Slip.Where && !Made.Seen.find(Slip.Where.File))
      Problems.insert(Slip.Where.File.str() + ": " + Slip.Text);
  if (Made.Result.Breakdown)
    Problems.insert("nvcc could not run: " + *Made.Result.Breakdown);
  for (const std::string &Problem : Problems)
    if (!Known.contains(Problem))
      warn(Problem);
}

void Publisher::warn(const std::string &Problem) {
  constexpr int WarningMessage = 2;
  Editor.notify(
      "window/showMessage",
      json::Object{{"type", WarningMessage},
                   {"message", json::fixUTF8("cuahead: " + Problem)}});
}

void Publisher::reportIndexing(unsigned Done, unsigned Total) {
  json::Object Value{{"kind", "report"},
                     {"message", llvm::formatv("{0}/{1} files", Done, Total)},
                     {"percentage", 100 * Done / Total}};
  if (Done == 0) {
    Editor.call("window/workDoneProgress/create",
                json::Object{{"token", ++ProgressToken}});
    Value["kind"] = "begin";
    Value["title"] = "cuahead: indexing";
  } else if (Done == Total) {
    Value = json::Object{{"kind", "end"}};
  }
  Editor.notify("$/progress", json::Object{{"token", ProgressToken},
                                           {"value", std::move(Value)}});
}

} // namespace cuahead::lsp
