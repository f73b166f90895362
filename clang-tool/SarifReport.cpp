// Prints a report as SARIF 2.1.0. Clang's own writer cannot carry fixes.
#include "Edit/Apply.h"
#include "Report.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using json::Array;
using json::Object;

namespace cuahead {
namespace {

constexpr StringLiteral RootId = "SRCROOT", SetUpRule = "set-up";

Object textOf(StringRef Text) { return Object{{"text", validUtf8(Text)}}; }

/// In a message, a single brace would start a placeholder.
Object messageOf(StringRef Text) {
  return textOf(join(split(join(split(Text, '{'), "{{"), '}'), "}}"));
}

std::string percentEncoded(StringRef Path) {
  std::string Encoded;
  for (char Byte : Path)
    if (isAlnum(Byte) || StringRef("/-._~").contains(Byte))
      Encoded += Byte;
    else
      Encoded += "%" + toHex(StringRef(&Byte, 1));
  return Encoded;
}

Object artifactAt(Name File) {
  std::string Path = percentEncoded(displayPath(File.text()));
  if (Path.starts_with('/'))
    return Object{{"uri", "file://" + Path}};
  return Object{{"uri", Path}, {"uriBaseId", RootId}};
}

/// The column, in characters, that follows the start of a line.
size_t columnAfter(StringRef Start) {
  Start.consume_front("\xEF\xBB\xBF");
  if (!json::isUTF8(Start))
    return Start.size() + 1;
  return count_if(Start, [](char Byte) { return (Byte & 0xC0) != 0x80; }) + 1;
}

size_t columnAt(StringRef Source, unsigned Offset) {
  return columnAfter(Source.slice(Source.rfind('\n', Offset) + 1, Offset));
}

Object replacementFor(StringRef Source, const Splice &Change) {
  if (!json::isUTF8(Source))
    return Object{
        {"deletedRegion", Object{{"byteOffset", Change.Begin},
                                 {"byteLength", Change.End - Change.Begin}}},
        {"insertedContent", Object{{"binary", encodeBase64(Change.Text)}}}};
  auto LineAt = [&](unsigned Offset) {
    return Source.take_front(Offset).count('\n') + 1;
  };
  return Object{
      {"deletedRegion", Object{{"startLine", LineAt(Change.Begin)},
                               {"startColumn", columnAt(Source, Change.Begin)},
                               {"endLine", LineAt(Change.End)},
                               {"endColumn", columnAt(Source, Change.End)}}},
      {"insertedContent", textOf(Change.Text)}};
}

Array describeRules() {
  Array Rules;
  for (const Rule &Each : allRules())
    Rules.push_back(Object{{"id", Each.Spelling},
                           {"shortDescription", messageOf(Each.Summary)}});
  Rules.push_back(Object{
      {"id", SetUpRule},
      {"shortDescription", messageOf("A problem with how cuahead is set up")}});
  return Rules;
}

class SarifWriter {
public:
  explicit SarifWriter(const Report &Found) : Found(Found) {}

  Error add(const Finding &Each) {
    Object Result{
        {"ruleId", Each.Result == Outcome::Warning ? StringRef(SetUpRule)
                                                   : spelling(Each.Key.Origin)},
        {"level", Each.Result == Outcome::Fault       ? "error"
                  : Each.Result == Outcome::LeftAlone ? "note"
                                                      : "warning"},
        {"message", messageOf(Each.Message + (Each.Proof == Standing::Assumed
                                                  ? " (assumed, not proved)"
                                                  : ""))},
        {"locations", locationsOf(Each.Where)}};
    Array Related;
    for (const Reason &Note : Each.Notes) {
      Object Entry = locationOf(Note.Where ? Note.Where : Each.Where);
      Entry["id"] = Related.size();
      Entry["message"] = messageOf(Note.Text);
      Related.push_back(std::move(Entry));
    }
    Result["relatedLocations"] = std::move(Related);
    if (Each.Result == Outcome::Rewrite)
      if (Error Failure = fixesFor(Each).moveInto(Result["fixes"]))
        return Failure;
    Results.push_back(std::move(Result));
    return Error::success();
  }

  Object finish() {
    Array Artifacts, Notifications;
    for (const auto &[File, Text] : Helpers)
      Artifacts.push_back(Object{{"location", artifactAt(File)},
                                 {"roles", Array{"added"}},
                                 {"contents", textOf(Text)}});
    for (const UnitFailure &Failure : Found.Failures)
      for (const Reason &Each : Failure.Errors)
        Notifications.push_back(Object{
            {"level", Failure.Fatal ? "error" : "warning"},
            {"message", messageOf(Each.Text)},
            {"locations",
             locationsOf(Each.Where ? Each.Where : Location{Failure.File})}});
    std::string Root =
        "file://" + percentEncoded(realPath(".").text().rtrim('/')) + "/";
    return Object{
        {"tool", Object{{"driver", Object{{"name", "cuahead"},
                                          {"version", CUAHEAD_VERSION},
                                          {"rules", describeRules()}}}}},
        {"originalUriBaseIds", Object{{RootId, Object{{"uri", Root}}}}},
        {"columnKind", "unicodeCodePoints"},
        {"invocations", Array{Object{{"executionSuccessful", !Found.failed()},
                                     {"toolExecutionNotifications",
                                      std::move(Notifications)}}}},
        {"artifacts", std::move(Artifacts)},
        {"results", std::move(Results)}};
  }

private:
  Object locationOf(const Location &Where) const {
    if (!Where)
      return {};
    Object Physical{{"artifactLocation", artifactAt(Where.File)}};
    if (Where.Line) {
      auto Source = Found.Request.Originals.find(Where.File);
      Physical["region"] =
          Object{{"startLine", Where.Line},
                 {"startColumn", Source == Found.Request.Originals.end()
                                     ? std::max(Where.Column, 1u)
                                     : columnAt(Source->second, Where.Offset)}};
    }
    return Object{{"physicalLocation", std::move(Physical)}};
  }

  Array locationsOf(const Location &Where) const {
    return Where ? Array{locationOf(Where)} : Array();
  }

  Expected<Array> fixesFor(const Finding &Each) {
    auto Spliced = spliceEdits(Found.Request.Originals, Each.Changes);
    if (!Spliced)
      return Spliced.takeError();
    Array Changes;
    for (const auto &[File, Splices] : Spliced->Changed) {
      Array Replacements;
      for (const Splice &Change : Splices)
        Replacements.push_back(
            replacementFor(Found.Request.Originals.at(File), Change));
      Changes.push_back(Object{{"artifactLocation", artifactAt(File)},
                               {"replacements", std::move(Replacements)}});
    }
    if (Changes.empty())
      return Array();
    std::string Description = Each.Message;
    for (const auto &Added : Spliced->Added) {
      Description += "; also add " + displayPath(Added.first.text());
      Helpers.insert(Added);
    }
    return Array{Object{{"description", messageOf(Description)},
                        {"artifactChanges", std::move(Changes)}}};
  }

  const Report &Found;
  Array Results;
  Files Helpers;
};

} // namespace

Error printSarif(const Report &Found, ShownFindings Shown, raw_ostream &Out) {
  SarifWriter Writer(Found);
  for (const Finding *Each : Shown)
    if (Error Failure = Writer.add(*Each))
      return Failure;
  Out << formatv(
      "{0:2}\n",
      json::Value(
          Object{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                             "errata01/os/schemas/sarif-schema-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Array{Writer.finish()}}}));
  return Error::success();
}

} // namespace cuahead
