// Notes each place that names a kernel, and the text of those that are plain
// launches.
#include "Analysis/Bindings.h"
#include "Analysis/Coarsened.h"
#include "Analysis/Instances.h"
#include "Rules/Coarsen/Coarsen.h"
#include "Rules/Coarsen/Read.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {
namespace {

class LaunchReader {
public:
  LaunchReader(const SourceText &Source, const FunctionDecl &Host)
      : Source(Source), Host(Host), Parents(Host.getBody()) {
    forEach<DeclStmt>(Host.getBody(), [&](const DeclStmt *Group) {
      if (!isa_and_nonnull<IfStmt>(Parents.getParent(Group)))
        for (const Write &Made : writesOf(Group))
          Locals.insert(Made.Variable->getName());
    });
  }

  std::variant<Reason, LaunchText> read(const CUDAKernelCallExpr &Launch,
                                        const DeclRefExpr &Named) const {
    auto Because = [&](const Twine &Text) {
      return Source.reason(Named.getLocation(), Text);
    };
    const auto &Kernel = *cast<FunctionDecl>(Named.getDecl());
    if (runsOnDevice(Host))
      return Because("device code makes the launch");
    if (Named.hadMultipleCandidates() ||
        isa<UsingShadowDecl>(Named.getFoundDecl()) ||
        isOpenByBuild(Launch, Source))
      return Because("the name in the launch could mean another kernel");
    if (Kernel.getTemplateSpecializationKind() ==
        TSK_ExplicitInstantiationDeclaration)
      return Because("another file makes the instance that is launched");
    if (findFirst(&Launch, llvm::IsaPred<LambdaExpr, StmtExpr>))
      return Because("an argument of the launch cannot be written twice");
    LaunchText Found;
    if (!isStatement(Launch) && Launch.getBeginLoc().isFileID())
      return Because("the launch is not a statement of its own");
    if (!readText(Launch, Named, Found))
      return Because("a macro or an #if has a say in the launch");
    readSurroundings(Launch, Found);
    if (std::optional<Reason> Why = findNameClash(Kernel, Source))
      return *Why;
    if (std::optional<Reason> Why =
            readDeclaration(Launch, writtenFunction(Kernel), Found))
      return *Why;
    Found.Room = static_cast<int>(
        Source.columns(Found.Statement.File) - Found.Indent.size() -
        Source.text(Found.Statement).split('\n').first.rtrim().size());
    Found.Variable = "coarse";
    for (int Number = 2; isTaken(Found.Variable, Launch); ++Number)
      Found.Variable = "coarse" + std::to_string(Number);
    return Found;
  }

private:
  bool isTaken(StringRef Word, const Stmt &Launch) const {
    const Macros &Defined = Source.Inactive.macros();
    auto IsWord = [&](const auto &Token) { return Token.Spelling == Word; };
    return Defined.isDefined(Word) ||
           llvm::any_of(Source.words(Source.extent(Launch.getSourceRange())),
                        [&](StringRef Each) {
                          return Each == Word ||
                                 Defined.mayExpandTo(Each, IsWord);
                        }) ||
           Locals.contains(Word);
  }

  bool readText(const CUDAKernelCallExpr &Launch, const DeclRefExpr &Named,
                LaunchText &Found) const {
    const CallExpr &Configuration = *Launch.getConfig();
    std::optional<Span> Statement = Source.statement(&Launch),
                        Grid = Source.span(configurationOf(Launch)[0]),
                        Block = Source.span(configurationOf(Launch)[1]);
    if (!Statement || !Grid || !Block || Grid->End >= Block->Begin ||
        Named.getLocation().isMacroID() || Launch.getBeginLoc().isMacroID() ||
        Configuration.getRParenLoc().isMacroID() ||
        Launch.getRParenLoc().isMacroID() ||
        Source.holdsDirective(*Statement) ||
        !Source.Inactive.fragmentsIn(*Statement).empty())
      return false;
    Found.Statement = *Statement;
    Found.Identifier = Source.extent(Named.getLocation());
    Found.Sizes = {Grid->File, Grid->Begin, Block->End};
    // The sizes become a constructor's two arguments, in every build.
    if (llvm::any_of(Source.words(Found.Sizes), [&](StringRef Macro) {
          return Source.Inactive.macros().mayDifferBy(
              Macro,
              [](const Word &Token) { return Token.Kind == tok::comma; });
        }))
      return false;
    Span Rest{Grid->File, Source.extent(Configuration.getRParenLoc()).End,
              Statement->End};
    for (auto [Kind, Token] : Source.tokens(Rest)) {
      if (Kind == tok::comment)
        continue;
      Found.Arguments = Token.End;
      Rest.Begin = Token.End;
      Found.Comma = Source.words(Rest).front() == ")"          ? ""
                    : llvm::isSpace(Source.text(Rest).front()) ? ","
                                                               : ", ";
      return Kind == tok::l_paren;
    }
    return false;
  }

  const Stmt *around(const Stmt &Launch) const {
    const Stmt *Outer = Parents.getParent(&Launch);
    return isa_and_nonnull<FullExpr>(Outer) ? Parents.getParent(Outer) : Outer;
  }

  bool isStatement(const Stmt &Launch) const {
    const Stmt *Outer = around(Launch);
    auto IsOwn = [&](const Stmt *Part) {
      return Part && bare(Part) == &Launch;
    };
    if (const auto *If = dyn_cast_or_null<IfStmt>(Outer))
      return IsOwn(If->getThen()) || IsOwn(If->getElse());
    return Outer && (IsOwn(loopBody(Outer)) ||
                     isa<CompoundStmt, SwitchCase, LabelStmt>(Outer));
  }

  void readSurroundings(const Stmt &Launch, LaunchText &Found) const {
    const Stmt *Outer = around(Launch);
    const auto *If = dyn_cast<IfStmt>(Outer);
    const Span &Statement = Found.Statement;
    Found.Indent = Source.indentation(Statement.File, Statement.Begin);
    Found.IndentStep = indentStepOf(Host.getBody(), Source);
    SourceLocation Keyword = If && bare(If->getThen()) != &Launch
                                 ? If->getElseLoc()
                                 : Outer->getBeginLoc();
    while (isa<SwitchCase, LabelStmt>(Outer))
      Outer = Parents.getParent(Outer);
    if (isa<CompoundStmt>(Outer))
      return;
    Span Header = Source.extent(Keyword);
    Found.OuterIndent = Source.indentation(Header.File, Header.Begin);
    if (!Source.startsLine(Statement))
      Found.Indent += Found.IndentStep;
    // The brace joins the line before, unless that may end in a comment.
    StringRef Before = Source.contents(Statement.File)
                           .take_front(Statement.Begin)
                           .rtrim(),
              Line = Before.substr(Before.rfind('\n') + 1);
    Found.Opening =
        Line.contains("//") || Line.contains('#') || Line.ends_with("\\")
            ? Statement.Begin
            : Before.size();
  }

  /// Whether another build may have the launch, and take the kernel from other
  /// text. One that has no other declaration of it fails to compile anyway.
  bool mayLackTwin(const FunctionDecl &Declaration, const Stmt &Launch) const {
    const SourceManager &Sources = Source.Sources;
    auto Includer = [&](SourceLocation Place) {
      return Sources.getIncludeLoc(Sources.getFileID(Place));
    };
    auto HoldsLaunch = [&](const Span &Branch) {
      for (SourceLocation Place = Launch.getBeginLoc(); Place.isValid();
           Place = Includer(Place))
        if (Branch.contains(Source.locate(Place)))
          return true;
      return false;
    };
    SourceLocation Place = Sources.getExpansionLoc(Declaration.getLocation());
    if (llvm::hasSingleElement(Declaration.redecls()))
      Place = Includer(Place);
    for (; Place.isValid(); Place = Includer(Place))
      if (std::optional<Span> Branch =
              Source.Inactive.branchAround(Source.locate(Place));
          Branch && !HoldsLaunch(*Branch))
        return true;
    return false;
  }

  /// The twin must be declared before the launch, with the same defaults.
  std::optional<Reason> readDeclaration(const CUDAKernelCallExpr &Launch,
                                        const FunctionDecl &Written,
                                        LaunchText &Found) const {
    auto Precedes = [&](const Decl *Each, SourceLocation Place) {
      return Source.Sources.isBeforeInTranslationUnit(Each->getLocation(),
                                                      Place);
    };
    const FunctionDecl *Visible = nullptr;
    for (const FunctionDecl *Each : Written.redecls())
      if (Precedes(Each, Launch.getBeginLoc()) &&
          (!Visible || Each->doesThisDeclarationHaveABody() ||
           (!Visible->doesThisDeclarationHaveABody() &&
            Precedes(Visible, Each->getLocation()))))
        Visible = Each;
    auto Because = [&](const Twine &Text) {
      return Source.reason(Launch.getBeginLoc(), Text);
    };
    if (!Visible || (Visible->isTemplated() && !Written.isDefined()))
      return Because("the launch does not see the kernel's definition");
    if (llvm::any_of(Launch.arguments(), llvm::IsaPred<CXXDefaultArgExpr>) &&
        llvm::any_of(Visible->parameters(),
                     std::mem_fn(&ParmVarDecl::hasInheritedDefaultArg)))
      return Because(
          "the launch takes a default argument from another declaration");
    if (mayLackTwin(*Visible, Launch) ||
        (Written.isDefined() && mayLackTwin(*Written.getDefinition(), Launch)))
      return Because("another build may have the launch, and take the kernel "
                     "from elsewhere");
    if (Visible->doesThisDeclarationHaveABody())
      return std::nullopt;
    if (Visible->isExternC())
      return Because("the launch sees only a prototype, which C may read too");
    if (Source.hasAlternative(*Visible))
      return Because("another build may declare the kernel otherwise");
    if (std::optional<Reason> Why =
            describeHead(*Visible, Source, Found.Prototype.emplace()))
      return Why;
    const Span &Whole = Found.Prototype->Whole;
    StringRef After = Source.contents(Whole.File).substr(Whole.End),
              Rest = After.ltrim();
    if (!Rest.starts_with(";"))
      return Because("the kernel's prototype is not a declaration of its own");
    Found.PrototypeEnd = Whole.End + (After.size() - Rest.size()) + 1;
    return std::nullopt;
  }

  const SourceText &Source;
  const FunctionDecl &Host;
  const ParentMap Parents;
  /// The host's variables, but for those that an `if` declares.
  llvm::StringSet<> Locals;
};

bool asksForSharedMemory(const CUDAKernelCallExpr &Launch) {
  const Expr *Bytes = configurationOf(Launch)[2]->IgnoreImpCasts();
  const auto *Literal = dyn_cast<IntegerLiteral>(Bytes);
  return !isa<CXXDefaultArgExpr>(Bytes) &&
         !(Literal && Literal->getValue().isZero() &&
           Literal->getLocation().isFileID());
}

void surveyUses(const UnitContext &Context, const Stmt *Root,
                const FunctionDecl *Host) {
  const SourceText &Source = Context.Source;
  llvm::DenseMap<const Expr *, const CUDAKernelCallExpr *> Launches;
  std::optional<LaunchReader> Reader;
  // A lambda is surveyed as a function of its own.
  llvm::DenseSet<const Stmt *> InLambdas;
  forEachEvaluated(Root, [&](const Stmt *Node) {
    if (InLambdas.contains(Node))
      return;
    if (const auto *Lambda = dyn_cast<LambdaExpr>(Node))
      forEach(Lambda->getBody(),
              [&](const Stmt *Inner) { InLambdas.insert(Inner); });
    if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(Node))
      Launches[Launch->getCallee()->IgnoreImpCasts()] = Launch;
    const auto *Named = dyn_cast<DeclRefExpr>(Node);
    const auto *Kernel =
        Named ? dyn_cast<FunctionDecl>(Named->getDecl()) : nullptr;
    if (!Kernel || !Kernel->hasAttr<CUDAGlobalAttr>() ||
        Source.isSystem(*Kernel))
      return;
    const FunctionDecl &Written = writtenFunction(*Kernel),
                       *Definition = Written.getDefinition();
    KernelUse Found{Source.locate(Named->getLocation()),
                    Definition ? Source.locate(Definition->getLocation())
                               : Location()};
    if (const CUDAKernelCallExpr *Launch = Launches.lookup(Named);
        Launch && Host) {
      if (!Reader)
        Reader.emplace(Source, *Host);
      Found.AsksForSharedMemory = asksForSharedMemory(*Launch);
      Found.Instantiators = instantiatorsOf(*Host, Source);
      Found.Launch = Reader->read(*Launch, *Named);
    } else {
      Found.TakesAddress = true;
      Found.Launch =
          Reason{Found.Where, "it is launched through its address, if at all"};
    }
    Context.remark(Written, Draft::of(Found));
  });
}

} // namespace

void surveyLaunches(const UnitContext &Context) {
  for (const FunctionDecl *Each : Context.Declared.Functions) {
    surveyUses(Context, Each->getBody(), Each);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Each))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        surveyUses(Context, Initializer->getInit(), nullptr);
  }
  for (const VarDecl *Each : Context.Declared.Globals)
    surveyUses(Context, Each->getInit(), nullptr);
}

} // namespace cuahead
