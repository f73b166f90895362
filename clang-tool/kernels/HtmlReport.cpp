// Writes the entries for the kernels as one page, which loads nothing and runs
// no script.
#include "Edit/Apply.h"
#include "Edit/Diff.h"
#include "Support/Path.h"
#include "kernels/Account.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

std::string_view reportStyle();

namespace {

/// All text that is not this file's own goes through here.
std::string escaped(StringRef Text) {
  std::string Markup;
  raw_string_ostream Out(Markup);
  printHTMLEscaped(validUtf8(Text), Out);
  return Markup;
}

std::string placed(const Location &Where, StringRef Text) {
  return (Where
              ? "<code class=place>" + escaped(describePlace(Where)) + "</code>"
              : "") +
         escaped(Text);
}

std::string render(const Holdback &Each) {
  return placed(Each.Where, Each.Text) +
         (Each.Remedy.empty()
              ? ""
              : "<span class=remedy>" + escaped(Each.Remedy) + "</span>");
}

class Page {
public:
  Page(const Report &Found, raw_ostream &Out)
      : Found(Found), All(accountFor(Found)), Out(Out) {}

  Error print() {
    Out << "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
           "<meta http-equiv=Content-Security-Policy content=\"default-src "
           "'none'; style-src 'unsafe-inline'\">\n"
           "<meta name=viewport content=\"width=device-width\">\n"
           "<title>cuahead: kernels</title>\n<style>\n"
        << reportStyle() << "</style>\n<h1>cuahead</h1>\n<p>"
        << counted(Found.count(Outcome::Rewrite), "rewrite") << " in "
        << counted(count_if(All.Kernels,
                            [](auto &Each) {
                              return Each.Where && Each.matters() &&
                                     !Each.Changes.empty();
                            }),
                   "kernel")
        << ".</p>\n";
    printWarnings();
    printChart();
    Out << "<h2>Kernels</h2>\n";
    for (auto [Number, Each] : enumerate(All.Kernels))
      if (Error Failure =
              Each.matters() ? printKernel(Number, Each) : Error::success())
        return Failure;
    printNegligible();
    printCauses();
    Out << "</html>\n";
    return Error::success();
  }

private:
  void printWarnings() {
    auto Warn = [&](const Location &Where, StringRef Text) {
      Out << "<p class=warning>" << placed(Where, Text) << "</p>\n";
    };
    for (const UnitFailure &Each : Found.Failures)
      Warn(Each.Errors.front().Where,
           displayPath(Each.File.text()) +
               " was not analysed: " + Each.Errors.front().Text);
    for (const Finding &Each : Found.Planned.Findings)
      if (Each.Result == Outcome::Warning || Each.Result == Outcome::Fault)
        Warn(Each.Where, Each.Message);
  }

  void printChart() {
    Out << "<h2>Time by kernel</h2>\n";
    if (All.Sources.empty()) {
      Out << "<p>Nothing was timed. <code>cuahead profile --run CMD</code> "
             "tells which kernels matter.</p>\n";
      return;
    }
    for (const Profile *Source : All.Sources)
      Out << "<p>" << escaped(describeProfile(*Source)) << "</p>\n";
    Out << "<table class=chart>\n";
    for (auto [Number, Each] : enumerate(All.Kernels))
      if (Each.matters() && Each.share())
        Out << formatv("<tr{0}><th><a href=#kernel-{1}>{2}</a><td><div "
                       "class=bar style=\"width: {3:P1}\"></div><td "
                       "class=figure>{4}<td class=figure>{5}\n",
                       Each.Where ? "" : " class=elsewhere", Number,
                       escaped(Each.Title),
                       Each.share() / All.Kernels.front().share(),
                       describeShare(Each.share()),
                       describeTime(Each.Seen->nanoseconds()));
    Out << "</table>\n";
  }

  Error printKernel(size_t Number, const KernelAccount &Kernel) {
    auto Row = [&](StringRef Label, const std::string &Markup) {
      Out << "<dt>" << Label << "<dd>" << Markup << '\n';
    };
    Out << formatv(
        "<section id=kernel-{0}>\n<h3>{1} <small>{2}</small></h3>\n<dl>\n",
        Number, escaped(Kernel.Title),
        Kernel.Where  ? escaped(describePlace(Kernel.Where))
        : Kernel.Seen ? "not in these files"
                      : "");
    for (const auto &[Label, Text] : Kernel.figures())
      Row(Label, escaped(Text));
    if (Kernel.Gains.empty() && !Kernel.Changes.empty())
      Row("measured", "not yet; <code>cuahead tune</code> times the rewrites");
    for (const Finding *Each : Kernel.Changes)
      Row("rewrite",
          placed(Each->Where, Each->Message) +
              (Each->Proof == Standing::Assumed ? " [assumed]" : ""));
    for (const Holdback &Each : Kernel.Holdbacks)
      Row("held back", render(Each));
    for (const Holdback &Each : Kernel.MoreAdvice)
      Row("advice", render(Each));
    Out << "</dl>\n";
    Error Failure = printChanges(Kernel);
    Out << "</section>\n";
    return Failure;
  }

  Error printChanges(const KernelAccount &Kernel) {
    Edits Own;
    for (const Finding *Each : Kernel.Changes)
      append_range(Own, Each->Changes);
    const Files &Originals = Found.Request.Originals;
    Expected<Files> Changed = applyEdits(Originals, Own);
    if (!Changed)
      return Changed.takeError();
    for (const auto &[File, Text] : *Changed) {
      // The helper header is long, and the same for every kernel.
      if (none_of(Own, [&, File = File](const Edit &Each) {
            return Each.Range.File == File;
          }))
        continue;
      std::string Patch;
      raw_string_ostream Stream(Patch);
      printDiff(Stream, "file", Originals.at(File), Text);
      Out << "<details open><summary>" << escaped(displayPath(File.text()))
          << "</summary><pre>";
      StringRef Hunks = StringRef(Patch).substr(Patch.find("@@"));
      for (StringRef Line : split(Hunks.rtrim('\n'), '\n'))
        Out << formatv(Line.starts_with("+")   ? "<ins>{0}</ins>\n"
                       : Line.starts_with("-") ? "<del>{0}</del>\n"
                       : Line.starts_with("@") ? "<span class=hunk>{0}</span>\n"
                                               : "{0}\n",
                       escaped(Line.rtrim('\r')));
      Out << "</pre></details>\n";
    }
    return Error::success();
  }

  void printNegligible() {
    auto Cold = make_filter_range(
        All.Kernels, [](const KernelAccount &Each) { return !Each.matters(); });
    if (Cold.empty())
      return;
    Out << "<details><summary>Too little time to be worth an edit: "
        << counted(range_size(Cold), "kernel") << "</summary>\n<table>\n";
    for (const KernelAccount &Each : Cold)
      Out << "<tr><td>"
          << (Each.share() ? describeShare(Each.share()) : "did not run")
          << "<td>" << placed(Each.Where, Each.Title) << '\n';
    Out << "</table></details>\n";
  }

  void printCauses() {
    if (All.Causes.empty())
      return;
    Out << "<h2>Left alone, by cause</h2>\n<table>\n";
    for (const RootCause &Each : All.Causes)
      Out << "<tr><th>" << Each.extent() << "<td>" << render(Each.Example)
          << '\n';
    Out << "</table>\n";
  }

  const Report &Found;
  const Accounts All;
  raw_ostream &Out;
};

} // namespace

Error printHtml(const Report &Found, raw_ostream &Out) {
  return Page(Found, Out).print();
}

} // namespace cuahead
