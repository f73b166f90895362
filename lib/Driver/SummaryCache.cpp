#include "Driver/SummaryCache.h"
#include "Driver/Pipeline.h"
#include "Nvcc/Flags.h"
#include "Nvcc/Toolkit.h"
#include "Parse/Preambles.h"
#include "Support/Cache.h"
#include "Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cuahead {

static std::string stampOf(const Summary &Unit, FileStates &Now) {
  // After a crash, nothing says which files were read.
  if (Unit.Dependencies.empty())
    return Now.digestOf(realPath(Unit.Compile.File)) +
           digest(encode(Now.Unsaved));
  return Now.stampOf(Unit.SystemHeaders);
}

/// The other files that the unit reads are known only from the entry itself.
static std::string keyOf(const Command &Compile, const Reading &How,
                         FileStates &Now) {
  std::string Key;
  Encoder Parts(Key);
  Parts.put(std::string("summary"));
  Parts.put(Compile);
  Parts.put(How.UserAllocators);
  Parts.put(How.Guarded);
  Parts.put(Now.digestOf(realPath(Compile.File)));
  Translation Flags = translateFlags(Compile);
  Parts.put(Flags.ClangFlags);
  Parts.put(Flags.Architectures);
  if (auto Cuda = findToolkit(Compile))
    Parts.put(*Cuda);
  else
    consumeError(Cuda.takeError());
  for (StringRef Variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    Parts.put(sys::Process::GetEnv(Variable));
  return Key;
}

bool DatedSummary::isCurrent(FileStates &Now) const {
  return all_of(Unit.Dependencies,
                [&](const Dependency &Read) { return Now.agreeWith(Read); }) &&
         Stamp == stampOf(Unit, Now) && Now.agreeWith(Unit.Tried);
}

DatedSummary summarizeThroughCache(const Command &Compile, Reading How,
                                   FileStates &Now) {
  std::string Key = keyOf(Compile, How, Now);
  if (auto Stored = loadCached<DatedSummary>(Key);
      Stored && Stored->isCurrent(Now))
    return std::move(*Stored);

  if (!How.Reused)
    How.Reused = &Preambles::shared();
  DatedSummary Made{summarizeIsolated(Compile, How)};
  Made.Stamp = stampOf(Made.Unit, Now);
  const std::vector<Dependency> &Read = Made.Unit.Dependencies;
  if (!Read.empty() && none_of(Read, [&](const Dependency &Each) {
        return How.Unsaved.contains(Each.File);
      }))
    storeCached(Key, Made);
  return Made;
}

} // namespace cuahead
