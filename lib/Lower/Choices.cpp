// Names whose scope or template arguments choose among several objects, as in
// `stage<SLOT>` or `Pool<real>::buffer`.
#include "Analysis/Constants.h"
#include "Analysis/Syntax.h"
#include "Lower/Lowering.h"

using namespace clang;

namespace cuahead {

static bool mayStandFor(const VarDecl &Named, const VarDecl &Other) {
  return !declaresSameEntity(&Named, &Other) &&
         (Named.isStaticLocal() ? Other.getLocation() == Named.getLocation()
                                : !Other.isStaticLocal());
}

/// Of a conversion to one of several bases, which the text names.
static Certainty certaintyOfBase(const Expr *Value, const SourceText &Source) {
  const auto *Member = dyn_cast<MemberExpr>(Value);
  const auto *Cast = dyn_cast<ExplicitCastExpr>(Value);
  const Expr *Object = Member && Member->hasQualifier() ? Member->getBase()
                       : Cast                           ? Cast->getSubExpr()
                                                        : nullptr;
  const CXXRecordDecl *Class = Object ? Object->IgnoreParenImpCasts()
                                            ->getType()
                                            ->getPointeeOrArrayElementType()
                                            ->getAsCXXRecordDecl()
                                      : nullptr;
  if (!Class || !Class->hasDefinition())
    return Certainty::Fixed;
  unsigned Bases = 0;
  Class->forallBases([&](const CXXRecordDecl *Base) {
    Bases += !Base->field_empty();
    return true;
  });
  if (Bases < 2 || !holdsPointers(Source.Context.getCanonicalTagType(Class)))
    return Certainty::Fixed;
  if (Source.mayDiffer(Source.extent(Value->getSourceRange())))
    return Certainty::PerBuild;
  NestedNameSpecifier Scope = Member ? Member->getQualifier() : std::nullopt;
  if (Cast)
    return certaintyOf(Cast->getTypeAsWritten(), Source);
  return Scope.getKind() == NestedNameSpecifier::Kind::Type
             ? certaintyOf(QualType(Scope.getAsType(), 0), Source)
             : Certainty::Fixed;
}

Register Lowering::widenChoice(const Expr *Value, Register Address) {
  if (Trusted || Address == NoRegister)
    return Address;
  auto Widen = [&](Certainty Holds, llvm::function_ref<void()> Join) {
    // The register may be another expression's too.
    Address = produce(Op::Either, {Address});
    perhapsUnless(Holds, Join);
  };
  auto Add = [&](Register Other) {
    emit(Op::Either, {Address, Other}).Result = Address;
  };
  if (Certainty Holds = certaintyOfBase(Value, Source);
      Holds != Certainty::Fixed)
    Widen(Holds, [&] {
      escape(Address);
      Add(NoRegister);
    });

  const auto *Named = dyn_cast_or_null<VarDecl>(
      isa<DeclRefExpr, MemberExpr>(Value) && Value->isGLValue()
          ? Value->getReferencedDeclOfCallee()
          : nullptr);
  // The proof does not tell shared variables apart.
  if (!Named || !Named->hasGlobalStorage() ||
      Named->hasAttr<CUDASharedAttr>() ||
      (isImmutable(Named->getType(), Source.Context) &&
       !holdsPointers(Named->getType())))
    return Address;
  SmallVector<const VarDecl *> Others;
  for (const auto &[Spelling, Each] : llvm::make_range(
           Builder.GlobalsNamed.equal_range(Name(Named->getNameAsString()))))
    if (mayStandFor(*Named, *Each))
      Others.push_back(Each);
  if (Others.empty())
    return Address;
  if (Certainty Holds = Named->isStaticLocal() ? Certainty::PerInstance
                                               : certaintyOf(Value, Source);
      Holds != Certainty::Fixed)
    Widen(Holds, [&] {
      for (const VarDecl *Each : Others)
        Add(variableAddress(*Each));
    });
  return Address;
}

} // namespace cuahead
