//   __global__ void scale(float *in)
// becomes
//   __global__ void scale(const float *__restrict__ in)
#include "Analysis/Induction.h"
#include "Analysis/Pointer.h"
#include "Analysis/TypeQuery.h"
#include "Analysis/Use.h"
#include "Rules/Context.h"
#include "Rules/Restrict/Constness.h"
#include "Rules/Restrict/Qualifiers.h"
#include "Rules/Restrict/Restrict.h"

using namespace clang;

namespace cuahead {

static bool isDataPointer(QualType Type) {
  return Type->isPointerType() && !Type->isFunctionPointerType();
}

/// Empty if the parameter has it already; nothing if a macro is in the way.
static std::optional<Edits> addRestrict(const SourceText &Source,
                                        const ParmVarDecl &Parameter) {
  if (Parameter.getType().isRestrictQualified())
    return Edits();
  TypeLoc Type = Parameter.getTypeSourceInfo()->getTypeLoc();
  if (auto Decayed = Type.getAs<DecayedTypeLoc>())
    Type = Decayed.getOriginalLoc();
  auto Array = Type.getAs<ArrayTypeLoc>();
  if (!Array && Parameter.getOriginalType()->isArrayType())
    return std::nullopt;

  std::optional<Span> Name;
  if (Parameter.getIdentifier()) {
    if (Parameter.getLocation().isMacroID())
      return std::nullopt;
    Name = Source.span(Parameter.getLocation());
  }
  if (Array) {
    std::optional<Span> Brackets = Source.span(Array.getBracketsRange());
    if (!Brackets)
      return std::nullopt;
    Text Pointer = "*__restrict__";
    if (Name) {
      Pointer += " " + Text(*Name);
      Brackets->Begin = Name->Begin;
    }
    bool Nested = !Array.getElementLoc().getAs<ArrayTypeLoc>().isNull();
    return Edits{{*Brackets, Nested ? "(" + Pointer + ")" : Pointer}};
  }
  if (Name)
    return Edits{{*Name, "__restrict__ " + Text(*Name)}};
  auto Pointer = Type.getUnqualifiedLoc().getAs<PointerTypeLoc>();
  if (!Pointer || Pointer.getStarLoc().isMacroID())
    return std::nullopt;
  return Edits{{Source.extent(Pointer.getStarLoc()), "*__restrict__"}};
}

static Qualifiers qualify(const SourceText &Source,
                          const UserDeclarations &Declared,
                          const FunctionDecl &Declaration, unsigned Position,
                          bool Guarded) {
  const ParmVarDecl &Parameter = *Declaration.getParamDecl(Position);
  ConstEdits Const = qualifyDeclaration(Source, Parameter);
  if (Guarded && !Const.Obstacle && !Const.Changes.empty())
    Const.Obstacle = fixedSignature(Source, Declared, Declaration);
  // Restrict on a prototype is only for its reader.
  return {Source.locate(Parameter.getLocation()),
          addRestrict(Source, Parameter).value_or(Edits()), Const.Changes,
          Const.Obstacle};
}

void surveyDeclarations(const UnitContext &Context) {
  const SourceText &Source = Context.Source;
  for (const FunctionDecl *Kernel : Context.Declared.Kernels) {
    const FunctionDecl *Definition = Kernel->getDefinition();
    if (Definition == Kernel || (!Definition && !Kernel->isExternallyVisible()))
      continue;
    Prototype Found{Definition ? Source.locate(Definition->getLocation())
                               : Location()};
    for (auto [Position, Parameter] : llvm::enumerate(Kernel->parameters()))
      if (isDataPointer(Parameter->getType()))
        Found.Parameters[Position] = qualify(Source, Context.Declared, *Kernel,
                                             Position, Context.Guarded);
    Context.remark(*Kernel, Draft::of(Found));
  }
}

/// Restrict is a promise about the variable, not about the value passed in it.
static std::optional<Reason> findMisuse(const RuleContext &Context,
                                        const ParmVarDecl &Parameter) {
  const SourceText &Source = Context.Source;
  const Body &Code = Context.Code;
  if (Parameter.getType()->getPointeeType().isVolatileQualified())
    return Source.reason(Parameter.getLocation(),
                         "it points to volatile memory");
  const Changes &Changed = Code.changesOf(&Parameter);
  if (Changed.OnlyElsewhere)
    return Source.reason(Changed.Escape->getBeginLoc(),
                         "another build or instance may declare the pointer "
                         "otherwise, or bind it to a reference");
  for (const Expr *Named : Code.references(&Parameter))
    if (Use Made = useOf(Named, Code);
        Named == Changed.Escape || Made.Is == Use::Bind ||
        Made.Is == Use::Pass || (Made.Is == Use::Part && !isRead(Named, Code)))
      return Source.reason(Named->getBeginLoc(),
                           "the pointer itself is bound to a reference or has "
                           "its address taken");
  for (const Stmt *Change : Changed.Writes) {
    const auto *Assignment = dyn_cast<BinaryOperator>(Change);
    Place From = Assignment ? placeOfPointer(Assignment->getRHS(), Code.Context)
                            : Place();
    if (isa<Expr, AsmStmt>(Change) && !advanceOf(Change) &&
        (From.BaseIsObject || namedVariable(From.Base) != &Parameter))
      return Source.reason(Change->getBeginLoc(),
                           "it is given another pointer's value");
  }
  return Context.Guarded ? findTypeQuery(Parameter, Source) : std::nullopt;
}

/// nvcc's host stubs of a template and of its explicit specialisations must
/// agree on restrict.
static const FunctionDecl *findSpecialisation(const FunctionDecl &Kernel) {
  if (const FunctionTemplateDecl *Template = Kernel.getPrimaryTemplate())
    for (const FunctionDecl *Instance : Template->specializations())
      if (Instance->getTemplateSpecializationKind() ==
          TSK_ExplicitSpecialization)
        return Instance;
  return nullptr;
}

/// Whether a macro between the parameter and the one before it is a qualifier
/// in another build.
static bool mayBeQualified(const SourceText &Source,
                           const ParmVarDecl &Parameter) {
  const auto &Owner = *cast<FunctionDecl>(Parameter.getDeclContext());
  unsigned Position = Parameter.getFunctionScopeIndex();
  SourceLocation From = Position ? Owner.getParamDecl(Position - 1)->getEndLoc()
                                 : Owner.getLocation();
  const Macros &Defined = Source.Inactive.macros();
  return llvm::any_of(
      Source.words(Source.extent({From, Parameter.getLocation()})),
      [&](StringRef Macro) {
        return Defined.isDefined(Macro) && Defined.mayDiffer(Macro) &&
               Defined.mayExpandTo(Macro, [](const Word &Token) {
                 return llvm::is_contained(
                     {"const", "volatile", "__restrict", "__restrict__"},
                     Token.Spelling);
               });
      });
}

static std::optional<Reason> whyNotRestrict(const RuleContext &Context,
                                            const ParmVarDecl &Spelled,
                                            const ParmVarDecl &Parameter) {
  const SourceText &Source = Context.Source;
  if (!Spelled.getType()->isPointerType())
    return Source.reason(Spelled.getLocation(),
                         "its type is a template's parameter");
  if (!addRestrict(Source, Spelled))
    return Source.reason(Spelled.getLocation(),
                         "it is declared through a macro or an array typedef");
  if (mayBeQualified(Source, Spelled))
    return Source.reason(Spelled.getLocation(),
                         "a macro chooses its qualifiers for each build");
  if (const FunctionDecl *Special = findSpecialisation(Context.Code.Function);
      Special && Context.Guarded)
    return Source.reason(
        Special->getLocation(),
        "the kernel's template is specialised explicitly, and nvcc's host code "
        "compiles only if both have the same qualifiers");
  return findMisuse(Context, Parameter);
}

static ParameterDraft draftFor(const RuleContext &Context, unsigned Position) {
  const SourceText &Source = Context.Source;
  const FunctionDecl &Kernel = Context.Code.Function,
                     &Written = writtenFunction(Kernel);
  const ParmVarDecl &Parameter = *Kernel.getParamDecl(Position);
  Qualifiers Own =
      qualify(Source, Context.Declared, Written, Position, Context.Guarded);
  ConstEdits Carried = carryConst(Context, Parameter);
  if (!Own.Const.empty() &&
      Parameter.getType()->getPointeeType().isConstQualified())
    Carried.Obstacle = {Own.Declaration,
                        "its type is const in an instance of the template"};
  if (!Own.Const.empty() && !Context.Code.InstancesKnown)
    Carried.Obstacle = {Own.Declaration,
                        "another file or build may make an instance that needs "
                        "its present type"};
  llvm::append_range(Own.Const, Carried.Changes);
  Own.Callees = Carried.Callees;
  if (!Own.NoConst)
    Own.NoConst = Carried.Obstacle;
  ParameterDraft Made{Name(Parameter.getName()), Position, {std::move(Own)}};
  for (const FunctionDecl *Other : Written.redecls())
    if (Other != &Written)
      Made.Declarations.push_back(
          qualify(Source, Context.Declared, *Other, Position, Context.Guarded));
  return Made;
}

static void proposeParameters(RuleContext &Context) {
  const FunctionDecl &Kernel = Context.Code.Function;
  for (auto [Position, Spelled] :
       llvm::enumerate(writtenFunction(Kernel).parameters())) {
    if (Spelled->isParameterPack())
      return;
    const ParmVarDecl &Parameter = *Kernel.getParamDecl(Position);
    if (!isDataPointer(Parameter.getType()) || !Parameter.getIdentifier() ||
        Parameter.getType().isRestrictQualified())
      continue;
    Proposal &Offer =
        Context.propose(Spelled->getLocation(), Spelled->getSourceRange(),
                        "parameter " + Parameter.getNameAsString());
    Offer.Headline =
        "'" + Parameter.getNameAsString() + "' not made __restrict__";
    if (std::optional<Reason> Why =
            whyNotRestrict(Context, *Spelled, Parameter))
      Offer.Content = Refusal{*Why};
    else
      Offer.Content = Draft::of(draftFor(Context, Position));
  }
}

void proposeRestrict(RuleContext &Context) {
  if (Context.Code.Function.hasAttr<CUDAGlobalAttr>())
    proposeParameters(Context);
  proposeReadOnlyLoads(Context);
}

} // namespace cuahead
