// Whether one thread can run the kernel's body for several blocks. Threads of a
// race-free kernel depend on each other only where they meet or wait, so this
// follows every call, and looks for those places and for what tells a thread
// which block it is in.
#include "Analysis/Access.h"
#include "Analysis/Callees.h"
#include "Analysis/Constants.h"
#include "Analysis/Purity.h"
#include "Analysis/Torch.h"
#include "Analysis/Uniformity.h"
#include "Rules/Coarsen/Read.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {
namespace {

class Walk {
public:
  Walk(const Body &Kernel, KernelDraft &Drafted)
      : Kernel(Kernel), Source(Kernel.Source), Drafted(Drafted) {}

  std::optional<Reason> run() {
    Drafted.Synced |= meetsIn(Kernel);
    if (!Why && Drafted.Does.HasAtomics && Loop)
      Why = {Loop, "a thread may wait here for another's atomic operation"};
    return Why;
  }

private:
  bool refuse(const Twine &Text) {
    if (!Why)
      Why = Source.reason(Blamed, Text);
    return false;
  }

  /// Walks the function once, and says whether threads meet in it.
  bool meetsIn(const Body &Code) {
    constexpr size_t MostFunctions = 512;
    const FunctionDecl &Function = Code.Function;
    if (auto [Known, New] = Meets.try_emplace(&Function); !New)
      return Known->second
                 ? *Known->second
                 : refuse("'" + plainName(Function) + "' is recursive");
    if (Meets.size() > MostFunctions)
      return refuse("it calls over " + Twine(MostFunctions) + " functions");
    const bool Trusted =
        Source.isPlatform(Function) || SourceText::isHelper(Function);
    if (!Trusted) {
      checkOtherBuilds(Code.uncompiledIn(Function.getBody()));
      checkOtherBuilds(writtenFunction(Function).getSourceRange());
      for (const ParmVarDecl *Each : Function.parameters())
        checkClass(Each->getType(), Each->getLocation());
    }
    bool Found = false;
    auto Visit = [&](const Stmt *Node) {
      if (Why)
        return;
      if (!Trusted && Node->getBeginLoc().isValid())
        Blamed = Node->getBeginLoc();
      SourceLocation Here = Blamed;
      if (!meetsAt(Node, Code, Trusted))
        return;
      Found = true;
      Blamed = Here;
      // A thread that has ended counts as arrived. One that goes on to the next
      // block does not.
      if (!Trusted && (!Code.encloses(Function.getBody(), Node) ||
                       (coordinatesToReachWithin(Node, Code) & AnyThread)))
        refuse("threads meet here, and some of a block's may not come");
    };
    forEachEvaluated(Function.getBody(), Visit);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        forEachEvaluated(Initializer->getInit(), Visit);
    Meets[&Function] = Found;
    return Found;
  }

  void checkOtherBuilds(ArrayRef<Mention> Mentioned) {
    for (const Mention &Named : Mentioned)
      if (!Why &&
          (Named.Acts || Named.Called ||
           llvm::is_contained({"blockIdx", "gridDim", "threadIdx", "volatile",
                               "__shared__", "return", "goto", "break",
                               "continue", "if", "else", "while"},
                              Named.Identifier.text())))
        Why = {Named.Where,
               "code that is not compiled here may do more than compute"};
  }
  void checkOtherBuilds(SourceRange Written) {
    if (Written.isValid())
      checkOtherBuilds(Source.Inactive.mentionsIn(Source.extent(Written)));
  }

  /// Making or copying an object may run other code in another build.
  void checkClass(QualType Type, SourceLocation Where) {
    const CXXRecordDecl *Class =
        Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (!Class || !(Class = Class->getDefinition()) || Class->isLambda() ||
        Source.isPlatform(*Class) || isTorchNumber(Type) ||
        isTensorAccessor(Class) || !Classes.insert(Class).second)
      return;
    if (!Why && hasOtherMembers(*Class, Source))
      Why = Source.reason(Where, "another build may give '" +
                                     plainName(*Class) + "' other members");
    for (const CXXBaseSpecifier &Base : Class->bases())
      checkClass(Base.getType(), Where);
    for (const FieldDecl *Member : Class->fields()) {
      checkOtherBuilds(Member->getSourceRange());
      checkClass(Member->getType(), Where);
    }
  }

  bool meetsAt(const Stmt *Node, const Body &Code, bool Trusted) {
    if (loopBody(Node) && !Loop)
      Loop = Source.locate(Blamed);
    Drafted.Does.CallsLoop |=
        loopBody(Node) && !Trusted && isLongLoop(Node, Code);
    if (const auto *Value = dyn_cast<Expr>(Node);
        Value && Value->isPRValue() && !Trusted)
      checkClass(Value->getType(), Blamed);
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Node);
        Default && !Source.isPlatform(*Default->getParam()))
      checkOtherBuilds(Default->getParam()->getSourceRange());
    if (isa<GotoStmt, IndirectGotoStmt>(Node))
      return refuse("it has a goto");
    if (isa<PredefinedExpr>(Node) ||
        (isa<SourceLocExpr>(Node) && !cast<SourceLocExpr>(Node)->isIntType()))
      return refuse("it uses the name of its function, as an assertion does");
    if (isa<CUDAKernelCallExpr>(Node))
      return refuse("it launches a kernel");
    if (isa<CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, VAArgExpr, AtomicExpr,
            CXXBindTemporaryExpr, CXXInheritedCtorInitExpr>(Node))
      return refuse("cuahead does not follow what '" + Source.quote(Node) +
                    "' runs");
    if (const auto *Value = dyn_cast<Expr>(Node);
        Value && Value->isGLValue() && Value->getType().isVolatileQualified())
      return refuse("another thread may be waiting for this volatile access");
    if (isa<DeclStmt>(Node))
      for (const Write &Declared : writesOf(Node))
        checkLocal(*Declared.Variable, Code);
    if (const auto *Named = dyn_cast<DeclRefExpr>(Node))
      checkName(*Named, Code);
    if (const auto *Asm = dyn_cast<GCCAsmStmt>(Node))
      return meetsInAsm(*Asm, Trusted);
    return isa<CallExpr, CXXConstructExpr>(Node) &&
           meetsInCall(cast<Expr>(Node), Code, Trusted);
  }

  void checkLocal(const VarDecl &Variable, const Body &Code) {
    if (Variable.getType().isDestructedType() ||
        Variable.hasAttr<CleanupAttr>())
      refuse("cuahead does not follow the destructor of '" +
             Variable.getName() + "'");
    // The body may be compiled more than once.
    if (&Code == &Kernel && Variable.isStaticLocal() &&
        !Variable.hasAttr<CUDASharedAttr>() &&
        !isImmutable(Variable.getType(), Code.Context))
      refuse("'" + Variable.getName() + "' is static");
  }

  /// The thread function's parameters hide the built-in variables, but only
  /// from the kernel's own text.
  void checkName(const DeclRefExpr &Named, const Body &Code) {
    const VarDecl *Variable = namedVariable(&Named);
    if (!Variable || Variable->hasLocalStorage())
      return;
    Drafted.Synced |= Variable->hasAttr<CUDASharedAttr>();
    StringRef Word = Variable->getName();
    if (Word != "blockIdx" && Word != "gridDim")
      return;
    Drafted.ReadsGridSize |= Word == "gridDim";
    if (&Code != &Kernel || Code.inLambda(&Named) ||
        !Code.encloses(Code.Function.getBody(), &Named))
      refuse("a function that it calls reads '" + Word + "'");
    else if (Named.hasQualifier() || Named.getFoundDecl() != Variable ||
             Variable->isLocalExternDecl() || !Source.isPlatform(*Variable))
      refuse("a parameter could not stand for this '" + Word + "'");
  }

  bool meetsInAsm(const GCCAsmStmt &Asm, bool Trusted) {
    AsmModel Model = modelOf(Asm, Source);
    const std::string Ptx = Asm.getAsmString();
    Drafted.Synced |= StringRef(Ptx).contains("shared");
    Drafted.Does.HasAtomics |= Model.Causes == Event::Exchange;
    bool Meeting = Model.Causes == Event::Barrier;
    if (asmTellsOfLaunch(Ptx) || Model.Volatile || Model.WritesShared ||
        (Model.Causes &&
         !(Trusted && (Meeting || Model.Causes == Event::Exchange))))
      return refuse(
          Twine(Trusted ? "the library's code for this" : "this asm") +
          " may depend on the block or on other threads");
    return Meeting;
  }

  bool meetsInCall(const Expr *Call, const Body &Code, bool Trusted) {
    const auto *Construct = dyn_cast<CXXConstructExpr>(Call);
    const FunctionDecl *Callee = Construct
                                     ? Construct->getConstructor()
                                     : cast<CallExpr>(Call)->getDirectCallee();
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    if (!Callee || (Method && Method->isVirtual()))
      return refuse("the target of this call is not known");
    const std::string Plain = plainName(*Callee), Quoted = "'" + Plain + "'";
    if (!Trusted && (isTorchArithmetic(*Callee) ? Code.mayBindOtherwise(Call)
                                                : Code.isOpen(Call, *Callee)))
      return refuse("another build or instance may call other code in the "
                    "place of " +
                    Quoted);
    if (Callee->isTrivial() || isTorchArithmetic(*Callee))
      return false;
    const FunctionDecl *Definition = Callee->getDefinition();
    if (Source.isPlatform(Definition ? *Definition : *Callee) &&
        tellsOfLaunch(Plain))
      return refuse(Quoted + " depends on where or when the block runs");
    if (std::optional<ApiModel> Model = modelOf(*Callee, Source)) {
      using enum Behaviour;
      Drafted.Does.HasAtomics |= Model->Effect == Atomic;
      if (Model->Causes == Event::Exit)
        return refuse(Quoted + " may end the thread");
      if (Model->Causes)
        return isCollective(Plain) ||
               refuse(Quoted + " depends on which other threads are running");
      return !llvm::is_contained({Pure, Borrow, Identity, CopyBytes, SetBytes,
                                  Read, Write, Atomic},
                                 Model->Effect) &&
             refuse(Quoted + " does more than compute, load or store");
    }
    if (Definition && Definition->getBody())
      return meetsIn(Code.Others.of(*Definition));
    return !worksOnOperands(Call, Code) &&
           refuse("the definition of " + Quoted + " is not in sight");
  }

  const Body &Kernel;
  const SourceText &Source;
  KernelDraft &Drafted;
  /// Unset while a function is being walked.
  llvm::DenseMap<const FunctionDecl *, std::optional<bool>> Meets;
  llvm::DenseSet<const CXXRecordDecl *> Classes;
  /// The innermost place in the user's text.
  SourceLocation Blamed;
  Location Loop;
  std::optional<Reason> Why;
};

} // namespace

bool isLongLoop(const Stmt *Loop, const Body &Code) {
  constexpr int64_t MostTrips = 16;
  return constantTrips(Loop, Code).value_or(INT64_MAX) > MostTrips;
}

std::optional<Reason> findTieToLaunch(const Body &Kernel,
                                      KernelDraft &Drafted) {
  return Walk(Kernel, Drafted).run();
}

} // namespace cuahead
