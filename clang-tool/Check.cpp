// `cuahead check`: reports, and changes nothing.
#include "Driver/RunCache.h"
#include "ProgressLine.h"
#include "Report.h"
#include "Subcommands.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "Transcript.h"

using namespace llvm;

namespace cuahead {
namespace {

struct Checked {
  Transcript Findings, Conclusion;
  std::string ExportedFixes;
  ExitStatus Status = Done;
  CUAHEAD_FIELDS(Findings, Conclusion, ExportedFixes, Status)
};

Expected<Checked> present(const Report &Found, const Reporter &Output,
                          bool ExportsFixes) {
  Checked Made;
  Transcript::Stream Out(Made.Findings, Channel::Output),
      Errors(Made.Findings, Channel::Errors),
      Ending(Made.Conclusion, Channel::Errors);
  if (Error Failure = Output.print(Found, Out, Errors))
    return Failure;
  if (ExportsFixes) {
    raw_string_ostream Fixes(Made.ExportedFixes);
    auto Helpers = exportFixes(Found, Fixes);
    if (!Helpers)
      return Helpers.takeError();
    for (const auto &Added : *Helpers)
      Ending << "cuahead: the exported edits need the output of 'cuahead "
                "helpers' in "
             << displayPath(Added.first.text()) << '\n';
  }

  size_t Rewrites = Found.count(Outcome::Rewrite);
  Output.conclude(Found,
                  Rewrites ? counted(Rewrites, "rewrite") +
                                 " found; 'cuahead fix --diff' shows "
                                 "the patch, 'cuahead fix' applies it"
                           : "nothing to rewrite",
                  Ending);
  if (Found.failed())
    Made.Status = Failed;
  else if (Rewrites || Found.count(Outcome::Fault))
    Made.Status = FoundSomething;
  return Made;
}

Expected<Checked> check(const CommandLine &Line, const Options &Given,
                        const Reporter &Output, bool ExportsFixes) {
  ProgressLine Status;
  Progress Observer = Status.observer();
  Observer("finding sources", 0, 0);
  auto Commands = findCommands(Given);
  if (!Commands)
    return Commands.takeError();
  std::string Request =
      encode(std::pair(Line.expandedWords(),
                       std::pair(outs().has_colors(), errs().has_colors())));
  auto Bytes =
      runThroughCache(Request, *Commands, [&]() -> Expected<std::string> {
        auto Found = analyze(*Commands, Given, Output.purpose(), Observer);
        if (!Found)
          return Found.takeError();
        auto Made = present(*Found, Output, ExportsFixes);
        if (!Made)
          return Made.takeError();
        return encode(*Made);
      });
  if (!Bytes)
    return Bytes.takeError();
  return *decode<Checked>(*Bytes);
}

} // namespace

Expected<int> runCheck(CommandLine &Line) {
  Reporter Output(Line);
  cl::opt<std::string> Exported(
      "export-fixes", cl::desc("Write the edits for clang-apply-replacements"),
      cl::value_desc("FILE.yaml"), Line.own());
  auto Given = Line.parse();
  if (!Given)
    return Given.takeError();
  if (Error Failure = Output.validate())
    return Failure;
  auto Made = check(Line, *Given, Output, !Exported.empty());
  if (!Made)
    return Made.takeError();
  Made->Findings.print();
  if (!Exported.empty())
    if (Error Failure = writeFile(Exported, Made->ExportedFixes))
      return Failure;
  Made->Conclusion.print();
  return Made->Status;
}

} // namespace cuahead
