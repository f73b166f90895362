#include "lsp/Describe.h"
#include "Rules/Rules.h"

using llvm::formatv;
using llvm::StringRef;

namespace cuahead::lsp {
namespace {

enum Severity { Warning = 2, Information, Hint };

/// Messages quote source text, in whatever encoding it has.
std::string asUtf8(const std::string &Text) {
  return json::isUTF8(Text) ? Text : json::fixUTF8(Text);
}

Position positionOf(const Review &Made, const Location &Where) {
  auto Source = Made.Request.Originals.find(Where.File);
  if (Source != Made.Request.Originals.end() && Where.Offset)
    return Lines(Source->second).position(Where.Offset);
  return {std::max<int>(Where.Line, 1) - 1, std::max<int>(Where.Column, 1) - 1};
}

json::Array related(const Review &Made, llvm::ArrayRef<Reason> Notes) {
  json::Array Linked;
  for (const Reason &Note : Notes)
    if (Note.Where)
      Linked.push_back(json::Object{
          {"location",
           json::Object{{"uri", Made.Seen.uri(Note.Where.File)},
                        {"range", Range(positionOf(Made, Note.Where))}}},
          {"message", asUtf8(Note.Text)}});
  return Linked;
}

/// The first error of a unit that reads the file.
const Reason *whyNotAnalysed(const Review &Made, Name File) {
  for (const auto &Dated : Made.Units)
    if (Dated->Unit.failed() &&
        (Dated->Unit.Errors.front().Where.File == File ||
         llvm::any_of(Dated->Unit.Dependencies, [&](const Dependency &Read) {
           return Read.File == File;
         })))
      return &Dated->Unit.Errors.front();
  return nullptr;
}

std::string escapeMarkdown(StringRef Text) {
  std::string Escaped;
  for (char Character : Text) {
    if (StringRef("\\`*_[]<>|&~").contains(Character))
      Escaped += '\\';
    Escaped += Character;
  }
  return Escaped;
}

StringRef verdict(const Finding &Found) {
  if (Found.Result == Outcome::Fault || Found.Result == Outcome::Warning)
    return "warning";
  if (Found.Proof == Standing::Refuted)
    return "refused";
  if (Found.Proof == Standing::Unknown)
    return "not proved";
  if (Found.Result == Outcome::LeftAlone)
    return "left alone";
  return Found.Proof == Standing::Assumed ? "assumed, on your promise"
                                          : "proved";
}

/// The text of a hover, in Markdown or plain.
struct Page {
  std::string literal(StringRef Plain) const {
    return Markdown ? escapeMarkdown(Plain) : Plain.str();
  }

  bool Markdown;
  std::string Text;
};

void list(const Review &Made, llvm::ArrayRef<Reason> Notes, Page &Out) {
  for (const Reason &Note : Notes) {
    Out.Text += "- ";
    if (Name File = Note.Where.File) {
      std::string Place = formatv(
          "{0}:{1}", Out.literal(llvm::sys::path::filename(File.text())),
          Note.Where.Line);
      Out.Text += Out.Markdown ? formatv("[{0}]({1}#L{2}): ", Place,
                                         Made.Seen.uri(File), Note.Where.Line)
                                     .str()
                               : Place + ": ";
    }
    Out.Text += Out.literal(Note.Text) + "\n";
  }
  if (!Notes.empty())
    Out.Text += "\n";
}

/// The launches that a successful proof examined. A failed one names its own.
std::set<Reason> launchesBehind(const Review &Made, const Finding &Found) {
  std::set<Reason> Launches;
  if (Found.Proof != Standing::Proved)
    return Launches;
  for (const Entry &Kernel : Made.Request.Known->Prover.entries())
    if (Found.Kernels.contains(Kernel.Code->Spelling) &&
        llvm::any_of(Kernel.Touches.Functions, [&](const Location &Run) {
          return Run.File == Found.FunctionStart.File &&
                 Found.FunctionStart <= Run && Run <= Found.Where;
        }))
      for (const Location &Place : Kernel.Launched.Places)
        Launches.insert({Place, formatv("it holds at this launch of '{0}'",
                                        Kernel.Code->Spelling.text())});
  return Launches;
}

void explain(const Review &Made, const Finding &Found, Page &Out) {
  Out.Text += formatv("{0}cuahead {1}: {2}{0}\n\n{3}\n\n",
                      Out.Markdown ? "**" : "", spelling(Found.Key.Origin),
                      verdict(Found), Out.literal(Found.Message));
  std::vector<Reason> Notes = Found.Notes;
  llvm::append_range(Notes, launchesBehind(Made, Found));
  list(Made, Notes, Out);
}

void tabulate(const Review &Made, const std::set<Name> &Kernels, Page &Out) {
  const char *Heading =
      Out.Markdown ? "| With every fix | Registers | Stack bytes | Spilled "
                     "bytes |\n|---|---|---|---|\n"
                   : "With every fix:\n";
  const char *Row =
      Out.Markdown ? "| {0}, sm\\_{1} | {2} → {3} | {4} → {5} | {6} → {7} |\n"
                   : "{0}, sm_{1}: registers {2} → {3}, stack bytes {4} → {5}, "
                     "spilled bytes {6} → {7}\n";
  for (const KernelReport &Report : Made.Result.Kernels)
    if (Kernels.contains(Report.Kernel))
      Out.Text +=
          std::exchange(Heading, "") +
          formatv(Row, Out.literal(Report.Instance), Report.Architecture,
                  Report.Before.Registers, Report.After.Registers,
                  Report.Before.Stack, Report.After.Stack, Report.Before.Spills,
                  Report.After.Spills)
              .str();
}

} // namespace

json::Value diagnostic(const Review &Made, const Finding &Found, Range Mark) {
  return json::Object{
      {"range", Mark},
      {"severity", int{Found.Result == Outcome::Rewrite ? Hint : Warning}},
      {"source", "cuahead"},
      {"code", Found.Key.Function ? spelling(Found.Key.Origin) : "set-up"},
      {"message", asUtf8(Found.Message)},
      {"relatedInformation", related(Made, Found.Notes)}};
}

json::Array diagnostics(const Review &Made, const Document &Opened) {
  json::Array All;
  for (const auto &[Found, Mark] : Made.marks(Opened.File))
    if (Found->Result != Outcome::LeftAlone)
      All.push_back(diagnostic(Made, *Found, Mark));
  if (const Reason *Error = whyNotAnalysed(Made, Opened.File))
    All.push_back(
        json::Object{{"range", Range(Error->Where.File == Opened.File
                                         ? positionOf(Made, Error->Where)
                                         : Position())},
                     {"severity", int{Information}},
                     {"source", "cuahead"},
                     {"code", "not-analysed"},
                     {"message", asUtf8("not analysed: " + Error->Text)},
                     {"relatedInformation", related(Made, *Error)}});
  return All;
}

json::Value hover(const Review &Made, const Document &Opened, Position Place,
                  bool Markdown) {
  Page Out{Markdown};
  std::set<Name> Kernels;
  bool Unchecked = false;
  for (const auto &[Found, Mark] : Made.marks(Opened.File)) {
    if (!Mark.contains(Place))
      continue;
    explain(Made, *Found, Out);
    Kernels.insert(Found->Kernels.begin(), Found->Kernels.end());
    Unchecked |= !Made.Final && Found->Result == Outcome::Rewrite;
  }
  size_t Offset = Lines(Opened.Text).offset(Place);
  for (const KernelReport &Report : Made.Result.Kernels)
    if (Report.Where.File == Opened.File && Report.Where.Offset <= Offset &&
        llvm::all_of(
            StringRef(Opened.Text).slice(Report.Where.Offset, Offset + 1),
            [](char Next) { return llvm::isAlnum(Next) || Next == '_'; }))
      Kernels.insert(Report.Kernel);
  tabulate(Made, Kernels, Out);
  if (Unchecked)
    Out.Text += "nvcc has yet to check this.\n";
  if (Out.Text.empty())
    return nullptr;
  return json::Object{
      {"contents", json::Object{{"kind", Markdown ? "markdown" : "plaintext"},
                                {"value", asUtf8(Out.Text)}}}};
}

} // namespace cuahead::lsp
