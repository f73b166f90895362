// Prints a report as a compiler would.
#include "Report.h"
#include "Support/Path.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cuahead {
namespace {

constexpr size_t MaxErrorsPerFile = 5;

raw_ostream &begin(raw_ostream &Out, const Location &Where, StringRef Label,
                   raw_ostream::Colors Colour) {
  {
    WithColor Bold(Out, raw_ostream::SAVEDCOLOR, /*Bold=*/true);
    Bold << (Where ? displayPath(Where.File.text()) : "cuahead");
    if (Where.Line)
      Bold << ':' << Where.Line << ':' << Where.Column;
    Bold << ": ";
  }
  WithColor(Out, Colour, /*Bold=*/true) << Label << ": ";
  return Out;
}

raw_ostream &note(raw_ostream &Out, const Location &Where) {
  return begin(Out, Where, "note", raw_ostream::CYAN);
}

void printFinding(const Finding &Each, raw_ostream &Out) {
  if (Each.Result == Outcome::Rewrite)
    begin(Out, Each.Where, "rewrite", raw_ostream::GREEN);
  else if (Each.Result == Outcome::LeftAlone)
    begin(Out, Each.Where, "left alone", raw_ostream::BLUE);
  else
    begin(Out, Each.Where, "warning", raw_ostream::MAGENTA);
  Out << Each.Message;
  if (Each.Result != Outcome::Warning)
    Out << " [" << spelling(Each.Key.Origin)
        << (Each.Proof == Standing::Assumed ? ", assumed]" : "]");
  Out << '\n';
  for (const Reason &Note : Each.Notes)
    note(Out, Note.Where ? Note.Where : Each.Where) << Note.Text << '\n';
}

void printKernel(const KernelReport &Kernel, raw_ostream &Out) {
  begin(Out, Kernel.Where, "nvcc", raw_ostream::CYAN)
      << formatv("{0} on sm_{1}: ", Kernel.Instance, Kernel.Architecture);
  const Resources &Old = Kernel.Before, &New = Kernel.After;
  Out << formatv("read-only loads {0} -> {1}, prefetches {2} -> {3}, "
                 "registers {4} -> {5}, stack {6} -> {7}, spills {8} -> {9}\n",
                 Old.ReadOnlyLoads, New.ReadOnlyLoads, Old.Prefetches,
                 New.Prefetches, Old.Registers, New.Registers, Old.Stack,
                 New.Stack, Old.Spills, New.Spills);
}

void printFailure(const UnitFailure &Failure, raw_ostream &Out) {
  Location Whole{.File = Failure.File};
  for (const Reason &Each :
       ArrayRef(Failure.Errors)
           .take_front(Failure.Fatal ? MaxErrorsPerFile : 1)) {
    begin(Out, Each.Where ? Each.Where : Whole,
          Failure.Fatal ? "error" : "warning",
          Failure.Fatal ? raw_ostream::RED : raw_ostream::MAGENTA)
        << Each.Text << '\n';
    if (&Each == &Failure.Errors.front())
      for (const Reason &Note : Failure.Notes)
        note(Out, Note.Where ? Note.Where : Whole) << Note.Text << '\n';
  }
  note(Out, Whole) << "this file was not analysed, so launches in it are "
                      "unknown\n";
  if (!Failure.Advice.empty())
    note(Out, Whole) << Failure.Advice << '\n';
}

} // namespace

void printText(const Report &Found, ShownFindings Shown, raw_ostream &Out,
               raw_ostream &Errors) {
  for (const Finding *Each : Shown)
    printFinding(*Each, Out);
  for (const KernelReport &Kernel : Found.Planned.Kernels)
    printKernel(Kernel, Out);
  printProblems(Found, {}, Out, Errors);
}

void printProblems(const Report &Found, ShownFindings Shown, raw_ostream &Out,
                   raw_ostream &Errors) {
  for (const Finding *Each : Shown)
    printFinding(*Each, Out);
  Out.flush();
  for (const UnitFailure &Failure : Found.Failures)
    printFailure(Failure, Errors);
}

void printAdvice(const Report &Found, raw_ostream &Out) {
  for (const Advice &Each : Found.Advised) {
    begin(Out, Each.Where, "advice", raw_ostream::YELLOW)
        << Each.Text << " [" << spelling(Each.About) << "]\n";
    note(Out, Each.Where) << Each.Remedy << '\n';
  }
}

} // namespace cuahead
