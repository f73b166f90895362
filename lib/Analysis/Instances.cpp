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

/// Whether every instance of the type has the same text for its members.
static bool hasOneDefinition(QualType Type, const SourceText &Source) {
  if (Type.isNull())
    return false;
  if (Type->isPointerType())
    Type = Type->getPointeeType();
  if (isa<InjectedClassNameType>(Type.getCanonicalType()))
    return true;
  const auto *Named =
      dyn_cast<TemplateSpecializationType>(Type.getCanonicalType());
  auto *Generic = dyn_cast_or_null<ClassTemplateDecl>(
      Named ? Named->getTemplateName().getAsTemplateDecl() : nullptr);
  return Generic &&
         (Source.isPlatform(*Generic) || !hasSpecialisations(Generic));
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
    return !hasOneDefinition(Member->getBaseType(), Source);
  if (const auto *Scoped = dyn_cast<DependentScopeDeclRefExpr>(Named))
    return Scoped->getQualifier().getKind() !=
               NestedNameSpecifier::Kind::Type ||
           !hasOneDefinition(QualType(Scoped->getQualifier().getAsType(), 0),
                             Source);
  const auto *Set = dyn_cast<OverloadExpr>(Named);
  if (!Set)
    return !isa<MemberExpr>(Named) &&
           !isa_and_nonnull<FunctionDecl>(Named->getReferencedDeclOfCallee());
  if (mapsValues(*Callee))
    return false;
  if (Source.isPlatform(*Callee))
    return llvm::any_of(Set->decls(), [&](const NamedDecl *Each) {
      return !Source.isPlatform(*Each);
    });
  return Set->getNumDecls() != 1 || isSpecialised(Callee->getPrimaryTemplate());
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
