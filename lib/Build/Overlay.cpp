#include "Build/Overlay.h"
#include "Edit/Lines.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuahead {

Expected<Files> rewriteKeepingLines(const Files &Originals,
                                    const Plan &Planned) {
  auto Spliced = spliceEdits(Originals, Planned.changes());
  if (!Spliced)
    return Spliced.takeError();
  Files Rewritten;
  for (const auto &[File, Splices] : Spliced->Changed)
    Rewritten[File] = applyKeepingLines(Originals.at(File), Splices);
  return Rewritten;
}

Overlay overlayFor(ArrayRef<const Summary *> Units, const Files &Rewritten) {
  Overlay Result;
  for (const Summary *Unit : Units) {
    append_range(Result.Errors, Unit->Errors);
    append_range(Result.Dependencies, Unit->Dependencies);
  }
  for (const Dependency &Read : Result.Dependencies)
    if (auto Text = Rewritten.find(Read.File); Text != Rewritten.end())
      Result.Rewritten.insert(*Text);
  if (!Result.Errors.empty())
    Result.Rewritten.clear();
  if (Result.Rewritten.empty())
    Result.Dependencies.clear();
  return Result;
}

} // namespace cuahead
