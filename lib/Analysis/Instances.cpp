#include "Analysis/Instances.h"
#include "Analysis/Functions.h"
#include "Analysis/Overloads.h"
#include "Analysis/Syntax.h"
#include "Analysis/Torch.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

static const FunctionDecl &outermost(const FunctionDecl &Function) {
  const auto *Outer =
      dyn_cast_or_null<FunctionDecl>(Function.getParentFunctionOrMethod());
  if (!Outer)
    return Function;
  const FunctionDecl &Found = outermost(*Outer);
  // Whoever is handed a generic lambda makes its instances.
  bool HandsOut = Outer->getDeclaredReturnType()->getContainedAutoType() &&
                  !Found.isTemplateInstantiation();
  return HandsOut && Function.isTemplateInstantiation() ? Function : Found;
}

Reach instantiatorsOf(const FunctionDecl &Function, const SourceText &Source) {
  const FunctionDecl &Outer = outermost(Function),
                     &Written = writtenFunction(Outer);
  if (&Written == &Outer ||
      !isHeader(Source.locate(Written.getLocation()).File.text()))
    return Reach::Internal;
  return Written.getParentFunctionOrMethod() ? Reach::StaticInHeader
                                             : reachOf(Written, Source);
}

/// Whether the member comes from the same text in every instance of the type.
static bool hasOneDefinition(QualType Type, const NamedDecl &Member,
                             const SourceText &Source) {
  if (Type.isNull())
    return false;
  Type = (Type->isPointerType() ? Type->getPointeeType() : Type)
             .getCanonicalType();
  const auto *Owner = dyn_cast<CXXRecordDecl>(Member.getDeclContext());
  const CXXRecordDecl *Written =
      Owner ? Owner->getTemplateInstantiationPattern() : nullptr;
  const auto *Named = dyn_cast<TemplateSpecializationType>(Type);
  auto *Generic = dyn_cast_or_null<ClassTemplateDecl>(
      Named ? Named->getTemplateName().getAsTemplateDecl() : nullptr);
  if (Generic && Source.isPlatform(*Generic))
    return true;
  const auto *Method = dyn_cast<FunctionDecl>(&Member);
  if (Method && isOverloaded(*Method) &&
      !(mapsValues(*Method) && overloadsOnlyCompute(*Method, Source)))
    return false;
  if (const auto *Own = dyn_cast<InjectedClassNameType>(Type))
    return declaresSameEntity(Own->getDecl(), Written) &&
           !hasOtherText(Owner, /*Whole=*/false);
  return Generic && !hasOtherText(Owner, /*Whole=*/true) &&
         declaresSameEntity(Generic->getTemplatedDecl(), Written);
}

/// `Named` is the callee as the template writes it.
static bool isOpen(const Expr *Named, const FunctionDecl *Callee,
                   const FunctionDecl &Instance, const SourceText &Source) {
  if (!Callee)
    return true;
  if (isLambdaCallOperator(Callee) &&
      &outermost(*Callee) == &outermost(Instance))
    return false;
  if (const auto *Member = dyn_cast<CXXDependentScopeMemberExpr>(Named))
    return !hasOneDefinition(Member->getBaseType(), *Callee, Source);
  if (const auto *Scoped = dyn_cast<DependentScopeDeclRefExpr>(Named))
    return Scoped->getQualifier().getKind() !=
               NestedNameSpecifier::Kind::Type ||
           !hasOneDefinition(QualType(Scoped->getQualifier().getAsType(), 0),
                             *Callee, Source);
  const auto *Set = dyn_cast<OverloadExpr>(Named);
  if (!Set)
    return isa<MemberExpr>(Named)
               ? hasOtherText(Callee->getDeclContext(), /*Whole=*/false)
               : !isa_and_nonnull<FunctionDecl>(
                     Named->getReferencedDeclOfCallee());
  if (mapsValues(*Callee) && overloadsOnlyCompute(*Callee, Source))
    return false;
  if (Source.isPlatform(*Callee))
    return (picksElement(*Callee) &&
            llvm::any_of(Set->template_arguments(),
                         [](const TemplateArgumentLoc &Each) {
                           return Each.getArgument().isDependent();
                         })) ||
           llvm::any_of(Set->decls(), [&](const NamedDecl *Each) {
             return !Source.isPlatform(*Each);
           });
  const auto *Free = dyn_cast<UnresolvedLookupExpr>(Set);
  return Set->getNumDecls() != 1 || isOverloaded(*Callee) ||
         hasOtherText(Callee->getDeclContext(), /*Whole=*/false) ||
         (Free && Free->requiresADL() && hasNamesakeElsewhere(*Callee, Source));
}

static bool givesAccess(const Expr *Value) {
  return holdsPointers(Value->getType()) ||
         (Value->isLValue() && !Value->getType().isConstQualified());
}

static bool isGivenPointers(const Expr *Made) {
  return llvm::any_of(Made->children(), [](const Stmt *Operand) {
    return Operand && givesAccess(cast<Expr>(Operand));
  });
}

/// Whether a template of the platform's may call a parameter's object with
/// something that it can change.
static bool lendsFunctor(const CallExpr &Call, const SourceText &Source) {
  auto IsFunctor = [&](const Expr *Argument) {
    QualType Type = Argument->IgnoreImplicit()->getType();
    if (const Expr *Copied = Argument->IgnoreUnlessSpelledInSource();
        Copied->isLValue())
      Type = Copied->getType();
    const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
    return Type->getAs<SubstTemplateTypeParmType>() &&
           (Type->isFunctionPointerType() ||
            (Class && Class->hasDefinition() &&
             Class->hasMemberName(
                 Source.Context.DeclarationNames.getCXXOperatorName(OO_Call))));
  };
  const FunctionDecl *Callee = Call.getDirectCallee();
  return Callee && Source.isPlatform(*Callee) &&
         llvm::any_of(Call.arguments(), IsFunctor) &&
         llvm::any_of(Call.arguments(), [&](const Expr *Each) {
           return !IsFunctor(Each) && givesAccess(Each);
         });
}

/// Of what runs without a function's name: constructors, destructors,
/// operators.
static bool runsOtherMembers(const Expr *Node, const SourceText &Source) {
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Node)) {
    if (isOnTensorAccessor(Operator))
      return false;
    const FunctionDecl *Callee = Operator->getDirectCallee();
    return Callee && !Source.isPlatform(*Callee) && !Callee->isTrivial() &&
           !mapsValues(*Callee) && !isArithmeticOnObjects(*Callee) &&
           (hasOtherText(Callee->getDeclContext(), /*Whole=*/true) ||
            (!isa<CXXMethodDecl>(Callee) && isOverloaded(*Callee)));
  }
  const auto *Construct = dyn_cast<CXXConstructExpr>(Node);
  const CXXRecordDecl *Class = Construct || isa<InitListExpr>(Node)
                                   ? Node->getType()->getAsCXXRecordDecl()
                                   : nullptr;
  if (!Class || Source.isPlatform(*Class) || Class->isLambda() ||
      (Construct && Construct->getConstructor()->isCopyOrMoveConstructor()))
    return false;
  bool Given = isGivenPointers(Node);
  if (!hasOtherText(Class, /*Whole=*/true))
    return Given && (Node->getType()->getAs<SubstTemplateTypeParmType>() ||
                     (Construct && isOverloaded(*Construct->getConstructor()) &&
                      !isArithmeticOnObjects(*Construct->getConstructor())));
  // An empty object is made for what its constructor or its destructor does.
  return Given || holdsPointers(Node->getType()) || Class->isEmpty();
}

static bool hasEmptyPack(const FunctionDecl &Instance) {
  for (const DeclContext *Scope = &Instance; Scope;
       Scope = Scope->getParent()) {
    const auto *Function = dyn_cast<FunctionDecl>(Scope);
    const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(Scope);
    const TemplateArgumentList *Arguments =
        Function ? Function->getTemplateSpecializationArgs()
        : Class  ? &Class->getTemplateInstantiationArgs()
                 : nullptr;
    if (Arguments &&
        llvm::any_of(Arguments->asArray(), [](const TemplateArgument &Each) {
          return Each.getKind() == TemplateArgument::Pack &&
                 Each.pack_size() == 0;
        }))
      return true;
  }
  return false;
}

const Stmt *findOpenText(const FunctionDecl &Instance,
                         const SourceText &Source) {
  const FunctionDecl &Outer = outermost(Instance),
                     &Written = writtenFunction(Outer);
  if (&Written == &Outer || Source.isPlatform(Written) ||
      SourceText::isHelper(Written) ||
      isTensorAccessor(Instance.getDeclContext()))
    return nullptr;
  if (hasEmptyPack(Instance))
    if (const Expr *Hidden = findFirst<Expr>(
            Written.getBody(), llvm::IsaPred<PackExpansionExpr, CXXFoldExpr>))
      return Hidden;
  llvm::DenseMap<SourceLocation, QualType> Owners;
  forEach<CXXDependentScopeMemberExpr>(
      Written.getBody(), [&](const auto *Member) {
        Owners[Member->getMemberLoc()] = Member->getBaseType();
      });
  return findFirst<Expr>(Instance.getBody(), [&](const Expr *Value) {
    if (const auto *Argument = dyn_cast<SubstNonTypeTemplateParmExpr>(Value))
      return Argument->isGLValue() ? !Value->getType()->isFunctionType()
                                   : Value->getType()->isObjectPointerType();
    // An array here may be a pointer there, and the reverse.
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Value);
    const auto *Member = dyn_cast_or_null<MemberExpr>(
        Element ? Element->getBase()->IgnoreParenImpCasts() : nullptr);
    return Member && Owners.contains(Member->getMemberLoc()) &&
           !hasOneDefinition(Owners[Member->getMemberLoc()],
                             *Member->getMemberDecl(), Source);
  });
}

llvm::DenseSet<const Expr *> findOpenCalls(const FunctionDecl &Instance,
                                           const SourceText &Source) {
  llvm::DenseSet<const Expr *> Open;
  const FunctionDecl &Outer = outermost(Instance),
                     &Written = writtenFunction(Outer);
  if (&Written == &Outer || Source.isPlatform(Written) ||
      isTensorAccessor(Instance.getDeclContext()))
    return Open;
  llvm::DenseMap<SourceLocation, const Expr *> Callees;
  forEach<CallExpr>(Written.getBody(), [&](const CallExpr *Call) {
    if (Call->isInstantiationDependent() &&
        !isa<CXXOperatorCallExpr, CUDAKernelCallExpr>(Call))
      Callees[Call->getRParenLoc()] = Call->getCallee()->IgnoreParenImpCasts();
  });
  forEach<CallExpr>(Instance.getBody(), [&](const CallExpr *Call) {
    if (const Expr *Named = Callees.lookup(Call->getRParenLoc());
        Named && !Call->isInstantiationDependent() &&
        !isOnTensorAccessor(Call) &&
        (isOpen(Named, Call->getDirectCallee(), Instance, Source) ||
         lendsFunctor(*Call, Source)))
      Open.insert(Call);
  });
  if (!SourceText::isHelper(Written))
    forEach<Expr>(Instance.getBody(), [&](const Expr *Node) {
      if (!Node->isInstantiationDependent() && runsOtherMembers(Node, Source))
        Open.insert(Node);
    });
  return Open;
}

std::optional<Span> discardedBranch(const IfStmt &If,
                                    const SourceText &Source) {
  std::optional<int64_t> Taken =
      If.isConstexpr() ? constantValue(If.getCond(), Source.Context)
                       : std::nullopt;
  // Clang leaves an empty block with the branch's range.
  const auto *Left = dyn_cast_or_null<CompoundStmt>(!Taken   ? nullptr
                                                    : *Taken ? If.getElse()
                                                             : If.getThen());
  if (!Left || !Left->body_empty())
    return std::nullopt;
  return Source.extent(Left->getSourceRange());
}

} // namespace cuahead
