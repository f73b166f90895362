//   void fill(float *w)                void fill(float (&w)[8])
//   float pick(List list)              float pick(const List &list)
//
// That each argument is an array of that length, or can be referred to, is for
// the compiler to say.
#include "Analysis/Use.h"
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

bool Comparison::becomesArray(const ParmVarDecl &Before,
                              const ParmVarDecl &After) {
  QualType Was = Before.getType(), Is = After.getType();
  const ArrayType *Array =
      Is->isLValueReferenceType()
          ? New.Context.getAsArrayType(Is->getPointeeType())
          : nullptr;
  if (!Array || !Was->isPointerType() ||
      Old.identify(Was->getPointeeType()) !=
          New.identify(Array->getElementType()))
    return false;
  ArrayParameters.insert(&Before);
  return true;
}

static bool isArgument(const Expr *Value, const Body &Code) {
  const Stmt *User = Code.parent(Value);
  while (isa_and_nonnull<ImplicitCastExpr>(User) &&
         cast<CastExpr>(User)->getCastKind() == CK_NoOp)
    User = Code.parent(User);
  return isa_and_nonnull<CallExpr>(User);
}

static const Expr *decayedBy(const Expr *Value) {
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Value);
  return Cast && Cast->getCastKind() == CK_ArrayToPointerDecay
             ? essenceOf(Cast->getSubExpr())
             : nullptr;
}

std::optional<bool> Comparison::sameLentArray(const Expr *Before,
                                              const Expr *After) {
  bool Bound = After->getType()->isArrayType() && isArgument(After, newCode());
  if (const Expr *Array = decayedBy(Before); Array && Bound)
    return sameValue(Array, After);
  const auto *Was = dyn_cast<DeclRefExpr>(Before);
  if (!Was || !ArrayParameters.contains(namedVariable(Was)))
    return std::nullopt;
  const auto *Is =
      dyn_cast_or_null<DeclRefExpr>(Bound ? After : decayedBy(After));
  if (!Is || !useOf(Was, oldCode()).loadsValue() || oldCode().inLambda(Was))
    return differ(Before, "would be an array, where a pointer is needed");
  return sameName(Was, Is);
}

} // namespace cuahead
