// `cuahead launch`, and the steps that the CMake plugin runs.
#include "Build/BuildTarget.h"
#include "Build/Invocation.h"
#include "Build/LinkedTargets.h"
#include "ProgressLine.h"
#include "Report.h"
#include "Subcommands.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cuahead {
namespace {

/// The options of `launch`, which `cuahead_optimize` takes too.
class BuildOptions {
public:
  explicit BuildOptions(CommandLine &Line)
      : Strict("strict", cl::desc("Fail if a file cannot be rewritten"),
               Line.own()),
        Reported("report", cl::desc("Print what is rewritten"), Line.own()),
        Output(Line) {}

  /// A build rewrites all that it reads, and changes no symbol's name.
  Expected<Files> rewrite(Report &Found, Options Given,
                          const Progress &Observer,
                          std::string UnreadCode = {}) {
    if (Error Failure = Output.validate())
      return Failure;
    Given.EditsEverything = true;
    const bool Prints = Reported || Output.wasAskedFor();
    Purpose Wanted{.Refusals = Output.explains(),
                   .Advice = Prints,
                   .KeepSymbols = true,
                   .UnreadCode = std::move(UnreadCode)};
    if (Error Failure = plan(Found, Given, Wanted, Observer))
      return Failure;
    Found.Failures.clear();
    if (Prints) {
      if (Error Failure = Output.print(Found, errs()))
        return Failure;
    } else {
      for (const Reason &Slip : Found.Request.Warnings)
        WithColor::warning(errs(), displayPath(Slip.Where.File.text()))
            << Slip.Text << '\n';
    }
    return rewriteKeepingLines(Found.Request.Originals, Found.Planned);
  }

  cl::opt<bool> Strict;

private:
  cl::opt<bool> Reported;
  Reporter Output;
};

/// How a step learns which target it works for.
class TargetOptions {
public:
  explicit TargetOptions(CommandLine &Line)
      : Folder("folder", cl::Hidden, Line.own()),
        Objects("objects", cl::Hidden, Line.own()) {}

  BuildTarget target(const Options &Given) const {
    return {Folder, Given.Database, Objects};
  }

private:
  cl::opt<std::string> Folder, Objects;
};

Expected<Overlay> overlayForOneRun(const Invocation &Run, Options Given,
                                   BuildOptions &Build) {
  for (const Command &Source : Run.Sources)
    Given.Paths.push_back(Source.File);
  // The configuration's `whole-program` speaks of the tree, not of this run.
  Given.WholeProgram = Given.WholeProgram.value_or(false);
  Report Found;
  ProgressLine Status(/*InBuild=*/true);
  if (Error Failure = summarizeAll(Run.Sources, Given, Status.observer())
                          .moveInto(Found.Units))
    return Failure;
  auto Rewritten = Build.rewrite(Found, Given, Status.observer());
  if (!Rewritten)
    return Rewritten.takeError();
  return overlayFor(
      to_vector_of<const Summary *>(make_pointer_range(Found.Units)),
      *Rewritten);
}

} // namespace

Expected<int> runLaunch(CommandLine &Line) {
  BuildOptions Build(Line);
  std::vector<std::string> Words;
  auto Given = Line.parseBefore(Words);
  if (!Given)
    return Given.takeError();
  if (Words.empty())
    return createStringError("usage: cuahead launch [options] nvcc ARGS...");
  Invocation Run = readInvocation(Words);
  Overlay Changes;
  if (!Run.Sources.empty())
    if (Error Failure = overlayForOneRun(Run, *Given, Build).moveInto(Changes))
      Changes.Errors.push_back({{}, toString(std::move(Failure))});
  return compileWith(Run, Changes, {.Strict = Build.Strict});
}

Expected<int> runSummaryStep(CommandLine &Line) {
  TargetOptions Which(Line);
  auto Given = Line.parse();
  if (!Given)
    return Given.takeError();
  for (const std::string &Source : Given->Paths)
    if (Error Failure = Which.target(*Given).writeSummary(Source))
      return Failure;
  return Done;
}

Expected<int> runPlanStep(CommandLine &Line) {
  TargetOptions Which(Line);
  BuildOptions Build(Line);
  cl::opt<bool> Closed("closed", cl::Hidden, Line.own());
  auto Given = Line.parse();
  if (!Given)
    return Given.takeError();
  BuildTarget Target = Which.target(*Given);
  auto Read = Target.readSummaries();
  if (!Read)
    return Read.takeError();
  ProgressLine Status(/*InBuild=*/true);
  auto Linked =
      readLinkedCode(Target, *Read, *Given, Closed, Status.observer());
  if (!Linked)
    return Linked.takeError();
  std::string UnreadCode;
  if (!Linked->Obstacles.empty()) {
    UnreadCode =
        "not all the code that is linked with this target can be read: " +
        join(Linked->Obstacles, "; ");
    if (Given->WholeProgram)
      WithColor::warning(errs(), "cuahead")
          << "--whole-program has no effect, since " << UnreadCode << '\n';
  }
  Given->WholeProgram = Linked->Whole;
  Report Found{.Units = std::move(Read->Units),
               .Linked = std::move(Linked->Units)};

  // A CUDA file's failure is reported when nvcc has accepted the file.
  for (const Summary &Unit : Found.Units) {
    if (!Unit.failed() || Unit.Compile.Dialect == Language::Cuda)
      continue;
    std::string Problem = "cannot read " + displayPath(Unit.Compile.File) +
                          ": " + Unit.Errors.front().Text;
    if (Build.Strict)
      return createStringError(Problem);
    WithColor::warning(errs(), "cuahead") << Problem << '\n';
  }
  auto Rewritten = Build.rewrite(Found, *Given, Status.observer(), UnreadCode);
  if (!Rewritten)
    return Rewritten.takeError();
  if (Error Failure = Target.writeOverlays(Found.Units, *Rewritten))
    return Failure;
  return Done;
}

Expected<int> runCompileStep(CommandLine &Line) {
  TargetOptions Which(Line);
  cl::opt<bool> Strict("strict", cl::Hidden, Line.own());
  std::vector<std::string> Words;
  auto Given = Line.parseBefore(Words);
  if (!Given)
    return Given.takeError();
  if (Words.empty())
    return createStringError("no compiler was named");
  Invocation Run = readInvocation(Words);
  BuildTarget Target = Which.target(*Given);
  Overlay Changes;
  CompileOptions How{.Strict = Strict};
  if (Run.Sources.size() == 1) {
    std::string Path = Target.fileFor(Run.Sources[0].File, ".overlay");
    auto Stored =
        decode<Overlay>(expectedToOptional(readFile(Path)).value_or(""));
    if (Stored) {
      Changes = std::move(*Stored);
      How.Folder = Target.fileFor(Run.Sources[0].File, "");
      How.Inputs = {Path};
    } else {
      Changes.Errors.push_back(
          {{}, "cuahead_optimize did not find it among the target's sources"});
    }
  }
  return compileWith(Run, Changes, How);
}

} // namespace cuahead
