#include "Nvcc/Toolkit.h"
#include "Nvcc/OptionTable.h"
#include "Support/Path.h"
#include "Support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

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

Expected<std::string> outputOf(ArrayRef<std::string> Words) {
  auto Run = runCaptured(Words);
  if (!Run)
    return Run.takeError();
  if (Run->Status != 0) {
    StringRef Said = StringRef(Run->Output).trim();
    return createStringError(
        Words.front() + " does not work: " + Said.substr(Said.rfind('\n') + 1));
  }
  return std::move(Run->Output);
}

/// All of a command that bears on the compilers' own macros and folders.
struct Question {
  std::string Compiler;
  std::vector<std::string> Flags;
  Language Dialect;
  auto operator<=>(const Question &) const = default;
};

Question questionFor(const Command &Compile) {
  Question Asked{Compile.Compiler, {}, Compile.Dialect};
  for (const Argument &Each : argumentsOf(Compile))
    if (StringRef(Each.Option).starts_with("-std")
            ? namesStandardOf(Each, Compile.Dialect)
            : (Each.ForHost &&
               !is_contained({"-iquote", "-idirafter", "-imacros"},
                             Each.Option)) ||
                  changesNvccMacros(Each.Option))
      Each.spell(Asked.Flags);
  return Asked;
}

/// The steps that nvcc would take to compile an empty file.
Expected<std::string> dryRun(const std::string &Nvcc, const Question &Asked) {
  std::vector<std::string> Words = {
      Nvcc,       "--dryrun", "-c", "-x", nvccSpelling(Asked.Dialect).str(),
      "/dev/null"};
  append_range(Words, Asked.Flags);
  return outputOf(Words);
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

using Step = std::vector<std::string>;

/// Those that have the host compiler read the source.
std::vector<Step> preprocessingSteps(StringRef Steps) {
  std::vector<Step> Found;
  for (StringRef Line : split(Steps, '\n'))
    if (Line.consume_front("#$ ") && Line.contains(" -D__NVCC__"))
      Found.push_back(splitWords(Line));
  return Found;
}

void readNvccMacros(ArrayRef<Step> Steps, Toolkit &Cuda) {
  for (const Step &Words : Steps) {
    std::vector<std::string> Common, Features;
    Architecture Pass;
    for (StringRef Macro : Words) {
      if (!Macro.consume_front("-D") || Macro.empty() ||
          Macro.starts_with("__CUDA_ARCH_LIST__"))
        continue;
      if (Macro.consume_front("__CUDA_ARCH__="))
        to_integer(Macro.drop_back(), Pass.Number);
      else
        (Macro.starts_with("__CUDA_ARCH") ? Features : Common)
            .push_back(Macro.str());
    }
    (Pass.Number ? Cuda.DeviceMacros : Cuda.HostMacros) = std::move(Common);
    if (Features.empty())
      continue;
    Pass.Uses = any_of(Features,
                       [](StringRef Macro) {
                         return !Macro.starts_with("__CUDA_ARCH_FAMILY");
                       })
                    ? Architecture::Features::OfOneGpu
                    : Architecture::Features::OfFamily;
    Cuda.FeatureMacros[Pass] = std::move(Features);
  }
}

/// Leaves out the compiler's private headers, for which Clang has its own, and
/// CPATH's folders, which are the user's.
void readHostFolders(StringRef Said, Toolkit &Cuda) {
  std::string Listed = sys::Process::GetEnv("CPATH").value_or("");
  std::set<Name> Users;
  for (StringRef Folder : split(Listed, ':'))
    Users.insert(realPath(Folder));
  for (StringRef Line : split(Said.split("<...>").second, '\n')) {
    if (!Line.starts_with(" /"))
      continue;
    Name Folder = realPath(Line.trim());
    if (!Users.contains(Folder) && !Line.contains("include-fixed") &&
        !sys::fs::exists(joinPath(Folder.text(), "stdarg.h")))
      (Folder.text().contains("/c++") ? Cuda.CxxIncludes : Cuda.CIncludes)
          .push_back(Folder.str());
  }
}

/// Runs nvcc's own step on nothing, without nvcc's macros and headers.
Error askHostCompiler(ArrayRef<std::string> Step, StringRef SearchPath,
                      Toolkit &Cuda) {
  auto Program =
      sys::findProgramByName(Step.front(), to_vector(split(SearchPath, ':')));
  if (!Program)
    return createStringError("the host compiler " + Step.front() +
                             " was not found");
  std::vector<std::string> Words = {*Program, "-E", "-dM", "-Wp,-v"};
  for (Step.consume_front(); !Step.empty();) {
    StringRef Word = Step.consume_front();
    if (is_contained({"-o", "-include", "-isystem", "-I", "-D", "-U"}, Word))
      Step.consume_front();
    else if (Word != "-c" && !Word.starts_with("-I") &&
             !Word.starts_with("-D") && !Word.starts_with("-U"))
      Words.push_back(Word.str());
  }
  auto Said = outputOf(Words);
  if (!Said)
    return Said.takeError();
  for (StringRef Line : split(*Said, '\n'))
    if (Line.starts_with("#define "))
      Cuda.Predefined += Line.str() + '\n';
  readHostFolders(*Said, Cuda);
  return Error::success();
}

Expected<Toolkit> askNvcc(const Question &Asked) {
  auto Nvcc = locateNvcc(Asked.Compiler);
  if (!Nvcc)
    return Nvcc.takeError();
  auto Steps = dryRun(*Nvcc, Asked);
  if (!Steps)
    return Steps.takeError();
  std::vector<Step> Preprocessing = preprocessingSteps(*Steps);
  if (Preprocessing.empty())
    return createStringError(*Nvcc + " does not answer as nvcc does");

  Toolkit Cuda{.Nvcc = *Nvcc};
  Cuda.DefaultArchitecture = numberAfter(*Steps, "-D__CUDA_ARCH__=") / 10;
  readNvccMacros(Preprocessing, Cuda);
  if (Error Failure = askHostCompiler(Preprocessing.front(),
                                      after(*Steps, "#$ PATH="), Cuda))
    return Failure;

  // conda-forge's TOP is its targets/x86_64-linux, which is laid out as a
  // toolkit is. A distribution's package may have no TOP and no INCLUDES.
  StringRef Top = after(*Steps, "#$ TOP=").trim();
  Cuda.Root =
      realPath(Top.empty() ? joinPath(sys::path::parent_path(*Nvcc), "..")
                           : Top.str())
          .str();
  for (StringRef Variable : {"#$ INCLUDES=", "#$ SYSTEM_INCLUDES="})
    for (StringRef Word : splitWords(after(*Steps, Variable))) {
      Word.consume_front("-I") || Word.consume_front("-isystem");
      if (!Word.empty() && !is_contained(Cuda.Includes, realPath(Word).str()))
        Cuda.Includes.push_back(realPath(Word).str());
    }
  if (Cuda.Includes.empty())
    Cuda.Includes.push_back(joinPath(Cuda.Root, "include"));
  return Cuda;
}

} // namespace

Expected<const Toolkit &> findToolkit(const Command &Compile) {
  Question Asked = questionFor(Compile);
  // Portable ones need no asking, so a database may name a GPU that this nvcc
  // has dropped.
  for (const GpuTarget &Each : targetsOf(Compile))
    if (isAlpha(Each.Virtual.back()))
      Asked.Flags.push_back("-gencode=arch=" + Each.Virtual +
                            ",code=" + Each.Virtual);
  static std::mutex Guard;
  static std::map<Question, Toolkit> Known;
  std::lock_guard Lock(Guard);
  if (auto Entry = Known.find(Asked); Entry != Known.end())
    return Entry->second;
  auto Answer = askNvcc(Asked);
  if (!Answer)
    return Answer.takeError();
  return Known[Asked] = std::move(*Answer);
}

std::vector<unsigned> expandArchitectures(const Command &Compile,
                                          StringRef Keyword) {
  Question Asked = questionFor(Compile);
  Asked.Flags.push_back("-arch=" + Keyword.str());
  static std::mutex Guard;
  static std::map<Question, std::vector<unsigned>> Known;
  std::lock_guard Lock(Guard);
  auto [Entry, New] = Known.try_emplace(Asked);
  if (New)
    if (auto Nvcc = expectedToOptional(locateNvcc(Asked.Compiler)))
      if (auto Steps = expectedToOptional(dryRun(*Nvcc, Asked)))
        Entry->second = architecturesIn(*Steps);
  return Entry->second;
}

} // namespace cuahead
