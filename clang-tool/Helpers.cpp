// `cuahead helpers`: prints the header that rewritten code includes.
#include "Edit/Helpers.h"
#include "Subcommands.h"

namespace cuahead {

llvm::Expected<int> runHelpers(CommandLine &Line) {
  if (llvm::Error Failure = Line.parse().takeError())
    return Failure;
  llvm::outs() << helperHeaderText();
  return Done;
}

} // namespace cuahead
