#include "Analysis/Instances.h"
#include "Analysis/Alternatives.h"
#include "Analysis/Constants.h"
#include "Analysis/Functions.h"
#include "Analysis/Syntax.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

static const FunctionDecl &outermost(const FunctionDecl &Function) {
  const auto *Outer =
      dyn_cast_or_null<FunctionDecl>(Function.getParentFunctionOrMethod());
  return Outer ? outermost(*Outer) : Function;
}

Reach instantiatorsOf(const FunctionDecl &Function, const SourceText &Source) {
  const FunctionDecl &Outer = outermost(Function),
                     &Written = writtenFunction(Outer);
  return &Written != &Outer &&
                 isHeader(Source.locate(Written.getLocation()).File.text())
             ? reachOf(Written, Source)
             : Reach::Internal;
}

template <class Template> static bool isSpecialised(const Template *Generic) {
  return Generic &&
         llvm::any_of(Generic->specializations(), [](const auto *Instance) {
           return Instance->getTemplateSpecializationKind() ==
                  TSK_ExplicitSpecialization;
         });
}

static bool hasSpecialisations(ClassTemplateDecl *Generic) {
  SmallVector<ClassTemplatePartialSpecializationDecl *> Partial;
  Generic->getPartialSpecializations(Partial);
  return !Partial.empty() || isSpecialised(Generic);
}

static bool isOverloaded(const FunctionDecl &Callee) {
  return isSpecialised(Callee.getPrimaryTemplate()) ||
         llvm::count_if(Callee.getDeclContext()->getRedeclContext()->lookup(
                            Callee.getDeclName()),
                        [](const NamedDecl *Each) {
                          const auto *Constructor =
                              dyn_cast<CXXConstructorDecl>(Each);
                          return !Constructor ||
                                 !(Constructor->isCopyOrMoveConstructor() ||
                                   Constructor->getNumParams() == 0);
                        }) > 1;
}

/// Whether the arguments of another instance could find a function of its name
/// in another namespace.
static bool hasNamesakeElsewhere(const FunctionDecl &Callee,
                                 const SourceText &Source) {
  return llvm::any_of(Source.userScopes(), [&](const DeclContext *Scope) {
    return !Scope->Equals(Callee.getDeclContext()->getRedeclContext()) &&
           llvm::any_of(Scope->lookup(Callee.getDeclName()),
                        [&](const NamedDecl *Each) {
                          return !Source.isPlatform(*Each) &&
                                 !Each->getDeclContext()->Equals(
                                     Callee.getDeclContext());
                        });
  });
}

static bool hasSpecialisedMethods(ClassTemplateDecl *Generic) {
  return llvm::any_of(
      Generic->specializations(),
      [](const ClassTemplateSpecializationDecl *Each) {
        return !Each->isExplicitSpecialization() &&
               llvm::any_of(Each->methods(), [](const CXXMethodDecl *Method) {
                 return Method->getMostRecentDecl()
                            ->getTemplateSpecializationKind() ==
                        TSK_ExplicitSpecialization;
               });
      });
}

/// Whether another instance of the class may have other text for a method or,
/// if `Whole`, for anything.
static bool hasOtherText(const DeclContext *Class, bool Whole) {
  const auto *Instance =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class);
  ClassTemplateDecl *Generic =
      Instance ? Instance->getSpecializedTemplate() : nullptr;
  return Generic && (hasSpecialisedMethods(Generic) ||
                     (Whole && hasSpecialisations(Generic)));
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
  if (Method && !mapsValues(*Method) && isOverloaded(*Method))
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
  if (mapsValues(*Callee))
    return false;
  if (Source.isPlatform(*Callee))
    return llvm::any_of(Set->decls(), [&](const NamedDecl *Each) {
      return !Source.isPlatform(*Each);
    });
  const auto *Free = dyn_cast<UnresolvedLookupExpr>(Set);
  return Set->getNumDecls() != 1 || isOverloaded(*Callee) ||
         hasOtherText(Callee->getDeclContext(), /*Whole=*/false) ||
         (Free && Free->requiresADL() && hasNamesakeElsewhere(*Callee, Source));
}

static bool isGivenPointers(const Expr *Made) {
  return llvm::any_of(Made->children(), [](const Stmt *Operand) {
    const auto *Value = cast<Expr>(Operand);
    return holdsPointers(Value->getType()) ||
           (Value->isLValue() && !Value->getType().isConstQualified());
  });
}

/// Of what runs without a function's name: constructors, destructors,
/// operators.
static bool runsOtherMembers(const Expr *Node, const SourceText &Source) {
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Node)) {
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
      SourceText::isHelper(Written))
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
  if (&Written == &Outer || Source.isPlatform(Written))
    return Open;
  llvm::DenseMap<SourceLocation, const Expr *> Callees;
  forEach<CallExpr>(Written.getBody(), [&](const CallExpr *Call) {
    if (Call->isInstantiationDependent() &&
        !isa<CXXOperatorCallExpr, CUDAKernelCallExpr>(Call))
      Callees[Call->getRParenLoc()] = Call->getCallee()->IgnoreParenImpCasts();
  });
  forEachOutsideLambdas<CallExpr>(
      Instance.getBody(), [&](const CallExpr *Call) {
        if (const Expr *Named = Callees.lookup(Call->getRParenLoc());
            Named && isOpen(Named, Call->getDirectCallee(), Instance, Source))
          Open.insert(Call);
      });
  if (!SourceText::isHelper(Written))
    forEachOutsideLambdas<Expr>(Instance.getBody(), [&](const Expr *Node) {
      if (runsOtherMembers(Node, Source))
        Open.insert(Node);
    });
  return Open;
}

bool isChosenByBuild(QualType Type, const SourceText &Source) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Source.isPlatform(*Class))
    return false;
  if (mayBeReplaced(*Class, Source))
    return true;
  // Other arguments give the same members, unless they choose other text.
  const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Class);
  if ((Instance ? hasSpecialisations(Instance->getSpecializedTemplate())
                : Type->getAs<TypedefType>() != nullptr) &&
      certaintyOf(Type, Source) == Certainty::PerBuild)
    return true;
  for (; const auto *Alias = Type->getAs<TypedefType>();
       Type = Alias->desugar())
    if (const TypedefNameDecl *Named = Alias->getDecl();
        Source.hasAlternative(*Named) ||
        comesFromConfigurableMacro(
            Named->getTypeSourceInfo()->getTypeLoc().getBeginLoc(), Source))
      return true;
  return llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
    return !Source.Inactive.fragmentsIn(Source.extent(Base.getSourceRange()))
                .empty() ||
           comesFromConfigurableMacro(Base.getBaseTypeLoc(), Source) ||
           isChosenByBuild(Base.getType(), Source);
  });
}

/// Whether an `#if` or a macro chooses the class to look in.
static bool hasScopeChosenByBuild(const CallExpr &Call,
                                  const SourceText &Source) {
  const Expr *Written = Call.getCallee()->IgnoreParenImpCasts(),
             *Object = nullptr;
  if (const auto *Member = dyn_cast<MemberExpr>(Written))
    Object = Member->getBase();
  else if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Call);
           Operator && Operator->getOperator() == OO_Call)
    Object = Call.getArg(0);
  if (Object) {
    QualType Type = Object->IgnoreImpCasts()->getType();
    return isChosenByBuild(
        Type->isPointerType() ? Type->getPointeeType() : Type, Source);
  }
  const auto *Named = dyn_cast<DeclRefExpr>(Written);
  if (!Named)
    return false;
  NestedNameSpecifier Scope = Named->getQualifier();
  return Scope.getKind() == NestedNameSpecifier::Kind::Type &&
         isChosenByBuild(QualType(Scope.getAsType(), 0), Source);
}

static bool hasTypeChosenByBuild(const Expr *Argument,
                                 const SourceText &Source) {
  // A macro for a number is most often an integer in every build.
  return (Argument->IgnoreImpCasts()->getType()->isIntegerType()
              ? certaintyOf(Argument->IgnoreImpCasts()->getType(), Source)
              : certaintyOfType(Argument, Source)) == Certainty::PerBuild;
}

static bool hasOverloadChosenByBuild(const CallExpr &Call,
                                     const FunctionDecl &Callee,
                                     const SourceText &Source) {
  if (isa<CUDAKernelCallExpr>(Call) || mapsValues(Callee) ||
      isArithmeticOnObjects(Callee) || !isOverloaded(Callee))
    return false;
  const auto *Named =
      dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts());
  return (Named && llvm::any_of(Named->template_arguments(),
                                [&](const TemplateArgumentLoc &Each) {
                                  return certaintyOf(Each, Source) ==
                                         Certainty::PerBuild;
                                })) ||
         llvm::any_of(Call.arguments(), [&](const Expr *Each) {
           return hasTypeChosenByBuild(Each, Source);
         });
}

bool isOpenByBuild(const CXXConstructExpr &Construct,
                   const SourceText &Source) {
  const CXXConstructorDecl &Callee = *Construct.getConstructor();
  return mayRunOtherCode(Callee, Source) ||
         (!Source.isPlatform(Callee) && !Callee.isCopyOrMoveConstructor() &&
          !isArithmeticOnObjects(Callee) && isOverloaded(Callee) &&
          llvm::any_of(Construct.arguments(), [&](const Expr *Each) {
            return hasTypeChosenByBuild(Each, Source);
          }));
}

bool isOpenByBuild(const CallExpr &Call, const SourceText &Source) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || SourceText::isHelper(*Callee))
    return false;
  if (isRenamedByBuild(*Callee,
                       Call.getCallee()->IgnoreParenImpCasts()->getExprLoc(),
                       Source))
    return true;
  return !Source.isPlatform(*Callee) &&
         (mayRunOtherCode(*Callee, Source) ||
          hasScopeChosenByBuild(Call, Source) ||
          hasOverloadChosenByBuild(Call, *Callee, Source));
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
