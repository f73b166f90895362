//   float *p = a + k;                  int p = k;
//   while (p < a + n) ++p;             while (p < n) ++p;
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

std::optional<Comparison::Position> Comparison::startOf(const Expr *Pointer,
                                                        const Expr *Index) {
  Position Distance;
  addIndex(Distance, Index,
           sizeOf(Pointer->getType()->getPointeeType(), Old.Context));
  return subtract(positionOf(placeOfPointer(Pointer, Old.Context)), Distance);
}

bool Comparison::pointCursor(const VarDecl *Cursor, const Expr *Pointer,
                             const Expr *Index) {
  std::optional<Position> Start = startOf(Pointer, Index);
  std::optional<Position> &Known = Cursors[Cursor];
  if (!Start || (Known && Known != Start))
    return differ(Pointer, "would become the index of another element");
  Known = Start;
  return true;
}

/// `Before` names a cursor or changes it.
bool Comparison::sameCursor(const Expr *Before, const Expr *After) {
  Before = essenceOf(Before);
  After = essenceOf(After);
  if (Before->getStmtClass() != After->getStmtClass())
    return differ(Before, "would become another expression");
  if (const auto *Named = dyn_cast<DeclRefExpr>(Before))
    return Cursors.contains(namedVariable(Named))
               ? sameName(Named, cast<DeclRefExpr>(After))
               : sameType(Before, After->getType());
  if (const auto *Step = dyn_cast<UnaryOperator>(Before);
      Step && assignedBy(Step) &&
      Step->getOpcode() == cast<UnaryOperator>(After)->getOpcode())
    return sameCursor(assignedBy(Before), assignedBy(After));
  const auto *Was = dyn_cast<BinaryOperator>(Before),
             *Is = dyn_cast<BinaryOperator>(After);
  if (!Was || Was->getOpcode() != Is->getOpcode() ||
      !(Was->isCommaOp() || Was->isAssignmentOp()))
    return sameType(Before, After->getType());
  if (Was->isCommaOp())
    return sameValue(Was->getLHS(), Is->getLHS()) &&
           sameValue(Was->getRHS(), Is->getRHS());
  return sameCursor(Was->getLHS(), Is->getLHS()) &&
         (Was->getOpcode() == BO_Assign
              ? pointCursor(namedVariable(Was->getLHS()), Was->getRHS(),
                            Is->getRHS())
              : sameValue(Was->getRHS()->IgnoreImpCasts(),
                          Is->getRHS()->IgnoreImpCasts()));
}

std::optional<bool> Comparison::sameUseOfCursors(const Expr *Before,
                                                 const Expr *After) {
  if (Cursors.empty() || !After->getType()->isIntegerType())
    return std::nullopt;
  if (Before->getType()->isPointerType())
    return oldCode().isDiscarded(Before)
               ? std::optional(sameCursor(Before, After))
               : std::nullopt;
  const auto *Was = dyn_cast<BinaryOperator>(Before);
  if (!Was || !Was->getLHS()->getType()->isPointerType() ||
      !Was->getRHS()->getType()->isPointerType())
    return std::nullopt;
  auto IsSigned = [&](const Expr *Index) {
    return Index->getType().getCanonicalType().getUnqualifiedType() ==
               New.Context.IntTy ||
           differ(Before, "would be computed in '" +
                              Index->getType().getAsString() + "'");
  };
  auto Agree = [&](const std::optional<Position> &Left,
                   const std::optional<Position> &Right) {
    return (Left && Left == Right) ||
           differ(Before, "would count from two places");
  };
  if (const auto *Is = dyn_cast<BinaryOperator>(After);
      Is && Is->isComparisonOp() && Is->getOpcode() == Was->getOpcode() &&
      Is->getLHS()->getType()->isIntegerType())
    return IsSigned(Is->getLHS()) &&
           Agree(startOf(Was->getLHS(), Is->getLHS()),
                 startOf(Was->getRHS(), Is->getRHS()));
  if (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(After);
      Cast && Was->getOpcode() == BO_Sub) {
    const Expr *Index = Cast->getSubExpr()->IgnoreImpCasts();
    return sameType(Before, After->getType()) && IsSigned(Index) &&
           Agree(startOf(Was->getLHS(), Index),
                 positionOf(placeOfPointer(Was->getRHS(), Old.Context)));
  }
  return std::nullopt;
}

} // namespace cuahead
