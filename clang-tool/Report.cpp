#include "Report.h"
#include "Driver/Selection.h"
#include "Driver/Settings.h"
#include "ProgressLine.h"
#include "Rules/Advice/Holding.h"
#include "Support/Path.h"
#include "kernels/Account.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

std::string counted(size_t Count, StringRef Noun) {
  return formatv("{0} {1}{2}", Count, Noun, Count == 1 ? "" : "s");
}

size_t Report::count(Outcome Result) const {
  return count_if(Planned.Findings,
                  [&](const Finding &Each) { return Each.Result == Result; });
}

bool Report::failed() const {
  return any_of(Failures, [](const UnitFailure &Each) { return Each.Fatal; });
}

static UnitFailure describeFailure(const Summary &Unit,
                                   const PlanRequest &Request,
                                   const Selection &Selected) {
  const Command &Compile = Unit.Compile;
  UnitFailure Failure{realPath(Compile.File), Unit.Errors, Unit.ErrorNotes};
  Failure.Fatal =
      Request.Editable(Failure.File) &&
      (Compile.Dialect == Language::Cuda || Selected.names(Compile.File));
  for (const Reason &Each : Unit.Errors)
    if (StringRef Text = Each.Text; Text.contains("' file not found"))
      Failure.Advice = formatv("name the folder that holds '{0}': -- -I DIR",
                               Text.split('\'').second.split('\'').first);
  if (Failure.Advice.empty() && isHeader(Compile.File))
    Failure.Advice = "if this header cannot be compiled alone, also name a "
                     "source file that includes it";
  return Failure;
}

Error plan(Report &Found, const Options &Given, const Purpose &Wanted,
           const Progress &Observer) {
  Observer("proving", 0, 0);
  std::vector<const Summary *> Units;
  append_range(Units, make_pointer_range(Found.Units));
  auto Request = requestPlan(
      std::move(Units), Given, {},
      to_vector_of<const Summary *>(make_pointer_range(Found.Linked)));
  if (!Request)
    return Request.takeError();
  Selection Selected(Given);
  for (const Summary &Unit : Found.Units)
    if (Unit.failed())
      Found.Failures.push_back(describeFailure(Unit, *Request, Selected));
  Request->Observer = Observer;
  Request->KeepSymbols = Wanted.KeepSymbols;
  Request->ExplainFrames = Wanted.ExplainFrames;
  Request->UnreadCode = Wanted.UnreadCode;
  Request->ChecksPromises = Wanted.Refusals;
  Request->ChecksWholeProgram = Wanted.Refusals && !Given.EditsEverything;
  Found.Planned = makePlan(*Request);
  Request->Observer = nullptr;
  if (Found.Planned.Breakdown)
    return createStringError("nvcc could not run: " + *Found.Planned.Breakdown);
  if (Wanted.Advice)
    Found.Advised = adviceThatHolds(*Request->Known, Request->Observed);
  erase_if(Found.Advised, [&](const Advice &Each) {
    return !Request->Editable(Each.Where.File);
  });
  Found.Request = std::move(*Request);
  return Error::success();
}

Expected<Report> analyze(const Options &Given, const Purpose &Wanted) {
  ProgressLine Line;
  Progress Observer = Line.observer();
  Observer("finding sources", 0, 0);
  auto Commands = findCommands(Given);
  if (!Commands)
    return Commands.takeError();
  return analyze(*Commands, Given, Wanted, Observer);
}

Expected<Report> analyze(ArrayRef<Command> Commands, const Options &Given,
                         const Purpose &Wanted, const Progress &Observer) {
  Report Found;
  if (Error Failure =
          summarizeNeeded(Commands, Given, Observer).moveInto(Found.Units))
    return Failure;
  if (Error Failure = plan(Found, Given, Wanted, Observer))
    return Failure;
  return Found;
}

Reporter::Reporter(CommandLine &Line)
    : Explain("explain", cl::desc("Also report what was left alone, and why"),
              Line.own()),
      FormatName("format", cl::desc("text, kernels, html, json or sarif"),
                 cl::value_desc("FORM"), cl::init("text"), Line.own()) {}

Error Reporter::validate() {
  auto Index = chooseFrom({"text", "json", "sarif", "kernels", "html"},
                          FormatName, "format");
  if (Index)
    Chosen = static_cast<Format>(*Index);
  return Index.takeError();
}

Error Reporter::print(const Report &Found, raw_ostream &Out,
                      raw_ostream &Errors) const {
  std::vector<const Finding *> Shown;
  for (const Finding &Each : Found.Planned.Findings)
    if (isByKernel()
            ? Each.Result == Outcome::Warning || Each.Result == Outcome::Fault
            : Explain || Each.Result != Outcome::LeftAlone)
      Shown.push_back(&Each);
  if (Chosen == Format::Json)
    return printJson(Found, Shown, Out);
  if (Chosen == Format::Sarif)
    return printSarif(Found, Shown, Out);
  if (isByKernel()) {
    if (Chosen == Format::Kernels)
      printKernels(Found, Explain, Out);
    else if (Error Failure = printHtml(Found, Out))
      return Failure;
    Out.flush();
    printProblems(Found, Shown, Chosen == Format::Kernels ? Out : Errors,
                  Errors);
    return Error::success();
  }
  if (Explain)
    printAdvice(Found, Out);
  printText(Found, Shown, Out, Errors);
  return Error::success();
}

void Reporter::conclude(const Report &Found, const Twine &Outcome,
                        raw_ostream &Errors) const {
  outs().flush();
  if (Found.Units.empty()) {
    Errors << "cuahead: found no CUDA source files\n";
    return;
  }
  Errors << "cuahead: " << Outcome << '\n';
  if (size_t Faults = Found.count(Outcome::Fault))
    Errors << "cuahead: " << counted(Faults, "fault")
           << " in the source must be mended by hand\n";
  if (!Found.Failures.empty())
    Errors << formatv("cuahead: {0} of {1} could not be read\n",
                      Found.Failures.size(),
                      counted(Found.Units.size(), "file"));
  if (size_t Left = Found.count(Outcome::LeftAlone); Left && !explains())
    Errors << "cuahead: " << counted(Left, "place")
           << " left alone; --explain says why\n";
  if (!Found.Advised.empty() && !explains())
    Errors << "cuahead: --format=kernels has advice on "
           << counted(Found.Advised.size(), "place")
           << " that it will not change\n";
  auto Unseen =
      make_filter_range(Found.Planned.Findings, [](const Finding &Each) {
        return Each.Result == Outcome::LeftAlone && Each.WantsPromise;
      });
  if (Unseen.empty())
    return;
  bool WholeHelps = any_of(Unseen, [](const Finding &Each) {
    return StringRef(Each.Message).contains(WholeProgramAdvice);
  });
  Errors << "cuahead: " << range_size(Unseen) << " of those left alone "
         << (WholeHelps
                 ? "depend on code that was not seen; pass "
                   "--whole-program or --assume-no-alias if either is true\n"
                 : "need buffers that are not proved to be apart; pass "
                   "--assume-no-alias for their kernels if they are\n");
}

} // namespace cuahead
