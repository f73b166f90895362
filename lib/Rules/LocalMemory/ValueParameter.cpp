// A struct that a helper only reads need not be copied for it, if the argument
// stays as it is until the helper returns.
//
//   float pick(List list, int j)       float pick(const List &list, int j)

#include "Analysis/Callees.h"
#include "Analysis/Constants.h"
#include "Rules/LocalMemory/Lenders.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead::local {

static constexpr int64_t SmallStructBytes = 32;

/// Whether no callee can change the object while the call runs.
static bool staysDuringCall(const Expr *Object, const Body &Caller) {
  const Expr *Whole = wholeObject(Object);
  if (Whole->isPRValue())
    return isAlwaysTemporary(Whole, Caller);
  const VarDecl *Variable = namedVariable(Whole);
  if (!Variable || Caller.Source.hasAlternative(*Variable) ||
      Caller.contested().contains(Variable))
    return false;
  if (isInConstantMemory(Whole, Caller.Source))
    return !runsOnHost(Caller.Function);
  if (Variable->getDeclContext() != &Caller.Function ||
      !Variable->hasLocalStorage() || Variable->hasAttr<CUDASharedAttr>() ||
      Variable->getType()->isReferenceType())
    return false;
  return (Caller.isPlain(Variable) && !Caller.changesOf(Variable).Captured) ||
         (!flowOf(*Variable, Caller).Write &&
          Caller.uncompiledMentionsOf(Variable).empty());
}

static std::optional<Reason> checkArgument(const CallSite &Site,
                                           unsigned Position, bool CalleeWrites,
                                           Bodies &Others) {
  const Body &Caller = Others.of(*Site.Within);
  const Expr *Given = Site.argument(Position);
  auto Because = [&](const Twine &Text) {
    return Caller.Source.reason(Site.Call->getBeginLoc(), Text);
  };
  const auto *Copy = dyn_cast<CXXConstructExpr>(bare(Given));
  if (!Copy || !Copy->getConstructor()->isCopyOrMoveConstructor())
    return !isa<CXXDefaultArgExpr>(Given) &&
                   isAlwaysTemporary(Given->IgnoreParenImpCasts(), Caller)
               ? std::nullopt
               : std::optional(Because("this call may pass another object in "
                                       "another build or instance"));
  const Expr *Object = Copy->getArg(0)->IgnoreParenImpCasts();
  if (!Copy->getConstructor()->isTrivial() || Caller.mayBePacked(Object) ||
      Object->getType().isVolatileQualified() ||
      Caller.Context.getTypeAlign(Object->getType()) <
          Caller.Context.getTypeAlign(Given->getType()))
    return Because("this call passes what a reference cannot stand for");
  if (CalleeWrites && !staysDuringCall(Object, Caller))
    return Because("what this call passes may change before the call returns");
  for (const Stmt *Other : Site.Call->children())
    if (Other != Given &&
        (interfere(Object, cast<Expr>(Other), Caller) ||
         (mayChangeMemory(Other, Caller) && !staysDuringCall(Object, Caller))))
      return Because("another argument of this call may change it");
  return std::nullopt;
}

static bool redeclare(const ParmVarDecl &Parameter, const SourceText &Source,
                      Edits &Changes) {
  std::optional<Span> First = Source.firstToken(Parameter.getBeginLoc());
  std::optional<Span> Last =
      Source.span(Parameter.getIdentifier() ? Parameter.getLocation()
                                            : Parameter.getEndLoc());
  if (!First || !Last || Source.isSystem(Parameter) || Parameter.hasAttrs() ||
      Parameter.isParameterPack() || Parameter.hasDefaultArg() ||
      Parameter.getStorageClass() != SC_None)
    return false;
  Text Qualifier = Parameter.getType().isLocalConstQualified() ? "" : "const ";
  Text Reference =
      Parameter.getIdentifier() ? "&" + Text(*Last) : Text(*Last) + " &";
  if (First == Last) {
    Changes.push_back({*Last, Qualifier + Reference});
    return true;
  }
  if (!Parameter.getType().isLocalConstQualified())
    Changes.push_back({*First, Qualifier + *First});
  Changes.push_back({*Last, Reference});
  return true;
}

std::optional<Remedy> referToArgument(const Suspect &Found) {
  const auto *Parameter = dyn_cast<ParmVarDecl>(&Found.Variable);
  const Body &Code = Found.Code;
  const FunctionDecl &Function = Code.Function;
  QualType Type = Found.Variable.getType();
  // Selects suit a small one better, since it stays in registers.
  if (!Parameter || Function.hasAttr<CUDAGlobalAttr>() ||
      !Type->isRecordType() || sizeOf(Type, Code.Context) <= SmallStructBytes ||
      Found.Uses.Write)
    return std::nullopt;
  if (std::optional<Reason> Why = whyNotConst(Found))
    return *Why;
  if (!isPlainData(Type) || !isImmutable(Type.withConst(), Code.Context) ||
      !hasFixedLayout(Code.references(Parameter).empty()
                          ? nullptr
                          : Code.references(Parameter).front(),
                      Code))
    return Found.reason(
        "its type is not plain data in every build and instance");
  if (Found.Uses.AddressCompared)
    return Found.reason(Found.Uses.AddressCompared, "its address is compared");
  if (Code.changesOf(Parameter).Captured)
    return Found.reason("a lambda captures it");
  if (std::optional<Reason> Why = findUncheckedUse(Code, Found.Context))
    return *Why;

  const unsigned Position = Parameter->getFunctionScopeIndex();
  Remedy Result;
  for (const FunctionDecl *Each : writtenFunction(Function).redecls())
    if (Each->getNumParams() != Function.getNumParams() || Each->isExternC() ||
        !redeclare(*Each->getParamDecl(Position), Found.Source, Result.Changes))
      return Found.Source.reason(Each->getLocation(),
                                 "it cannot be declared as a reference here");
  bool Writes = mayChangeMemory(Function.getBody(), Code);
  for (const CallSite &Site : Found.Context.Called.of(Function).Sites)
    if (auto Why = checkArgument(Site, Position, Writes, Code.Others))
      return *Why;
  Result.Message = "pass '" + Parameter->getNameAsString() +
                   "' by reference, so that calls do not copy it";
  Result.Callees = {asChecked(Function, Found.Context, /*ChangesSymbol=*/true)};
  return Result;
}

} // namespace cuahead::local
