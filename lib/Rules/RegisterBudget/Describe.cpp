// Finds the kernels that may be given a budget.
#include "Analysis/Callees.h"
#include "Analysis/Constants.h"
#include "Rules/Context.h"
#include "Rules/RegisterBudget/Budget.h"
#include "Rules/RegisterBudget/RegisterBudget.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {
namespace {

/// As Parse/nvcc-dialect.cuh spells `__maxnreg__`.
bool isLimit(const Attr *Given) {
  const auto *Note = dyn_cast<AnnotateAttr>(Given);
  return isa<CUDALaunchBoundsAttr>(Given) ||
         (Note && Note->getAnnotation() == "maxnreg");
}

std::optional<Reason> findOwnLimit(const FunctionDecl &Written,
                                   const SourceText &Source) {
  auto Limits = [](const Word &Token) {
    return llvm::is_contained({"maxnreg", "launch_bounds"},
                              Token.Spelling.trim('_'));
  };
  for (const FunctionDecl *Each : Written.redecls()) {
    Location Where = Source.locate(Each->getLocation());
    if (llvm::any_of(Each->attrs(), isLimit))
      return Reason{Where, "it has bounds of its own"};
    // An attribute may follow the parameters too.
    Words Head = Source.Inactive.codeIn({Where.File, Where.Offset, ~0U})
                     .take_until(isDelimiter);
    for (Words Part : {Source.Inactive.wordsUpTo(Where, false), Head})
      if (llvm::any_of(Part, [&](const Word &Token) {
            return Limits(Token) ||
                   Source.Inactive.macros().mayExpandTo(Token.Spelling, Limits);
          }))
        return Reason{Where, "it may have bounds of its own in another build"};
  }
  if (Source.Inactive.mayDeclare(Written.getNameAsString()))
    return Source.reason(Written.getLocation(),
                         "another build may declare it with bounds of its own");
  return std::nullopt;
}

/// Tells it from the overloads and specialisations before it in its file.
std::string subjectOf(const FunctionDecl &Written, const UnitContext &Context) {
  Location Own = Context.Source.locate(Written.getLocation());
  size_t Earlier =
      llvm::count_if(Context.Declared.Kernels, [&](const FunctionDecl *Other) {
        if (Other->getDeclName() != Written.getDeclName() ||
            !Other->doesThisDeclarationHaveABody() ||
            plainName(*Other) != plainName(Written))
          return false;
        Location Where = Context.Source.locate(Other->getLocation());
        return Where.File == Own.File && Where < Own;
      });
  return Earlier ? "registers " + std::to_string(Earlier + 1) : "registers";
}

/// Why the edit could not be written, or would reach another kernel too.
std::optional<Reason> findObstacle(const FunctionDecl &Written,
                                   const SourceText &Source) {
  auto Because = [&](const Twine &Text) {
    return Source.reason(Written.getLocation(), Text);
  };
  if (std::optional<Reason> Why = findOwnLimit(Written, Source))
    return Why;
  Location Where = Source.locate(Written.getLocation());
  if (Written.getLocation().isMacroID())
    return Because("a macro writes its declaration");
  if (Words Next = Source.Inactive.codeIn({Where.File, Where.Offset + 1, ~0U});
      isKind(Next, 0, tok::r_paren))
    return Because("its name is in parentheses");
  if (Source.Inactive.specifiersMayDiffer(
          Where, /*IsParameter=*/false,
          [](const Word &Token) { return Token.Spelling == "__global__"; }))
    return Because("it may be no kernel in another build");
  if (const FunctionTemplateDecl *Template =
          Written.getDescribedFunctionTemplate())
    for (const FunctionDecl *Each : Template->specializations())
      if (Each->getTemplateSpecializationKind() == TSK_ExplicitSpecialization ||
          llvm::any_of(Each->attrs(), isLimit))
        return Source.reason(Each->getLocation(),
                             "this specialisation would inherit it");
  return std::nullopt;
}

/// Whether another build may compile other code for the function itself.
bool mayDiffer(const Body &Code) {
  const SourceText &Source = Code.Source;
  Span Text = Source.extent(writtenFunction(Code.Function).getSourceRange());
  return Source.mayDiffer(Text) || Source.holdsDirective(Text) ||
         Code.findUnsettled() ||
         findFirst<Expr>(Code.Function.getBody(), [&](const Expr *Value) {
           if (isa<CallExpr, CXXConstructExpr>(Value))
             return Code.mayBindOtherwise(Value);
           const auto *Named = dyn_cast<DeclRefExpr>(Value);
           return Named &&
                  (hasTypeOfBuild(Named, Source) ||
                   (Named->isNonOdrUse() &&
                    certaintyOf(Named, Source) == Certainty::PerBuild));
         });
}

/// A call of what the linker may supply.
const CallExpr *findLinkedCall(const Body &Code) {
  return findFirst<CallExpr>(
      Code.Function.getBody(), [&](const CallExpr *Call) {
        const FunctionDecl *Callee = Call->getDirectCallee();
        const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
        return !Callee || (Method && Method->isVirtual()) ||
               !(Callee->isDefined() || Callee->isImplicit() ||
                 Code.Source.isPlatform(*Callee) ||
                 Callee->hasAttr<CUDAGlobalAttr>());
      });
}

} // namespace

void proposeBudget(RuleContext &Context) {
  if (!Context.Code.Function.hasAttr<CUDAGlobalAttr>())
    return;
  const SourceText &Source = Context.Source;
  const FunctionDecl &Written = writtenFunction(Context.Code.Function);
  Proposal &Offer =
      Context.propose(Written.getLocation(), Written.getLocation(),
                      subjectOf(Written, Context));
  Offer.Headline = "no register budget";
  std::optional<Reason> Why = findObstacle(Written, Source);
  bool CodeMayDiffer = false;
  for (const Body *Each : bodiesReachedFrom(Context.Code)) {
    const CallExpr *Linked = findLinkedCall(*Each);
    CodeMayDiffer = CodeMayDiffer || Linked || mayDiffer(*Each);
    if (Linked && !Why && Context.Declared.Relocatable)
      Why = Source.reason(Linked->getBeginLoc(),
                          "this call may reach a function that is compiled "
                          "apart, with more registers");
  }
  if (Why) {
    // The budget that `fix` wrote must not make its own choice stale.
    Offer.Fingerprint.clear();
    Offer.Content = Refusal{*Why};
    return;
  }
  BudgetDraft Drafted{
      .Identifier = Source.extent({Written.getQualifierLoc()
                                       ? Written.getQualifierLoc().getBeginLoc()
                                       : Written.getLocation(),
                                   Written.getLocation()}),
      .Unqualified = Name(Written.getNameAsString()),
      .HasMaxnreg =
          Source.Context.Idents.get("__maxnreg__").hasMacroDefinition(),
      .IsTemplate = Written.isTemplated(),
      .CodeMayDiffer = CodeMayDiffer};
  Offer.Fingerprint =
      fingerprint(Source, Source.extent(Written.getSourceRange()));
  Offer.Content = Draft::of(Drafted);
}

bool mergeBudgets(Draft &Into, const Draft &From) {
  auto Kept = Into.as<BudgetDraft>(), Other = From.as<BudgetDraft>();
  Kept.HasMaxnreg &= Other.HasMaxnreg;
  Kept.CodeMayDiffer |= Other.CodeMayDiffer;
  Into = Draft::of(Kept);
  return true;
}

} // namespace cuahead
