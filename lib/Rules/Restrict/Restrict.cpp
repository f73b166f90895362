//   __global__ void scale(float *in)
// becomes
//   __global__ void scale(const float *__restrict__ in)
#include "Analysis/VariableUses.h"
#include "Rules/Restrict/Constness.h"
#include "Rules/Restrict/Qualifiers.h"
#include "Rules/Rules.h"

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
    std::string Pointer = "*__restrict__";
    if (Name) {
      Pointer += " " + Parameter.getNameAsString();
      Brackets->Begin = Name->Begin;
    }
    bool Nested = !Array.getElementLoc().getAs<ArrayTypeLoc>().isNull();
    return Edits{{*Brackets, Nested ? "(" + Pointer + ")" : Pointer}};
  }
  if (Name)
    return Edits{{*Name, "__restrict__ " + Parameter.getNameAsString()}};
  auto Pointer = Type.getUnqualifiedLoc().getAs<PointerTypeLoc>();
  if (!Pointer || Pointer.getStarLoc().isMacroID())
    return std::nullopt;
  return Edits{{Source.extent(Pointer.getStarLoc()), "*__restrict__"}};
}

static Qualifiers qualify(const SourceText &Source,
                          const UserDeclarations &Declared,
                          const FunctionDecl &Declaration, unsigned Position) {
  const ParmVarDecl &Parameter = *Declaration.getParamDecl(Position);
  ConstEdits Const = qualifyDeclaration(Source, Parameter);
  if (!Const.Obstacle && !Const.Changes.empty())
    Const.Obstacle = fixedSignature(Source, Declared, Declaration);
  // Restrict on a prototype is only for its reader.
  return {Source.locate(Parameter.getLocation()),
          addRestrict(Source, Parameter).value_or(Edits()), Const.Changes,
          Const.Obstacle};
}

std::vector<Redeclaration>
findRedeclarations(const SourceText &Source, const UserDeclarations &Declared) {
  std::vector<Redeclaration> Found;
  for (const FunctionDecl *Kernel : Declared.Kernels)
    if (!Kernel->isDefined() && Kernel->isExternallyVisible())
      for (auto [Position, Parameter] : llvm::enumerate(Kernel->parameters()))
        if (isDataPointer(Parameter->getType()))
          Found.push_back({linkageSymbol(*Kernel),
                           static_cast<unsigned>(Position),
                           qualify(Source, Declared, *Kernel, Position)});
  return Found;
}

/// Restrict is a promise about the variable, not about the value passed in it.
static std::optional<Reason> findMisuse(const RuleContext &Context,
                                        const VariableUses &Uses,
                                        const ParmVarDecl &Parameter) {
  const SourceText &Source = Context.Source;
  if (Parameter.getType()->getPointeeType().isVolatileQualified())
    return Source.reason(Parameter.getLocation(),
                         "it points to volatile memory");
  for (const DeclRefExpr *Mention : Uses[&Parameter].Mentions) {
    const Stmt *User = Context.parent(Mention);
    const auto *Cast = dyn_cast<ImplicitCastExpr>(User);
    const auto *Assignment = dyn_cast<BinaryOperator>(User);
    if (Assignment && Assignment->getOpcode() == BO_Assign) {
      if (findFirst<Expr>(Assignment->getRHS(),
                          [&](const Expr *Part) {
                            return holdsPointers(Part->getType()) &&
                                   (isa<CallExpr>(Part) ||
                                    (Part->isGLValue() &&
                                     namedVariable(Part) != &Parameter));
                          }) ||
          !llvm::is_contained(namedVariables(Assignment->getRHS()), &Parameter))
        return Source.reason(User->getBeginLoc(),
                             "it is given another pointer's value");
    } else if (!(Cast && Cast->getCastKind() == CK_LValueToRValue) &&
               !assignedBy(User) &&
               !isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(User) &&
               !isDiscarded(Mention, Context.Parents) &&
               !(isa<ConditionalOperator>(User) &&
                 isOnlyRead(Mention, Context.Parents)) &&
               !(isa<ArraySubscriptExpr, BinaryOperator>(User) &&
                 cast<Expr>(User)->isTypeDependent())) {
      return Source.reason(Mention->getLocation(),
                           "the pointer itself is bound to a reference or has "
                           "its address taken");
    }
  }
  return findTypeQuery(Source, Parameter);
}

void proposeRestrict(const RuleContext &Context, Proposals &Found) {
  const FunctionDecl &Kernel = Context.Function,
                     &Written = writtenFunction(Kernel);
  if (!Kernel.hasAttr<CUDAGlobalAttr>())
    return;
  const SourceText &Source = Context.Source;
  VariableUses Uses(Kernel, Context.Parents);
  for (auto [Position, Spelled] : llvm::enumerate(Written.parameters())) {
    if (Spelled->isParameterPack())
      return;
    const ParmVarDecl &Parameter = *Kernel.getParamDecl(Position);
    if (!isDataPointer(Parameter.getType()) || !Parameter.getIdentifier() ||
        Parameter.getType().isRestrictQualified())
      continue;
    Proposal &Offer = Found.emplace_back(Context.propose(
        Rule::Restrict, Spelled->getLocation(), Spelled->getSourceRange(),
        "parameter " + Parameter.getNameAsString()));
    Offer.Message = "'" + Parameter.getNameAsString() + "'";
    Offer.Position = Position;
    if (Written.isExternallyVisible())
      Offer.KernelSymbol = linkageSymbol(Written);
    Offer.Claims = {{ClaimKind::Unaliased, Offer.FunctionWhere, Offer.Where}};
    if (!Spelled->getType()->isPointerType())
      Offer.Refusal = {Offer.Where, "its type is a template's parameter"};
    else if (!addRestrict(Source, *Spelled))
      Offer.Refusal = {Offer.Where,
                       "it is declared through a macro or an array typedef"};
    else
      Offer.Refusal = findMisuse(Context, Uses, Parameter);
    if (Offer.Refusal)
      continue;

    Qualifiers Own = qualify(Source, Context.Declared, Written, Position);
    ConstEdits Carried = carryConst(Source, Context.Declared, Parameter);
    if (!Own.Const.empty() &&
        Parameter.getType()->getPointeeType().isConstQualified())
      Carried.Obstacle = {Offer.Where,
                          "its type is const in an instance of the template"};
    llvm::append_range(Own.Const, Carried.Changes);
    if (!Own.NoConst)
      Own.NoConst = Carried.Obstacle;
    Offer.Declarations.push_back(std::move(Own));
    for (const FunctionDecl *Other : Written.redecls())
      if (Other != &Written)
        Offer.Declarations.push_back(
            qualify(Source, Context.Declared, *Other, Position));
  }
}

} // namespace cuahead
