//   for (int j = 0; j < 8; ++j)        int b_value = t < n ? b[t] : 0;
//     if (t < n)                       for (int j = 0; j < 8; ++j)
//       sum += a[b[t] + j];              if (t < n)
//                                          sum += a[b_value + j];
#include "Validate/Lookahead.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

class Comparison::Hoisting : Lookahead {
public:
  using Lookahead::Lookahead;

  bool run(const VarDecl &Holder, const ConditionalOperator &Choice) {
    // The other branch may widen the value, which the variable then narrows.
    const Expr *Before =
        moveLoad(essenceOf(Choice.getTrueExpr()->IgnoreImpCasts()),
                 Choice.getCond(), Holder, Holder.getType());
    return (Before && Counted.surelyStarts(Code.Context) &&
            !findExit(Counted.Node, Code) && Walkers.empty() &&
            Values.ofAddress(Before).invariant() &&
            all_of(Outer.Loaded[&Holder].Conditions,
                   [&](const Condition &Each) {
                     return Values.ofValue(Each.Test).invariant();
                   })) ||
           fail();
  }
};

std::optional<bool> Comparison::hoistsLoad(const Stmt *Before,
                                           const VarDecl &Added) {
  const auto *Choice =
      dyn_cast<ConditionalOperator>(Added.getInit()->IgnoreImpCasts());
  std::optional<CountedLoop> Counted = asCountedLoop(Before, oldCode());
  if (!Choice || !Counted || !New.isAdded(Choice->getQuestionLoc()))
    return std::nullopt;
  return Hoisting(*this, *Counted).run(Added, *Choice);
}

} // namespace cuahead
