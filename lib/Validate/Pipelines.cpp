//   for (int i = 0; i < n; ++i)        cuahead::prefetch<16>(range,
//     sum += a[i];                         [&](int i) { return values(a[i]); },
//                                          [&](int, float a_i) { sum += a_i;
//                                          });
#include "Validate/Lookahead.h"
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
class Comparison::Pipelining : Lookahead {
public:
  using Lookahead::Lookahead;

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
  /// Its statements are updates, locals, the values, and more updates.
  bool readLoadFunction(const FunctionDecl &Load,
                        ArrayRef<ParmVarDecl *> Parameters) {
    enum { Opening, AmongLocals, AfterLoads } Part = Opening;
    const VarDecl *Result = nullptr;
    for (const Stmt *Each : statementsOf(Load.getBody())) {
      if (const Stmt *Step = originalStep(Each)) {
        if (std::exchange(Part, AmongLocals) == AfterLoads ||
            !moveStep(Step, Each))
          return fail();
        continue;
      }
      const auto *Return = dyn_cast<ReturnStmt>(Each);
      const VarDecl *Variable = declaredBy(Each);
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
              return moveValue(std::get<0>(Pair), *std::get<1>(Pair));
            }))
          return fail();
        if (Return)
          return true;
        Result = Variable;
        Part = AfterLoads;
      } else {
        return fail();
      }
    }
    return fail();
  }

  bool moveUpdate(const Expr *After, bool Early) {
    const Expr *Before = Outer.originalIn(Counted.Node, After);
    std::optional<Advance> Step = pitchedAdvanceOf(Before);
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

  bool moveValue(const Expr *After, const ParmVarDecl &Parameter) {
    After = essenceOf(After);
    const Expr *Test = nullptr;
    if (const auto *Choice = dyn_cast<ConditionalOperator>(After)) {
      if (!findFirst(Choice->getFalseExpr(), [&](const Stmt *Each) {
            return Outer.addedCallee(Each) == "skipped";
          }))
        return false;
      Test = Choice->getCond();
      After = essenceOf(Choice->getTrueExpr());
    } else if (Outer.addedCallee(After) == "contiguous") {
      const auto *Address =
          dyn_cast<UnaryOperator>(essenceOf(cast<CallExpr>(After)->getArg(0)));
      if (!Address || Address->getOpcode() != UO_AddrOf)
        return false;
      After = essenceOf(Address->getSubExpr());
    }
    const Expr *Before = moveLoad(After, Test, Parameter, Parameter.getType());
    return Before && (New.isAdded(Parameter.getLocation()) ||
                      receives(Parameter, Before));
  }

  /// The parameter is the variable that the body declared with the load.
  bool receives(const ParmVarDecl &Parameter, const Expr *Load) {
    for (const Stmt *Each : statementsOf(Counted.Body))
      if (const VarDecl *Was = declaredBy(Each);
          initialValueOf(Was) == Load && Was->hasLocalStorage() &&
          Old.identify(Was->getType()) == New.identify(Parameter.getType())) {
        Outer.Loaded.erase(&Parameter);
        Outer.Counters[&Parameter] = Was;
        Outer.Moved.insert(Each);
        return true;
      }
    return false;
  }

  /// Whether the load function advances the variable once, as the loop did.
  bool keepsPace(const VarDecl *Walker) {
    std::optional<Advance> Walk = Values.walkOf(Walker);
    auto Makes = [&](const Expr *Load) {
      return Code.encloses(Load, Walk->Update);
    };
    return (Walk &&
            (Outer.Moved.contains(Walk->Update) ? none_of(Loads, Makes)
                                                : advancesInOneLoad(*Walk))) ||
           Outer.differ(Counted.Node, "would not advance '" +
                                          Walker->getName() +
                                          "' with its loads");
  }
};

/// The call, alone or in new braces with the loop's initialiser.
const CallExpr *Comparison::pipedLoop(const Stmt *After) const {
  if (const auto *Block = dyn_cast<CompoundStmt>(After);
      Block && Block->size() == 2 && New.isAdded(Block->getLBracLoc()))
    After = Block->body_back();
  return is_contained({"prefetch", "prefetch_if", "prefetch_apart"},
                      addedCallee(bare(After)))
             ? cast<CallExpr>(bare(After))
             : nullptr;
}

bool Comparison::samePipedLoop(const Stmt *Before, const Stmt *After) {
  const CallExpr &Call = *pipedLoop(After);
  std::optional<CountedLoop> Counted = asCountedLoop(Before, oldCode());
  // Whichever way a condition or a test for overlap goes, the same code runs.
  bool Conditional = addedCallee(&Call) == "prefetch_if";
  const FunctionDecl *Load = functionOf(Call.getArg(Call.getNumArgs() - 2)),
                     *Consume = functionOf(Call.getArg(Call.getNumArgs() - 1));
  if (!Counted || Ahead || !Load || !Consume)
    return differ(Before, "would become another statement");
  if (Conditional && !mayBeTested(Before, Call.getArg(0)))
    return false;
  const auto *Block = dyn_cast<CompoundStmt>(After);
  const CallExpr *Start = sameRange(*Counted, Call.getArg(Conditional));
  if (!Start ||
      !sameStart(*Counted, Block ? Block->body_front() : nullptr, *Start))
    return false;
  Ahead = Piped = Before;
  bool Same = Pipelining(*this, *Counted).run(*Load, *Consume) &&
              sameBlock(Counted->Body, Consume->getBody());
  Ahead = Piped = nullptr;
  OutOfStep.clear();
  return Same;
}

} // namespace cuahead
