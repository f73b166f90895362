#include "Lower/Polling.h"

using namespace clang;

namespace cuahead {
namespace {

bool isLiteral(const Expr *Value) {
  return Value &&
         isa<IntegerLiteral, CXXBoolLiteralExpr>(Value->IgnoreParenImpCasts());
}

/// Whether making it twice, with the same operand, is as good as once.
bool isIdempotent(const Stmt *Node, const VarDecl *Updated) {
  const auto *Update = dyn_cast<BinaryOperator>(Node);
  if (!Update || Update->getOpcode() != BO_Assign)
    return Update && (Update->getOpcode() == BO_OrAssign ||
                      Update->getOpcode() == BO_AndAssign);
  const Expr *Value = Update->getRHS()->IgnoreParenImpCasts();
  auto IsItself = [&](const Stmt *Each) {
    return namedVariable(cast<Expr>(Each)) == Updated;
  };
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
    return llvm::is_contained({BO_Or, BO_And, BO_LOr, BO_LAnd},
                              Binary->getOpcode()) &&
           llvm::any_of(Binary->children(), IsItself);
  const auto *Call = dyn_cast<CallExpr>(Value);
  return Call && Call->getDirectCallee() &&
         llvm::is_contained({"min", "max"},
                            Call->getDirectCallee()->getNameAsString()) &&
         llvm::any_of(Call->arguments(), IsItself);
}

/// What an assignment, plain or compound, takes in besides the old value.
std::vector<const Expr *> operandsOf(const Stmt *Node, const VarDecl *Updated) {
  const Expr *Value =
      cast<BinaryOperator>(Node)->getRHS()->IgnoreParenImpCasts();
  if (isa<CompoundAssignOperator>(Node))
    return {Value};
  std::vector<const Expr *> Operands;
  for (const Stmt *Each : Value->children())
    if (namedVariable(cast<Expr>(Each)) != Updated)
      Operands.push_back(cast<Expr>(Each));
  return Operands;
}

/// The variables that each iteration starts afresh.
Variables restartedBy(const Stmt *Body) {
  Variables Found;
  forEach<DeclStmt>(Body, [&](const DeclStmt *Group) {
    for (const Write &Made : writesOf(Group))
      Found.insert(Made.Variable);
  });
  for (const Stmt *Each : statementsOf(Body))
    for (const Write &Made : writesOf(Each))
      if (Made.Variable && isLiteral(Made.Source))
        Found.insert(Made.Variable);
  return Found;
}

class PollingSearch {
public:
  explicit PollingSearch(const Stmt *Loop) {
    Variables Restarted =
        loopBody(Loop) ? restartedBy(loopBody(Loop)) : Variables();
    forEach(Loop, [&](const Stmt *Node) {
      for (const Write &Made : writesOf(Node))
        note(Node, Made, Restarted.contains(Made.Variable));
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
  void note(const Stmt *Node, const Write &Made, bool IsRestarted) {
    if (!Made.Variable) {
      if (const VarDecl *Whole = namedVariable(wholeObject(Made.Target));
          Whole && Made.Source)
        PartSources[Whole].push_back(Made.Source);
      return;
    }
    auto &Known = Sources[Made.Variable];
    if (isIdempotent(Node, Made.Variable) ||
        (IsRestarted && isa<CompoundAssignOperator>(Node)))
      llvm::append_range(Known, operandsOf(Node, Made.Variable));
    else if (!IsRestarted || !isa<UnaryOperator>(Node))
      Known.push_back(Made.Source);
  }

  /// Whether only a change in memory could change `Value` between iterations.
  /// Collects the expressions that it is computed from.
  bool isSteady(const Expr *Value, std::vector<const Expr *> &Parts,
                Variables Open = {}) const {
    if (!Value)
      return false;
    Parts.push_back(Value);
    for (const VarDecl *Variable : namedVariables(Value)) {
      if (Variables Deeper = Open;
          Deeper.insert(Variable) && Deeper.size() <= MaxChain)
        for (const Expr *Source : PartSources.lookup(Variable))
          if (std::vector<const Expr *> More;
              !namedVariables(Source).contains(Variable) &&
              isSteady(Source, More, Deeper))
            llvm::append_range(Parts, More);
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
  /// The same, of its members and elements. These make no progress by
  /// themselves.
  decltype(Sources) PartSources;
};

} // namespace

std::vector<const Expr *> polledExpressions(const Stmt *Loop) {
  return PollingSearch(Loop).Polled;
}

} // namespace cuahead
