//   a[i]                               __ldg(&a[i])
//   a[i]                               cuahead::prefetch_l2(a[i], &a[i +
//   ahead])
#include "Analysis/Dependence.h"
#include "Analysis/Sameness.h"
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

const Expr *Comparison::loadedBy(const Expr *After) const {
  After = essenceOf(After);
  StringRef Callee = addedCallee(After);
  if (Callee != "read_only" && Callee != "__ldg")
    return After;
  const Expr *Given = essenceOf(cast<CallExpr>(After)->getArg(0));
  if (Callee == "read_only")
    return Given;
  const auto *Address = dyn_cast<UnaryOperator>(Given);
  return Address && Address->getOpcode() == UO_AddrOf
             ? essenceOf(Address->getSubExpr())
             : After;
}

/// `Before` is the first statement of the loop's body.
bool Comparison::sameLookahead(const Stmt *Before,
                               const CXXMemberCallExpr &After) {
  std::optional<CountedLoop> Counted = countedLoopAround(Before, oldCode());
  if (!Counted)
    return differ(Before, "would look ahead in no counted loop");
  const CallExpr *Start =
      sameRange(*Counted, After.getImplicitObjectArgument());
  return Start &&
         sameValue(assignedBy(Counted->Counter.Update), Start->getArg(0));
}

/// A hint changes no result, but the loads in its address must not fault. So it
/// may name only what the load's own address and the loop's steps name.
bool Comparison::isHintFor(const Expr *Before, const Expr *Address) {
  std::optional<CountedLoop> Counted = countedLoopAround(Before, oldCode());
  if (!Counted || !onlyComputes(Address, newCode()))
    return differ(Before, "would gain a hint that may act");
  Dependence From =
      LoopValues(oldCode(), Counted->Node, Counted->Counter.Variable)
          .ofAddress(Before);
  SmallVector<const Stmt *> Sources = {Before, Counted->Counter.Update};
  for (const VarDecl *Local : From.Locals)
    Sources.push_back(Local->getInit());
  DenseSet<Identity> Named;
  for (const Stmt *Source : Sources)
    for (const NamedDecl *Each : declarationsNamedIn(Source))
      Named.insert(Old.identify(Each));
  return (!From.Obstacle && all_of(declarationsNamedIn(Address),
                                   [&](const NamedDecl *Each) {
                                     return isa<TypeDecl>(Each) ||
                                            New.isAdded(Each->getLocation()) ||
                                            Named.contains(New.identify(Each));
                                   })) ||
         differ(Before, "would gain a hint that names another declaration");
}

std::optional<bool> Comparison::sameLoad(const Expr *Before,
                                         const Expr *After) {
  const Expr *Object = loadedBy(After);
  if (is_contained({"prefetch_l1", "prefetch_l2"}, addedCallee(After))) {
    Object = cast<CallExpr>(After)->getArg(0);
    if (!isHintFor(Before, cast<CallExpr>(After)->getArg(1)))
      return false;
  }
  if (Object == After)
    return std::nullopt;
  return sameValue(Before, Object) && sameType(Before, After->getType()) &&
         mayBeCopied(Before);
}

} // namespace cuahead
