#include "Nvcc/Flags.h"
#include "Nvcc/Installed.h"
#include "Nvcc/OptionTable.h"
#include "Nvcc/Toolkit.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuahead {
namespace {

/// 90 for `compute_90a`.
unsigned numberOf(StringRef Architecture) {
  unsigned Number = 0;
  Architecture.split('_').second.consumeInteger(10, Number);
  return Number;
}

void addTargets(StringRef Architecture, StringRef Codes,
                std::vector<GpuTarget> &Targets) {
  std::string Version = Architecture.trim("\"'").split('_').second.str();
  if (!numberOf(Architecture))
    return;
  SmallVector<StringRef> Listed;
  SplitString(Codes, Listed, "[]\"'\\, ");
  erase_if(Listed, [](StringRef Code) { return !Code.starts_with("sm_"); });
  for (StringRef Code : Listed)
    Targets.push_back({"compute_" + Version, Code.str()});
  if (Listed.empty())
    Targets.push_back({"compute_" + Version, "sm_" + Version});
}

Language languageOf(StringRef File, const Arguments &Given, bool CxxDriver) {
  for (const Argument &Each : reverse(Given))
    if (Each.Option == "-x")
      return StringRef(*Each.Value).starts_with("cu") ? Language::Cuda
             : *Each.Value == "c"                     ? Language::C
                                                      : Language::Cxx;
  StringRef Extension = sys::path::extension(File);
  if (Extension == ".cu" || isHeader(File))
    return Language::Cuda;
  return Extension == ".c" && !CxxDriver ? Language::C : Language::Cxx;
}

Command commandFor(StringRef File, const Arguments &Given, StringRef Directory,
                   bool CxxDriver = false) {
  Command Compile{.File = absolutePath(File, Directory),
                  .Directory = absolutePath(Directory),
                  .Dialect = languageOf(File, Given, CxxDriver)};
  for (const Argument &Each : Given) {
    if (is_contained({"-dc", "-dlto"}, Each.Option))
      Compile.Flags.push_back("-rdc=true");
    if (is_contained({"-dlto", "-lto"}, Each.Option) ||
        (!Each.isInput() && !Each.isAboutOutput() && Each.Option != "-x"))
      Each.spell(Compile.Flags);
  }
  return Compile;
}

/// nvcc can drive no other, and a database may come from another machine.
std::optional<std::string> findGccOrClang(StringRef Compiler,
                                          StringRef Directory) {
  static const Regex Named(R"((^|-)(g?cc|[gc]\+\+|clang(\+\+)?)(-[0-9.]+)?$)");
  auto Found = Compiler.contains('/') ? absolutePath(Compiler, Directory)
                                      : sys::findProgramByName(Compiler);
  if (Found && Named.match(sys::path::filename(Compiler)) &&
      sys::fs::can_execute(*Found))
    return *Found;
  return std::nullopt;
}

} // namespace

Arguments argumentsOf(const Command &Compile) {
  auto Variable = [&](StringRef Spelling) {
    return Compile.Dialect == Language::Cuda
               ? splitWords(sys::Process::GetEnv(Spelling).value_or(""))
               : std::vector<std::string>();
  };
  std::vector<std::string> Words = Variable("NVCC_PREPEND_FLAGS");
  append_range(Words, Compile.Flags);
  append_range(Words, Variable("NVCC_APPEND_FLAGS"));
  return expectedToOptional(readNvccArguments(Words, Compile.Directory))
      .value_or(Arguments());
}

bool namesStandardOf(const Argument &Standard, Language Dialect) {
  return StringRef(Standard.Value.value_or(Standard.Option)).contains("++") ==
         (Dialect != Language::C);
}

StringRef nvccSpelling(Language Dialect) {
  return Dialect == Language::Cuda ? "cu"
         : Dialect == Language::C  ? "c"
                                   : "c++";
}

unsigned GpuTarget::number() const { return numberOf(Real); }

std::vector<GpuTarget> targetsOf(const Command &Compile) {
  std::vector<GpuTarget> Targets;
  std::string Architecture, Codes;
  for (const Argument &Each : argumentsOf(Compile)) {
    StringRef Value = Each.Value ? StringRef(*Each.Value) : "";
    if (Each.Option == "-arch")
      Architecture = Value;
    else if (Each.Option == "-code")
      Codes += "," + Value.str();
    else if (Each.Option == "-gencode")
      addTargets(Value.split("arch=").second.split(',').first,
                 Value.split("code=").second, Targets);
  }
  if (!is_contained({"native", "all", "all-major"}, Architecture))
    addTargets(Architecture, Codes, Targets);
  else
    for (unsigned Number : expandArchitectures(Compile, Architecture))
      addTargets("sm_" + utostr(Number), "", Targets);
  sort(Targets, [](const GpuTarget &Left, const GpuTarget &Right) {
    return std::pair(Left.number(), Left) < std::pair(Right.number(), Right);
  });
  Targets.erase(unique(Targets), Targets.end());
  return Targets;
}

Translation translateFlags(const Command &Compile) {
  Translation Result;
  std::vector<std::string> &Flags = Result.ClangFlags;
  for (const Argument &Each :
       withInstalledAsSystem(argumentsOf(Compile), Compile.File)) {
    StringRef Option = Each.Option;
    std::string Value = Each.Value.value_or("");
    if (Option.starts_with("-std")) {
      if (namesStandardOf(Each, Compile.Dialect))
        append_range(Flags, Each.hostSpelling());
    } else if (Option.starts_with("-fopenmp")) {
      // The pragmas would hide the statements under them from the analysis.
      Flags.push_back("-D_OPENMP=201511");
    } else if ((Each.ForHost && !onlySetsMacrosOnHost(Option)) ||
               is_contained({"-I", "-isystem", "-include", "-D", "-U"},
                            Option)) {
      append_range(Flags, Each.hostSpelling());
    } else if (Option == "-ftemplate-depth") {
      Flags.push_back("-ftemplate-depth=" + Value);
    } else if (Option == "-rdc" || Option == "-dc") {
      Result.Relocatable = Value != "false";
    }
  }
  using enum Architecture::Features;
  std::set<Architecture> Virtual;
  for (const GpuTarget &Each : targetsOf(Compile))
    Virtual.insert(
        {numberOf(Each.Virtual), Each.Virtual.ends_with('a')   ? OfOneGpu
                                 : Each.Virtual.ends_with('f') ? OfFamily
                                                               : Portable});
  Result.Architectures.assign(Virtual.begin(), Virtual.end());
  return Result;
}

Expected<Command> makeCommand(StringRef File, ArrayRef<std::string> Flags,
                              StringRef Directory) {
  auto Given = readNvccArguments(Flags, Directory);
  if (!Given)
    return Given.takeError();
  return commandFor(File, *Given, Directory);
}

bool optimizesAtLinkTime(const Command &Compile) {
  return any_of(argumentsOf(Compile), [](const Argument &Each) {
    return is_contained({"-dlto", "-lto"}, Each.Option) ||
           (is_contained({"-gencode", "-code", "-arch"}, Each.Option) &&
            StringRef(*Each.Value).contains("lto_"));
  });
}

bool isNvcc(StringRef Program) {
  return sys::path::stem(Program).starts_with("nvcc");
}

Expected<std::vector<Command>> readCommandLine(ArrayRef<std::string> Words,
                                               StringRef Directory) {
  // Launchers, and their own options, come before the compiler.
  if (!Words.empty() && sys::path::stem(Words.front()) == "cuahead")
    Words = Words.drop_until(isNvcc);
  Words = Words.drop_while([](StringRef Word) {
    return is_contained({"ccache", "sccache", "distcc", "icecc"},
                        sys::path::stem(Word));
  });
  if (Words.empty())
    return createStringError("the command names no compiler");

  StringRef Compiler = Words.consume_front();
  bool Nvcc = isNvcc(Compiler);
  auto Given = Nvcc ? readNvccArguments(Words, Directory)
                    : readHostArguments(Words, Directory);
  if (!Given)
    return Given.takeError();
  std::optional<std::string> Host = findGccOrClang(Compiler, Directory);
  std::vector<Command> Commands;
  for (const Argument &Each : *Given) {
    if (!Each.isInput())
      continue;
    bool Typed = any_of(
        *Given, [](const Argument &Other) { return Other.Option == "-x"; });
    if (isHeader(*Each.Value) && !Typed)
      continue;
    Commands.push_back(
        commandFor(*Each.Value, *Given, Directory, Compiler.contains("++")));
    if (Nvcc)
      Commands.back().Compiler = Compiler.contains('/')
                                     ? absolutePath(Compiler, Directory)
                                     : Compiler.str();
    else if (Host && Commands.back().Dialect != Language::Cuda)
      Argument{"-ccbin", *Host}.spell(Commands.back().Flags);
  }
  return Commands;
}

} // namespace cuahead
