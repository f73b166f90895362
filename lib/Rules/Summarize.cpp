#include "Rules/Summarize.h"
#include "Analysis/Syntax.h"
#include "Lower/ModuleBuilder.h"
#include "Parse/Arguments.h"
#include "Parse/Respell.h"
#include "Rules/Directives.h"
#include "Rules/Merge.h"
#include "Rules/Restrict/Qualifiers.h"
#include "Rules/Rules.h"
#include "clang/AST/ASTLambda.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuahead {
namespace {

bool isHelperHeader(Name File) {
  return llvm::sys::path::filename(File.text()) == "cuahead.cuh";
}

/// Whether it is, or lies in, a lambda that is given to a helper.
bool isRewrittenLoop(const FunctionDecl &Function) {
  const auto *Outer =
      dyn_cast_or_null<FunctionDecl>(Function.getParent()->getParent());
  if (!isLambdaCallOperator(&Function) || !Outer)
    return false;
  const SourceManager &Sources = Function.getASTContext().getSourceManager();
  return isRewrittenLoop(*Outer) ||
         findFirst<CallExpr>(Outer->getBody(), [&](const CallExpr *Call) {
           return Call->getDirectCallee() &&
                  SourceText::isHelper(*Call->getDirectCallee()) &&
                  Sources.isPointWithin(Function.getLocation(),
                                        Call->getBeginLoc(), Call->getEndLoc());
         });
}

/// A call in a header's template that runs whatever its arguments name.
std::optional<Reason> findOpenCall(const SourceText &Source,
                                   const FunctionDecl &Written) {
  if (!isHeader(Source.locate(Written.getLocation()).File.text()))
    return std::nullopt;
  const auto *Call =
      findFirst<CallExpr>(Written.getBody(), [](const CallExpr *Each) {
        const Expr *Callee = Each->getCallee()->IgnoreParenImpCasts();
        return Callee->isInstantiationDependent() &&
               !isa<OverloadExpr, MemberExpr>(Callee) &&
               !isa<CXXOperatorCallExpr>(Each);
      });
  if (!Call)
    return std::nullopt;
  return Source.reason(Call->getBeginLoc(),
                       "another file may instantiate this template with a call "
                       "that does anything; pass --whole-program if none does");
}

class Summarizer {
public:
  Summarizer(const Command &Compile, const Reading &How, const Toolkit &Cuda)
      : How(How), Cuda(Cuda), Flags(translateFlags(Compile)),
        Passes(architecturesOf(Flags, Cuda)),
        LowestArchitecture(Passes.front()) {
    Result.Compile = Compile;
    Result.Relocatable = Flags.Relocatable;
    std::reverse(Passes.begin(), Passes.end());
    // The proof takes the last module for the host's.
    Passes.push_back(HostPass);
  }

  Summary run() && {
    for (size_t Index = 0; Index < Passes.size() && !Result.failed(); ++Index) {
      PassRecord Record =
          runPass(input(Passes[Index]),
                  [&](ASTContext &Context, const PassRecord &Seen) {
                    if (Index == 0)
                      findInactive(Seen);
                    analyse(Context);
                  });
      if (!Record.Errors.empty() && Index == 0)
        if (Files Respelled = respell(Record); !Respelled.empty())
          return retry(Record, std::move(Respelled));
      if (!Record.Errors.empty())
        fail(Record);
    }
    for (const auto &[File, Seen] : Read)
      Result.Dependencies.push_back(
          {File, Seen.Spellings, digest(Seen.Contents)});
    if (!Result.failed())
      Result.Proposals = Merger.take();
    return std::move(Result);
  }

private:
  Summary retry(const PassRecord &Failed, Files Respelled) const {
    Reading Again = How;
    Again.Reused = nullptr;
    for (const auto &[File, Text] : Respelled)
      Again.Unsaved[File] = Text;
    Summary Second = Summarizer(Result.Compile, Again, Cuda).run();
    for (Dependency &Each : Second.Dependencies)
      if (Respelled.contains(Each.File))
        Each.Digest = digest(Failed.UserFiles.at(Each.File).Contents);
    return Second;
  }

  PassInput input(unsigned Pass) const {
    return {clangArguments(Result.Compile, Flags, Cuda, Pass),
            Result.Compile.Directory, How.Unsaved, How.Reused};
  }

  void addFiles(const PassRecord &Record) {
    Result.SystemHeaders.insert(Record.SystemHeaders.begin(),
                                Record.SystemHeaders.end());
    Result.Tried.insert(Record.Tried.begin(), Record.Tried.end());
    for (const auto &[File, Seen] : Record.UserFiles) {
      UserFile &Known = Read[File];
      Known.Contents = Seen.Contents;
      Known.Spellings.insert(Seen.Spellings.begin(), Seen.Spellings.end());
      llvm::append_range(Known.Skipped, Seen.Skipped);
    }
  }

  void fail(const PassRecord &Record) {
    Result.Errors = Record.Errors;
    for (Reason &Error : Result.Errors)
      if (!Error.Where)
        Error.Where = {realPath(Result.Compile.File), 0, 1, 1};
    Result.Modules.clear();
    Result.Redeclarations.clear();
    Result.DeviceFunctions.clear();
    addFiles(Record);
    for (const auto &[File, Seen] : Read)
      collectIdentifiers(File, Seen.Contents, Result.Mentions);
  }

  /// One pass does for all unless the user's text can tell them apart.
  void findInactive(const PassRecord &First) {
    addFiles(First);
    Result.DependsOnPass =
        Result.Compile.Dialect == Language::Cuda &&
        llvm::any_of(Read, [](const auto &Entry) {
          StringRef Text = Entry.second.Contents;
          return !isHelperHeader(Entry.first) &&
                 (Text.contains("__CUDA_ARCH") || Text.contains("NV_IF_") ||
                  Text.contains("NV_DISPATCH_TARGET") ||
                  Text.contains("CUB_PTX_ARCH"));
        });
    if (!Result.DependsOnPass)
      Passes.resize(1);
    for (unsigned Pass : llvm::drop_begin(Passes))
      addFiles(runPass(input(Pass)));

    std::map<Name, StringRef> Sources;
    for (const auto &[File, Seen] : Read)
      if (!isHelperHeader(File))
        Sources[File] = Seen.Contents;
    Inactive = findInactiveText(Sources, [&](const Location &Place) {
      return llvm::all_of(Read[Place.File].Skipped, [&](ArrayRef<Span> Ranges) {
        const Span *Next =
            llvm::partition_point(Ranges, [&](const Span &Range) {
              return Range.End <= Place.Offset;
            });
        return Next != Ranges.end() && Next->contains(Place);
      });
    });
    for (const Mention &Found : llvm::make_second_range(Inactive.Mentions))
      if (!Found.Harmless)
        Result.Mentions.emplace(Found.Identifier, Found.Where);
  }

  void analyse(ASTContext &Context) {
    SourceText Source(Context);
    UserDeclarations Declared = findUserDeclarations(Source);
    Declared.Relocatable = Flags.Relocatable;
    Result.Modules.push_back(ModuleBuilder(Source, Inactive, How.UserAllocators,
                                           realPath(Result.Compile.File))
                                 .build(Declared));
    llvm::append_range(Result.Redeclarations,
                       findRedeclarations(Source, Declared));
    if (!Context.getLangOpts().CUDAIsDevice)
      return;
    for (const FunctionDecl *Function : Declared.Functions)
      if (runsOnDevice(*Function) && !Function->isImplicit() &&
          !SourceText::isHelper(*Function) && Function->getBody() &&
          !isRewrittenLoop(*Function))
        runRules({Source, Declared, *Function, LowestArchitecture});
  }

  void runRules(const RuleContext &Context) {
    const SourceText &Source = Context.Source;
    const FunctionDecl &Written = writtenFunction(Context.Function);
    Location Where = Source.locate(Written.getLocation());
    if (Described.insert(Where).second) {
      DeviceFunction Function{Name(plainName(Written)),
                              Where,
                              {},
                              findFrameCalls(Context),
                              findOpenCall(Source, Written)};
      for (const FunctionDecl *Declaration : Written.redecls())
        readDirectives(Source, definitionStart(Source, *Declaration),
                       Function.Comments);
      Result.DeviceFunctions.push_back(std::move(Function));
    }
    if (Checked.insert(Where.File).second)
      llvm::append_range(Result.Warnings,
                         findBadDirectives(Source, Where.File));

    Proposals Found;
    for (auto *Rule :
         {proposeRestrict, proposeReadOnlyLoads, proposePrefetch,
          findBadPrefetches, proposePostIncrement, proposeLocalMemory})
      Rule(Context, Found);
    Merger.addReading(Where);
    for (const Proposal &Offer : Found)
      Merger.add(Offer);
  }

  const Reading &How;
  const Toolkit &Cuda;
  Translation Flags;
  std::vector<unsigned> Passes;
  unsigned LowestArchitecture;
  std::map<Name, UserFile> Read;
  InactiveText Inactive;
  ProposalMerger Merger;
  std::set<Location> Described;
  std::set<Name> Checked;
  Summary Result;
};

} // namespace

Summary summarize(const Command &Compile, const Reading &How) {
  Expected<const Toolkit &> Cuda = findToolkit(Compile.Compiler);
  if (Cuda)
    return Summarizer(Compile, How, *Cuda).run();
  Summary Failed{Compile};
  Failed.Errors.push_back(
      {{realPath(Compile.File), 0, 1, 1}, toString(Cuda.takeError())});
  return Failed;
}

} // namespace cuahead
