// `cuahead tune`: exports the candidates, then hands over to their runner.
#include "Measure/Bundle.h"
#include "ProgressLine.h"
#include "Report.h"
#include "Subcommands.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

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
        Restart("restart",
                cl::desc("Discard an interrupted run's measurements"),
                Line.own()) {}

  Expected<std::vector<std::string>> arguments(bool NeedsCommands) const {
    if (NeedsCommands && (Build.empty() || Run.empty()))
      return createStringError("tune needs --build CMD and --run CMD");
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
    for (const auto *Flag : {&SameOutput, &Restart})
      if (*Flag)
        Words.push_back(("--" + Flag->ArgStr).str());
    return Words;
  }

private:
  cl::opt<std::string> Build, Run, Check, Out;
  cl::opt<unsigned> Timeout, Builds, Repeats;
  cl::opt<bool> SameOutput, Restart;
};

/// The same for each run in `Root`, so that an interrupted one is found.
Expected<std::string> defaultWorkFolder(Name Root) {
  SmallString<128> Cache;
  if (!sys::path::cache_directory(Cache))
    return createStringError("there is no cache folder: pass --work DIR");
  return joinPath(Cache, "cuahead/tune-" + digest(Root.text()));
}

/// Replaces this process, so that signals and the exit status are the runner's.
Error becomeRunner(const std::string &Folder) {
  outs().flush();
  execlp("python3", "python3", "-I", "-B", Folder.c_str(), nullptr);
  return createStringError("tune needs python3 on PATH: " + sys::StrError());
}

} // namespace

Expected<int> runTune(CommandLine &Line) {
  RunnerOptions Runner(Line);
  cl::opt<std::string> Export(
      "export", cl::desc("Only write a folder that measures without cuahead"),
      cl::value_desc("DIR"), Line.own());
  cl::opt<std::string> Work(
      "work", cl::desc("Where the copies go (default: the cache folder)"),
      cl::value_desc("DIR"), Line.own());
  auto Given = Line.parse();
  if (!Given)
    return Given.takeError();
  if (!Export.empty() && !Work.empty())
    return createStringError("give --export or --work, not both");

  BundleRequest Bundle{Export.empty() ? Work : Export, realPath(".")};
  if (Error Failure =
          Runner.arguments(Export.empty()).moveInto(Bundle.Arguments))
    return Failure;
  if (Bundle.Folder.empty())
    if (Error Failure = defaultWorkFolder(Bundle.Root).moveInto(Bundle.Folder))
      return Failure;
  if (Error Failure = checkBundleFolder(Bundle.Folder))
    return Failure;
  Given->OutputFolder = Bundle.Folder;

  auto Found = analyze(*Given);
  if (!Found)
    return Found.takeError();
  std::vector<const Finding *> Warnings;
  for (const Finding &Each : Found->Planned.Findings)
    if (Each.Result == Outcome::Warning && Each.Key == ProposalKey())
      Warnings.push_back(&Each);
  printText(*Found, Warnings, errs());
  if (Found->failed())
    return Failed;

  std::vector<Site> Sites = [&] {
    ProgressLine Status;
    return findSites(Found->Request, std::bind_front(Status.observer(),
                                                     "preparing candidates"));
  }();
  if (Sites.empty()) {
    errs() << "cuahead: nothing to tune; 'cuahead check --explain' says why\n";
    return Done;
  }
  if (Error Failure = writeBundle(Bundle, Found->Request, Sites))
    return Failure;
  if (Export.empty())
    return becomeRunner(absolutePath(Bundle.Folder));
  errs() << "cuahead: to measure, run 'python3 " << Export
         << "' in this folder, on the machine with the GPU\n";
  return Done;
}

} // namespace cuahead
