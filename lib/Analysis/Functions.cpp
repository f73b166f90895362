#include "Analysis/Functions.h"
#include "Analysis/Words.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Index/USRGeneration.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuahead {
namespace {

class Finder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit Finder(const SourceText &Source) : Source(Source) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  bool TraverseDecl(const Decl *Declaration) override {
    if (Declaration && Source.isSystem(*Declaration))
      return true;
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(Declaration);
  }

  bool VisitNamedDecl(const NamedDecl *Declaration) override {
    if (Declaration->getIdentifier())
      Found.Named.push_back(Declaration);
    return true;
  }

  bool VisitFunctionDecl(const FunctionDecl *Function) override {
    if (!Seen.insert(Function).second)
      return true;
    // To the host's compiler, `__global__` is nothing.
    bool MayBeKernel = !Source.Context.getLangOpts().CUDA &&
                       !Function->isDefined() &&
                       Function->getReturnType()->isVoidType() &&
                       !isa<CXXMethodDecl>(Function);
    // Clang makes up the parameters of a builtin, and of C's `void f();`.
    bool Written = llvm::all_of(Function->parameters(),
                                std::mem_fn(&ParmVarDecl::getTypeSourceInfo));
    if ((Function->hasAttr<CUDAGlobalAttr>() || MayBeKernel) && Written &&
        !Function->isTemplateInstantiation())
      Found.Kernels.push_back(Function);
    if (Function->doesThisDeclarationHaveABody() &&
        !Function->isDependentContext() && !Function->isInvalidDecl())
      Found.Functions.push_back(Function);
    if (Function->doesThisDeclarationHaveABody() &&
        Function->getDescribedFunctionTemplate())
      Found.Templates.push_back(Function);
    if (Function->doesThisDeclarationHaveABody() &&
        Function->isDependentContext())
      Found.Patterns.push_back(Function);
    return true;
  }

  bool VisitVarDecl(const VarDecl *Variable) override {
    if (!Variable->hasGlobalStorage() || Variable->isTemplated() ||
        !Seen.insert(Variable).second)
      return true;
    Found.GlobalsNamed.emplace(Name(Variable->getNameAsString()), Variable);
    if (Variable->isThisDeclarationADefinition())
      Found.Globals.push_back(Variable);
    return true;
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    ignoreType(Call->getCallee());
    // The runtime's functions take a kernel of any type.
    if (const FunctionDecl *Callee = Call->getDirectCallee();
        Callee && Source.isSystem(*Callee) && Callee->getIdentifier() &&
        Callee->getName().starts_with("cuda"))
      llvm::for_each(Call->arguments(),
                     [&](const Expr *Each) { ignoreType(Each); });
    return true;
  }

  bool VisitCastExpr(const CastExpr *Cast) override {
    if (Cast->getType()->isVoidPointerType())
      ignoreType(Cast->getSubExpr());
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr *Use) override {
    const auto *Function = dyn_cast<FunctionDecl>(Use->getDecl());
    if (Function && !Untyped.contains(Use))
      Found.TypedAddresses.try_emplace(
          writtenFunction(*Function).getCanonicalDecl(), Use->getLocation());
    return true;
  }

  UserDeclarations Found;

private:
  void ignoreType(const Expr *Value) {
    Value = Value->IgnoreParenImpCasts();
    if (const auto *Address = dyn_cast<UnaryOperator>(Value))
      Value = Address->getSubExpr()->IgnoreParens();
    if (isa<DeclRefExpr>(Value))
      Untyped.insert(Value);
  }

  const SourceText &Source;
  llvm::DenseSet<const Expr *> Untyped;
  llvm::DenseSet<const Decl *> Seen;
};

} // namespace

UserDeclarations findUserDeclarations(const SourceText &Source) {
  Finder Search(Source);
  // What was precompiled is no user's code, and is slow to load.
  for (const Decl *Each :
       Source.Context.getTranslationUnitDecl()->noload_decls())
    Search.TraverseDecl(Each);
  return std::move(Search.Found);
}

Name linkageSymbol(const NamedDecl &Declaration) {
  // Its namespace is no part of its name.
  if (const auto *Function = dyn_cast<FunctionDecl>(&Declaration);
      Function && Function->isExternC() && Function->getIdentifier())
    return symbolInC(Function->getName());
  SmallString<128> Symbol;
  if (index::generateUSRForDecl(&Declaration, Symbol))
    Symbol = Declaration.getQualifiedNameAsString();
  return Name(Symbol);
}

Name symbolInC(StringRef Function) { return Name("c:@F@" + Function.str()); }

Name signatureOf(const FunctionDecl &Written) {
  PrintingPolicy Policy = Written.getASTContext().getPrintingPolicy();
  Policy.SuppressDefaultTemplateArgs = Policy.AnonymousTagLocations = false;
  Policy.SuppressUnwrittenScope = true;
  std::vector<std::string> Types;
  for (const ParmVarDecl *Each : Written.parameters()) {
    QualType Type = Each->getType();
    // A template's parameters have no names in a canonical type.
    const std::string Printed =
        (Written.isTemplated() ? Type : Type.getCanonicalType())
            .getAsString(Policy);
    std::string &Plain = Types.emplace_back();
    for (const Word &Token : lex({}, Printed))
      if (Token.Spelling != "const" && Token.Spelling != "__restrict")
        Plain += (!Plain.empty() && isAsciiIdentifierContinue(Plain.back()) &&
                          isAsciiIdentifierContinue(Token.Spelling.front())
                      ? " "
                      : "") +
                 Token.Spelling.str();
  }
  return Name("(" + llvm::join(Types, ", ") + ")");
}

std::string instanceName(const FunctionDecl &Function) {
  PrintingPolicy Policy = Function.getASTContext().getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  Policy.SuppressUnwrittenScope = true;
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Function.getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
  return Text;
}

Reach reachOf(const Decl &Declaration, const SourceText &Source) {
  const auto &Named = cast<NamedDecl>(Declaration);
  if (Named.getParentFunctionOrMethod())
    return Reach::Internal;
  auto InHeader = [&](const Decl *Each) {
    return isHeader(Source.locate(Each->getLocation()).File.text());
  };
  if (Named.isExternallyVisible())
    return llvm::any_of(Declaration.redecls(), InHeader) ? Reach::Header
                                                         : Reach::External;
  return isa<FunctionDecl>(Named) && InHeader(&Named) ? Reach::StaticInHeader
                                                      : Reach::Internal;
}

const FunctionDecl &writtenFunction(const FunctionDecl &Function) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  return Pattern ? *Pattern : Function;
}

} // namespace cuahead
