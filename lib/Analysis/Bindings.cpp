#include "Analysis/Bindings.h"
#include "Analysis/Alternatives.h"
#include "Analysis/Api.h"
#include "Analysis/Constants.h"
#include "Analysis/Functions.h"
#include "Analysis/Overloads.h"
#include "Analysis/Syntax.h"
#include "Analysis/Torch.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cuahead {

bool isRenamedByBuild(const FunctionDecl &Callee, SourceLocation Written,
                      const SourceText &Source) {
  if (Written.isInvalid() || !Callee.getIdentifier() ||
      Callee.hasAttr<CUDAGlobalAttr>() || mapsValues(Callee))
    return false;
  const Macros &Defined = Source.Inactive.macros();
  const SourceManager &Sources = Source.Sources;
  if (!Source.isPlatform(Callee))
    return (Defined.isConfigurable(Callee.getName()) &&
            !Defined.takesArguments(Callee.getName())) ||
           comesFromConfigurableMacro(Written, Source) ||
           (Sources.isWrittenInScratchSpace(Sources.getSpellingLoc(Written)) &&
            Source.mayDiffer(Source.extent(Written)));
  // The platform's names do what the tables say, and so do its ports'.
  std::optional<ApiModel> Own = apiModel(plainName(Callee));
  auto NamesAnother = [&](StringRef Macro) {
    return Defined.isConfigurable(Macro) && !Defined.takesArguments(Macro) &&
           Defined.mayExpandTo(Macro, [&](const Word &Token) {
             if (std::optional<ApiModel> Other = apiModel(Token.Spelling))
               return !Own || Other->Effect != Own->Effect ||
                      Other->Causes != Own->Causes;
             return Token.Kind == tok::raw_identifier &&
                    !Defined.isDefined(Token.Spelling) &&
                    (!Source.Inactive.declaratorsOf(Name(Token.Spelling))
                          .empty() ||
                     llvm::any_of(
                         Source.Context.getTranslationUnitDecl()->lookup(
                             &Source.Context.Idents.get(Token.Spelling)),
                         [&](const NamedDecl *Each) {
                           return !Source.isPlatform(*Each);
                         }));
           });
  };
  return NamesAnother(Callee.getName()) ||
         (Written.isMacroID() &&
          NamesAnother(Lexer::getImmediateMacroName(
              Written, Sources, Source.Context.getLangOpts())));
}

bool isChosenByBuild(QualType Type, const SourceText &Source) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Source.isPlatform(*Class))
    return false;
  if (mayBeReplaced(*Class, Source))
    return true;
  // Other arguments give the same members, unless they choose other text.
  const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Class);
  if ((Instance ? !isTensorAccessor(Instance) &&
                      hasSpecialisations(Instance->getSpecializedTemplate())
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

static bool hasInstanceChosenByBuild(const CallExpr &Call,
                                     const SourceText &Source) {
  const Expr *Written = Call.getCallee()->IgnoreParenImpCasts();
  const auto *Named = dyn_cast<DeclRefExpr>(Written);
  const auto *Member = dyn_cast<MemberExpr>(Written);
  return llvm::any_of(Named    ? Named->template_arguments()
                      : Member ? Member->template_arguments()
                               : ArrayRef<TemplateArgumentLoc>(),
                      [&](const TemplateArgumentLoc &Each) {
                        return certaintyOf(Each, Source) == Certainty::PerBuild;
                      });
}

static bool hasOverloadChosenByBuild(const CallExpr &Call,
                                     const FunctionDecl &Callee,
                                     const SourceText &Source) {
  if (isa<CUDAKernelCallExpr>(Call) || isOnTensorAccessor(&Call) ||
      isArithmeticOnObjects(Callee) || !isOverloaded(Callee) ||
      (mapsValues(Callee) && overloadsOnlyCompute(Callee, Source)))
    return false;
  return hasInstanceChosenByBuild(Call, Source) ||
         certaintyOfArguments(Callee, Source) == Certainty::PerBuild ||
         llvm::any_of(Call.arguments(), [&](const Expr *Each) {
           return hasTypeChosenByBuild(Each, Source);
         });
}

bool isOpenByBuild(const CXXConstructExpr &Construct,
                   const SourceText &Source) {
  const CXXConstructorDecl &Callee = *Construct.getConstructor();
  if (isTorchArithmetic(Callee))
    return false;
  return mayRunOtherCode(Callee, Source) ||
         (!Source.isPlatform(Callee) && !Callee.isCopyOrMoveConstructor() &&
          !isArithmeticOnObjects(Callee) && isOverloaded(Callee) &&
          llvm::any_of(Construct.arguments(), [&](const Expr *Each) {
            return hasTypeChosenByBuild(Each, Source);
          }));
}

bool isOpenByBuild(const CallExpr &Call, const SourceText &Source) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || SourceText::isHelper(*Callee) || isTorchArithmetic(*Callee))
    return false;
  if (isRenamedByBuild(*Callee,
                       Call.getCallee()->IgnoreParenImpCasts()->getExprLoc(),
                       Source))
    return true;
  if (Source.isPlatform(*Callee))
    return picksElement(*Callee) && hasInstanceChosenByBuild(Call, Source);
  return mayRunOtherCode(*Callee, Source) ||
         hasScopeChosenByBuild(Call, Source) ||
         hasOverloadChosenByBuild(Call, *Callee, Source);
}

} // namespace cuahead
