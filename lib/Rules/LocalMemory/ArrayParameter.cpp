//   void fill(float *w)                void fill(float (&w)[ORDER])
//
//   void fill(float *w)                template <int w_length>
//                                      void fill(float (&w)[w_length])

#include "Rules/LocalMemory/ArrayParameter.h"
#include "Analysis/Constants.h"
#include "Analysis/Overloads.h"
#include "Analysis/Precedence.h"
#include "Analysis/Sameness.h"
#include "Rules/LocalMemory/Spelling.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cuahead::local {

/// Whether the bound's words would mean the same in each declaration of the
/// function, and in its body.
static bool canSay(const Expr *Bound, const FunctionDecl &Function,
                   const RuleContext &Context) {
  const SourceManager &Sources = Context.Source.Sources;
  SourceLocation First = Sources.getExpansionLoc(
      writtenFunction(Function).getFirstDecl()->getBeginLoc());
  auto ComesFirst = [&](SourceLocation Place) {
    std::optional<Span> Branch =
        Context.Source.Inactive.branchAround(Context.Source.locate(Place));
    return Sources.isBeforeInTranslationUnit(Sources.getExpansionLoc(Place),
                                             First) &&
           (!Branch || Branch->contains(Context.Source.locate(First)));
  };
  bool MacrosCome = !findFirst<Expr>(Bound, [&](const Expr *Part) {
    if (isa<UnaryExprOrTypeTraitExpr, MemberExpr, ExplicitCastExpr,
            SubstNonTypeTemplateParmExpr>(Part))
      return true;
    for (SourceLocation Token = Part->getExprLoc(); Token.isMacroID();
         Token = Sources.getImmediateMacroCallerLoc(Token))
      if (!Sources.isMacroArgExpansion(Token) &&
          !ComesFirst(Sources.getSpellingLoc(Token)))
        return true;
    return false;
  });
  return MacrosCome &&
         !mayMeanOtherwise(Bound, Context.Code.Others.of(Function)) &&
         llvm::all_of(declarationsNamedIn(Bound), [&](const NamedDecl *Named) {
           const DeclContext *Home =
               Named->getDeclContext()->getRedeclContext();
           for (const DeclContext *Scope = Function.getParent(); Scope;
                Scope = Scope->getParent()) {
             if (Scope->Equals(Home))
               return Scope->isFileContext() &&
                      ComesFirst(Named->getLocation());
             if (Scope->isFunctionOrMethod()
                     ? Context.Code.Others.of(*cast<FunctionDecl>(Scope))
                           .mayBeHidden(Named)
                     : !Scope->isTransparentContext() &&
                           !Scope->lookup(Named->getDeclName()).empty())
               return false;
           }
           return false;
         });
}

std::optional<std::string> spellLength(const Lenders &Given,
                                       const RuleContext &Context) {
  const SourceText &Source = Context.Source;
  const Expr *First = declaredBound(Given.Arrays.front());
  std::optional<int64_t> Length =
      lengthOf(Given.Arrays.front()->getType(), Source);
  bool Alike = First && Source.span(First), Fixed = true;
  for (const Expr *Array : Given.Arrays) {
    const Expr *Bound = declaredBound(Array);
    if (!Bound || lengthOf(Array->getType(), Source) != Length)
      return std::nullopt;
    Alike = Alike && areSame(First, Bound, Source);
    Fixed &= certaintyOf(Bound, Source) == Certainty::Fixed;
  }
  if (Alike && canSay(First, Context.Code.Function, Context) &&
      llvm::all_of(Given.HandedOnBy, [&](const ParmVarDecl *Each) {
        return canSay(First, *cast<FunctionDecl>(Each->getDeclContext()),
                      Context);
      })) {
    std::string Words = Source.quote(First);
    return needsParentheses(First, prec::Shift, Source) ? "(" + Words + ")"
                                                        : Words;
  }
  return Fixed ? std::optional(std::to_string(*Length)) : std::nullopt;
}

/// Replaces `*name` or `name[]`, with the pointer's own qualifiers.
static std::optional<Edit> redeclare(const ParmVarDecl &Parameter,
                                     StringRef Length,
                                     const SourceText &Source) {
  if (!Parameter.getTypeSourceInfo() || Parameter.hasDefaultArg() ||
      Parameter.hasAttrs() || Source.isSystem(Parameter))
    return std::nullopt;
  TypeLoc Type =
      Parameter.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
  if (auto Decayed = Type.getAs<DecayedTypeLoc>())
    Type = Decayed.getOriginalLoc().getUnqualifiedLoc();
  SourceLocation Named =
      Parameter.getIdentifier() ? Parameter.getLocation() : SourceLocation();
  SourceRange Tokens;
  if (auto Array = Type.getAs<ArrayTypeLoc>())
    Tokens = {Named.isValid() ? Named : Array.getLBracketLoc(),
              Array.getRBracketLoc()};
  else if (auto Pointer = Type.getAs<PointerTypeLoc>();
           Pointer && !Pointer.getPointeeLoc().getAs<ParenTypeLoc>())
    Tokens = {Pointer.getStarLoc(),
              Named.isValid() ? Named : Pointer.getStarLoc()};
  std::optional<Span> Range =
      Tokens.isValid() ? Source.span(Tokens) : std::nullopt;
  if (!Range || Named.isMacroID() || Source.holdsDirective(*Range))
    return std::nullopt;
  bool Spaced = llvm::isSpace(Source.contents(Range->File)[Range->Begin - 1]);
  Text Declarator = Spaced ? "(&" : " (&";
  if (Named.isValid())
    Declarator += Source.extent(Named);
  return Edit{*Range, Declarator + (")[" + Length + "]").str()};
}

std::optional<Reason> referToArray(const ParmVarDecl &Parameter,
                                   StringRef Length, const RuleContext &Context,
                                   Edits &Changes) {
  const auto &Function = *cast<FunctionDecl>(Parameter.getDeclContext());
  const Body &Code = Context.Code.Others.of(Function);
  const SourceText &Source = Code.Source;
  std::string Named = "'" + Parameter.getNameAsString() + "'";
  // An array decays wherever the pointer was only read.
  for (const Expr *Use : Code.references(&Parameter))
    if (const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Code.parent(Use));
        !Cast || Cast->getCastKind() != CK_LValueToRValue || Code.inLambda(Use))
      return Source.reason(Use->getExprLoc(),
                           Named + " is needed as a pointer here");
  OwnMemory Own{Code};
  if (auto Why = unseenMention({Context, Own, &Parameter, {}}, Parameter))
    return Why;
  const FunctionDecl &Written = writtenFunction(Function);
  for (const FunctionDecl *Each : Written.redecls()) {
    std::optional<Edit> Change;
    if (Each->getNumParams() == Function.getNumParams() && !Each->isExternC())
      Change = redeclare(*Each->getParamDecl(Parameter.getFunctionScopeIndex()),
                         Length, Source);
    if (!Change)
      return Source.reason(Each->getLocation(),
                           Named + " cannot be declared as an array here");
    Changes.push_back(*Change);
  }
  return std::nullopt;
}

std::optional<Reason> addLengthParameters(const FunctionDecl &Function,
                                          ArrayRef<std::string> Names,
                                          const SourceText &Source,
                                          Edits &Changes) {
  const FunctionDecl &Written = writtenFunction(Function);
  Reason Impossible =
      Source.reason(Written.getLocation(),
                    "its callers' arrays have no one length that it can "
                    "name, and it cannot become a template");
  // Each instance would have its own static variables.
  bool HasStatics = findFirst<DeclStmt>(Function.getBody(), [](auto *Group) {
    return llvm::any_of(writesOf(Group), [](const Write &Each) {
      return !Each.Variable->hasLocalStorage() ||
             Each.Variable->template hasAttr<CUDASharedAttr>();
    });
  });
  if (HasStatics || Written.getParentFunctionOrMethod() ||
      Written.getPreviousDecl() || Written.getMostRecentDecl() != &Written ||
      Written.isOutOfLine() || isOverloaded(Function) ||
      Written.getTemplateSpecializationKind() == TSK_ExplicitSpecialization ||
      findFirst<PredefinedExpr>(Function.getBody()))
    return Impossible;
  std::string List = "int " + llvm::join(Names, ", int ");
  if (const FunctionTemplateDecl *Template =
          Written.getDescribedFunctionTemplate()) {
    const TemplateParameterList &Own = *Template->getTemplateParameters();
    std::optional<Span> Close = Own.getRAngleLoc().isValid()
                                    ? Source.span(Own.getRAngleLoc())
                                    : std::nullopt;
    if (!Close || Own.hasParameterPack() || Source.text(*Close) != ">")
      return Impossible;
    Changes.push_back({*Close, ", " + List + Text(*Close)});
    return std::nullopt;
  }
  // A macro that is empty here is no part of the declaration's range.
  Span Identifier = Source.extent(Written.getLocation());
  const Word &Start = Source.Inactive
                          .wordsUpTo(Source.locate(Written.getLocation()),
                                     /*IsParameter=*/false)
                          .front();
  const Span First{Start.Where.File, Start.Where.Offset,
                   unsigned(Start.Where.Offset + Start.Spelling.size())};
  if (Written.getLocation().isMacroID() ||
      Source.holdsDirective({First.File, First.Begin, Identifier.End}) ||
      First.Begin > Source.extent(Written.getBeginLoc()).Begin)
    return Impossible;
  std::string Break =
      Source.startsLine(First)
          ? "\n" + Source.indentation(First.File, First.Begin).str()
          : " ";
  Changes.push_back({First, "template <" + List + ">" + Break + Text(First)});
  return std::nullopt;
}

} // namespace cuahead::local
