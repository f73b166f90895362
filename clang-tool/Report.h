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
  std::vector<UnitFailure> Failures;
  PlanRequest Request;
  Plan Planned;
  /// On the files that were asked about, in source order.
  std::vector<Advice> Advised;

  size_t count(Outcome Result) const;
  bool failed() const;
};

/// Runs the pipeline, and shows its progress.
llvm::Expected<Report> analyze(const Options &Given, bool Explain = false);

/// Its second half: fills in a report that has its units.
llvm::Error plan(Report &Found, const Options &Given, const Progress &Observer,
                 bool KeepSymbols, bool Explain = false);

enum class Format : uint8_t { Text, Json, Sarif, Kernels, Html };

/// The options that say how a report is printed.
class Reporter {
public:
  explicit Reporter(CommandLine &Line);
  llvm::Error validate();
  bool explains() const { return Explain || isByKernel(); }
  bool wasAskedFor() const { return Explain || FormatName.getNumOccurrences(); }
  /// Text reports send errors to standard error.
  llvm::Error print(const Report &Found, llvm::raw_ostream &Out) const;
  /// A line on standard error that begins with `Outcome`, then what to try.
  void conclude(const Report &Found, const llvm::Twine &Outcome) const;

private:
  bool isByKernel() const {
    return Chosen == Format::Kernels || Chosen == Format::Html;
  }

  llvm::cl::opt<bool> Explain;
  llvm::cl::opt<std::string> FormatName;
  Format Chosen = Format::Text;
};

using ShownFindings = llvm::ArrayRef<const Finding *>;

void printText(const Report &Found, ShownFindings Shown,
               llvm::raw_ostream &Out);
/// As `printText`, without nvcc's figures.
void printProblems(const Report &Found, ShownFindings Shown,
                   llvm::raw_ostream &Out);
void printAdvice(const Report &Found, llvm::raw_ostream &Out);
llvm::Error printJson(const Report &Found, ShownFindings Shown,
                      llvm::raw_ostream &Out);
llvm::Error printSarif(const Report &Found, ShownFindings Shown,
                       llvm::raw_ostream &Out);

/// The form that `clang-apply-replacements` reads. Returns the copies of the
/// helper header that it needs, since that tool cannot add files.
llvm::Expected<Files> exportFixes(const Report &Found, llvm::StringRef Path);

std::string validUtf8(llvm::StringRef Text);
/// `1 file`, `2 files`.
std::string counted(size_t Count, llvm::StringRef Noun);

} // namespace cuahead

#endif
