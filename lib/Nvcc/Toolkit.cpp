#include "Nvcc/Toolkit.h"
#include "Support/Path.h"
#include "Support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"
#include <map>
#include <mutex>

using namespace llvm;

namespace cuahead {
namespace {

Expected<std::string> locateNvcc(StringRef Compiler) {
  StringRef Program = Compiler.empty() ? "nvcc" : Compiler;
  std::vector<std::string> Candidates;
  if (auto OnPath = sys::findProgramByName(Program))
    Candidates.push_back(*OnPath);
  if (Program == "nvcc") {
    for (StringRef Variable : {"CUDA_HOME", "CUDA_PATH"})
      if (auto Root = sys::Process::GetEnv(Variable))
        Candidates.push_back(joinPath(*Root, "bin/nvcc"));
    Candidates.push_back("/usr/local/cuda/bin/nvcc");
  }
  for (const std::string &Candidate : Candidates)
    if (sys::fs::can_execute(Candidate))
      return absolutePath(Candidate);
  return createStringError(
      Program + " was not found: install the CUDA Toolkit (or conda-forge's "
                "cuda-nvcc), and put nvcc on PATH or set CUDA_HOME");
}

/// The steps that nvcc would take to compile an empty file.
Expected<std::string> dryRun(const std::string &Nvcc, StringRef Flag = {}) {
  std::vector<std::string> Arguments = {Nvcc, "--dryrun", "-c",
                                        "-x", "cu",       "/dev/null"};
  if (!Flag.empty())
    Arguments.push_back(Flag.str());
  auto Run = runCaptured(Arguments);
  if (!Run)
    return Run.takeError();
  if (Run->Status != 0) {
    StringRef Said = StringRef(Run->Output).trim();
    return createStringError(
        Nvcc + " does not work: " + Said.substr(Said.rfind('\n') + 1));
  }
  return std::move(Run->Output);
}

/// The rest of the line after the last `Marker`.
StringRef after(StringRef Steps, StringRef Marker) {
  return Steps.rsplit(Marker).second.split('\n').first;
}

unsigned numberAfter(StringRef Steps, StringRef Marker) {
  unsigned Number = 0;
  after(Steps, Marker).consumeInteger(10, Number);
  return Number;
}

std::vector<unsigned> architecturesIn(StringRef Steps) {
  std::vector<unsigned> Found;
  StringRef List = after(Steps, "-D__CUDA_ARCH_LIST__=").split(' ').first;
  for (StringRef Item : split(List, ','))
    if (unsigned Number; to_integer(Item, Number))
      Found.push_back(Number / 10);
  return Found;
}

Expected<Toolkit> askNvcc(StringRef Compiler) {
  auto Nvcc = locateNvcc(Compiler);
  if (!Nvcc)
    return Nvcc.takeError();
  auto Steps = dryRun(*Nvcc);
  if (!Steps)
    return Steps.takeError();

  Toolkit Cuda{.Nvcc = *Nvcc};
  Cuda.Major = numberAfter(*Steps, "-D__CUDACC_VER_MAJOR__=");
  Cuda.Minor = numberAfter(*Steps, "-D__CUDACC_VER_MINOR__=");
  Cuda.Build = numberAfter(*Steps, "-D__CUDACC_VER_BUILD__=");
  Cuda.DefaultArchitecture = numberAfter(*Steps, "-D__CUDA_ARCH__=") / 10;
  if (!Cuda.Major)
    return createStringError(*Nvcc + " does not answer as nvcc does");

  // conda-forge's TOP is its targets/x86_64-linux, which is laid out as a
  // toolkit is. A distribution's package may have no TOP and no INCLUDES.
  StringRef Top = after(*Steps, "#$ TOP=").trim();
  Cuda.Root =
      realPath(Top.empty() ? joinPath(sys::path::parent_path(*Nvcc), "..")
                           : Top.str())
          .str();
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  for (StringRef Variable : {"#$ INCLUDES=", "#$ SYSTEM_INCLUDES="})
    cl::TokenizeGNUCommandLine(after(*Steps, Variable), Saver, Words);
  for (StringRef Word : Words) {
    Word.consume_front("-I") || Word.consume_front("-isystem");
    if (!Word.empty() && !is_contained(Cuda.Includes, realPath(Word).str()))
      Cuda.Includes.push_back(realPath(Word).str());
  }
  if (Cuda.Includes.empty())
    Cuda.Includes.push_back(joinPath(Cuda.Root, "include"));
  return Cuda;
}

} // namespace

Expected<const Toolkit &> findToolkit(StringRef Compiler) {
  static std::mutex Guard;
  static std::map<std::string, Toolkit> Known;
  std::lock_guard Lock(Guard);
  if (auto Entry = Known.find(Compiler.str()); Entry != Known.end())
    return Entry->second;
  auto Asked = askNvcc(Compiler);
  if (!Asked)
    return Asked.takeError();
  return Known[Compiler.str()] = std::move(*Asked);
}

std::vector<unsigned> expandArchitectures(const Toolkit &Cuda,
                                          StringRef Keyword) {
  static std::mutex Guard;
  static std::map<std::pair<std::string, std::string>, std::vector<unsigned>>
      Known;
  std::lock_guard Lock(Guard);
  auto [Entry, New] = Known.try_emplace({Cuda.Nvcc, Keyword.str()});
  if (New)
    if (auto Steps =
            expectedToOptional(dryRun(Cuda.Nvcc, "-arch=" + Keyword.str())))
      Entry->second = architecturesIn(*Steps);
  return Entry->second;
}

} // namespace cuahead
