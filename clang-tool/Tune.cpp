// `cuahead tune`: exports the candidates, then hands over to their runner.
#include "Handover.h"
#include "Measure/Bundle.h"
#include "ProgressLine.h"
#include "Report.h"
#include "Subcommands.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuahead {
namespace {

/// The options that pass through to Measure/runner, which holds their defaults.
class RunnerOptions {
public:
  explicit RunnerOptions(CommandLine &Line)
      : Build("build", cl::desc("Builds the program, in a copy of this folder"),
              cl::value_desc("CMD"), Line.own()),
        Run("run", cl::desc("Runs it there"), cl::value_desc("CMD"),
            Line.own()),
        Check("check", cl::desc("Follows each run, and fails if it was wrong"),
              cl::value_desc("CMD"), Line.own()),
        Out("out", cl::desc("Also write the files that the winners change"),
            cl::value_desc("DIR"), Line.own()),
        Timeout("timeout",
                cl::desc("The limit for one run (default: ten times the "
                         "original's, plus a minute)"),
                cl::value_desc("SECONDS"), Line.own()),
        Builds("builds", cl::desc("Builds to search with (default: 13)"),
               cl::value_desc("N"), Line.own()),
        Repeats("repeats", cl::desc("Runs of each build (default: 3)"),
                cl::value_desc("N"), Line.own()),
        SameOutput("same-output",
                   cl::desc("Each run must print what the original does"),
                   Line.own()),
        AnyOutput("any-output", cl::desc("Do not compare what the runs print"),
                  Line.own()),
        Restart("restart",
                cl::desc("Discard an interrupted run's measurements"),
                Line.own()) {}

  Expected<std::vector<std::string>> arguments(bool NeedsCommands) const {
    if (NeedsCommands && (Build.empty() || Run.empty()))
      return createStringError("tune needs --build CMD and --run CMD");
    if (SameOutput && AnyOutput)
      return createStringError("give --same-output or --any-output, not both");
    std::vector<std::string> Words;
    for (const auto *Text : {&Build, &Run, &Check, &Out})
      if (!Text->empty())
        Words.push_back(("--" + Text->ArgStr + "=" + Text->getValue()).str());
    for (const auto *Count : {&Timeout, &Builds, &Repeats}) {
      if (!Count->getNumOccurrences())
        continue;
      if (*Count == 0)
        return createStringError("--" + Count->ArgStr + " must be at least 1");
      Words.push_back(("--" + Count->ArgStr + "=" + Twine(*Count)).str());
    }
    for (const auto *Flag : {&SameOutput, &AnyOutput, &Restart})
      if (*Flag)
        Words.push_back(("--" + Flag->ArgStr).str());
    return Words;
  }

private:
  cl::opt<std::string> Build, Run, Check, Out;
  cl::opt<unsigned> Timeout, Builds, Repeats;
  cl::opt<bool> SameOutput, AnyOutput, Restart;
};

} // namespace

Expected<int> runTune(CommandLine &Line) {
  RunnerOptions Runner(Line);
  Handover Next(Line, Job::Tuning);
  auto Given = Line.parse();
  if (!Given)
    return Given.takeError();
  auto Arguments = Runner.arguments(!Next.exports());
  if (!Arguments)
    return Arguments.takeError();
  auto Bundle = Next.prepare(std::move(*Arguments));
  if (!Bundle)
    return Bundle.takeError();
  Given->OutputFolder = Bundle->Folder;

  auto Found = analyze(*Given, Purpose());
  if (!Found)
    return Found.takeError();
  std::vector<const Finding *> Warnings;
  for (const Finding &Each : Found->Planned.Findings)
    if (Each.Result == Outcome::Warning && Each.Key == ProposalKey())
      Warnings.push_back(&Each);
  printText(*Found, Warnings, errs(), errs());
  if (Found->failed())
    return Failed;

  constexpr size_t ManyKernels = 20;
  if (size_t Kernels = KernelIndex(*Found->Request.Known).all().size();
      Kernels > ManyKernels && Found->Request.Observed.empty() &&
      Given->UsesProfile)
    errs() << "cuahead: preparing candidates for " << Kernels
           << " kernels; after 'cuahead profile', only those that matter need "
              "any\n";
  std::vector<Site> Sites = [&] {
    ProgressLine Status;
    return findSites(Found->Request, std::bind_front(Status.observer(),
                                                     "preparing candidates"));
  }();
  if (Sites.empty()) {
    errs() << "cuahead: nothing to tune; 'cuahead check --explain' says why\n";
    return Done;
  }
  if (Error Failure = writeBundle(*Bundle, Found->Request, Sites))
    return Failure;
  return Next.finish(*Bundle);
}

} // namespace cuahead
