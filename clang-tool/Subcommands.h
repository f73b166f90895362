// The subcommands. Each returns its exit status, or an error that `main` prints
// before it exits with `Failed`.
#ifndef CUAHEAD_TOOL_SUBCOMMANDS_H
#define CUAHEAD_TOOL_SUBCOMMANDS_H

#include "CommandLine.h"

namespace cuahead {

llvm::Expected<int> runCheck(CommandLine &Line);
llvm::Expected<int> runFix(CommandLine &Line);
llvm::Expected<int> runTune(CommandLine &Line);

} // namespace cuahead

#endif
