#include "Driver/Settings.h"
#include "Subcommands.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/WithColor.h"
#include <csignal>

using namespace llvm;
using namespace cuahead;

namespace {

/// One with no summary is hidden.
struct Subcommand {
  StringRef Spelling, Summary;
  Expected<int> (*Run)(CommandLine &);
};

const Subcommand Subcommands[] = {
    {"profile", "Run a program once, and store which kernels matter",
     runProfile},
    {"check", "Report what can be made faster, and change nothing", runCheck},
    {"fix", "Rewrite in place, print a patch, or write a copy", runFix},
    {"tune", "Measure on a GPU, and store what wins", runTune},
    {"launch", "Rewrite a copy and compile it: cuahead launch nvcc ARGS...",
     runLaunch},
    {"lsp", "Serve an editor on standard input and output", runLsp},
    {"helpers", "Print the header that rewritten code includes", runHelpers},
    {"dump", "", runDump},
    {"build-summary", "", runSummaryStep},
    {"build-plan", "", runPlanStep},
    {"build-compile", "", runCompileStep},
};

void printUsage(raw_ostream &Out) {
  Out << "cuahead rewrites CUDA kernels to run faster, with proof.\n\n"
         "usage: cuahead COMMAND [PATH...] [options] [-- NVCC_FLAGS...]\n\n";
  for (const Subcommand &Each : Subcommands)
    if (!Each.Summary.empty())
      Out << formatv("  {0,-9}{1}\n", Each.Spelling, Each.Summary);
  Out << "\n'cuahead COMMAND --help' lists a command's options.\n";
}

void printVersion(raw_ostream &Out) { Out << "cuahead " CUAHEAD_VERSION "\n"; }

Expected<int> run(ArrayRef<const char *> Words) {
  if (Words.size() < 2) {
    printUsage(errs());
    return Failed;
  }
  StringRef First = Words[1];
  if (is_contained({"--help", "-h", "help"}, First)) {
    printUsage(outs());
    return Done;
  }
  if (First == "--version") {
    printVersion(outs());
    return Done;
  }
  SmallVector<StringRef> Known;
  for (const Subcommand &Each : Subcommands)
    if (!Each.Summary.empty() || Each.Spelling == First)
      Known.push_back(Each.Spelling);
  if (Error Failure = chooseFrom(Known, First, "command").takeError())
    return Failure;
  const Subcommand &Chosen =
      *find_if(Subcommands, [&](auto &Each) { return Each.Spelling == First; });
  cl::SetVersionPrinter(printVersion);
  CommandLine Line(Words, Chosen.Summary);
  return Chosen.Run(Line);
}

} // namespace

int main(int Count, const char **Words) {
  InitLLVM Process(Count, Words);
  setBugReportMsg("cuahead crashed; please report that, with this trace.\n");
  // A limit on file size then fails the write, as a full disk does.
  std::signal(SIGXFSZ, [](int) {});
  Expected<int> Status = run(ArrayRef(Words, Count));
  outs().flush();
  if (Status && outs().has_error())
    Status = createFileError("standard output", outs().error());
  outs().clear_error();
  if (Status)
    return *Status;
  handleAllErrors(Status.takeError(), [](const ErrorInfoBase &Problem) {
    WithColor::error(errs(), "cuahead") << Problem.message() << '\n';
  });
  return Failed;
}
