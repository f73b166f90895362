#include "Parse/Frontend.h"
#include "Parse/Arguments.h"
#include "Parse/FileView.h"
#include "Parse/MacroViews.h"
#include "Parse/Preambles.h"
#include "Parse/Respell.h"
#include "Support/Path.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ASTWriter.h"

using namespace clang;

namespace cuahead {

namespace {

class ErrorRecorder : public DiagnosticConsumer {
public:
  explicit ErrorRecorder(PassRecord &Record) : Record(Record) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    bool AboutFirst = std::exchange(InFirst, false);
    if (Level == DiagnosticsEngine::Note && AboutFirst) {
      InFirst = true;
      if (Record.ErrorNotes.size() < MaxNotes)
        Record.ErrorNotes.push_back(describe(Info));
    }
    if (Level < DiagnosticsEngine::Error)
      return;
    InFirst = Record.Errors.empty();
    Record.Errors.push_back(describe(Info));
    if (!InFirst || !Record.Errors.front().Where)
      return;
    const SourceManager &Sources = Info.getSourceManager();
    for (SourceLocation At = Info.getLocation();
         (At = Sources.getIncludeLoc(
              Sources.getDecomposedExpansionLoc(At).first))
             .isValid();)
      if (Location Where = locate(Sources, At);
          Where && !isUnder(Where.File.text(), DialectFolder))
        Record.ErrorNotes.push_back({Where, "included from here"});
  }

private:
  static constexpr size_t MaxNotes = 16;

  static Location locate(const SourceManager &Sources, SourceLocation At) {
    auto [File, Offset] = Sources.getDecomposedExpansionLoc(At);
    OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
    if (!Entry)
      return {};
    return {realPath(Entry->getName()), Offset,
            Sources.getLineNumber(File, Offset),
            Sources.getColumnNumber(File, Offset)};
  }

  static Reason describe(const Diagnostic &Info) {
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    return {Info.hasSourceManager() && Info.getLocation().isValid()
                ? locate(Info.getSourceManager(), Info.getLocation())
                : Location(),
            Message.str().str()};
  }

  PassRecord &Record;
  /// Notes that come now belong to the first error.
  bool InFirst = false;
};

class FileRecorder : public PPCallbacks {
public:
  FileRecorder(const SourceManager &Sources, const Toolkit &Cuda,
               PassRecord &Record)
      : Sources(Sources), Cuda(Cuda), Record(Record) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason Why,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
    if (Why != LexedFileChangeReason::EnterFile || !Entry ||
        isUnder(Entry->getName(), DialectFolder))
      return;
    Name Path = realPath(Entry->getName());
    bool System = SrcMgr::isSystem(Kind);
    if (System)
      Record.SystemHeaders.emplace(Entry->getName());
    if (System && isPlatformHeader(Path, Cuda))
      return;
    SourceFile &Seen = (System ? Record.Libraries : Record.UserFiles)[Path];
    Seen.Contents = Sources.getBufferData(File);
    Seen.Spellings.insert(absolutePath(Entry->getNameAsRequested()));
    Inclusions[File] = {Path, &Seen, Seen.Skipped.size()};
    Seen.Skipped.emplace_back();
  }

  void FileSkipped(const FileEntryRef &Entry, const Token &,
                   SrcMgr::CharacteristicKind Kind) override {
    if (SrcMgr::isSystem(Kind))
      return;
    auto Seen = Record.UserFiles.find(realPath(Entry.getName()));
    if (Seen != Record.UserFiles.end())
      Seen->second.Spellings.insert(absolutePath(Entry.getNameAsRequested()));
  }

  void InclusionDirective(SourceLocation, const Token &, StringRef Spelling,
                          bool, CharSourceRange, OptionalFileEntryRef,
                          StringRef, StringRef, const clang::Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    Record.Requested.emplace(Spelling);
  }

  void HasInclude(SourceLocation, StringRef Spelling, bool,
                  OptionalFileEntryRef Found,
                  SrcMgr::CharacteristicKind) override {
    Record.Requested.emplace(Spelling);
    if (Found && llvm::sys::fs::exists(Found->getName()))
      Record.Tried.emplace(Name(Found->getName()), true);
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation Closing) override {
    auto [File, Begin] = Sources.getDecomposedLoc(Range.getBegin());
    auto Found = Inclusions.find(File);
    if (Found == Inclusions.end())
      return;
    auto [Path, Seen, Index] = Found->second;
    Seen->Skipped[Index].push_back(
        {Path, Begin, Sources.getFileOffset(Closing)});
  }

private:
  const SourceManager &Sources;
  const Toolkit &Cuda;
  PassRecord &Record;
  llvm::DenseMap<FileID, std::tuple<Name, SourceFile *, size_t>> Inclusions;
};

template <class Base> class Recording : public Base {
public:
  Recording(const Toolkit &Cuda, PassRecord &Record,
            const Preamble *Start = nullptr)
      : Cuda(Cuda), Record(Record), Start(Start) {}

protected:
  bool BeginSourceFileAction(CompilerInstance &Compiler) override {
    Compiler.getPreprocessor().addPPCallbacks(std::make_unique<FileRecorder>(
        Compiler.getSourceManager(), Cuda, Record));
    separateMacroViews(Compiler.getPreprocessor(), Cuda);
    // The macros that the preamble has are not defined again.
    if (Start)
      llvm::erase_if(
          Compiler.getPreprocessorOpts().Macros, [&](const auto &Macro) {
            return !Start->Source.empty() || configuresPlatform(Macro.first);
          });
    return Base::BeginSourceFileAction(Compiler);
  }

  const Toolkit &Cuda;
  PassRecord &Record;
  const Preamble *Start;
};

class Parsing : public Recording<SyntaxOnlyAction> {
public:
  Parsing(const Toolkit &Cuda, PassRecord &Record, const Preamble *Start,
          AstUser Use)
      : Recording(Cuda, Record, Start), Use(Use) {}

private:
  void ExecuteAction() override {
    Recording::ExecuteAction();
    if (Record.Errors.empty())
      Use(getCompilerInstance().getASTContext(), Record);
  }

  AstUser Use;
};

class Precompiling : public Recording<ASTFrontendAction> {
public:
  using Recording::Recording;
  const std::shared_ptr<PCHBuffer> Output = std::make_shared<PCHBuffer>();

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    return std::make_unique<PCHGenerator>(
        Compiler.getPreprocessor(), Compiler.getModuleCache(),
        Compiler.getFrontendOpts().OutputFile,
        /*isysroot=*/"", Output, Compiler.getCodeGenOpts(),
        ArrayRef<std::shared_ptr<ModuleFileExtension>>());
  }
};

void execute(std::shared_ptr<CompilerInvocation> Invocation,
             IntrusiveRefCntPtr<FileView> Disk, FrontendAction &&Action,
             PassRecord &Record) {
  ErrorRecorder Errors(Record);
  Invocation->getFrontendOpts().DisableFree = false;
  Disk->Tried = &Record.Tried;
  CompilerInstance Compiler(std::move(Invocation));
  Compiler.setVirtualFileSystem(Disk);
  Compiler.createDiagnostics(&Errors, false);
  Compiler.ExecuteAction(Action);
}

void startFrom(const Preamble &Built, PreprocessorOptions &Options,
               FileView &Disk) {
  for (const Preamble *Each = &Built; Each; Each = Each->Base.get()) {
    Disk.add(Each->path(".h"), Each->Source);
    Disk.add(Each->path(".pch"), Each->Precompiled);
  }
  Options.ImplicitPCHInclude = Built.path(".pch");
  Options.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;

  llvm::erase(Options.Includes, DialectHeader);
}

} // namespace

Preamble precompile(const CompilerInvocation &Invocation, Preamble Built,
                    const Toolkit &Cuda) {
  auto Disk = llvm::makeIntrusiveRefCnt<FileView>("/");
  Disk->add(Built.path(".h"), Built.Source);
  auto Own = std::make_shared<CompilerInvocation>(Invocation);
  FrontendInputFile &Input = Own->getFrontendOpts().Inputs.front();
  Input = {Built.path(".h"), Input.getKind()};
  Own->getFrontendOpts().OutputFile = Built.path(".pch");
  PassRecord Record;
  if (Built.Base) {
    startFrom(*Built.Base, Own->getPreprocessorOpts(), *Disk);
    Record = {.Libraries = Built.Base->Libraries,
              .SystemHeaders = Built.Base->SystemHeaders,
              .Tried = Built.Base->Tried,
              .Requested = Built.Base->Spellings};
  }
  Precompiling Action(Cuda, Record, Built.Base.get());
  std::shared_ptr<PCHBuffer> Output = Action.Output;
  // Otherwise every unit would instantiate what the headers themselves use.
  Own->getLangOpts().PCHInstantiateTemplates = true;
  execute(Own, Disk, std::move(Action), Record);
  if (Output->IsComplete && Record.Errors.empty() && Record.UserFiles.empty())
    Built.Precompiled.assign(Output->Data.begin(), Output->Data.end());
  Built.SystemHeaders = std::move(Record.SystemHeaders);
  Built.Libraries = std::move(Record.Libraries);
  Built.Tried = std::move(Record.Tried);
  Built.Spellings = std::move(Record.Requested);
  return Built;
}

static PassRecord runOnce(const PassInput &Input, AstUser Use) {
  PassRecord Record;
  ErrorRecorder Errors(Record);
  auto Disk = llvm::makeIntrusiveRefCnt<FileView>(Input.Directory);
  std::vector<const char *> Arguments;
  for (const std::string &Argument : Input.Arguments)
    Arguments.push_back(Argument.c_str());

  DiagnosticOptions DriverDiagnostics;
  DriverDiagnostics.IgnoreWarnings = true;
  CreateInvocationOptions How;
  How.VFS = Disk;
  How.Diags = CompilerInstance::createDiagnostics(*Disk, DriverDiagnostics,
                                                  &Errors, false);
  std::shared_ptr<CompilerInvocation> Invocation =
      createInvocation(Arguments, How);
  if (!Invocation || !Record.Errors.empty()) {
    Record.Errors.push_back({{}, "Clang does not accept the file's flags"});
    return Record;
  }

  // A remapped file is found through links too, but it has to exist.
  PreprocessorOptions &Options = Invocation->getPreprocessorOpts();
  for (const auto &[File, Contents] : Input.Unsaved)
    if (llvm::sys::fs::exists(File.text()))
      Options.addRemappedFile(
          File.text(), llvm::MemoryBuffer::getMemBuffer(Contents).release());
    else
      Disk->add(File.text(), Contents);

  if (!Use) {
    execute(Invocation, Disk,
            Recording<PreprocessOnlyAction>(Input.Cuda, Record), Record);
    return Record;
  }
  std::shared_ptr<const Preamble> Built =
      Input.Reused ? Input.Reused->find(*Invocation, Input, Record) : nullptr;
  if (Built)
    startFrom(*Built, Options, *Disk);
  execute(Invocation, Disk, Parsing(Input.Cuda, Record, Built.get(), Use),
          Record);
  return Record;
}

PassRecord runPass(const PassInput &Input, AstUser Use) {
  PassRecord Record = runOnce(Input, Use);
  Files Respelled = Record.Errors.empty() ? Files() : respell(Record);
  if (Respelled.empty())
    return Record;
  Respelled.insert(Input.Unsaved.begin(), Input.Unsaved.end());
  PassRecord Again = runPass(
      {Input.Arguments, Input.Directory, Input.Cuda, Respelled, Input.Reused},
      Use);
  for (auto &[File, Seen] : Record.UserFiles)
    Again.UserFiles[File].Contents = std::move(Seen.Contents);
  return Again;
}

void mergeFiles(SourceFiles &Into, const SourceFiles &More) {
  for (const auto &[File, Seen] : More) {
    SourceFile &Known = Into[File];
    Known.Contents = Seen.Contents;
    Known.Spellings.insert(Seen.Spellings.begin(), Seen.Spellings.end());
    llvm::append_range(Known.Skipped, Seen.Skipped);
  }
}

} // namespace cuahead
