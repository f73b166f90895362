//   s += w[at] * w[at + 1];     auto w_pack = load_neighbours<2>(w, at);
//                               s += w_pack[0] * w_pack[1];
// That nothing else touches the elements meanwhile is for the proof to say.
#include "Analysis/Sameness.h"
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

const CallExpr *Comparison::groupDeclaredBy(const VarDecl *After) const {
  const Expr *Value = initialValueOf(After);
  return Value && addedCallee(Value).ends_with("neighbours")
             ? cast<CallExpr>(Value)
             : nullptr;
}

bool Comparison::storesGroup(const Stmt *After) {
  const auto *Call = dyn_cast<CXXMemberCallExpr>(bare(After));
  const VarDecl *Group = Call && addedCallee(Call) == "store"
                             ? namedVariable(Call->getImplicitObjectArgument())
                             : nullptr;
  return groupDeclaredBy(Group) && Unstored.remove(Group) &&
         Stored.insert(Group);
}

/// `if (!joined || TESTS) for (; TEST; UPDATES) BODY`
bool Comparison::sameJoinedLoop(const Stmt *Before, const Stmt *After,
                                const VarDecl &Joined) {
  const auto *If = dyn_cast<IfStmt>(After);
  Expressions Ways = operandsOf(If ? If->getCond() : nullptr, BO_LOr);
  const auto *Not =
      Ways.size() == 2 ? dyn_cast<UnaryOperator>(Ways.front()) : nullptr;
  if (!Not || Not->getOpcode() != UO_LNot ||
      namedVariable(Not->getSubExpr()) != &Joined || If->getElse() ||
      If->getThen()->getStmtClass() != Before->getStmtClass())
    return differ(Before, "would become another statement");
  const auto *Was = dyn_cast<ForStmt>(Before),
             *Is = dyn_cast<ForStmt>(If->getThen());
  return mayBeTested(Before, Ways.back()) &&
         sameValue(loopCondition(Before), loopCondition(If->getThen())) &&
         (!Is || (sameBlock(nullptr, Is->getInit()) &&
                  sameValue(Was->getInc(), Is->getInc()))) &&
         sameBlock(loopBody(Before), loopBody(If->getThen()));
}

std::optional<bool> Comparison::sameNeighbour(const Expr *Before,
                                              const Expr *After) {
  const auto *Use = dyn_cast<CXXOperatorCallExpr>(After);
  const VarDecl *Group = Use && Use->getOperator() == OO_Subscript
                             ? namedVariable(Use->getArg(0))
                             : nullptr;
  const CallExpr *Made = groupDeclaredBy(Group);
  if (!Made)
    return std::nullopt;
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Before);
  const Expr *Array = Element
                          ? originalIn(OldFunction->getBody(),
                                       Made->getArg(0)->IgnoreParenImpCasts())
                          : nullptr;
  if (!Array || Stored.contains(Group) ||
      !areSame(Array, Element->getBase()->IgnoreParenImpCasts(), Old.Source) ||
      !sameValue(Array, Made->getArg(0)->IgnoreParenImpCasts()) ||
      !sameType(Before, After->getType()))
    return differ(Before, "would be another element");

  // What is left of the index, once the group's two terms are matched in it.
  const Expr *Index = Element->getIdx()->IgnoreParenImpCasts();
  Expressions Terms = {Index};
  const Expr *First = Made->getArg(1)->IgnoreParenImpCasts(),
             *Offset = Use->getArg(1)->IgnoreParenImpCasts();
  if (const auto *Sum = dyn_cast<BinaryOperator>(Index);
      Sum && Sum->getOpcode() == BO_Add && !New.isAdded(Offset->getExprLoc()))
    Terms = {Sum->getLHS()->IgnoreParenImpCasts(),
             Sum->getRHS()->IgnoreParenImpCasts()};
  for (const Expr *Part : {First, Offset}) {
    if (isa<IntegerLiteral>(Part) && New.isAdded(Part->getExprLoc()) &&
        constantValue(Part, New.Context) == 0)
      continue;
    const Expr *Original = originalIn(OldFunction->getBody(), Part);
    auto *Match = find_if(Terms, [&](const Expr *Each) {
      return Original && areSame(Each, Original, Old.Source);
    });
    if (Match == Terms.end() || !sameValue(Original, Part))
      return differ(Before, "would be another element");
    Terms.erase(Match);
  }
  const Stmt *User = oldCode().parent(Before);
  if (any_of(writesOf(User), [&](const Write &Each) {
        return Each.Target && Each.Target->IgnoreParens() == Before;
      }))
    Unstored.insert(Group);
  else if (!mayBeCopied(Before))
    return false;
  return Terms.empty() || differ(Before, "would be another element");
}

} // namespace cuahead
