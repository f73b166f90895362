#include "Rules/Restrict/Constness.h"
#include "Analysis/TypeQuery.h"
#include "Analysis/Use.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

static bool pointsToConst(QualType Type) {
  QualType Target = Type->getPointeeType();
  return !Target.isNull() &&
         (Target.isConstQualified() ||
          (Target->isArrayType() && Target->castAsArrayTypeUnsafe()
                                        ->getElementType()
                                        .isConstQualified()));
}

/// `const` in front must bind to the target: no typedef hides the `*`, and
/// there is no second one.
static ConstEdits qualify(const SourceText &Source, TypeLoc Written,
                          SourceLocation Start) {
  Written = Written.getUnqualifiedLoc();
  if (auto Decayed = Written.getAs<DecayedTypeLoc>())
    Written = Decayed.getOriginalLoc();
  std::optional<Span> First = Source.firstToken(Start);
  if (!Written.getAs<PointerTypeLoc>() && !Written.getAs<ArrayTypeLoc>() &&
      !Written.getAs<LValueReferenceTypeLoc>())
    return {{}, Source.reason(Start, "a typedef hides the pointer")};
  if (Written.getNextTypeLoc()
          .getType()
          ->getBaseElementTypeUnsafe()
          ->isPointerType())
    return {{}, Source.reason(Start, "it points to pointers")};
  if (!First || !Source.span(SourceRange(Start, Written.getEndLoc())))
    return {{}, Source.reason(Start, "its type is written in a macro")};
  return {{{*First, "const " + Text(*First)}}};
}

ConstEdits qualifyDeclaration(const SourceText &Source,
                              const VarDecl &Pointer) {
  if (pointsToConst(Pointer.getType()))
    return {};
  return qualify(Source, Pointer.getTypeSourceInfo()->getTypeLoc(),
                 Pointer.getTypeSpecStartLoc());
}

std::optional<Reason> fixedSignature(const SourceText &Source,
                                     const UserDeclarations &Declared,
                                     const FunctionDecl &Written) {
  auto Because = [&](SourceLocation Place, StringRef Cause) {
    return Source.reason(Place, "'" + plainName(Written) + "' " + Cause);
  };
  if (!Written.getDeclContext()
           ->getRedeclContext()
           ->lookup(Written.getDeclName())
           .isSingleResult())
    return Because(Written.getLocation(), "is overloaded");
  if (Written.getIdentifier() && Source.Inactive.mayDeclare(Written.getName()))
    return Because(Written.getLocation(),
                   "may be declared again in an inactive #if branch");
  if (Written.isFunctionTemplateSpecialization())
    return Because(Written.getLocation(), "specialises a template");
  if (const FunctionTemplateDecl *Template =
          Written.getDescribedFunctionTemplate())
    for (const FunctionDecl *Instance : Template->specializations())
      if (Instance->getTemplateSpecializationKind() > TSK_ImplicitInstantiation)
        return Because(Instance->getPointOfInstantiation().isValid()
                           ? Instance->getPointOfInstantiation()
                           : Instance->getLocation(),
                       "is instantiated or specialised explicitly");
  auto Taken = Declared.TypedAddresses.find(Written.getCanonicalDecl());
  if (Taken != Declared.TypedAddresses.end())
    return Because(Taken->second, "is used as a pointer of its present type");
  return std::nullopt;
}

namespace {

class Carrier {
public:
  explicit Carrier(const RuleContext &Context)
      : Context(Context), Source(Context.Source) {}

  void followVariable(const VarDecl &Variable, const Body &Code) {
    if (!Seen.insert(&Variable).second)
      return;
    if (Context.Guarded)
      add({{}, findTypeQuery(Variable, Source)});
    // The operators of a user's class may need an object that is not const.
    const CXXRecordDecl *Class = Variable.getType()
                                     .getNonReferenceType()
                                     ->getPointeeOrArrayElementType()
                                     ->getBaseElementTypeUnsafe()
                                     ->getAsCXXRecordDecl();
    if (llvm::any_of(Code.uncompiledMentionsOf(&Variable),
                     [&](const Mention &Named) {
                       return !Named.Harmless || Named.Casts ||
                              (Class && !Source.isPlatform(*Class));
                     }))
      return stop(Variable.getLocation());
    std::optional<Expressions> Values = Variable.getType()->isReferenceType()
                                            ? Code.references(&Variable)
                                            : valuesOf(&Variable, Code);
    if (!Values)
      return stop(Variable.getLocation());
    for (const Expr *Value : *Values)
      follow(Value, Code);
  }

  ConstEdits Result;

private:
  void add(ConstEdits More) {
    llvm::append_range(Result.Changes, More.Changes);
    if (!Result.Obstacle)
      Result.Obstacle = More.Obstacle;
  }
  void stop(SourceLocation Place) {
    add({{}, Source.reason(Place, "this use needs its present type")});
  }

  void flowInto(const VarDecl &Local, const Expr *Value, const Body &Code) {
    bool Deduced = Local.getType()->getContainedAutoType();
    if (Seen.contains(&Local) || (pointsToConst(Local.getType()) && !Deduced))
      return;
    const DeclStmt *Group = Code.declaration(&Local);
    if (!Group || !Group->isSingleDecl() || !Local.hasLocalStorage() ||
        Local.isImplicit() || isa<DecompositionDecl>(Local) ||
        (Deduced && Code.parent(Value) != Group))
      return stop(Value->getBeginLoc());
    if (!Deduced)
      add(qualifyDeclaration(Source, Local));
    followVariable(Local, Code);
  }

  /// Other files could declare a function that they can link to.
  void flowInto(const Use &Passed, const Expr *Argument, const Body &Code) {
    const FunctionDecl *Callee =
        Passed.Callee ? Passed.Callee->getDefinition() : nullptr;
    if (!Callee || !Callee->getBody() || Source.isSystem(*Callee) ||
        isa<CXXMethodDecl>(Callee) || isa<CXXOperatorCallExpr>(Passed.Call) ||
        Callee->isTemplateInstantiation() ||
        Callee->hasAttr<CUDAGlobalAttr>() ||
        Code.isOpen(Passed.Call, *Callee) ||
        Source.Inactive.mayTakeAddressOf(Callee->getNameAsString()) ||
        (Callee->isExternallyVisible() && !Callee->isInlined() &&
         (runsOnHost(*Callee) || Context.Declared.Relocatable)))
      return stop(Argument->getBeginLoc());
    if (std::optional<Reason> Why =
            fixedSignature(Source, Context.Declared, *Callee))
      return add({{}, Context.Guarded ? Why : std::nullopt});
    for (const FunctionDecl *Declaration : Callee->redecls()) {
      if (Source.locate(Declaration->getLocation()).File !=
          Source.locate(Callee->getLocation()).File)
        return stop(Argument->getBeginLoc());
      add(qualifyDeclaration(Source,
                             *Declaration->getParamDecl(*Passed.Position)));
    }
    Result.Callees.emplace(Callee->getNameAsString());
    followVariable(*Callee->getParamDecl(*Passed.Position),
                   Code.Others.of(*Callee));
  }

  void followPart(const Expr *Part, const Body &Code) {
    if (isa<CastExpr>(Part) &&
        (Part->isGLValue() ? Part->getType().isConstQualified()
                           : pointsToConst(Part->getType())))
      return;
    if (isa<CXXConstCastExpr, CXXFunctionalCastExpr>(Part))
      return stop(Part->getBeginLoc());
    if (const auto *Written = dyn_cast<ExplicitCastExpr>(Part)) {
      TypeLoc Spelled = Written->getTypeInfoAsWritten()->getTypeLoc();
      add(qualify(Source, Spelled, Spelled.getBeginLoc()));
    }
    follow(Part, Code);
  }

  /// `Value` is the pointer or, if it is a glvalue, an object that it points
  /// to.
  void follow(const Expr *Value, const Body &Code) {
    if (Result.Obstacle)
      return;
    Use Made = useOf(Value, Code);
    const auto *Cast = dyn_cast_or_null<CastExpr>(Code.parent(Value));
    if (Made.Is == Use::Part)
      followPart(Made.Next, Code);
    else if (Made.Is == Use::Bind)
      flowInto(*Made.Variable, Value, Code);
    else if (Made.Is == Use::Pass)
      flowInto(Made, Value, Code);
    else if (!llvm::is_contained(
                 {Use::Ignored, Use::Read, Use::Compare, Use::Capture},
                 Made.Is) &&
             !(Cast && Cast->getCastKind() == CK_PointerToIntegral))
      stop(Value->getBeginLoc());
  }

  const RuleContext &Context;
  const SourceText &Source;
  llvm::DenseSet<const VarDecl *> Seen;
};

} // namespace

ConstEdits carryConst(const RuleContext &Context,
                      const ParmVarDecl &Parameter) {
  if (pointsToConst(Parameter.getType()))
    return {};
  Carrier Carried(Context);
  Carried.followVariable(Parameter, Context.Code);
  return std::move(Carried.Result);
}

} // namespace cuahead
