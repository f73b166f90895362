#include "Driver/RunCache.h"
#include "Driver/SummaryCache.h"
#include "Nvcc/Toolkit.h"
#include "Support/Cache.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"
#include <unistd.h>

using namespace llvm;

namespace cuahead {
namespace {

struct StoredRun {
  Inputs Read;
  std::string Outcome;
  CUAHEAD_FIELDS(Read, Outcome)
};

/// The variables that nvcc, its tools or a host compiler may read. The others
/// differ from one terminal to the next.
std::set<std::string> compilersEnvironment() {
  static const Regex Read(
      "^([^=]*(CUDA|NVCC|NVVM|PTX|GCC|PATH|FLAGS|INCLUDE)[^=]*|LANG(UAGE)?|LC_"
      "(ALL|CTYPE|MESSAGES))=");
  std::set<std::string> Settings;
  for (char **Next = environ; *Next; ++Next)
    if (Read.match(*Next))
      Settings.insert(*Next);
  return Settings;
}

std::string keyOf(StringRef Request, ArrayRef<Command> Commands) {
  std::string Key = "run";
  Encoder Parts(Key);
  Parts.put(Request.str());
  Parts.put(absolutePath("."));
  Parts.put(realPath("."));
  Parts.put(compilersEnvironment());
  // It finds Clang's headers from its own place.
  std::set<std::string> Programs = {
      sys::fs::getMainExecutable(nullptr, nullptr)};
  for (const Command &Compile : Commands) {
    Parts.put(compilerKeyOf(Compile));
    if (auto Cuda = findToolkit(Compile))
      Programs.insert(Cuda->Nvcc);
    else
      consumeError(Cuda.takeError());
  }
  for (const std::string &Program : Programs) {
    sys::fs::file_status Status;
    std::ignore = sys::fs::status(Program, Status);
    Parts.put(Program);
    Parts.put(Status.getSize());
    Parts.put(Status.getLastModificationTime().time_since_epoch().count());
  }
  return Key;
}

} // namespace

Expected<std::string>
runThroughCache(StringRef Request, ArrayRef<Command> Commands,
                function_ref<Expected<std::string>()> Run) {
  std::string Key = keyOf(Request, Commands);
  if (auto Stored = loadCached<StoredRun>(Key);
      Stored && areUnchanged(Stored->Read))
    return std::move(Stored->Outcome);

  InputRecorder Recorder;
  Expected<std::string> Outcome = Run();
  if (std::optional<Inputs> Read = Recorder.take(); Outcome && Read)
    storeCached(Key, StoredRun{std::move(*Read), *Outcome});
  return Outcome;
}

} // namespace cuahead
