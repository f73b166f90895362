//   x = *p++;                          x = *p; ++p;
//   T x = *p++, y = *p++;              T x = *p, y = p[1]; p += 2;
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

static const UnaryOperator *asPostfixStep(const Expr *Value) {
  const auto *Step = dyn_cast<UnaryOperator>(essenceOf(Value));
  return Step && Step->isPostfix() && Step->getType()->isPointerType() &&
                 namedVariable(Step->getSubExpr())
             ? Step
             : nullptr;
}

static int64_t distanceOf(ArrayRef<const UnaryOperator *> Steps) {
  int64_t Sum = 0;
  for (const UnaryOperator *Step : Steps)
    Sum += Step->isIncrementOp() ? 1 : -1;
  return Sum;
}

std::optional<bool> Comparison::sameDeferredStep(const Expr *Before,
                                                 const Expr *After) {
  const UnaryOperator *Step =
      isa<DeclRefExpr>(After) ? asPostfixStep(Before) : nullptr;
  std::optional<int64_t> Offset = 0;
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(After);
      Element && isa<UnaryOperator>(Before) && accessedPointer(Before)) {
    Step = asPostfixStep(accessedPointer(Before));
    Offset = constantValue(Element->getIdx(), New.Context);
    After = Element->getBase();
  }
  if (!Step)
    return std::nullopt;
  auto &Earlier = Deferred[namedVariable(Step->getSubExpr())];
  if (Offset != distanceOf(Earlier))
    return differ(Before, "would reach another element");
  Earlier.push_back(Step);
  return sameValue(Step->getSubExpr(), After);
}

bool Comparison::catchUpOnSteps(const Stmt *Before, Statements &Following) {
  for (const auto &[Pointer, Steps] : Deferred.takeVector()) {
    const Body &Code = oldCode();
    if (!isa<Expr, DeclStmt>(Before) || !Code.isDiscarded(Before) ||
        !Code.isPlain(Pointer) || Code.changesOf(Pointer).Captured ||
        findFirst<StmtExpr>(Before))
      return differ(Steps.front(), "would move its pointer too late");
    for (const Stmt *Step : Steps)
      for (const Stmt *Node = Step; Node != bare(Before);
           Node = Code.parent(Node))
        if (!runsWithParent(Node, Code))
          return differ(
              Step, "would move its pointer even where it is not evaluated");
    for (const Expr *Named : Code.references(Pointer))
      if (Code.encloses(Before, Named) &&
          !is_contained(Steps, Code.parent(Named)))
        return differ(Named, "would be read before it moves");
    std::optional<Advance> Update =
        Following.empty() ? std::nullopt : advanceOf(Following.consume_front());
    if (!Update || Update->constantStep(New.Context) != distanceOf(Steps))
      return differ(Steps.front(), "would not move its pointer as far");
    if (!sameValue(Steps.front()->getSubExpr(), assignedBy(Update->Update)))
      return false;
  }
  return true;
}

} // namespace cuahead
