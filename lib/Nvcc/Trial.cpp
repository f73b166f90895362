#include "Nvcc/Trial.h"
#include "Edit/Helpers.h"
#include "Nvcc/Arguments.h"
#include "Nvcc/Flags.h"
#include "Nvcc/Output.h"
#include "Nvcc/Shadow.h"
#include "Nvcc/Toolkit.h"
#include "Support/Cache.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "Support/Process.h"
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

/// The user's flags and input, in the mirror, without the architectures.
Expected<std::vector<std::string>> mirroredWords(const Command &Compile,
                                                 Shadow &Mirror) {
  auto Given = readNvccArguments(Compile.Flags, Compile.Directory);
  if (!Given)
    return Given.takeError();
  std::vector<std::string> Words;
  for (Argument &Each : *Given) {
    if (is_contained({"-arch", "-code", "-gencode", "-x"}, Each.Option) ||
        Each.isAboutOutput() ||
        (Each.Option == "-std" && Compile.Dialect == Language::C))
      continue;
    if (Each.isPath() && Each.Option != "-ccbin" &&
        sys::path::is_absolute(*Each.Value))
      Each.Value = Mirror.mirrorOf(*Each.Value);
    Each.spell(Words);
  }
  auto Input = Mirror.inputFor(Compile.File);
  if (!Input)
    return Input.takeError();
  Words.insert(Words.end(), {"-x",
                             Compile.Dialect == Language::Cuda ? "cu"
                             : Compile.Dialect == Language::C  ? "c"
                                                               : "c++",
                             *Input});
  return Words;
}

Expected<std::string> keptPtx(StringRef Folder) {
  std::error_code Failure;
  for (sys::fs::directory_iterator Entry(Folder, Failure), End; Entry != End;
       Entry.increment(Failure))
    if (sys::path::extension(Entry->path()) == ".ptx")
      return readFile(Entry->path());
  return createStringError("nvcc left no PTX");
}

/// Fails where the trouble is not the source's, so that it is not cached.
Expected<Compiled> runNvcc(const Summary &Unit, const Files &Changed,
                           const Toolkit &Cuda, ArrayRef<GpuTarget> Targets,
                           Depth HowFar) {
  auto Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  Shadow Mirror(Folder->path());
  std::vector<Dependency> Read = Unit.Dependencies;
  Read.push_back({realPath(Unit.Compile.File), {Unit.Compile.File}});
  if (Error Failure = Mirror.build(Read, Changed))
    return Failure;
  auto Common = mirroredWords(Unit.Compile, Mirror);
  if (!Common)
    return Common.takeError();

  Compiled Result;

  for (auto [Index, Each] : enumerate(Targets)) {
    std::string Kept = joinPath(Folder->path(), utostr(Index));
    if (auto Failure = sys::fs::create_directory(Kept))
      return createFileError(Kept, Failure);
    std::vector<std::string> Words = {Cuda.Nvcc, "-o", joinPath(Kept, "out")};
    if (Unit.Compile.Dialect != Language::Cuda)
      Words.insert(Words.end(), {"-c", "-Xcompiler=-fsyntax-only"});
    else if (HowFar == Depth::Host)
      Words.insert(Words.end(), {"-c", "-gencode=arch=" + Each.Virtual +
                                           ",code=" + Each.Virtual});
    else
      Words.insert(Words.end(),
                   {"-cubin",
                    "-gencode=arch=" + Each.Virtual + ",code=" + Each.Real,
                    "-Xptxas=-v", "-keep", "-keep-dir", Kept});
    append_range(Words, *Common);
    auto Run = runCaptured(Words);
    if (!Run)
      return Run.takeError();
    readDiagnostics(
        Run->Output, [&](StringRef Path) { return Mirror.originalOf(Path); },
        Result);
    if (Run->Status != 0 && Result.Errors.empty())
      return createStringError("nvcc failed: " + StringRef(Run->Output).trim());
    if (Run->Status != 0 || HowFar == Depth::Host)
      break;
    auto Ptx = keptPtx(Kept);
    if (!Ptx)
      return Ptx.takeError();
    append_range(Result.Kernels, readKernels(*Ptx, Run->Output, Each.number()));
  }
  return Result;
}

Expected<Compiled> compileThroughCache(const Summary &Unit,
                                       const Files &Changed, Depth HowFar) {
  auto Cuda = findToolkit(Unit.Compile);
  if (!Cuda)
    return Cuda.takeError();
  auto Own = filesFor(Unit, Changed);
  if (!Own)
    return Own.takeError();
  std::vector<GpuTarget> Targets = targetsOf(Unit.Compile);
  if (std::string Default = utostr(Cuda->DefaultArchitecture); Targets.empty())
    Targets.push_back({"compute_" + Default, "sm_" + Default});

  std::string Key = cacheKey(Unit, *Own, *Cuda, Targets) + encode(HowFar);
  if (auto Known = loadCached<Compiled>(Key))
    return std::move(*Known);
  auto Result = runNvcc(Unit, *Own, *Cuda, Targets, HowFar);
  // A failure may come of a full disk or a missing file, and not last.
  if (Result && Result->Errors.empty())
    storeCached(Key, *Result);
  return Result;
}

} // namespace

Compiled compileTrial(const Summary &Unit, const Files &Changed, Depth HowFar) {
  auto Result = compileThroughCache(Unit, Changed, HowFar);
  if (!Result)
    return {.Errors = {{{}, toString(Result.takeError())}}};
  return std::move(*Result);
}

} // namespace cuahead
