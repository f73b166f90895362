#include "Nvcc/Trial.h"
#include "Edit/Helpers.h"
#include "Nvcc/TrialRun.h"
#include "Support/Cache.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cuahead {
namespace {

/// Those of `Changed` that the unit reads, or may now read.
Expected<Files> filesFor(const Summary &Unit, const Files &Changed) {
  std::set<Name> Read = {realPath(Unit.Compile.File)};
  for (const Dependency &Each : Unit.Dependencies)
    Read.insert(Each.File);
  std::set<StringRef> Folders;
  for (Name File : Read)
    Folders.insert(sys::path::parent_path(File.text()));
  Files Own;
  for (const auto &[File, Text] : Changed)
    if (Read.contains(File) ||
        (sys::path::filename(File.text()) == HelperHeaderName
             ? Folders.contains(sys::path::parent_path(File.text()))
             : !sys::fs::exists(File.text())))
      Own.emplace(File, Text);
  if (Error Failure = provideHelpersForLinks(Unit, Own))
    return Failure;
  return Own;
}

std::string cacheKey(const Summary &Unit, const Files &Changed,
                     const Toolkit &Cuda, ArrayRef<GpuTarget> Targets) {
  std::string Key = "trial";
  Encoder Out(Key);
  Out.put(Unit.Compile);
  Out.put(Unit.Dependencies);
  Out.put(Changed);
  Out.put(Cuda);
  for (const GpuTarget &Each : Targets)
    Out.put(Each.Real);
  for (StringRef Variable :
       {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH"})
    Out.put(sys::Process::GetEnv(Variable));
  std::vector<std::string> Stamped = {Cuda.Nvcc};
  for (Name Header : Unit.SystemHeaders)
    Stamped.push_back(Header.str());
  // A rewritten file may be the first to include a header that is there.
  for (Name File : make_first_range(Changed))
    Stamped.push_back(
        joinPath(sys::path::parent_path(File.text()), HelperHeaderName));
  for (const std::string &Path : Stamped) {
    sys::fs::file_status Status;
    std::ignore = sys::fs::status(Path, Status);
    Out.put(Status.getSize());
    Out.put(Status.getLastModificationTime().time_since_epoch().count());
  }
  return Key;
}

Expected<Compiled> compileThroughCache(const Summary &Unit,
                                       const Files &Changed,
                                       const TrialScope &Scope) {
  auto Cuda = findToolkit(Unit.Compile);
  if (!Cuda)
    return Cuda.takeError();
  auto Own = filesFor(Unit, Changed);
  if (!Own)
    return Own.takeError();
  std::vector<GpuTarget> Targets = targetsOf(Unit.Compile);
  if (std::string Default = utostr(Cuda->DefaultArchitecture); Targets.empty())
    Targets.push_back({"compute_" + Default, "sm_" + Default});

  std::string Key = cacheKey(Unit, *Own, *Cuda, Targets) + encode(Scope);
  if (auto Known = loadCached<Compiled>(Key))
    return std::move(*Known);
  auto Result = runTrial(Unit, *Own, *Cuda, Targets, Scope);
  // A failure may come of a full disk or a missing file, and not last.
  if (Result && Result->Errors.empty())
    storeCached(Key, *Result);
  return Result;
}

} // namespace

Compiled compileTrial(const Summary &Unit, const Files &Changed,
                      const TrialScope &Scope) {
  auto Result = compileThroughCache(Unit, Changed, Scope);
  if (!Result) {
    std::string Why = toString(Result.takeError());
    return {.Errors = {{{}, Why}}, .BrokeDown = true};
  }
  return std::move(*Result);
}

} // namespace cuahead
