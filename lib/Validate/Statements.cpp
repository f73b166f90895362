// Statements: the same ones in the same order, and jumps to the same places.
#include "Analysis/Dependence.h"
#include "Validate/Comparison.h"
#include "clang/AST/Attr.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

/// Labels come before their statements, and hints to unroll mean nothing.
static void flatten(const Stmt *Node, std::vector<const Stmt *> &Into) {
  if (const auto *Marked = dyn_cast<AttributedStmt>(Node);
      Marked && all_of(Marked->getAttrs(), IsaPred<LoopHintAttr>))
    return flatten(Marked->getSubStmt(), Into);
  Into.push_back(Node);
  if (const auto *Case = dyn_cast<SwitchCase>(Node))
    flatten(Case->getSubStmt(), Into);
  else if (const auto *Label = dyn_cast<LabelStmt>(Node))
    flatten(Label->getSubStmt(), Into);
}

std::vector<const Stmt *> Comparison::listOf(const Stmt *Block,
                                             const Version &In) const {
  std::vector<const Stmt *> List;
  if (Block && &In == &New && isa<CompoundStmt>(Block) &&
      (pipedLoop(Block) || packedLoop(Block) || passesIn(Block)))
    return {Block};
  if (Block)
    for (const Stmt *Each : statementsOf(Block))
      flatten(Each, List);
  return List;
}

const VarDecl *declaredBy(const Stmt *Node) {
  const auto *Group = dyn_cast<DeclStmt>(Node);
  return Group && Group->isSingleDecl()
             ? dyn_cast<VarDecl>(Group->getSingleDecl())
             : nullptr;
}

/// A scalar may come or go. Any use that this leaves behind, or captures, then
/// names another declaration.
static bool isExpendable(const VarDecl &Variable) {
  return Variable.hasLocalStorage() && Variable.getType()->isScalarType() &&
         !Variable.getType().isVolatileQualified() &&
         !Variable.hasAttr<CleanupAttr>();
}

bool Comparison::isDropped(const Stmt *Before, Statements After) {
  const auto *If = dyn_cast<IfStmt>(Before);
  if (const BinaryOperator *Assignment = assignmentIn(Before);
      Assignment && Dropped.contains(namedVariable(assignedBy(Assignment))))
    return onlyComputes(Assignment->getRHS(), oldCode()) &&
           (!If || onlyComputes(If->getCond(), oldCode()));
  const VarDecl *Was = declaredBy(Before);
  const VarDecl *Is = After.empty() ? nullptr : declaredBy(After.front());
  return Was && OldFunction && Old.identify(Was) != New.identify(Is) &&
         isExpendable(*Was) && onlyComputes(Was->getInit(), oldCode()) &&
         (Dropped.insert(Was), true);
}

bool Comparison::mayBeAdded(const VarDecl &Added, const Stmt *Before) {
  if (!OldFunction || !isExpendable(Added) || !Added.hasInit())
    return differ(Before, "would follow a new declaration that may act");
  if (std::optional<bool> Hoists = hoistsLoad(Before, Added))
    return *Hoists;
  if (const Expr *Value = essenceOf(Added.getInit());
      addedCallee(Value) == "ahead")
    return sameLookahead(Before, *cast<CXXMemberCallExpr>(Value));
  return onlyComputes(Added.getInit(), newCode()) ||
         differ(Before, "would follow a new declaration that may act");
}

bool Comparison::sameBlock(const Stmt *Before, const Stmt *After) {
  std::vector<const Stmt *> OldList = listOf(Before, Old),
                            NewList = listOf(After, New);
  unfoldTables(OldList, NewList);
  Statements Left = NewList;
  for (const Stmt *Each : OldList) {
    if (declaredBy(Each) && declaredBy(Each) == ThreadIndex)
      continue;
    startOthers(Each, Left);
    for (; !Left.empty(); Left = Left.drop_front()) {
      const VarDecl *Added = declaredBy(Left.front());
      if (!Added || !New.isAdded(Added->getLocation()))
        break;
      // A view or a group is checked where it is used.
      if (!viewDeclaredBy(Added) && !groupDeclaredBy(Added) &&
          !mayBeAdded(*Added, Each))
        return false;
    }
    if (Moved.contains(bare(Each)) || isDropped(Each, Left))
      continue;
    if (Left.empty())
      return differ(Each, "would not run");
    if (!sameStatement(Each, Left.consume_front()) ||
        !storeStartedLoad(Each, Left) || !catchUpOnSteps(Each, Left))
      return false;
    while (!Left.empty() && storesGroup(Left.front()))
      Left = Left.drop_front();
  }
  return Left.empty() || differ(Before, "would gain a statement");
}

/// The trees are the same, so `break` and `continue` keep their targets.
bool Comparison::sameJump(const Stmt *Before, const Stmt *After) {
  const auto *Return = dyn_cast<ReturnStmt>(After);
  if (Piped && Return && !Return->getRetValue() &&
      is_contained(continuesOf(loopBody(Piped)), Before))
    return true;
  if (Before->getStmtClass() != After->getStmtClass() || (Piped && Return))
    return differ(Before->getBeginLoc(), "this jump would go elsewhere");
  if (const auto *Goto = dyn_cast<GotoStmt>(Before))
    return Old.identify(Goto->getLabel()) ==
               New.identify(cast<GotoStmt>(After)->getLabel()) ||
           differ(Before->getBeginLoc(), "this jump would go elsewhere");
  return !Return || sameValue(cast<ReturnStmt>(Before)->getRetValue(),
                              Return->getRetValue());
}

static SmallVector<const Stmt *> partsOf(const Stmt *Node,
                                         const ASTContext &Context) {
  if (const auto *Case = dyn_cast<CaseStmt>(Node))
    return {Case->getLHS(), Case->getRHS()};
  if (isa<DefaultStmt, LabelStmt>(Node))
    return {};
  // A generic lambda has no discarded branch.
  if (const auto *If = dyn_cast<IfStmt>(Node))
    if (std::optional<const Stmt *> Taken = If->getNondiscardedCase(Context))
      return {If->getInit(), If->getCond(), *Taken};
  return SmallVector<const Stmt *>(Node->children());
}

bool Comparison::sameStatement(const Stmt *Before, const Stmt *After) {
  if (pipedLoop(After))
    return samePipedLoop(Before, After);
  if (const IfStmt *Choice = choiceOfLaunch(After))
    return sameLaunches(Before, *Choice);
  if (passesIn(After))
    return sameLoopInPasses(Before, After);
  if (isBatchedLoop(After))
    return sameBatchedLoop(Before, After);
  if (const CXXForRangeStmt *Passes = packedLoop(After))
    return samePackedLoop(Before, *Passes);
  if (isa<Expr>(Before) && isa<Expr>(After))
    return sameValue(cast<Expr>(Before), cast<Expr>(After));
  if (isa<ReturnStmt, ContinueStmt, BreakStmt, GotoStmt>(Before))
    return sameJump(Before, After);
  if (Before->getStmtClass() != After->getStmtClass())
    return differ(Before, "would become another statement");
  if (const auto *Group = dyn_cast<DeclStmt>(Before))
    return sameDeclarations(*Group, *cast<DeclStmt>(After));
  if (isa<CompoundStmt>(Before))
    return sameBlock(Before, After);
  if (gainsBound(Before, After))
    return sameBoundedLoop(Before, After);
  SmallVector<const Stmt *> Was = partsOf(Before, Old.Context),
                            Is = partsOf(After, New.Context);
  if (Was.size() != Is.size() ||
      Old.identify(Before->getBeginLoc()) != New.identify(After->getBeginLoc()))
    return differ(Before, "would become another statement");
  return all_of(zip(Was, Is), [&](const auto &Pair) {
    return sameBlock(std::get<0>(Pair), std::get<1>(Pair));
  });
}

} // namespace cuahead
