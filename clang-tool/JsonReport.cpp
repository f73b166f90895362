// Prints a report in the form that docs/report.schema.json describes.
#include "Edit/Apply.h"
#include "Report.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace cuahead {
namespace {

constexpr int SchemaVersion = 1;

json::Value toJson(const Location &Where) {
  if (!Where)
    return nullptr;
  return json::Object{{"file", validUtf8(Where.File.text())},
                      {"line", Where.Line},
                      {"column", Where.Column}};
}

json::Array toJson(ArrayRef<Reason> Reasons) {
  json::Array List;
  for (const Reason &Each : Reasons)
    List.push_back(json::Object{{"location", toJson(Each.Where)},
                                {"message", validUtf8(Each.Text)}});
  return List;
}

json::Object toJson(const Resources &Uses) {
  return json::Object{{"readOnlyLoads", Uses.ReadOnlyLoads},
                      {"prefetches", Uses.Prefetches},
                      {"registers", Uses.Registers},
                      {"stackBytes", Uses.Stack},
                      {"spillBytes", Uses.Spills}};
}

Expected<json::Object> fixFor(const Files &Originals, const Edits &Changes) {
  auto Spliced = spliceEdits(Originals, Changes);
  if (!Spliced)
    return Spliced.takeError();
  json::Array Replacements, Helpers;
  for (const auto &[File, Splices] : Spliced->Changed)
    for (const Splice &Each : Splices) {
      bool IsText = json::isUTF8(Each.Text);
      Replacements.push_back(
          json::Object{{"file", validUtf8(File.text())},
                       {"offset", Each.Begin},
                       {"length", Each.End - Each.Begin},
                       {IsText ? "text" : "base64",
                        IsText ? Each.Text : encodeBase64(Each.Text)}});
    }
  for (Name File : make_first_range(Spliced->Added))
    Helpers.push_back(validUtf8(File.text()));
  return json::Object{{"replacements", std::move(Replacements)},
                      {"helperHeaders", std::move(Helpers)}};
}

json::Object toJson(const Finding &Each) {
  static constexpr std::array Outcomes = {"rewrite", "fault", "left-alone",
                                          "warning"};
  static constexpr std::array Standings = {"proved", "assumed", "unknown",
                                           "refuted"};
  json::Array Kernels;
  for (Name Kernel : Each.Kernels)
    Kernels.push_back(validUtf8(Kernel.text()));
  json::Object Result{{"outcome", Outcomes[static_cast<size_t>(Each.Result)]},
                      {"location", toJson(Each.Where)},
                      {"message", validUtf8(Each.Message)},
                      {"function", validUtf8(Each.Key.Function.text())},
                      {"subject", validUtf8(Each.Key.Subject)},
                      {"kernels", std::move(Kernels)},
                      {"notes", toJson(Each.Notes)}};
  if (Each.Result != Outcome::Warning)
    Result["rule"] = spelling(Each.Key.Origin);
  if (Each.Proof)
    Result["proof"] = Standings[static_cast<size_t>(*Each.Proof)];
  if (Each.Result != Outcome::Rewrite)
    return Result;
  if (auto How = tacticAs<Prefetching>(Each.Strategy))
    Result["prefetch"] =
        json::Object{{"into", spelling(How->Into == PrefetchInto::Batch
                                           ? PrefetchInto::Registers
                                           : How->Into)},
                     {"batch", How->Into == PrefetchInto::Batch},
                     {"distance", How->Distance},
                     {"wide", How->Wide}};
  if (auto How = tacticAs<Coarsening>(Each.Strategy))
    Result["coarsen"] =
        json::Object{{"form", spelling(How->Form)}, {"factor", How->Factor}};
  if (auto How = tacticAs<RegisterBudget>(Each.Strategy))
    Result["registers"] = How->Registers;
  return Result;
}

} // namespace

std::string validUtf8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

Error printJson(const Report &Found, ShownFindings Shown, raw_ostream &Out) {
  json::Array Findings, Kernels, Advised, Failures;
  for (const Finding *Each : Shown) {
    json::Object Entry = toJson(*Each);
    if (Each->Result == Outcome::Rewrite)
      if (Error Failure = fixFor(Found.Request.Originals, Each->Changes)
                              .moveInto(Entry["fix"]))
        return Failure;
    Findings.push_back(std::move(Entry));
  }
  for (const KernelReport &Each : Found.Planned.Kernels)
    Kernels.push_back(json::Object{{"name", validUtf8(Each.Kernel.text())},
                                   {"instance", validUtf8(Each.Instance)},
                                   {"architecture", Each.Architecture},
                                   {"location", toJson(Each.Where)},
                                   {"before", toJson(Each.Before)},
                                   {"after", toJson(Each.After)}});
  for (const Advice &Each : Found.Advised)
    Advised.push_back(json::Object{{"kind", spelling(Each.About)},
                                   {"location", toJson(Each.Where)},
                                   {"message", validUtf8(Each.Text)},
                                   {"remedy", validUtf8(Each.Remedy)}});
  for (const UnitFailure &Each : Found.Failures)
    Failures.push_back(
        json::Object{{"file", validUtf8(Each.File.text())},
                     {"severity", Each.Fatal ? "error" : "warning"},
                     {"errors", toJson(Each.Errors)}});
  auto Everything = fixFor(Found.Request.Originals, Found.Planned.changes());
  if (!Everything)
    return Everything.takeError();
  Out << formatv("{0:2}\n",
                 json::Value(json::Object{{"schemaVersion", SchemaVersion},
                                          {"toolVersion", CUAHEAD_VERSION},
                                          {"verified", Found.Request.Verify},
                                          {"units", Found.Units.size()},
                                          {"findings", std::move(Findings)},
                                          {"kernels", std::move(Kernels)},
                                          {"advice", std::move(Advised)},
                                          {"failures", std::move(Failures)},
                                          {"fix", std::move(*Everything)}}));
  return Error::success();
}

} // namespace cuahead
