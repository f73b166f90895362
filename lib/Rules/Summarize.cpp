#include "Rules/Summarize.h"
#include "Analysis/Coarsened.h"
#include "Analysis/Instances.h"
#include "Analysis/KernelAddresses.h"
#include "Analysis/Namings.h"
#include "Edit/Helpers.h"
#include "Lower/ModuleBuilder.h"
#include "Parse/Arguments.h"
#include "Rules/Advice/Advice.h"
#include "Rules/Context.h"
#include "Rules/Directives.h"
#include "Rules/Loops/Context.h"
#include "Rules/Mentions.h"
#include "Rules/Merge.h"
#include "Rules/Rules.h"
#include "clang/AST/ASTLambda.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuahead {
namespace {

bool isHelperHeader(Name File) {
  return llvm::sys::path::filename(File.text()) == HelperHeaderName;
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

/// Whether it is a lambda that initialises a `constexpr` variable, and so runs
/// in no kernel.
bool fillsConstant(const FunctionDecl &Function) {
  const auto *Outer =
      dyn_cast_or_null<FunctionDecl>(Function.getParent()->getParent());
  return isLambdaCallOperator(&Function) && Outer &&
         findFirst<DeclStmt>(Outer->getBody(), [&](const DeclStmt *Group) {
           const auto *Constant = dyn_cast<VarDecl>(*Group->decl_begin());
           const auto *Call =
               Constant && Constant->isConstexpr()
                   ? dyn_cast<CallExpr>(bare(Constant->getInit()))
                   : nullptr;
           return Call && Call->getDirectCallee() == &Function;
         });
}

std::map<Name, const SourceFile *> filesIn(const PassRecord &Read) {
  std::map<Name, const SourceFile *> Files;
  for (const SourceFiles *Kind : {&Read.UserFiles, &Read.Libraries})
    for (const auto &[File, Seen] : *Kind)
      if (!isHelperHeader(File))
        Files[File] = &Seen;
  return Files;
}

bool saysAny(const SourceFiles &Files,
             std::initializer_list<StringRef> Phrases) {
  return llvm::any_of(Files, [&](const auto &Entry) {
    return !isHelperHeader(Entry.first) &&
           llvm::any_of(Phrases, [&](StringRef Each) {
             return StringRef(Entry.second.Contents).contains(Each);
           });
  });
}

/// Where only another build makes a macro of a name in the helper header.
std::optional<Reason> findHelperClash(const SourceText &Source) {
  static const llvm::StringSet<> Exposed = [] {
    std::string Header(helperHeaderText());
    std::vector<Word> Text = lex({}, Header);
    llvm::StringSet<> Names;
    for (const Word &Token : Text)
      if (Token.Directive.empty() && !Token.Spelling.starts_with("_"))
        Names.insert(Token.Spelling);
    for (const Word &Token : Text)
      if (Token.Directive == "undef")
        Names.erase(Token.Spelling);
    return Names;
  }();
  for (const auto &[Macro, Where] : Source.Inactive.otherMacros())
    if (Exposed.contains(Macro.text()) &&
        !Source.Context.Idents.get(Macro.text())
             .isKeyword(Source.Context.getLangOpts()))
      return Reason{Where, "another build makes a macro of '" + Macro.str() +
                               "', which cuahead.cuh uses"};
  return std::nullopt;
}

class Summarizer {
public:
  Summarizer(const Command &Compile, const Reading &How, const Toolkit &Cuda)
      : How(How), Cuda(Cuda), Flags(translateFlags(Compile)),
        Passes(passesOf(Flags, Cuda)),
        LowestArchitecture(architecturesOf(Flags, Cuda).front().Number) {
    Result.Compile = Compile;
    Result.Relocatable = Flags.Relocatable;
    Result.KernelAddresses.emplace();
  }

  Summary run() && {
    for (size_t Index = 0; Index < Passes.size() && !Result.failed(); ++Index) {
      PassRecord Record =
          runPass(input(Passes[Index]),
                  [&](ASTContext &Context, const PassRecord &Seen) {
                    if (Index == 0)
                      readPasses(Seen);
                    CurrentPass = Passes[Index];
                    analyse(Context, Records[Index]);
                  });
      // A respelled file is on record as it really is.
      for (const auto &[File, Seen] : Record.UserFiles)
        Digests[File] = digest(Seen.Contents);
      if (!Record.Errors.empty())
        fail(Record);
    }
    for (const auto &[File, Seen] : Read.UserFiles)
      Result.Dependencies.push_back(
          {File, Seen.Spellings,
           Digests.try_emplace(File, digest(Seen.Contents)).first->second});
    if (!Result.failed())
      for (ProposalMerger *Merger : {&ForSeenInstances, &ForUnseenInstances})
        llvm::append_range(Result.Proposals, Merger->take());
    return std::move(Result);
  }

private:
  PassInput input(Architecture Pass) const {
    return {clangArguments(Result.Compile, Flags, Cuda, Pass),
            Result.Compile.Directory, Cuda, How.Unsaved, How.Reused};
  }

  void addFiles(const PassRecord &Record) {
    Result.SystemHeaders.insert(Record.SystemHeaders.begin(),
                                Record.SystemHeaders.end());
    Result.Tried.insert(Record.Tried.begin(), Record.Tried.end());
    mergeFiles(Read.UserFiles, Record.UserFiles);
    mergeFiles(Read.Libraries, Record.Libraries);
  }

  void fail(const PassRecord &Record) {
    Result.Errors = Record.Errors;
    Result.ErrorNotes = Record.ErrorNotes;
    for (Reason &Error : Result.Errors)
      if (!Error.Where)
        Error.Where = {realPath(Result.Compile.File), 0, 1, 1};
    Result.Modules.clear();
    Result.Remarks.clear();
    Result.Advised.clear();
    Result.DeviceFunctions.clear();
    addFiles(Record);
    for (const auto &[File, Seen] : Read.UserFiles)
      collectIdentifiers(File, Seen.Contents, Result.Mentions);
  }

  /// One pass does for all unless the user's text can tell them apart.
  void readPasses(const PassRecord &First) {
    addFiles(Records.emplace_back(First));
    // A library's `#if`s are read as tokens, so they need no pass.
    Result.DependsOnPass =
        Result.Compile.Dialect == Language::Cuda &&
        (saysAny(Read.UserFiles,
                 {"__CUDA_ARCH", "CUB_PTX_ARCH", "NV_IF_", "NV_DISPATCH_TARGET",
                  "long double", "LDBL_", "max_align_t"}) ||
         saysAny(Read.Libraries, {"NV_IF_", "NV_DISPATCH_TARGET"}));
    if (!Result.DependsOnPass)
      Passes.resize(1);
    for (Architecture Pass : llvm::drop_begin(Passes)) {
      if (Pass == HostPass)
        ReadForDevice = Read;
      addFiles(Records.emplace_back(runPass(input(Pass))));
    }
  }

  void analyse(ASTContext &Context, const PassRecord &Record) {
    PassReading Own;
    if (Result.DependsOnPass)
      Own = {Context.getLangOpts().CUDAIsDevice ? Side::Device : Side::Host,
             filesIn(Record)};
    else if (Result.Compile.Dialect != Language::Cuda)
      Own = {Side::HostCompiler, filesIn(Read)};
    InactiveText Inactive(filesIn(Read), Flags.ClangFlags, Own);
    Result.OtherIncludes.insert(Inactive.otherIncludes().begin(),
                                Inactive.otherIncludes().end());
    SourceText Source(Context, Read, Inactive);
    UserDeclarations Declared = findUserDeclarations(Source);
    Declared.Relocatable = Flags.Relocatable;
    SkippedCallees Callees(Declared, Source);
    MentionList Named(Result, Source, Declared, Callees);
    Named.addSkipped(Read.UserFiles);
    VaryingTemplates Varying(Declared, Source, Result.Mentions);
    ModuleBuilder Builder(Source, How.UserAllocators, Varying, Callees,
                          realPath(Result.Compile.File));
    Result.Modules.push_back(Builder.build(Declared));
    Named.finish(Builder.FollowedLaunches, Builder.CalledElsewhere);
    for (const Rule &Row : allRules())
      if (Row.Survey)
        Row.Survey(contextFor(Row, Source, Declared));
    if (!Context.getLangOpts().CUDAIsDevice)
      return;
    addKernelAddresses(Declared);
    if (!Result.HelperClash)
      Result.HelperClash = findHelperClash(Source);
    // Rules see device passes alone, so the host's text is one more build to
    // them.
    std::optional<InactiveText> WithHost;
    if (Result.DependsOnPass)
      WithHost.emplace(filesIn(ReadForDevice), Flags.ClangFlags, Own);
    SourceText Shared(Context, Read, WithHost ? *WithHost : Inactive);
    Bodies Indexed[2][2] = {{{Source, false}, {Source, true, Varying}},
                            {{Shared, false}, {Shared, true, Varying}}};
    const CoarsenedCode Coarsened(Declared);
    std::vector<Name> Files;
    llvm::copy_if(llvm::make_first_range(Read.UserFiles),
                  std::back_inserter(Files), std::not_fn(isHelperHeader));
    findNamings(Declared, Files, Indexed[0][1], Result.Names);
    const Callers Called(Declared, Source);
    for (const FunctionDecl *Function : Declared.Functions) {
      if (!runsOnDevice(*Function) || Function->isImplicit() ||
          SourceText::isHelper(*Function) || !Function->getBody() ||
          isRewrittenLoop(*Function) || fillsConstant(*Function))
        continue;
      auto &[Unseen, Seen] = Indexed[runsOnHost(*Function)];
      describe(*Function, Source);
      advise(Seen.of(*Function), Result.Advised);
      if (Coarsened.contains(*Function))
        continue;
      runRules(Seen.of(*Function), Declared, Called, ForSeenInstances);
      if (instantiatorsOf(*Function, Source) != Reach::Internal)
        runRules(Unseen.of(*Function), Declared, Called, ForUnseenInstances);
    }
  }

  /// A library's kernel may run the user's code too, and is not spelled.
  void addKernelAddresses(const UserDeclarations &Declared) {
    if (llvm::any_of(Result.Modules.back().Functions, [](const Function &Code) {
          return Code.System ? Code.Kernel : Code.OnDevice && Code.Exposed;
        }))
      Result.KernelAddresses.reset();
    if (Result.KernelAddresses)
      Result.KernelAddresses->merge(spellKernelAddresses(Declared));
  }

  UnitContext contextFor(const Rule &Row, const SourceText &Source,
                         const UserDeclarations &Declared) {
    return {idOf(Row),          Source,      Declared,
            LowestArchitecture, How.Guarded, Result.Remarks};
  }

  void describe(const FunctionDecl &Instance, const SourceText &Source) {
    const FunctionDecl &Written = writtenFunction(Instance);
    Location Where = Source.locate(Written.getLocation());
    if (Described.insert(Where).second) {
      DeviceFunction Function{
          Name(plainName(Written)),          linkageSymbol(Written), Where, {},
          instantiatorsOf(Instance, Source), signatureOf(Written)};
      if (llvm::none_of(Written.parameters(),
                        std::mem_fn(&ParmVarDecl::isParameterPack)))
        Function.Parameters = Written.getNumParams();
      for (const FunctionDecl *Declaration : Written.redecls())
        readDirectives(Source, definitionStart(Source, *Declaration),
                       Function.Comments);
      Result.DeviceFunctions.push_back(std::move(Function));
    }
    if (Checked.insert(Where.File).second)
      llvm::append_range(Result.Warnings,
                         findBadDirectives(Source, Where.File));
  }

  void runRules(const Body &Code, const UserDeclarations &Declared,
                const Callers &Called, ProposalMerger &Merger) {
    std::vector<Span> Discarded;
    forEachOutsideLambdas<IfStmt>(
        Code.Function.getBody(), [&](const IfStmt *If) {
          if (std::optional<Span> Branch = discardedBranch(*If, Code.Source))
            Discarded.push_back(*Branch);
        });
    const FunctionDecl &Written = writtenFunction(Code.Function);
    const Name Signature = signatureOf(Written),
               Instance(instanceName(Code.Function));
    const bool BesideRewrite = isRewritten(Code.Function.getBody());
    Merger.addReading(
        Code.Source.locate(Written.getLocation()),
        {Instance,
         Name(Passes.size() > 1 ? "for sm_" + std::to_string(CurrentPass.Number)
                                : ""),
         std::move(Discarded)});
    for (const Rule &Row : allRules()) {
      if (!Row.Propose)
        continue;
      RuleContext Context{contextFor(Row, Code.Source, Declared), Code, Called};
      Row.Propose(Context);
      for (Proposal &Offer : Context.Proposals) {
        if (std::optional<Reason> Why = Code.findUnsettled();
            Why && !Offer.get<Refusal>() && !Offer.get<Fault>())
          Offer.Content = Refusal{*Why};
        Offer.Signature = Signature;
        Offer.Instance = Instance;
        Offer.BesideRewrite = BesideRewrite;
        Merger.add(Offer);
      }
    }
  }

  const Reading &How;
  const Toolkit &Cuda;
  Translation Flags;
  std::vector<Architecture> Passes;
  Architecture CurrentPass;
  unsigned LowestArchitecture;
  /// The files of all passes, of the device's, and of each.
  PassRecord Read, ReadForDevice;
  std::vector<PassRecord> Records;
  std::map<Name, std::string> Digests;

  ProposalMerger ForSeenInstances, ForUnseenInstances;
  std::set<Location> Described;
  std::set<Name> Checked;
  Summary Result;
};

} // namespace

Summary summarize(const Command &Compile, const Reading &How) {
  Expected<const Toolkit &> Cuda = findToolkit(Compile);
  if (Cuda)
    return Summarizer(Compile, How, *Cuda).run();
  Summary Failed{Compile};
  Failed.Errors.push_back(
      {{realPath(Compile.File), 0, 1, 1}, toString(Cuda.takeError())});
  return Failed;
}

} // namespace cuahead
