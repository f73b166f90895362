#include "Analysis/VaryingTemplates.h"
#include "Analysis/Constants.h"
#include "Analysis/Syntax.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

/// The outermost template that the declaration is, or lies in, an instance of.
static const NamedDecl *templateOf(const Decl *Inner) {
  const NamedDecl *Found = nullptr;
  for (; Inner; Inner = cast_or_null<Decl>(Inner->getDeclContext())) {
    const NamedDecl *Pattern = nullptr;
    if (const auto *Function = dyn_cast<FunctionDecl>(Inner))
      Pattern = Function->getTemplateInstantiationPattern();
    else if (const auto *Class = dyn_cast<CXXRecordDecl>(Inner))
      Pattern = Class->getTemplateInstantiationPattern();
    if (Pattern)
      Found = cast<NamedDecl>(Pattern->getCanonicalDecl());
  }
  return Found;
}

static bool varies(ArrayRef<TemplateArgumentLoc> Arguments,
                   const SourceText &Source) {
  return llvm::any_of(Arguments, [&](const TemplateArgumentLoc &Each) {
    return certaintyOf(Each, Source) == Certainty::PerBuild;
  });
}

static bool hasVaryingDefaults(const NamedDecl &Template,
                               const SourceText &Source) {
  const TemplateParameterList *Parameters =
      Template.getDescribedTemplateParams();
  SmallVector<TemplateArgumentLoc> Defaults;
  for (const NamedDecl *Each :
       Parameters ? Parameters->asArray() : ArrayRef<const NamedDecl *>())
    if (const auto *Type = dyn_cast<TemplateTypeParmDecl>(Each);
        Type && Type->hasDefaultArgument())
      Defaults.push_back(Type->getDefaultArgument());
    else if (const auto *Value = dyn_cast<NonTypeTemplateParmDecl>(Each);
             Value && Value->hasDefaultArgument())
      Defaults.push_back(Value->getDefaultArgument());
  return varies(Defaults, Source);
}

/// Whether an argument that the instance may be deduced from has a type that
/// another build may change.
static bool deducesFromVarying(const CallExpr &Call, const FunctionDecl &Callee,
                               const SourceText &Source) {
  ArrayRef<ParmVarDecl *> Written = writtenFunction(Callee).parameters();
  unsigned First = isa<CXXOperatorCallExpr>(Call) && isa<CXXMethodDecl>(Callee);
  for (unsigned Index = First; Index < Call.getNumArgs(); ++Index)
    if ((Index - First >= Written.size() ||
         Written[Index - First]->getType()->isDependentType()) &&
        certaintyOfType(Call.getArg(Index), Source) == Certainty::PerBuild)
      return true;
  return false;
}

/// The instance that the expression calls, names or has as its type.
static const Decl *instanceUsedBy(const Expr *Use) {
  const auto *Call = dyn_cast<CallExpr>(Use);
  const Decl *Named = Call ? Call->getDirectCallee()
                      : isa<DeclRefExpr, MemberExpr>(Use)
                          ? Use->getReferencedDeclOfCallee()
                          : nullptr;
  return isa_and_nonnull<FunctionDecl>(Named)
             ? Named
             : Use->getType()
                   ->getPointeeOrArrayElementType()
                   ->getAsCXXRecordDecl();
}

static bool choosesByBuild(const Expr *Use, const Decl &Instance,
                           const SourceText &Source) {
  const auto *Function = dyn_cast<FunctionDecl>(&Instance);
  if (!Function)
    return certaintyOfType(Use, Source) == Certainty::PerBuild;
  if (const auto *Call = dyn_cast<CallExpr>(Use))
    return deducesFromVarying(*Call, *Function, Source);
  if (const auto *Member = dyn_cast<MemberExpr>(Use))
    return varies(Member->template_arguments(), Source);
  const auto *Named = cast<DeclRefExpr>(Use);
  return varies(Named->template_arguments(), Source) ||
         (Named->hasQualifier() &&
          certaintyOf(Named, Source) == Certainty::PerBuild);
}

VaryingTemplates::VaryingTemplates(const UserDeclarations &Declared,
                                   const SourceText &Source,
                                   const std::map<Name, Location> &Mentioned) {
  llvm::SetVector<const Decl *> Found;
  llvm::DenseMap<const Decl *, llvm::DenseSet<const Decl *>> UsedBy;
  auto Search = [&](const Stmt *Root, const NamedDecl *User) {
    forEachEvaluated(Root, [&](const Stmt *Node) {
      const auto *Use = dyn_cast<Expr>(Node);
      const Decl *Instance =
          Use && !Use->getType().isNull() ? instanceUsedBy(Use) : nullptr;
      const NamedDecl *Template = templateOf(Instance);
      if (!Template || Found.contains(Template) || Source.isPlatform(*Template))
        return;
      UsedBy[User].insert(Template);
      if (choosesByBuild(Use, *Instance, Source))
        Found.insert(Template);
    });
  };
  for (const VarDecl *Global : Declared.Globals)
    Search(Global->getInit(), templateOf(Global));
  for (const FunctionDecl *Function : Declared.Functions) {
    const NamedDecl *Template = templateOf(Function);
    Search(Function->getBody(), Template);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        Search(Initializer->getInit(), Template);
    const ASTTemplateArgumentListInfo *Explicit =
        Function->getTemplateSpecializationArgsAsWritten();
    if (Template && (Mentioned.contains(Name(Template->getNameAsString())) ||
                     hasVaryingDefaults(*Template, Source) ||
                     (Explicit && varies(Explicit->arguments(), Source))))
      Found.insert(Template);
  }
  for (size_t Index = 0; Index < Found.size(); ++Index)
    Found.insert_range(UsedBy.lookup(Found[Index]));
  Templates.insert_range(Found);
}

bool VaryingTemplates::contains(const FunctionDecl &Function) const {
  return !Templates.empty() && Templates.contains(templateOf(&Function));
}

} // namespace cuahead
