// The subcommands. Each returns its exit status, or an error that `main` prints
// before it exits with `Failed`.
#ifndef CUAHEAD_TOOL_SUBCOMMANDS_H
#define CUAHEAD_TOOL_SUBCOMMANDS_H

#include "CommandLine.h"

namespace cuahead {

llvm::Expected<int> runCheck(CommandLine &Line);
llvm::Expected<int> runFix(CommandLine &Line);
llvm::Expected<int> runProfile(CommandLine &Line);
llvm::Expected<int> runTune(CommandLine &Line);
llvm::Expected<int> runLaunch(CommandLine &Line);
llvm::Expected<int> runLsp(CommandLine &Line);
llvm::Expected<int> runHelpers(CommandLine &Line);
llvm::Expected<int> runDump(CommandLine &Line);

/// The CMake plugin's steps, which are private to one release.
llvm::Expected<int> runSummaryStep(CommandLine &Line);
llvm::Expected<int> runPlanStep(CommandLine &Line);
llvm::Expected<int> runCompileStep(CommandLine &Line);

} // namespace cuahead

#endif
