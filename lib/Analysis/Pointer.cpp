#include "Analysis/Pointer.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cuahead {

/// A conversion to a base class may move the pointer.
static const Expr *withoutImplicitCasts(const Expr *Value) {
  for (;;) {
    Value = cast<Expr>(bare(Value));
    const auto *Cast = dyn_cast<ImplicitCastExpr>(Value);
    if (!Cast || !llvm::is_contained({CK_NoOp, CK_BitCast, CK_LValueToRValue,
                                      CK_ArrayToPointerDecay},
                                     Cast->getCastKind()))
      return Value;
    Value = Cast->getSubExpr();
  }
}

PointerStep stepBack(const Expr *Pointer) {
  Pointer = withoutImplicitCasts(Pointer);
  if (Pointer->getType()->isArrayType())
    return {PointerStep::Array, Pointer, Pointer};
  if (!Pointer->getType()->isPointerType())
    return {PointerStep::Opaque, Pointer};
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Pointer);
      Cast && Cast->isPRValue() &&
      (Cast->getCastKind() == CK_BitCast || Cast->getCastKind() == CK_NoOp))
    return {PointerStep::Cast, Pointer, Cast->getSubExpr()};
  if (const auto *Sum = dyn_cast<BinaryOperator>(Pointer);
      Sum && Sum->isAdditiveOp()) {
    bool OnLeft = Sum->getLHS()->getType()->isPointerType();
    return {PointerStep::Sum, Pointer, OnLeft ? Sum->getLHS() : Sum->getRHS(),
            OnLeft ? Sum->getRHS() : Sum->getLHS(), Sum->getOpcode() == BO_Sub};
  }
  const auto *Unary = dyn_cast<UnaryOperator>(Pointer);
  if (Unary && Unary->getOpcode() == UO_AddrOf)
    return {PointerStep::Address, Pointer, Unary->getSubExpr()->IgnoreParens()};
  bool Steps = Unary && Unary->isIncrementDecrementOp();
  const Expr *Named = Steps ? Unary->getSubExpr()->IgnoreParens() : Pointer;
  const VarDecl *Variable =
      isa<DeclRefExpr>(Named) ? namedVariable(Named) : nullptr;
  return {.Is = !Variable ? PointerStep::Opaque
                : Steps   ? PointerStep::Stepping
                          : PointerStep::Named,
          .Self = Pointer,
          .Variable = Variable};
}

Place placeOfPointer(const Expr *Pointer, const ASTContext &Context) {
  PointerStep Step = stepBack(Pointer);
  if (Step.Is == PointerStep::Array || Step.Is == PointerStep::Address)
    return placeOfObject(Step.From, Context);
  if (Step.Is == PointerStep::Cast)
    return placeOfPointer(Step.From, Context);
  int64_t Scale =
      Step.Offset ? sizeOf(Step.Self->getType()->getPointeeType(), Context) : 0;
  if (!Scale)
    return {Step.Self};
  Place Found = placeOfPointer(Step.From, Context);
  Found.Terms.push_back({Step.Offset, Step.Subtracted ? -Scale : Scale});
  return Found;
}

Place placeOfObject(const Expr *Object, const ASTContext &Context) {
  Object = withoutImplicitCasts(Object);
  const Place Itself{Object, /*BaseIsObject=*/true};
  if (const auto *Member = dyn_cast<MemberExpr>(Object)) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    if (!Field || Field->getType()->isReferenceType() || Field->isBitField())
      return Itself;
    Place Found = Member->isArrow() ? placeOfPointer(Member->getBase(), Context)
                                    : placeOfObject(Member->getBase(), Context);
    Found.Offset += Context.toCharUnitsFromBits(Context.getFieldOffset(Field))
                        .getQuantity();
    return Found;
  }
  const Expr *Pointer = accessedPointer(Object);
  int64_t Size = sizeOf(Object->getType(), Context);
  if (!Pointer || !Pointer->getType()->isPointerType() || !Size)
    return Itself;
  Place Found = placeOfPointer(Pointer, Context);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Object))
    Found.Terms.push_back({Element->getIdx(), Size});
  return Found;
}

} // namespace cuahead
