#include "Driver/SummaryCache.h"
#include "Driver/Pipeline.h"
#include "Nvcc/Flags.h"
#include "Nvcc/Toolkit.h"
#include "Parse/Preambles.h"
#include "Support/Cache.h"
#include "Support/Inputs.h"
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

std::string compilerKeyOf(const Command &Compile) {
  std::string Key;
  Encoder Parts(Key);
  Parts.put(Compile);
  Translation Flags = translateFlags(Compile);
  Parts.put(Flags.ClangFlags);
  Parts.put(Flags.Architectures);
  Parts.put(Flags.Relocatable);
  if (auto Cuda = findToolkit(Compile))
    Parts.put(digest(encode(*Cuda)));
  else
    consumeError(Cuda.takeError());
  for (StringRef Variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    Parts.put(sys::Process::GetEnv(Variable));
  return Key;
}

/// The other files that the unit reads are known only from the entry itself.
static std::string keyOf(const Command &Compile, const Reading &How,
                         FileStates &Now) {
  std::string Key = "summary" + compilerKeyOf(Compile);
  Encoder Parts(Key);
  Parts.put(How.UserAllocators);
  Parts.put(How.Guarded);
  Parts.put(Now.digestOf(realPath(Compile.File)));
  return Key;
}

/// Whether it failed for a cause that its list of files does not show, as a
/// crash or a header without permission to read is.
static bool mayFailNoMore(const Summary &Unit) {
  return Unit.Dependencies.empty() ||
         any_of(Unit.Errors, [](const Reason &Each) {
           return Each.Text.starts_with("cannot open file") ||
                  Each.Text.starts_with("error opening") ||
                  Each.Text.starts_with("error reading");
         });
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
  std::string Bytes = encode(Made);
  // Asking also puts on record the files that the parser read.
  if (mayFailNoMore(Made.Unit) || !Made.isCurrent(Now))
    recordMishap();
  else if (none_of(Made.Unit.Dependencies, [&](const Dependency &Each) {
             return How.Unsaved.contains(Each.File);
           }))
    storeCachedBytes(Key, Bytes);
  // A decoded summary has no spare room, and does not pin the parser's heap.
  return *decode<DatedSummary>(Bytes);
}

} // namespace cuahead
