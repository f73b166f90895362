// `cuahead dump`: what the analyses found, for tests. Its output may change in
// any release.
#include "Analysis/Dump.h"
#include "Driver/Pipeline.h"
#include "Proof/Dump.h"
#include "Subcommands.h"
#include "Support/Path.h"

using namespace llvm;

namespace cuahead {

Expected<int> runDump(CommandLine &Line) {
  cl::opt<bool> Instructions(
      "instructions", cl::desc("What each function is lowered to"), Line.own());
  cl::opt<bool> Effects(
      "effects", cl::desc("What each kernel reads and writes"), Line.own());
  cl::opt<bool> Accesses(
      "accesses", cl::desc("Each access as a base plus an index"), Line.own());
  auto Given = Line.parse();
  if (!Given)
    return Given.takeError();
  if (!Instructions && !Effects && !Accesses)
    return createStringError("give --instructions, --effects or --accesses");
  auto Commands = findCommands(*Given);
  if (!Commands)
    return Commands.takeError();
  auto Units = summarizeAll(*Commands, *Given);
  if (!Units)
    return Units.takeError();
  std::vector<const Summary *> All;
  for (const Summary &Unit : *Units) {
    if (Unit.failed())
      return createStringError(displayPath(Unit.Compile.File) + ": " +
                               Unit.Errors.front().Text);
    if (Instructions)
      dumpInstructions(Unit.Modules.front(), outs());
    if (Accesses)
      if (Error Failure = dumpAccesses(Unit.Compile, outs()))
        return Failure;
    All.push_back(&Unit);
  }
  if (Effects) {
    auto Request = requestPlan(All, *Given);
    if (!Request)
      return Request.takeError();
    dumpEffects(Request->Known->Prover, outs());
  }
  return Done;
}

} // namespace cuahead
