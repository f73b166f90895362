#include "Lower/Polling.h"

using namespace clang;

namespace cuahead {
namespace {

bool isLiteral(const Expr *Value) {
  return Value &&
         isa<IntegerLiteral, CXXBoolLiteralExpr>(Value->IgnoreParenImpCasts());
}

class PollingSearch {
public:
  explicit PollingSearch(const Stmt *Loop) {
    forEach(Loop, [&](const Stmt *Node) {
      for (const Write &Made : writesOf(Node))
        if (Made.Variable)
          Sources[Made.Variable].push_back(Made.Source);
    });
    const Expr *Test = loopCondition(Loop);
    inspectExit(Test);
    // A flag that the loop only sets ends it as a `break` would.
    Variables Flags = namedVariables(Test);
    Flags.remove_if([&](const VarDecl *Flag) {
      return !llvm::all_of(Sources.lookup(Flag), isLiteral);
    });
    bool Endless = !Test || isLiteral(Test);
    forEach(loopBody(Loop) ? loopBody(Loop) : Loop, [&](const Stmt *Choice) {
      const auto *If = dyn_cast<IfStmt>(Choice);
      const auto *Switch = dyn_cast<SwitchStmt>(Choice);
      if ((If || Switch) && findFirst(Choice, [&](const Stmt *Node) {
            return isa<ReturnStmt, GotoStmt>(Node) ||
                   (If && isa<BreakStmt>(Node)) ||
                   (Endless && isa<ContinueStmt>(Node)) ||
                   Flags.contains(namedVariable(assignedBy(Node)));
          }))
        inspectExit(If ? If->getCond() : Switch->getCond());
    });
  }

  std::vector<const Expr *> Polled;

private:
  /// Whether only a change in memory could change `Value` between iterations.
  /// Collects the expressions that it is computed from.
  bool isSteady(const Expr *Value, std::vector<const Expr *> &Parts,
                Variables Open = {}) const {
    if (!Value)
      return false;
    Parts.push_back(Value);
    for (const VarDecl *Variable : namedVariables(Value)) {
      auto Assigned = Sources.find(Variable);
      if (Assigned == Sources.end())
        continue;
      Variables Deeper = Open;
      if (!Deeper.insert(Variable) || Deeper.size() > MaxChain)
        return false;
      for (const Expr *Source : Assigned->second)
        if (!isSteady(Source, Parts, Deeper))
          return false;
    }
    return true;
  }

  void inspectExit(const Expr *Condition) {
    if (!Condition)
      return;
    Condition = Condition->IgnoreParenImpCasts();
    const auto *Logical = dyn_cast<BinaryOperator>(Condition);
    if (Logical && Logical->isLogicalOp()) {
      inspectExit(Logical->getLHS());
      inspectExit(Logical->getRHS());
    } else if (std::vector<const Expr *> Parts; isSteady(Condition, Parts)) {
      llvm::append_range(Polled, Parts);
    }
  }

  static constexpr size_t MaxChain = 4;
  /// What the loop assigns to each variable; null for an update in place.
  llvm::DenseMap<const VarDecl *, llvm::SmallVector<const Expr *, 2>> Sources;
};

} // namespace

std::vector<const Expr *> polledExpressions(const Stmt *Loop) {
  return PollingSearch(Loop).Polled;
}

} // namespace cuahead
