#include "Analysis/Control.h"
#include "clang/Basic/Builtins.h"

using namespace clang;

namespace cuahead {

/// Nothing if the way from the parent to `Node` is not known.
static std::optional<Guard> stepTo(const Stmt *Node, const Body &Code) {
  const Stmt *Parent = Code.parent(Node);
  Node = bare(Node);
  if (!Parent)
    return std::nullopt;
  if (const auto *If = dyn_cast<IfStmt>(Parent)) {
    if (bare(If->getCond()) == Node)
      return Guard();
    // A branch that other instances discard need not compile in them.
    if (If->getInit() || If->getConditionVariable() || !If->getCond() ||
        (If->isConstexpr() && !Code.fixedConstant(If->getCond())))
      return std::nullopt;
    return Guard{{If->getCond(), bare(If->getThen()) == Node}};
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Parent))
    return bare(Choice->getCond()) == Node
               ? Guard()
               : Guard{
                     {Choice->getCond(), bare(Choice->getTrueExpr()) == Node}};
  if (const auto *Binary = dyn_cast<BinaryOperator>(Parent))
    return Binary->isLogicalOp() && bare(Binary->getRHS()) == Node
               ? Guard{{Binary->getLHS(), Binary->getOpcode() == BO_LAnd}}
               : Guard();
  bool Always =
      isa<CompoundStmt, AttributedStmt, CastExpr, UnaryOperator,
          ArraySubscriptExpr, MemberExpr, CXXConstructExpr, InitListExpr,
          CXXParenListInitExpr, CXXStdInitializerListExpr, CompoundLiteralExpr,
          MaterializeTemporaryExpr, CXXBindTemporaryExpr,
          CXXRewrittenBinaryOperator>(Parent);
  if (const auto *Call = dyn_cast<CallExpr>(Parent))
    Always = !Call->isUnevaluatedBuiltinCall(Code.Context) &&
             Call->getBuiltinCallee() != Builtin::BI__builtin_assume;
  else if (const auto *Group = dyn_cast<DeclStmt>(Parent))
    Always = llvm::all_of(Group->decls(), [](const Decl *Each) {
      return isa<VarDecl>(Each) && cast<VarDecl>(Each)->hasLocalStorage();
    });
  return Always ? std::optional(Guard()) : std::nullopt;
}

bool runsWithParent(const Stmt *Node, const Body &Code) {
  return stepTo(Node, Code) == Guard();
}

bool runsWith(const Stmt *Outer, const Stmt *Node, const Body &Code) {
  for (; bare(Node) != bare(Outer); Node = Code.parent(Node))
    if (!runsWithParent(Node, Code))
      return false;
  return true;
}

/// `if (test) continue;`
static const Expr *skipTest(const Stmt *Node) {
  const auto *If = dyn_cast<IfStmt>(Node);
  if (!If || If->getElse() || If->getInit() || If->getConditionVariable() ||
      If->isConstexpr())
    return nullptr;
  std::vector<const Stmt *> Then = statementsOf(If->getThen());
  return !Then.empty() && isa<ContinueStmt>(Then.back()) &&
                 continuesOf(If).size() == 1
             ? If->getCond()
             : nullptr;
}

static const Mention *findUncompiledJump(const Stmt *Loop, const Body &Code) {
  for (const Mention &Named : Code.uncompiledIn(loopBody(Loop)))
    if (llvm::is_contained(
            {"return", "break", "continue", "goto", "throw", "case"},
            Named.Identifier.text()))
      return &Named;
  return nullptr;
}

std::optional<Guard> guardOf(const Stmt *Node, const Stmt *Loop,
                             const Body &Code) {
  // An `if` with no statement of its own would govern the one after it.
  if (findUncompiledJump(Loop, Code) ||
      llvm::any_of(Code.uncompiledIn(loopBody(Loop)), [](const Mention &Named) {
        return !Named.Acts && llvm::is_contained({"if", "else", "while"},
                                                 Named.Identifier.text());
      }))
    return std::nullopt;
  Guard Found;
  for (Node = bare(Node); Node != bare(loopBody(Loop));
       Node = Code.parent(Node)) {
    std::optional<Guard> Step = stepTo(Node, Code);
    if (!Step)
      return std::nullopt;
    Guard Before;
    const Stmt *Parent = Code.parent(Node);
    for (const Stmt *Sibling : Parent->children()) {
      if (!Code.hasContinue() || (bare(Sibling) == Node && !isa<Expr>(Parent)))
        break;
      if (bare(Sibling) == Node || continuesOf(Sibling).empty() ||
          (isa<IfStmt>(Parent) && Sibling == cast<IfStmt>(Parent)->getThen()))
        continue;
      const Expr *Test =
          isa<CompoundStmt>(Parent) ? skipTest(Sibling) : nullptr;
      if (!Test)
        return std::nullopt;
      Before.push_back({Test, false});
    }
    llvm::append_range(Before, *Step);
    Found.insert(Found.begin(), Before.begin(), Before.end());
  }
  return Found;
}

std::vector<const ContinueStmt *> continuesOf(const Stmt *Node) {
  std::vector<const ContinueStmt *> Found;
  if (!Node || isa<LambdaExpr>(Node))
    return Found;
  if (const auto *Continue = dyn_cast<ContinueStmt>(Node))
    Found.push_back(Continue);
  for (const Stmt *Child : Node->children())
    if (Child != loopBody(Node))
      llvm::append_range(Found, continuesOf(Child));
  return Found;
}

static const Stmt *findJump(const Stmt *Node, bool InLoop, bool InSwitch) {
  if (!Node || isa<LambdaExpr>(Node))
    return nullptr;
  if (isa<ReturnStmt, GotoStmt, IndirectGotoStmt, LabelStmt, CXXThrowExpr>(
          Node) ||
      (isa<BreakStmt>(Node) && !InLoop && !InSwitch) ||
      (isa<SwitchCase>(Node) && !InSwitch))
    return Node;
  const auto *Switch = dyn_cast<SwitchStmt>(Node);
  for (const Stmt *Child : Node->children())
    if (const Stmt *Jump =
            findJump(Child, InLoop || Child == loopBody(Node),
                     InSwitch || (Switch && Child == Switch->getBody())))
      return Jump;
  return nullptr;
}

std::optional<Location> findExit(const Stmt *Loop, const Body &Code) {
  if (const Stmt *Jump = findJump(loopBody(Loop), false, false))
    return Code.Source.locate(Jump->getBeginLoc());
  if (const Mention *Jump = findUncompiledJump(Loop, Code))
    return Jump->Where;
  return std::nullopt;
}

} // namespace cuahead
