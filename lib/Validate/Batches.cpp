//   for (int i = 0; i < n; ++i)        cuahead::prefetch<16>(range,
//     sum += a[i];                         [&](int i) { return values(a[i]); },
//                                          [&](int, float a_i) { sum += a_i;
//                                          });
//
// That nothing writes what the loads read is for the proof to say.
#include "Analysis/Dependence.h"
#include "Analysis/Sameness.h"
#include "Validate/Comparison.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

/// The one instance of a lambda that captures by reference, or null.
static const FunctionDecl *functionOf(const Expr *Argument) {
  const auto *Lambda = dyn_cast<LambdaExpr>(essenceOf(Argument));
  if (!Lambda || Lambda->getCaptureDefault() != LCD_ByRef ||
      !Lambda->explicit_captures().empty())
    return nullptr;
  const FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator();
  if (!Generic)
    return Lambda->getCallOperator();
  return hasSingleElement(Generic->specializations()) ? *Generic->spec_begin()
                                                      : nullptr;
}

/// Checks the load function against the old loop.
class Comparison::Batching {
public:
  Batching(Comparison &Outer, const CountedLoop &Counted)
      : Outer(Outer), Old(Outer.Old), New(Outer.New), Code(Outer.oldCode()),
        Counted(Counted), Values(Code, Counted.Node, Counted.Counter.Variable) {
  }

  bool run(const FunctionDecl &Load, const FunctionDecl &Consume) {
    for (const FunctionDecl *Each : {&Load, &Consume}) {
      if (!Outer.sameType(assignedBy(Counted.Counter.Update),
                          Each->getParamDecl(0)->getType()))
        return false;
      Outer.Counters[Each->getParamDecl(0)] = Counted.Counter.Variable;
    }

    Outer.OutOfStep.insert(Counted.Counter.Variable);
    Outer.Moved.insert(Counted.Counter.Update);
    if (!readLoadFunction(Load, Consume.parameters().drop_front()))
      return false;
    for (const Advance &Walk : Counted.Walkers)
      Walkers.insert(Walk.Variable);
    Outer.OutOfStep.insert_range(Walkers);
    return all_of(Walkers,
                  [&](const VarDecl *Each) { return keepsPace(Each); });
  }

private:
  bool fail() {
    return Outer.differ(Counted.Node, "would load something else");
  }

  /// The part of the old loop that `After` is a copy of.
  const Expr *originalOf(const Expr *After) const {
    auto Anchor = [](const Expr *Value) {
      return isa<UnaryOperator, BinaryOperator>(Value) ? Value->getExprLoc()
                                                       : Value->getEndLoc();
    };
    return findFirst<Expr>(Counted.Node, [&](const Expr *Each) {
      return Each->getStmtClass() == After->getStmtClass() &&
             Old.identify(Anchor(Each)) == New.identify(Anchor(After));
    });
  }

  /// Its statements are updates, locals, the values, and more updates.
  bool readLoadFunction(const FunctionDecl &Load,
                        ArrayRef<ParmVarDecl *> Parameters) {
    enum { Opening, AmongLocals, AfterLoads } Part = Opening;
    const VarDecl *Result = nullptr;
    for (const Stmt *Each : statementsOf(Load.getBody())) {
      const auto *Return = dyn_cast<ReturnStmt>(Each);
      const auto *Group = dyn_cast<DeclStmt>(Each);
      const VarDecl *Variable = Group && Group->isSingleDecl()
                                    ? dyn_cast<VarDecl>(Group->getSingleDecl())
                                    : nullptr;
      const Expr *Value = Return     ? Return->getRetValue()
                          : Variable ? Variable->getInit()
                                     : dyn_cast<Expr>(Each);
      if (!Value)
        return fail();
      Value = essenceOf(Value);
      if (!Return && !Variable) {
        if (Part == AmongLocals || !moveUpdate(Value, Part == Opening))
          return fail();
      } else if (Part == AfterLoads) {
        return (Return && namedVariable(Value) == Result) || fail();
      } else if (Outer.addedCallee(Value) == "values") {
        const auto *Call = cast<CallExpr>(Value);
        if (Call->getNumArgs() != Parameters.size() ||
            !all_of(zip(Call->arguments(), Parameters), [&](const auto &Pair) {
              return moveLoad(std::get<0>(Pair), *std::get<1>(Pair));
            }))
          return fail();
        if (Return)
          return true;
        Result = Variable;
        Part = AfterLoads;
      } else if (Variable && moveLocal(*Variable)) {
        Part = AmongLocals;
      } else {
        return fail();
      }
    }
    return fail();
  }

  bool moveUpdate(const Expr *After, bool Early) {
    const Expr *Before = originalOf(After);
    std::optional<Advance> Step = advanceOf(Before);
    if (!Step || !Outer.sameValue(Before, After) ||
        !Outer.Moved.insert(Before).second)
      return false;
    Walkers.insert(Step->Variable);
    return all_of(Code.references(Step->Variable), [&](const Expr *Named) {
      bool Follows = Code.encloses(Counted.Body, Before) &&
                     Old.Source.Sources.isBeforeInTranslationUnit(
                         Before->getBeginLoc(), Named->getBeginLoc());
      return !Code.encloses(Counted.Body, Named) ||
             Code.encloses(Before, Named) || Follows == Early ||
             Outer.differ(Named, "would have another iteration's value");
    });
  }

  bool moveLocal(const VarDecl &After) {
    const VarDecl *Before = nullptr;
    for (const VarDecl *Named : namedVariables(Counted.Body))
      if (Old.identify(Named) == New.identify(&After))
        Before = Named;
    return Before && Outer.sameVariable(*Before, After) &&
           onlyComputes(Before->getInit(), Code) &&
           isKnownAhead(Values.ofValue(Before->getInit())) &&
           (runsInEveryIteration(Code.declaration(Before), Counted.Node,
                                 Code) ||
            Outer.differ(Before->getInit(),
                         "would be evaluated in other iterations"));
  }

  bool isKnownAhead(const Dependence &From) {
    Walkers.insert_range(From.Walkers);
    return !From.Obstacle ||
           Outer.differ(From.Obstacle,
                        "would be evaluated before its iteration");
  }

  /// The operands of the `&&` that an edit wrote.
  void splitTest(const Expr *Test, Expressions &Into) const {
    const auto *Both = dyn_cast<BinaryOperator>(essenceOf(Test));
    if (!Both || Both->getOpcode() != BO_LAnd ||
        !New.isAdded(Both->getOperatorLoc()))
      return Into.push_back(essenceOf(Test));
    splitTest(Both->getLHS(), Into);
    splitTest(Both->getRHS(), Into);
  }

  bool sameCondition(const Condition &Before, const Expr *After) {
    const auto *Not = dyn_cast<UnaryOperator>(After);
    bool Negated = Not && Not->getOpcode() == UO_LNot &&
                   New.isAdded(Not->getOperatorLoc());
    return Negated != Before.Holds &&
           Outer.sameValue(Before.Test, Negated ? Not->getSubExpr() : After) &&
           onlyComputes(Before.Test, Code) &&
           isKnownAhead(Values.ofValue(Before.Test));
  }

  bool moveLoad(const Expr *After, const ParmVarDecl &Parameter) {
    After = essenceOf(After);
    Expressions Tests;
    if (const auto *Choice = dyn_cast<ConditionalOperator>(After)) {
      if (!findFirst(Choice->getFalseExpr(), [&](const Stmt *Each) {
            return Outer.addedCallee(Each) == "skipped";
          }))
        return false;
      splitTest(Choice->getCond(), Tests);
      After = essenceOf(Choice->getTrueExpr());
    } else if (Outer.addedCallee(After) == "contiguous") {
      const auto *Address =
          dyn_cast<UnaryOperator>(essenceOf(cast<CallExpr>(After)->getArg(0)));
      if (!Address || Address->getOpcode() != UO_AddrOf)
        return false;
      After = essenceOf(Address->getSubExpr());
    }
    const Expr *Before = originalOf(Outer.loadedBy(After));
    if (!Before || !Outer.sameValue(Before, After) ||
        !Outer.sameType(Before, Parameter.getType()) ||
        !isKnownAhead(Values.ofAddress(Before)))
      return false;
    std::optional<Guard> Conditions = guardOf(Before, Counted.Node, Code);
    if (!Conditions || Conditions->size() != Tests.size() ||
        !all_of(zip(*Conditions, Tests), [&](const auto &Pair) {
          return sameCondition(std::get<0>(Pair), std::get<1>(Pair));
        }))
      return Outer.differ(Before, "would be loaded in other iterations");
    Loads.push_back(Before);
    Outer.Loaded[&Parameter] = {Before, *Conditions};
    return true;
  }

  /// Whether the load function advances the variable once, as the loop did.
  bool keepsPace(const VarDecl *Walker) {
    std::optional<Advance> Walk = Values.walkOf(Walker);
    auto Makes = [&](const Expr *Load) {
      return Code.encloses(Load, Walk->Update);
    };
    auto Elsewhere = [&](const Expr *Named) {
      return Code.encloses(Counted.Body, Named) &&
             !Code.encloses(Walk->Update, Named);
    };
    return (Walk && (Outer.Moved.contains(Walk->Update)
                         ? none_of(Loads, Makes)
                         : count_if(Loads, Makes) == 1 &&
                               none_of(Code.references(Walker), Elsewhere))) ||
           Outer.differ(Counted.Node, "would not advance '" +
                                          Walker->getName() +
                                          "' with its loads");
  }

  Comparison &Outer;
  const Version &Old, &New;
  const Body &Code;
  const CountedLoop &Counted;
  const LoopValues Values;
  Expressions Loads;
  Variables Walkers;
};

bool Comparison::standsFor(const Expr *Before, const EarlyLoad &Early) {
  if (Before != Early.Original && !areSame(Before, Early.Original, Old.Source))
    return differ(Before, "would get the value of '" +
                              Old.Source.quote(Early.Original) + "'");
  if (!Early.Conditions.empty() &&
      guardOf(Before, Batched, oldCode()) != Early.Conditions)
    return differ(Before, "would be loaded in other iterations");
  return mayBeCopied(Before);
}

/// The call, alone or in new braces with the loop's initialiser.
const CallExpr *Comparison::batchedLoop(const Stmt *After) const {
  if (const auto *Block = dyn_cast<CompoundStmt>(After);
      Block && Block->size() == 2 && New.isAdded(Block->getLBracLoc()))
    After = Block->body_back();
  return addedCallee(bare(After)) == "prefetch" ? cast<CallExpr>(bare(After))
                                                : nullptr;
}

bool Comparison::sameBatchedLoop(const Stmt *Before, const Stmt *After) {
  const CallExpr &Call = *batchedLoop(After);
  std::optional<CountedLoop> Counted = asCountedLoop(Before, oldCode());
  const FunctionDecl *Load = functionOf(Call.getArg(1)),
                     *Consume = functionOf(Call.getArg(2));
  if (!Counted || Batched || !Load || !Consume)
    return differ(Before, "would become another statement");
  const auto *Block = dyn_cast<CompoundStmt>(After);
  const CallExpr *Start = sameRange(*Counted, Call.getArg(0));
  if (!Start ||
      !sameStart(*Counted, Block ? Block->body_front() : nullptr, *Start))
    return false;
  Batched = Before;
  bool Same = Batching(*this, *Counted).run(*Load, *Consume) &&
              sameBlock(Counted->Body, Consume->getBody());
  Batched = nullptr;
  OutOfStep.clear();
  return Same;
}

} // namespace cuahead
