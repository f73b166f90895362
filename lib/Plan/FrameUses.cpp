#include "Plan/FrameUses.h"
#include "Edit/Apply.h"
#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace cuahead {

using LineOrigins = std::map<SourceLines::value_type, SourceLines>;

/// For each line of the changed files, the old lines that it has text of.
static LineOrigins traceLines(const Files &Originals, const Edits &Changes) {
  LineOrigins Traced;
  for (const auto &[File, Splices] :
       cantFail(spliceEdits(Originals, Changes)).Changed) {
    StringRef Old = Originals.at(File);
    std::vector<unsigned> OldLines = {1};
    for (char Byte : Old)
      OldLines.push_back(OldLines.back() + (Byte == '\n'));
    Splice New = joinSplices(Old, Splices, 0, Old.size());
    unsigned Line = 1;
    for (auto [Byte, From] : zip(New.Text, New.Origins)) {
      Traced[{File, Line}].emplace(File, OldLines[From.Offset]);
      Line += Byte == '\n';
    }
  }
  return Traced;
}

Measurements locateFrameUses(const Measurements &Units, const Edits &Changes,
                             const Files &Originals, Trials &Compiler) {
  std::set<const Summary *> Framed;
  for (const auto &[Unit, Result] : Units)
    if (any_of(Result.Kernels,
               [](const CompiledKernel &Each) { return Each.Uses.Stack > 0; }))
      Framed.insert(Unit);
  Measurements Located = Compiler.measure(Framed, Changes, {Depth::Lines});
  const LineOrigins Traced = traceLines(Originals, Changes);
  for (Compiled &Result : make_second_range(Located))
    for (CompiledKernel &Kernel : Result.Kernels)
      for (SourceLines *Lines : {&Kernel.Frame.Accesses, &Kernel.Frame.Calls})
        for (const auto &Line : std::exchange(*Lines, {}))
          set_union(*Lines, Traced.contains(Line) ? Traced.at(Line)
                                                  : SourceLines{Line});
  return Located;
}

} // namespace cuahead
