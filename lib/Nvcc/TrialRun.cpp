#include "Nvcc/TrialRun.h"
#include "Nvcc/Output.h"
#include "Nvcc/Shadow.h"
#include "Nvcc/Slice.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "Support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {
namespace {

using Words = std::vector<std::string>;

/// The user's flags, in the mirror, without the architectures.
struct TrialFlags {
  /// Those that preprocessed text has no more use for, and the others.
  Words Preprocessing, Compiling;
};

Expected<TrialFlags> mirroredFlags(const Command &Compile, Shadow &Mirror) {
  auto Given = readNvccArguments(Compile.Flags, Compile.Directory);
  if (!Given)
    return Given.takeError();
  TrialFlags Flags;
  for (Argument &Each : *Given) {
    if (is_contained({"-arch", "-code", "-gencode", "-x"}, Each.Option) ||
        Each.isAboutOutput() ||
        (Each.Option == "-std" && Compile.Dialect == Language::C))
      continue;
    if (Each.isPath() && Each.Option != "-ccbin" &&
        sys::path::is_absolute(*Each.Value))
      Each.Value = Mirror.mirrorOf(*Each.Value);
    Each.spell(is_contained({"-D", "-U", "-include", "-imacros"}, Each.Option)
                   ? Flags.Preprocessing
                   : Flags.Compiling);
  }
  return Flags;
}

Expected<std::string> keptPtx(StringRef Folder) {
  std::error_code Failure;
  for (sys::fs::directory_iterator Entry(Folder, Failure), End; Entry != End;
       Entry.increment(Failure))
    if (sys::path::extension(Entry->path()) == ".ptx")
      return readFile(Entry->path());
  return createStringError("nvcc left no PTX");
}

class Trial {
public:
  Trial(const Summary &Unit, const Toolkit &Cuda, StringRef Folder,
        const TrialScope &Scope)
      : Unit(Unit), Cuda(Cuda), Folder(Folder), Mirror(Folder), Scope(Scope) {}

  Error prepare(const Files &Changed) {
    std::vector<Dependency> Read = Unit.Dependencies;
    Read.push_back({realPath(Unit.Compile.File), {Unit.Compile.File}});
    if (Error Failure = Mirror.build(Read, Changed))
      return Failure;
    if (Error Failure = mirroredFlags(Unit.Compile, Mirror).moveInto(Flags))
      return Failure;
    Whole = Flags.Preprocessing;
    return Mirror.inputFor(Unit.Compile.File).moveInto(Whole.emplace_back());
  }

  Expected<Compiled> run(const GpuTarget &Target) {
    if (Unit.Compile.Dialect != Language::Cuda || !Unit.KernelAddresses)
      return compile(Target, Whole);
    Compiled Prepared;
    auto Cut = sliceFor(Target, Prepared);
    if (!Cut)
      return Cut.takeError();
    if (!Prepared.Errors.empty())
      return Prepared;
    std::string Input = joinPath(Folder, "slice.cu");
    if (Error Failure = writeFile(Input, Cut->Text))
      return Failure;
    // The slice has what it needs of the headers that nvcc would add.
    Words Sliced = {"-D__CUDA_RUNTIME_H__", "-Xcompiler=-D__MATH_FUNCTIONS_H__",
                    Input};
    // The host's stubs need no optimised kernels.
    if (Scope.HowFar == Depth::Host)
      Sliced.push_back("-G");
    auto Result = compile(Target, Sliced);
    // An error may be the slice's own fault. Warnings must compare with those
    // of trials that had none.
    if (!Result || !Result->Errors.empty()) {
      consumeError(Result.takeError());
      Result = compile(Target, Whole);
    }
    if (!Result)
      return Result;
    erase_if(Result->Warnings, [&](const Reason &Each) {
      return isUsers(Each.Where.File) && !Cut->keeps(Each.Where);
    });
    return Result;
  }

private:
  bool isUsers(Name File) const { return Unit.reads(File); }

  Error runNvcc(Words Step, const Words &Input, Compiled &Result,
                std::string *Said = nullptr) {
    Step.insert(Step.begin(), Cuda.Nvcc);
    append_range(Step, Flags.Compiling);
    append_values(Step, "-x", nvccSpelling(Unit.Compile.Dialect).str());
    append_range(Step, Input);
    auto Run = runCaptured(Step);
    if (!Run)
      return Run.takeError();
    readDiagnostics(
        Run->Output, [&](StringRef Path) { return Mirror.originalOf(Path); },
        Result);
    if (Run->Status != 0)
      if (std::optional<std::string> Why = findBreakdown(Run->Output, Result))
        return createStringError(*Why);
    if (Said)
      *Said = std::move(Run->Output);
    return Error::success();
  }

  static std::string gencode(const GpuTarget &Target, StringRef Code) {
    return "-gencode=arch=" + Target.Virtual + ",code=" + Code.str();
  }

  /// The host's, if the device's is given.
  Expected<Slice> sliceOf(const GpuTarget &Target, const Slice *ForDevice,
                          Compiled &Result) {
    std::string Output = joinPath(Folder, "preprocessed");
    Words Step = {"-E", "-o", Output, gencode(Target, Target.Virtual)};
    // nvcc preprocesses for the device alone.
    if (ForDevice)
      Step.push_back("-Xcompiler=-U__CUDA_ARCH__");
    if (Error Failure = runNvcc(Step, Whole, Result))
      return Failure;
    if (!Result.Errors.empty())
      return Slice();
    auto Text = readFile(Output);
    if (!Text)
      return Text.takeError();
    auto UserFile = [&](StringRef Marked) {
      Name File = Mirror.originalOf(Marked);
      return isUsers(File) ? File : Name();
    };
    return sliceUnit(std::move(*Text), *Unit.KernelAddresses, UserFile, Scope,
                     ForDevice ? ForDevice->Variables : StringSet<>());
  }

  Expected<Slice> sliceFor(const GpuTarget &Target, Compiled &Result) {
    auto Device = sliceOf(Target, nullptr, Result);
    if (!Device || Scope.HowFar != Depth::Host)
      return Device;
    auto Both = sliceOf(Target, &*Device, Result);
    if (Both) {
      Both->Text = "#ifdef __CUDA_ARCH__\n" + Device->Text + "#else\n" +
                   Both->Text + "#endif\n";
      Both->Lines.merge(Device->Lines);
    }
    return Both;
  }

  Expected<Compiled> compile(const GpuTarget &Target, const Words &Input) {
    std::string Kept = joinPath(Folder, utostr(Compiles++)), Said;
    if (auto Failure = sys::fs::create_directory(Kept))
      return createFileError(Kept, Failure);
    Words Step = {"-o", joinPath(Kept, "out")};
    if (Unit.Compile.Dialect != Language::Cuda)
      append_values(Step, "-c", "-Xcompiler=-fsyntax-only");
    else if (Scope.HowFar == Depth::Host)
      append_values(Step, "-c", gencode(Target, Target.Virtual));
    else if (Scope.HowFar == Depth::Lines)
      Step = {"-o", joinPath(Kept, "out.ptx"), "-ptx", "-lineinfo",
              gencode(Target, Target.Virtual)};
    else
      append_values(Step, "-cubin", gencode(Target, Target.Real), "-Xptxas=-v",
                    "-keep", "-keep-dir", Kept);
    Compiled Result;
    if (Error Failure = runNvcc(Step, Input, Result, &Said))
      return Failure;
    if (!Result.Errors.empty() || Scope.HowFar == Depth::Host)
      return Result;
    auto Ptx = keptPtx(Kept);
    if (!Ptx)
      return Ptx.takeError();
    Result.Kernels =
        readKernels(*Ptx, Said, Target.number(),
                    [&](StringRef Path) { return Mirror.originalOf(Path); });
    return Result;
  }

  const Summary &Unit;
  const Toolkit &Cuda;
  StringRef Folder;
  Shadow Mirror;
  const TrialScope &Scope;
  TrialFlags Flags;
  /// Names the whole unit as the input.
  Words Whole;
  unsigned Compiles = 0;
};

} // namespace

Expected<Compiled> runTrial(const Summary &Unit, const Files &Changed,
                            const Toolkit &Cuda, ArrayRef<GpuTarget> Targets,
                            const TrialScope &Scope) {
  auto Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  Trial Runs(Unit, Cuda, Folder->path(), Scope);
  if (Error Failure = Runs.prepare(Changed))
    return Failure;
  Compiled All;
  for (const GpuTarget &Target : Targets) {
    auto Own = Runs.run(Target);
    if (!Own || !Own->Errors.empty() || Scope.HowFar == Depth::Host)
      return Own;
    append_range(All.Kernels, Own->Kernels);
    for (Reason &Warning : Own->Warnings)
      if (!is_contained(All.Warnings, Warning))
        All.Warnings.push_back(std::move(Warning));
  }
  return All;
}

} // namespace cuahead
