// What `check` and `fix` found, and the forms that it is printed in.
#ifndef CUAHEAD_TOOL_REPORT_H
#define CUAHEAD_TOOL_REPORT_H

#include "CommandLine.h"
#include "Driver/Pipeline.h"
#include "Rules/Rules.h"

namespace cuahead {

/// A translation unit that could not be analysed.
struct UnitFailure {
  Name File;
  std::vector<Reason> Errors, Notes;
  /// Otherwise it is a warning: the unit holds nothing that the user asked to
  /// have rewritten, and the proof allows for what it might launch.
  bool Fatal = true;
  /// What to do about it, if that is known.
  std::string Advice;
};

struct Report {
  std::vector<Summary> Units;
  /// Other targets' units, which are read for the proof alone.
  std::vector<Summary> Linked;
  std::vector<UnitFailure> Failures;
  PlanRequest Request;
  Plan Planned;
  /// On the files that were asked about, in source order.
  std::vector<Advice> Advised;

  size_t count(Outcome Result) const;
  bool failed() const;
};

/// What a report is made for. Work that only serves printing is spared.
struct Purpose {
  /// Refusals are shown or counted, so the options that they advise are tried.
  bool Refusals = false;
  bool Advice = false;
  /// As in `PlanRequest`.
  bool ExplainFrames = false, KeepSymbols = false;
  std::string UnreadCode;
};

/// Runs the pipeline, and shows its progress.
llvm::Expected<Report> analyze(const Options &Given, const Purpose &Wanted);
/// The same, when the sources have been found.
llvm::Expected<Report> analyze(llvm::ArrayRef<Command> Commands,
                               const Options &Given, const Purpose &Wanted,
                               const Progress &Observer);

/// Its second half: fills in a report that has its units.
llvm::Error plan(Report &Found, const Options &Given, const Purpose &Wanted,
                 const Progress &Observer);

enum class Format : uint8_t { Text, Json, Sarif, Kernels, Html };

/// The options that say how a report is printed.
class Reporter {
public:
  explicit Reporter(CommandLine &Line);
  llvm::Error validate();
  bool explains() const { return Explain || isByKernel(); }
  bool wasAskedFor() const { return Explain || FormatName.getNumOccurrences(); }
  /// For a report that is printed and concluded.
  Purpose purpose() const {
    return {.Refusals = true, .Advice = true, .ExplainFrames = explains()};
  }
  /// Text reports send their errors to `Errors`.
  llvm::Error print(const Report &Found, llvm::raw_ostream &Out,
                    llvm::raw_ostream &Errors = llvm::errs()) const;
  /// A line that begins with `Outcome`, then what to try.
  void conclude(const Report &Found, const llvm::Twine &Outcome,
                llvm::raw_ostream &Errors = llvm::errs()) const;

private:
  bool isByKernel() const {
    return Chosen == Format::Kernels || Chosen == Format::Html;
  }

  llvm::cl::opt<bool> Explain;
  llvm::cl::opt<std::string> FormatName;
  Format Chosen = Format::Text;
};

using ShownFindings = llvm::ArrayRef<const Finding *>;

void printText(const Report &Found, ShownFindings Shown, llvm::raw_ostream &Out,
               llvm::raw_ostream &Errors);
/// As `printText`, without nvcc's figures.
void printProblems(const Report &Found, ShownFindings Shown,
                   llvm::raw_ostream &Out, llvm::raw_ostream &Errors);
void printAdvice(const Report &Found, llvm::raw_ostream &Out);
llvm::Error printJson(const Report &Found, ShownFindings Shown,
                      llvm::raw_ostream &Out);
llvm::Error printSarif(const Report &Found, ShownFindings Shown,
                       llvm::raw_ostream &Out);

/// The form that `clang-apply-replacements` reads. Returns the copies of the
/// helper header that it needs, since that tool cannot add files.
llvm::Expected<Files> exportFixes(const Report &Found, llvm::raw_ostream &Out);

std::string validUtf8(llvm::StringRef Text);
/// `1 file`, `2 files`.
std::string counted(size_t Count, llvm::StringRef Noun);

} // namespace cuahead

#endif
