#include "Parse/Frontend.h"
#include "Model/Path.h"
#include "Parse/Arguments.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace cuahead {

std::string_view nvccDialectText();

namespace {

class ErrorRecorder : public DiagnosticConsumer {
public:
  explicit ErrorRecorder(PassRecord &Record) : Record(Record) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error)
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    Location Where;
    if (Info.hasSourceManager() && Info.getLocation().isValid()) {
      const SourceManager &Sources = Info.getSourceManager();
      auto [File, Offset] =
          Sources.getDecomposedExpansionLoc(Info.getLocation());
      if (OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File))
        Where = {realPath(Entry->getName()), Offset,
                 Sources.getLineNumber(File, Offset),
                 Sources.getColumnNumber(File, Offset)};
    }
    Record.Errors.push_back({Where, Message.str().str()});
  }

private:
  PassRecord &Record;
};

class FileRecorder : public PPCallbacks {
public:
  FileRecorder(const SourceManager &Sources, PassRecord &Record)
      : Sources(Sources), Record(Record) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason Why,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
    if (Why != LexedFileChangeReason::EnterFile || !Entry ||
        isUnder(Entry->getName(), DialectFolder))
      return;
    if (SrcMgr::isSystem(Kind)) {
      Record.SystemHeaders.emplace(Entry->getName());
      return;
    }
    Name Path = realPath(Entry->getName());
    UserFile &Seen = Record.UserFiles[Path];
    Seen.Contents = Sources.getBufferData(File);
    Seen.Spellings.insert(absolutePath(Entry->getNameAsRequested()));
    Inclusions[File] = {Path, Seen.Skipped.size()};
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

  void SourceRangeSkipped(SourceRange Range, SourceLocation Closing) override {
    auto [File, Begin] = Sources.getDecomposedLoc(Range.getBegin());
    auto Found = Inclusions.find(File);
    if (Found == Inclusions.end())
      return;
    auto [Path, Index] = Found->second;
    Record.UserFiles[Path].Skipped[Index].push_back(
        {Path, Begin, Sources.getFileOffset(Closing)});
  }

private:
  const SourceManager &Sources;
  PassRecord &Record;
  llvm::DenseMap<FileID, std::pair<Name, size_t>> Inclusions;
};

template <class Base> class Recording : public Base {
public:
  explicit Recording(PassRecord &Record) : Record(Record) {}

protected:
  bool BeginSourceFileAction(CompilerInstance &Compiler) override {
    Compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<FileRecorder>(Compiler.getSourceManager(), Record));
    return Base::BeginSourceFileAction(Compiler);
  }

  PassRecord &Record;
};

class Parsing : public Recording<SyntaxOnlyAction> {
public:
  Parsing(PassRecord &Record, AstUser Use) : Recording(Record), Use(Use) {}

private:
  void ExecuteAction() override {
    Recording::ExecuteAction();
    if (Record.Errors.empty())
      Use(getCompilerInstance().getASTContext(), Record);
  }

  AstUser Use;
};

IntrusiveRefCntPtr<llvm::vfs::FileSystem>
fileSystemFor(const PassInput &Input) {
  auto Memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  auto Add = [&](const Twine &Path, StringRef Contents) {
    Memory->addFile(Path, 0, llvm::MemoryBuffer::getMemBufferCopy(Contents));
  };
  Add(DialectHeader, nvccDialectText());
  // Clang's wrapper includes it, and not every installation has cuRAND.
  Add(DialectFolder + "/curand_mtgp32_kernel.h",
      "#if !defined(dim3)\n#include_next <curand_mtgp32_kernel.h>\n#endif\n");
  for (const auto &[File, Contents] : Input.Unsaved)
    Add(File.text(), Contents);
  auto Layers = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::vfs::createPhysicalFileSystem());
  Layers->pushOverlay(Memory);
  std::ignore = Layers->setCurrentWorkingDirectory(Input.Directory);
  return Layers;
}

} // namespace

PassRecord runPass(const PassInput &Input, AstUser Use) {
  PassRecord Record;
  ErrorRecorder Errors(Record);
  auto Disk = fileSystemFor(Input);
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
  Invocation->getFrontendOpts().DisableFree = false;

  CompilerInstance Compiler(std::move(Invocation));
  Compiler.setVirtualFileSystem(Disk);
  Compiler.createDiagnostics(&Errors, false);
  if (Use) {
    Parsing Action(Record, Use);
    Compiler.ExecuteAction(Action);
  } else {
    Recording<PreprocessOnlyAction> Action(Record);
    Compiler.ExecuteAction(Action);
  }
  return Record;
}

} // namespace cuahead
