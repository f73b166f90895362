#include "Build/Invocation.h"
#include "Build/DependencyFile.h"
#include "Edit/Helpers.h"
#include "Edit/Lines.h"
#include "Nvcc/Arguments.h"
#include "Nvcc/Flags.h"
#include "Nvcc/Output.h"
#include "Nvcc/Shadow.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "Support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"
#include <filesystem>

using namespace llvm;

namespace cuahead {
namespace {

Expected<std::string> programOf(const Invocation &Run) {
  auto Program = sys::findProgramByName(Run.Words.front());
  if (!Program)
    return createStringError(Run.Words.front() + " was not found");
  return *Program;
}

Expected<int> runUnchanged(const Invocation &Run) {
  auto Program = programOf(Run);
  if (!Program)
    return Program.takeError();
  std::string Failure;
  int Status = sys::ExecuteAndWait(*Program, to_vector_of<StringRef>(Run.Words),
                                   std::nullopt, {}, 0, 0, &Failure);
  if (Status < 0)
    return createStringError("cannot run " + *Program + ": " + Failure);
  return Status;
}

/// The index of the word that names `Source`, or 0.
size_t wordFor(const Invocation &Run, const Command &Source) {
  for (size_t Index = Run.Words.size() - 1; Index > 0; --Index)
    if (absolutePath(Run.Words[Index]) == Source.File)
      return Index;
  return 0;
}

/// Every file that is read, changed or not, under the name that it would have
/// had in messages and in `__FILE__`.
Expected<Files> presentedFiles(const Invocation &Run, const Overlay &Changes) {
  std::map<Name, std::string> Given;
  for (const Command &Source : Run.Sources)
    Given[realPath(Source.File)] = Run.Words[wordFor(Run, Source)];
  bool Relative = sys::path::is_relative(Given.begin()->second);
  Files Presented;
  for (const Dependency &Read : Changes.Dependencies) {
    auto Text = readFile(Read.File.text());
    if (!Text)
      return Text.takeError();
    if (digest(*Text) != Read.Digest)
      return createStringError(displayPath(Read.File.text()) +
                               " changed during the build");
    if (Changes.Rewritten.contains(Read.File))
      *Text = Changes.Rewritten.at(Read.File);
    std::string Spelling =
        Read.Spellings.empty() ? Read.File.str() : *Read.Spellings.begin();
    Given.try_emplace(Read.File, Relative ? displayPath(Spelling) : Spelling);
    Presented[Read.File] = presentedAs(Given[Read.File], *Text);
  }
  return Presented;
}

/// The mirrors of the include folders go first, so they hide the real ones.
Expected<std::vector<std::string>>
mirroredWords(const Invocation &Run, StringRef Root, StringRef Helpers) {
  std::vector<std::string> Words = Run.Words, Added;
  for (const Command &Source : Run.Sources)
    Words[wordFor(Run, Source)] = Root.str() + Source.File;
  auto Given = readNvccArguments(Run.Sources.front().Flags, "");
  if (!Given)
    return Given.takeError();
  std::set<std::string> System;
  for (const Argument &Each : *Given)
    if (Each.Option == "-isystem")
      System.insert(*Each.Value);
  for (const Argument &Each : *Given)
    if (is_contained({"-I", "-iquote"}, Each.Option) &&
        !System.contains(*Each.Value))
      Argument{Each.Option, Root.str() + *Each.Value, Each.ForHost}.spell(
          Added);
  Argument{"-I", Helpers.str()}.spell(Added);
  Words.insert(std::next(find_if(Words, isNvcc)), Added.begin(), Added.end());
  if (Error Failure = programOf(Run).moveInto(Words.front()))
    return Failure;
  return Words;
}

std::string describe(const Reason &Cause) {
  if (!Cause.Where)
    return Cause.Text;
  return formatv("{0}:{1}: {2}", displayPath(Cause.Where.File.text()),
                 Cause.Where.Line, Cause.Text);
}

/// The same on every run, or ccache would never find its results.
std::string folderBesideOutput(const Invocation &Run) {
  std::string Output =
      Run.Output.empty()
          ? absolutePath(sys::path::filename(Run.Sources.front().File))
          : Run.Output;
  return joinPath(sys::path::parent_path(Output), ".cuahead-" + digest(Output));
}

Error compileRewritten(const Invocation &Run, const Overlay &Changes,
                       const CompileOptions &How) {
  if (!Changes.Errors.empty())
    return createStringError(describe(Changes.Errors.front()));
  if (any_of(Run.Sources, [&](auto &Each) { return !wordFor(Run, Each); }))
    return createStringError("it is named in an options file");

  std::string Folder =
      realPath(How.Folder.empty() ? folderBesideOutput(Run) : How.Folder).str();
  std::error_code Ignored;
  std::filesystem::remove_all(Folder, Ignored);
  Shadow Mirror(Folder);
  scope_exit Tidy([&] {
    if (How.Folder.empty())
      std::filesystem::remove_all(Folder, Ignored);
    else
      Mirror.dropLinks();
  });

  auto Presented = presentedFiles(Run, Changes);
  if (!Presented)
    return Presented.takeError();
  std::string HelperFolder = joinPath(Folder, "include");
  std::string Helpers = joinPath(HelperFolder, HelperHeaderName);
  if (Error Failure = writeFile(Helpers, helperHeaderText()))
    return Failure;
  if (Error Failure = Mirror.build(Changes.Dependencies, *Presented))
    return Failure;
  auto Words = mirroredWords(Run, Mirror.root(), HelperFolder);
  if (!Words)
    return Words.takeError();
  auto Result = runCaptured(*Words);
  if (!Result)
    return Result.takeError();
  if (Result->Status != 0) {
    Compiled Read;
    readDiagnostics(Result->Output, realPath, Read);
    return createStringError("nvcc rejected the rewritten source: " +
                             (Read.Errors.empty()
                                  ? StringRef(Result->Output).trim().str()
                                  : describe(Read.Errors.front())));
  }
  errs() << join(split(Result->Output, Mirror.root()), "");
  if (Run.DependencyFile.empty())
    return Error::success();
  return amendDependencyFile(
      Run.DependencyFile,
      {{Helpers, sys::fs::getMainExecutable(nullptr, nullptr)},
       {Mirror.root(), ""}},
      How.Inputs);
}

} // namespace

Invocation readInvocation(ArrayRef<std::string> Words) {
  Invocation Run{.Words = Words};
  Words = Words.drop_until(isNvcc);
  if (Words.empty())
    return Run;
  auto Given = expectedToOptional(readNvccArguments(Words.drop_front(), ""));
  auto Commands = expectedToOptional(readCommandLine(Words, ""));
  if (!Given || !Commands)
    return Run;
  bool ListsDependencies = false;
  for (const Argument &Each : *Given) {
    if (is_contained({"-E", "-M", "-MM", "-dryrun", "-clean", "-run",
                      "--version", "-V", "--help", "-h"},
                     Each.Option))
      return Run;
    if (Each.Option == "-o")
      Run.Output = *Each.Value;
    else if (Each.Option == "-MF")
      Run.DependencyFile = *Each.Value;
    ListsDependencies |= is_contained({"-MD", "-MMD"}, Each.Option);
  }
  copy_if(*Commands, std::back_inserter(Run.Sources), [](const Command &Each) {
    return Each.Dialect == Language::Cuda &&
           sys::fs::is_regular_file(Each.File);
  });
  if (!ListsDependencies || Run.Sources.empty()) {
    Run.DependencyFile.clear();
  } else if (Run.DependencyFile.empty()) {
    SmallString<256> Default(Run.Output.empty()
                                 ? sys::path::filename(Run.Sources[0].File)
                                 : Run.Output);
    sys::path::replace_extension(Default, "d");
    Run.DependencyFile = absolutePath(Default);
  }
  return Run;
}

Expected<int> compileWith(const Invocation &Run, const Overlay &Changes,
                          const CompileOptions &How) {
  std::string Obstacle;
  if (!Changes.Rewritten.empty() || !Changes.Errors.empty()) {
    Error Failure = compileRewritten(Run, Changes, How);
    if (!Failure)
      return 0;
    Obstacle = toString(std::move(Failure));
  } else if (std::error_code Ignored; !How.Folder.empty()) {
    std::filesystem::remove_all(How.Folder, Ignored);
  }

  // If nvcc rejects the original too, its own errors are all there is to say.
  auto Status = runUnchanged(Run);
  if (!Status || *Status != 0)
    return Status;
  if (!Run.DependencyFile.empty() && !How.Inputs.empty())
    if (Error Failure = amendDependencyFile(Run.DependencyFile, {}, How.Inputs))
      return Failure;
  if (Obstacle.empty())
    return 0;
  std::string File = displayPath(Run.Sources.front().File);
  if (How.Strict) {
    if (sys::fs::is_regular_file(Run.Output))
      std::ignore = sys::fs::remove(Run.Output);
    return createStringError("cannot rewrite " + File + ": " + Obstacle);
  }
  WithColor::warning(errs(), "cuahead")
      << "compiled " << File << " as it is: " << Obstacle << '\n';
  return 0;
}

} // namespace cuahead
