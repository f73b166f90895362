#include "Rules/LocalMemory/Constexpr.h"
#include "Analysis/Callees.h"
#include "Analysis/Constants.h"
#include "Rules/Merge.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead::local {
namespace {

/// Their types or their number may then be past what the compiler will do.
constexpr llvm::StringLiteral MayDiffer =
    "another build or instance may compute them otherwise";

class Checker {
public:
  /// `Own` holds the variables that are no input.
  void check(const Stmt *Root, const Body &Code, Variables &Own);
  CompileTimeRun Found;

private:
  void checkName(const DeclRefExpr &Named, const Body &Code,
                 const Variables &Own);
  void checkCall(const CallExpr &Call, const Body &Code);
  void object(const Stmt *Node, const Body &Code, const Twine &Text) {
    keepFirst(Found.Obstacle, {Code.Source.reason(Node->getBeginLoc(), Text)});
  }

  llvm::DenseSet<const FunctionDecl *> Entered;
};

/// The GPU may fuse it, or flush a small result to zero.
bool isFloatingArithmetic(const Stmt *Node) {
  if (const auto *Cast = dyn_cast<CastExpr>(Node))
    return Cast->getCastKind() == CK_FloatingToBoolean;
  const auto *Binary = dyn_cast<BinaryOperator>(Node);
  return Binary && Binary->getOpcode() != BO_Assign && !Binary->isCommaOp() &&
         (Binary->getLHS()->getType()->isRealFloatingType() ||
          Binary->getRHS()->getType()->isRealFloatingType());
}

void Checker::checkName(const DeclRefExpr &Named, const Body &Code,
                        const Variables &Own) {
  const VarDecl *Variable = namedVariable(&Named);
  if (!Variable || Own.contains(Variable))
    return;
  if (Named.isNonOdrUse() == NOUR_Unevaluated)
    return;
  if (Named.isNonOdrUse() && !Variable->getType()->isReferenceType() &&
      staysConstant(*Variable, Code)) {
    if (!holdsEverywhere(certaintyOf(&Named, Code.Source), Code.InstancesKnown))
      object(&Named, Code, MayDiffer);
    return;
  }
  // A kernel's arguments are the same for all its threads.
  if (isa<ParmVarDecl>(Variable) && Code.Function.hasAttr<CUDAGlobalAttr>() &&
      Variable->getType()->isArithmeticType() && Code.neverChanges(Variable))
    object(&Named, Code, "they depend on '" + Variable->getName() + "'");
  else
    Found.Uniform = false;
}

void Checker::checkCall(const CallExpr &Call, const Body &Code) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  const FunctionDecl *Definition = Callee ? Callee->getDefinition() : nullptr;
  if (!Callee || Code.isOpen(&Call, *Callee)) {
    Found.Uniform = false;
  } else if (Code.Source.isSystem(*Callee) || Callee->getBuiltinID()) {
    Found.Uniform &= Call.getNumArgs() && Call.getType()->isArithmeticType() &&
                     !mayChangeMemory(&Call, Code);
    object(&Call, Code,
           "'" + Callee->getNameAsString() + "' cannot run at compile time");
  } else if (!Definition || isa<CXXMethodDecl>(Callee)) {
    Found.Uniform = false;
  } else if (Entered.insert(Definition).second) {
    const Body &Inner = Code.Others.of(*Definition);
    Variables Own(Definition->param_begin(), Definition->param_end());
    check(Definition->getBody(), Inner, Own);
    if (!Definition->isConstexpr())
      Found.Callees.insert(Definition);
  }
}

void Checker::check(const Stmt *Root, const Body &Code, Variables &Own) {
  if (Code.findUnsettled() || Code.findFragment(Root) ||
      Code.mayNameOtherVariable(Root) ||
      llvm::any_of(Code.uncompiledIn(Root), std::mem_fn(&Mention::Acts)) ||
      Code.Source.holdsDirective(Code.Source.extent(Root->getSourceRange())))
    object(Root, Code, "the preprocessor has a say in them");
  if (Code.Source.mayDiffer(Code.Source.extent(Root->getSourceRange())) ||
      (!Code.InstancesKnown && Code.Function.isTemplateInstantiation()))
    object(Root, Code, MayDiffer);
  forEach(Root, [&](const Stmt *Node) {
    if (const auto *Group = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *Each : Group->decls()) {
        const auto *Variable = dyn_cast<VarDecl>(Each);
        Found.Uniform &= Variable && Variable->hasLocalStorage() &&
                         !Variable->hasAttrs() && !isa<DecompositionDecl>(Each);
        Own.insert(Variable);
        if (Variable && !Variable->hasInit())
          Found.Uninitialised.insert(Variable);
      }
    } else if (const auto *Named = dyn_cast<DeclRefExpr>(Node)) {
      checkName(*Named, Code, Own);
    } else if (const auto *Call = dyn_cast<CallExpr>(Node)) {
      checkCall(*Call, Code);
    } else if (isFloatingArithmetic(Node)) {
      object(Node, Code,
             "floating-point arithmetic may round otherwise at compile time");
    } else if (const auto *Made = dyn_cast<CXXConstructExpr>(Node)) {
      Found.Uniform &= Made->getConstructor()->isTrivial();
    } else {
      Found.Uniform &=
          !isa<AsmStmt, CXXThisExpr, LambdaExpr, GotoStmt, LabelStmt, StmtExpr,
               CXXNewExpr, CXXDefaultArgExpr>(Node);
    }
  });
}

} // namespace

CompileTimeRun runAtCompileTime(ArrayRef<const Stmt *> Statements,
                                const VarDecl &Table, const Body &Code) {
  Checker Run;
  Variables Own;
  Own.insert(&Table);
  for (const Stmt *Each : Statements)
    Run.check(Each, Code, Own);
  return std::move(Run.Found);
}

} // namespace cuahead::local
