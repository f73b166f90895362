// `cuahead check`: reports, and changes nothing.
#include "Report.h"
#include "Subcommands.h"
#include "Support/Path.h"

using namespace llvm;

namespace cuahead {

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
  auto Found = analyze(*Given, Output.explains());
  if (!Found)
    return Found.takeError();
  if (Error Failure = Output.print(*Found, outs()))
    return Failure;
  if (!Exported.empty()) {
    auto Helpers = exportFixes(*Found, Exported);
    if (!Helpers)
      return Helpers.takeError();
    for (const auto &Added : *Helpers)
      errs() << "cuahead: the exported edits need the output of 'cuahead "
                "helpers' in "
             << displayPath(Added.first.text()) << '\n';
  }

  size_t Rewrites = Found->count(Outcome::Rewrite);
  Output.conclude(*Found, Rewrites ? counted(Rewrites, "rewrite") +
                                         " found; 'cuahead fix --diff' shows "
                                         "the patch, 'cuahead fix' applies it"
                                   : "nothing to rewrite");
  if (Found->failed())
    return Failed;
  return Rewrites || Found->count(Outcome::Fault) ? FoundSomething : Done;
}

} // namespace cuahead
