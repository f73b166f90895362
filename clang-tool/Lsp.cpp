// `cuahead lsp`: the language server.
#include "Subcommands.h"
#include "lsp/Server.h"

using namespace llvm;

namespace cuahead {

Expected<int> runLsp(CommandLine &Line) {
  cl::opt<bool> Stdio("stdio",
                      cl::desc("Has no effect; some editors always pass it"),
                      Line.own());
  Expected<Options> Given = Line.parse();
  if (!Given)
    return Given.takeError();
  if (!Given->Paths.empty())
    return createStringError("lsp takes no PATH: the editor names the folders");
  return lsp::serve(*Given);
}

} // namespace cuahead
