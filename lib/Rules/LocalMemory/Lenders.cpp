#include "Rules/LocalMemory/Lenders.h"
#include "Analysis/Namings.h"
#include "Analysis/Pointer.h"
#include "Rules/Merge.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuahead::local {

bool pointsToOneObject(const ParmVarDecl &Pointer, const Body &Code) {
  return Pointer.getType()->getPointeeType()->isRecordType() &&
         llvm::any_of(Code.references(&Pointer), [&](const Expr *Named) {
           return isa_and_nonnull<MemberExpr>(Code.parent(Code.parent(Named)));
         });
}

bool isAlwaysTemporary(const Expr *Value, const Body &Code) {
  return Value->isPRValue() &&
         (isa<CXXTemporaryObjectExpr, CXXFunctionalCastExpr, InitListExpr>(
              Value) ||
          ((Code.InstancesKnown || !Code.Function.isTemplateInstantiation()) &&
           !findFirst<CallExpr>(Value, [&](const CallExpr *Call) {
             return Code.mayBindOtherwise(Call);
           })));
}

CheckedCallee asChecked(const FunctionDecl &Definition,
                        const RuleContext &Context, bool ChangesSymbol) {
  const FunctionDecl &Written = writtenFunction(Definition);

  bool OnHost = runsOnHost(Definition);
  bool EachUnitDefines =
      !Definition.isExternallyVisible() || Written.isInlined() ||
      Definition.getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
  return {Name(plainName(Written)),
          Context.Source.locate(Written.getLocation()),
          !EachUnitDefines &&
              (Context.Declared.Relocatable || (OnHost && ChangesSymbol)),
          OnHost, namingKeysOf(Definition, Context.Source)};
}

std::optional<Reason> findUncheckedUse(const Body &Callee,
                                       const RuleContext &Context) {
  const FunctionDecl &Function = Callee.Function;
  const SourceText &Source = Callee.Source;
  auto Because = [&](const Twine &Text) {
    return Source.reason(Function.getLocation(),
                         "'" + Function.getNameAsString() + "' " + Text);
  };
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(Function) ||
      (Method && Method->isVirtual()) || Function.hasAttr<CUDAGlobalAttr>() ||
      Function.hasCXXExplicitFunctionObjectParameter() ||
      !runsOnDevice(Function))
    return Because("may be given any memory");
  if (Source.hasAlternative(writtenFunction(Function)) ||
      Source.Inactive.mayDeclare(Function.getNameAsString()))
    return Because("may be declared otherwise in another build");
  if (std::optional<Reason> Why = Callee.findUnsettled())
    return Why;
  const Calls &Seen = Context.Called.of(Function);
  if (Seen.Other)
    return Seen.Other;
  for (const CallSite &Site : Seen.Sites) {
    const Body &Caller = Callee.Others.of(*Site.Within);
    Span Written = Source.extent(Site.Call->getSourceRange());
    if (std::optional<Reason> Why = Caller.findUnsettled())
      return Why;
    if (Source.holdsDirective(Written) || Caller.mayBindOtherwise(Site.Call) ||
        Caller.mayNameOtherVariable(Site.Call) ||
        !Source.Inactive.fragmentsIn(Written).empty())
      return Source.reason(Site.Call->getBeginLoc(),
                           "this call may differ in another build or instance");
    // An operator has no name to be found by.
    if (!Function.getIdentifier())
      for (const VarDecl *Object : namedVariables(Site.argument({})))
        if (Mentions Others = Caller.uncompiledMentionsOf(Object);
            !Others.empty())
          return Reason{Others.front().Where,
                        "'" + Object->getNameAsString() +
                            "' is used in code that is not compiled"};
  }
  return std::nullopt;
}

namespace {

class Survey {
public:
  explicit Survey(const RuleContext &Context) : Context(Context) {}

  void checkCallers(const Body &Callee, const ParmVarDecl *Parameter,
                    bool AsElements);
  Lenders Found;

private:
  bool lendsElements(const Expr *Pointer, const Body &Caller);
  bool lendsPointee(const Expr *Pointer, const Body &Caller);
  bool lendsObject(const Expr *Object, const Body &Caller);
  bool lendsVariable(const VarDecl &Variable, const Body &Caller);

  const RuleContext &Context;
  std::set<std::pair<SourceLocation, int>> Seen;
  /// The call that is being followed could gain from an edit to its callee.
  bool Wants = true;
};

void Survey::checkCallers(const Body &Callee, const ParmVarDecl *Parameter,
                          bool AsElements) {
  const FunctionDecl &Function = Callee.Function;
  std::optional<unsigned> Position;
  if (Parameter)
    Position = Parameter->getFunctionScopeIndex();
  if (!Seen.emplace(writtenFunction(Function).getLocation(),
                    Position.value_or(-1))
           .second)
    return;
  if (runsOnDevice(Function))
    mergeCallees(Found.Callees, asChecked(Function, Context, AsElements));
  keepFirst(Found.Objection, findUncheckedUse(Callee, Context));
  for (const CallSite &Site : Context.Called.of(Function).Sites) {
    const Body &Caller = Callee.Others.of(*Site.Within);
    // A pack may be shorter in this instance.
    if (Position && *Position >= Site.Call->getDirectCallee()->getNumParams())
      continue;
    const Expr *Given = Site.argument(Position);
    // The caller has its own edit for such a call.
    llvm::SaveAndRestore Unwanted(
        Wants, Wants && !asWrappedElement(Site.Call, Caller));
    if (!(AsElements ? lendsElements(Given, Caller)
          : Given->isPRValue() && Given->getType()->isPointerType()
              ? lendsPointee(Given, Caller)
              : lendsObject(Given, Caller)))
      keepFirst(Found.Objection,
                {Caller.Source.reason(
                    Site.Call->getBeginLoc(),
                    "this call gives '" + Function.getNameAsString() + "' " +
                        (AsElements ? "what may not be a whole local array"
                                    : "what may not be a local variable"))});
  }
}

/// The parameter of `Caller` whose value the pointer has, if there is one.
const ParmVarDecl *handedOn(const Expr *Pointer, const Body &Caller) {
  const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(namedVariable(Pointer));
  return Parameter && Parameter->getDeclContext() == &Caller.Function &&
                 !Caller.Function.hasAttr<CUDAGlobalAttr>() &&
                 Parameter->getType()->isPointerType() &&
                 Caller.neverChanges(Parameter)
             ? Parameter
             : nullptr;
}

bool Survey::lendsElements(const Expr *Pointer, const Body &Caller) {
  const Expr *Array = Pointer->IgnoreParenImpCasts();
  QualType Element = Pointer->getType()->getPointeeType();
  if (Element.isNull())
    return false;
  if (const ParmVarDecl *Parameter = handedOn(Array, Caller)) {
    Found.HandedOnBy.insert(Parameter);
    checkCallers(Caller, Parameter, /*AsElements=*/true);
    return Caller.Context.hasSameUnqualifiedType(
        Element, Parameter->getType()->getPointeeType());
  }
  const ArrayType *Type =
      Caller.Context.getAsConstantArrayType(Array->getType());
  if (!Type || !Array->isLValue() ||
      !Caller.Context.hasSameUnqualifiedType(Element, Type->getElementType()))
    return false;
  Found.Arrays.push_back(Array);
  return lendsObject(Array, Caller);
}

/// Whether it is converted to a base class, which is only a part of it.
bool isBase(const Expr *Value) {
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Value->IgnoreParens());
  return Cast && (!Cast->path_empty() || isBase(Cast->getSubExpr()));
}

bool Survey::lendsPointee(const Expr *Pointer, const Body &Caller) {
  Found.Whole &= !isBase(Pointer);
  Pointer = Pointer->IgnoreParenImpCasts();
  if (PointerStep Step = stepBack(Pointer); Step.Is == PointerStep::Address)
    return lendsObject(Step.From, Caller);
  const ParmVarDecl *Parameter = handedOn(Pointer, Caller);
  if (!Parameter &&
      (!isa<CXXThisExpr>(Pointer) || isLambdaCallOperator(&Caller.Function)))
    return false;
  checkCallers(Caller, Parameter, /*AsElements=*/false);
  return true;
}

bool Survey::lendsObject(const Expr *Object, const Body &Caller) {
  Found.Whole &= !isBase(Object);
  Object = Object->IgnoreParenImpCasts();
  // A helper may walk on from one row into the next.
  if (Object->getType()->isArrayType() && !isa<DeclRefExpr, MemberExpr>(Object))
    return false;
  const Expr *Whole = wholeWrapper(Object, Caller);
  if (Caller.mayBePacked(Object) || !hasFixedLayout(Object, Caller) ||
      findFirst<MemberExpr>(Object, [](const MemberExpr *Member) {
        const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
        return Field && Field->getParent()->isUnion();
      }))
    return false;
  Found.Whole &= Whole == Object;
  if (Whole->isPRValue()) {
    Found.Any = true;
    Found.Wanted |= Wants && runsOnDevice(Caller.Function);
    return isAlwaysTemporary(Whole, Caller);
  }
  if (const Expr *Pointer = accessedPointer(Whole))
    return !isa<ArraySubscriptExpr>(Whole) && lendsPointee(Pointer, Caller);
  const VarDecl *Variable = namedVariable(Whole);
  return Variable && lendsVariable(*Variable, Caller);
}

bool Survey::lendsVariable(const VarDecl &Variable, const Body &Caller) {
  const auto *Owner = dyn_cast<FunctionDecl>(Variable.getDeclContext());
  if (!Owner || !Owner->doesThisDeclarationHaveABody() ||
      !Variable.hasLocalStorage() || Variable.hasAttr<CUDASharedAttr>() ||
      Variable.isInitCapture() || Caller.Source.hasAlternative(Variable) ||
      Caller.contested().contains(&Variable))
    return false;
  // A lambda's copy is wherever the lambda is.
  for (const DeclContext *Scope = &Caller.Function; Scope != Owner;
       Scope = Scope->getParent())
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
        Class && !(Class->isLambda() &&
                   llvm::any_of(Class->captures(), [&](const auto &Capture) {
                     return Capture.getCaptureKind() == LCK_ByRef &&
                            Capture.getCapturedVar() == &Variable;
                   })))
      return false;
  const Body &Home = Caller.Others.of(*Owner);
  if (Home.contested().contains(&Variable) || Home.findUnsettled())
    return false;
  if (!Variable.getType()->isReferenceType()) {
    Found.Any = true;
    if (Wants && !Found.Wanted && runsOnDevice(*Owner) &&
        !isGridConstant(Variable) &&
        sizeOf(Variable.getType(), Home.Context) <= MaxRegisterBytes) {
      OwnMemory Own{Home};
      RuleContext Theirs{Context, Home, Context.Called};
      std::optional<Remedy> Shared =
          isa<ParmVarDecl>(Variable) && !Owner->hasAttr<CUDAGlobalAttr>()
              ? std::nullopt
              : shareVariable({Theirs, Own, Variable});
      Found.Wanted = !Shared || Shared->Refusal;
    }
    return true;
  }
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(&Variable)) {
    checkCallers(Home, Parameter, /*AsElements=*/false);
    return true;
  }
  const Expr *Bound = Variable.getInit();
  return Bound && Home.uncompiledIn(Bound).empty() &&
         !namedVariables(Bound).contains(&Variable) && lendsObject(Bound, Home);
}

} // namespace

Lenders findLenders(const ParmVarDecl *Parameter, const RuleContext &Context) {
  Survey Calls(Context);
  Calls.checkCallers(Context.Code, Parameter,
                     Parameter && Parameter->getType()->isPointerType() &&
                         !pointsToOneObject(*Parameter, Context.Code));
  return std::move(Calls.Found);
}

} // namespace cuahead::local
