// Describes a loop for the prefetch rule. Edits.cpp and Batch.cpp write it,
// once the proof has said which loads may move.
#include "Analysis/Callees.h"
#include "Analysis/Constants.h"
#include "Analysis/Control.h"
#include "Analysis/Cost.h"
#include "Analysis/Uniformity.h"
#include "Rules/Loops/Trips.h"
#include "Rules/Prefetch/Prefetch.h"
#include "Rules/Prefetch/Streams.h"
#include "Rules/Warnings/Warnings.h"

using namespace clang;

namespace cuahead {
namespace {

class LoopDescriber {
public:
  LoopDescriber(const LoopContext &Context, LoopDraft &Drafted)
      : Context(Context), Source(Context.Rule.Source), Code(Context.Code),
        Counted(Context.Counted), Drafted(Drafted) {}

  void run(ArrayRef<Touch> Touches) {
    const RuleContext &Rule = Context.Rule;
    Drafted.CounterUses = Context.mentions(Counted.Counter.Variable);
    Drafted.AheadName = Rule.unusedName("ahead");
    Drafted.LoadedName = Rule.unusedName("loaded");
    Drafted.SlotName =
        Rule.unusedName(Rule.unusedName("k") == "k" ? "k" : "slot");
    Drafted.FirstName = Rule.unusedName(
        Rule.unusedName("first") == "first" ? "first" : "batch_start");
    Drafted.BatchName = Rule.unusedName(
        Rule.unusedName("batch") == "batch" ? "batch" : "in_batch");
    checkBody();
    describeTrips();
    Drafted.Synced =
        llvm::any_of(statementsOf(Counted.Body),
                     [&](const Stmt *Each) { return meetsEveryTime(Each); });
    Drafted.Uniform = isUniform(Counted, Code);
    Drafted.Irregular = costOf(Counted.Body, Code).Irregular;
    Drafted.Strided =
        (coordinatesOf(Counted.Counter.Start, Code) & AnyThread) &&
        Counted.Counter.Amount &&
        Drafted.Step.asConstant().value_or(Warp) >= Warp;
    findStores(Context, Touches, findStreams(Context, Touches, Drafted),
               Drafted);
  }

private:
  void unpipeable(Location Where, StringRef Text) {
    if (!Drafted.Unpipeable)
      Drafted.Unpipeable = {Where, Text.str()};
  }
  void unpipeable(const Stmt *Node, StringRef Text) {
    unpipeable(Source.locate(Node->getBeginLoc()), Text);
  }

  void describeTrips() {
    const Induction &Counter = Counted.Counter;
    Drafted.Advance = Source.span(Counter.Update).value_or(Span());
    if (!Counted.Bound)
      return;
    auto IsSettled = [&](const Expr *Limit) {
      return Limit && constantValue(Limit, Code.Context) &&
             holdsEverywhere(certaintyOf(Limit, Source), Code.InstancesKnown);
    };
    Drafted.Runs = IsSettled(Counted.first()) && IsSettled(Counted.Bound) &&
                   constantTrips(Counted.Node, Code) &&
                   Counted.surelyStarts(Code.Context);
    auto IsGiven = [&](const Expr *Limit) {
      return Limit && !findFirst(Limit, accessedPointer) &&
             llvm::all_of(namedVariables(Limit), [&](const VarDecl *Each) {
               return isa<ParmVarDecl>(Each) && Code.neverChanges(Each);
             });
    };
    Drafted.Ragged = Drafted.Extent.hasFactor(isUnknown) &&
                     !(IsGiven(Counter.Start) && IsGiven(Counted.Bound));
  }

  bool meetsEveryTime(const Stmt *Node) const {
    const auto *Call = dyn_cast<CallExpr>(bare(Node));
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    return Callee && Callee->getNameAsString() == "__syncthreads" &&
           Call->getBeginLoc().isFileID() && !Code.mayBindOtherwise(Call) &&
           runsInEveryIteration(Call, Counted.Node, Code);
  }

  /// What would mean something else in a lambda.
  void checkMeaning() {
    constexpr StringRef Renamed =
        "the function's name would change in a lambda";
    for (const Mention &Named : Code.uncompiledIn(Counted.Body))
      if (llvm::is_contained(
              {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"},
              Named.Identifier.text()))
        unpipeable(Named.Where, Renamed);
    forEachEvaluated(Counted.Body, [&](const Stmt *Node) {
      const auto *Place = dyn_cast<SourceLocExpr>(Node);
      if (isa<PredefinedExpr>(Node) || (Place && !Place->isIntType()))
        unpipeable(Node, Renamed);
    });
  }

  void checkBody() {
    if (Context.Rule.Guarded)
      checkMeaning();
    for (const ContinueStmt *Continue : continuesOf(Counted.Body))
      if (Continue->getBeginLoc().isMacroID())
        unpipeable(Continue, "a macro holds its 'continue'");
      else
        Drafted.Continues.push_back(Source.extent(Continue->getBeginLoc()));
    forEach(Counted.Body, [&](const Stmt *Node) {
      const auto *Named = dyn_cast<DeclRefExpr>(Node);
      const auto *Call = dyn_cast<CallExpr>(Node);
      const auto *Statement = dyn_cast<DeclStmt>(Node);
      // Under nvcc, `continue` and `return` there run different destructors.
      if (isa<StmtExpr>(Node) && !continuesOf(Node).empty())
        unpipeable(Node, "a statement expression holds its 'continue'");
      else if (Named && isa<BindingDecl>(Named->getDecl()))
        unpipeable(Node, "a lambda cannot capture a structured binding");

      else if (Call && Call->getDirectCallee() &&
               Call->getDirectCallee()->getNameAsString().ends_with("alloca"))
        unpipeable(Node, "it allocates on the stack");
      else if (Statement &&
               llvm::any_of(Statement->decls(), [&](const Decl *Each) {
                 return isa<VarDecl>(Each) &&
                        cast<VarDecl>(Each)->getName() == Drafted.Counter;
               }))
        unpipeable(Node, "the body declares the counter's name again");
    });
  }

  const LoopContext &Context;
  const SourceText &Source;
  const Body &Code;
  const CountedLoop &Counted;
  LoopDraft &Drafted;
};

Reason whyUncounted(const Stmt *Loop, const Body &Code) {
  Variables Tested = namedVariables(loopCondition(Loop));
  for (const Mention &Named : Code.uncompiledIn(loopBody(Loop)))
    for (const VarDecl *Variable : Code.variablesMeantBy(Named))
      if (Named.Acts && !Named.Harmless && Tested.contains(Variable))
        return {Named.Where, "code that is not compiled here may change '" +
                                 Variable->getNameAsString() + "'"};
  return Code.Source.reason(Loop->getBeginLoc(),
                            "it does not count by a fixed step toward a bound");
}

/// For a loop that makes no load of its own.
std::optional<Reason>
findIndirectLoad(const Stmt *Loop, ArrayRef<Touch> Touches, const Body &Code) {
  const SourceText &Source = Code.Source;
  auto Innermost = [&](const Stmt *Node) {
    while (!loopBody(Node))
      Node = Code.parent(Node);
    return Node == Loop;
  };
  for (const Touch &Each : Touches)
    if (Each.isOpen() && !Each.Nested)
      return Source.reason(
          Each.Part->getBeginLoc(),
          "'" + Source.quote(Each.Part) +
              "' is reached through its address, not simply loaded");
  auto LeadsOut = [&](const Expr *Argument) {
    Argument = Argument->IgnoreParenImpCasts();
    return holdsPointers(Argument->getType()) &&
           !(Argument->getType()->isPointerType() &&
             placeOfPointer(Argument, Code.Context).BaseIsObject);
  };
  const auto *Call =
      findFirst<CallExpr>(loopBody(Loop), [&](const CallExpr *Each) {
        const FunctionDecl *Callee = Each->getDirectCallee();
        const auto *Member = dyn_cast<CXXMemberCallExpr>(Each);
        return (!Callee || (!modelOf(*Callee, Source) &&
                            !SourceText::isHelper(*Callee))) &&
               !asAccessor(Each, Code) && !Code.inLambda(Each) &&
               Innermost(Each) &&
               (llvm::any_of(Each->arguments(), LeadsOut) ||
                (Member && LeadsOut(Member->getImplicitObjectArgument())));
      });
  if (!Call)
    return std::nullopt;
  return Source.reason(Call->getBeginLoc(),
                       "any load that it makes is inside the call of '" +
                           (Call->getDirectCallee()
                                ? Call->getDirectCallee()->getNameAsString()
                                : Source.quote(Call->getCallee())) +
                           "'");
}

std::optional<decltype(Proposal::Content)> describe(const RuleContext &Context,
                                                    const Stmt *Node) {
  const Body &Code = Context.Code;
  std::vector<Touch> Touches = touchesIn(loopBody(Node), Code);
  if (llvm::none_of(Touches, [](const Touch &Each) {
        return Each.Loads && !Each.Nested;
      })) {
    std::optional<Reason> Why = findIndirectLoad(Node, Touches, Code);
    if (!Why && !isa<CXXForRangeStmt>(Node) &&
        llvm::any_of(touchesIn(loopCondition(Node), Code),
                     std::mem_fn(&Touch::Loads)))
      Why = Code.Source.reason(Node->getBeginLoc(),
                               "its only load is in its test");
    if (Why)
      return Refusal{*Why};
    return std::nullopt;
  }
  std::optional<CountedLoop> Counted = asCountedLoop(Node, Code);
  if (!Counted)
    return Refusal{whyUncounted(Node, Code)};
  LoopContext Loop(Context, *Counted);
  LoopDraft Drafted;
  if (std::optional<Reason> Why = describeLoop(Loop, Drafted))
    return Refusal{*Why};
  LoopDescriber(Loop, Drafted).run(Touches);
  return Draft::of(Drafted);
}

} // namespace

void proposePrefetch(RuleContext &Context) {
  forEachLoop(Context.Code, [&](const Stmt *Node, std::string Subject) {
    auto Content = describe(Context, Node);
    if (!Content)
      return;
    Proposal &Offer = Context.propose(
        Node->getBeginLoc(), Node->getSourceRange(), std::move(Subject), Node);
    Offer.Headline = "loop not prefetched";
    Offer.Content = std::move(*Content);
  });
  warnings::findBadPrefetches(Context);
}

} // namespace cuahead
