//   for (int i = 0; i < n; ++i)
//     sum += a[i * stride];
// becomes
//   cuahead::prefetch<16>(cuahead::from<int>(0).below(n),
//       [&](int i) { return cuahead::values(a[i * stride]); },
//       [&](int, float a_i) {
//     sum += a_i;
//   });
// This describes the loop. Plan/LoopEdits.cpp writes it, once the proof has
// said which loads may move.
#include "Rules/Prefetch/Spelling.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {
namespace {

class LoopDescriber {
public:
  LoopDescriber(const LoopContext &Context, Proposal &Offer)
      : Context(Context), Source(Context.Rule.Source), Counted(Context.Counted),
        Offer(Offer) {}

  std::optional<Reason> run() {
    if (std::optional<Reason> Why = checkTrips())
      return Why;
    if (!describeText() || !describeRange())
      return Source.reason(Counted.Node->getBeginLoc(),
                           "a macro writes part of the loop");
    if (Source.holdsDirective(
            {Shape.Header.File, Shape.Header.Begin, Shape.Body.End}))
      return Source.reason(Counted.Node->getBeginLoc(),
                           "it holds a preprocessor directive");
    checkBody();
    Shape.Extent = Context.Shapes.extent();
    Shape.Step = Context.Shapes.step();
    Shape.Uniform = Context.Shapes.isUniform();
    Workload Work = workOf(Counted.Body, Source, Context.Uses);
    Shape.Work = Work.Operations;
    Shape.Irregular = Work.Irregular;
    findStreams(Context, Shape);
    Offer.Shape = std::move(Shape);
    return std::nullopt;
  }

private:
  void unbatchable(const Stmt *Node, const Twine &Text) {
    if (!Shape.Unbatchable)
      Shape.Unbatchable = Source.reason(Node->getBeginLoc(), Text);
  }

  std::optional<Reason> checkTrips() {
    Needs Bound = Counted.Bound ? valueOf(Counted.Bound) : Needs();
    if (!Bound.invariant())
      return Source.reason(Counted.Bound->getBeginLoc(),
                           "its bound may change while it runs");
    for (Location Input : Bound.Inputs)
      Offer.Claims.push_back({ClaimKind::Stable, Offer.Where, Input});
    const Expr *Amount = Counted.Counter.Amount;
    Needs Step = Amount ? valueOf(Amount) : Needs();
    if (!Step.invariant())
      return Source.reason(Amount->getBeginLoc(),
                           "its step may change while it runs");
    if (Step.MayFault)
      return Source.reason(
          Amount->getBeginLoc(),
          "its step may not be safe to compute before the first iteration");
    // The range's parts are evaluated in no fixed order.
    const Expr *First = Counted.first();
    InitStandsApart =
        Counted.Init && (!First || First->HasSideEffects(Source.Context) ||
                         isa<InitListExpr>(First) ||
                         (isa<DeclStmt>(Counted.Init) &&
                          !cast<DeclStmt>(Counted.Init)->isSingleDecl()));
    return std::nullopt;
  }

  /// `Operand` has lost its implicit conversions.
  Needs valueOf(const Expr *Operand) const {
    while (const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(
               Context.Uses.Parents.getParent(Operand)))
      Operand = Cast;
    return Context.Values.ofValue(Operand);
  }

  bool describeText() {
    const auto *For = dyn_cast<ForStmt>(Counted.Node);
    SourceLocation Keyword = Counted.Node->getBeginLoc();
    SourceLocation Closing =
        For ? For->getRParenLoc()
            : cast<WhileStmt>(Counted.Node)->getRParenLoc();
    std::optional<Span> Body = Source.statement(Counted.Body);
    Shape.Braced = isa<CompoundStmt>(Counted.Body);
    if (Keyword.isMacroID() || Closing.isMacroID() || !Body ||
        (Shape.Braced && (Counted.Body->getBeginLoc().isMacroID() ||
                          Counted.Body->getEndLoc().isMacroID())))
      return false;
    Shape.Header = Source.extent({Keyword, Closing});
    Shape.Body = *Body;
    Name File = Body->File;
    Shape.Opening = Body->Begin + 1;
    if (StringRef Rest =
            Source.text(*Body).drop_front().split('\n').first.rtrim();
        Rest.ltrim().starts_with("//"))
      Shape.Opening += Rest.size();
    Shape.Indent = Source.indentation(File, Shape.Header.Begin);
    StringRef Inner = Source.indentation(
        File,
        Source.extent(Counted.statements().front()->getSourceRange()).Begin);
    Shape.IndentStep = Inner.consume_front(Shape.Indent) && !Inner.empty()
                           ? Inner.str()
                       : StringRef(Shape.Indent).contains('\t') ? "\t"
                                                                : "  ";
    for (auto [Kind, Token] : Source.tokens(Shape.Header))
      if (Kind == tok::comment)
        Shape.Comments.push_back(Token);
    if (Context.Uses.isInside(Counted.Counter.Update, Counted.Body)) {
      std::optional<Span> Update = Source.statement(Counted.Counter.Update);
      if (!Update)
        return false;
      Shape.Unstepping = Source.withLines(*Update);
    }
    describePragma();
    return true;
  }

  void describePragma() {
    if (!isa_and_nonnull<AttributedStmt>(
            Context.Uses.Parents.getParent(Counted.Node)))
      return;
    StringRef Before = Source.contents(Shape.Header.File)
                           .take_front(Shape.Header.Begin)
                           .rtrim();
    unsigned Begin = Before.rfind('\n') + 1;
    StringRef Line = Before.substr(Begin).ltrim();
    if (Line.consume_front("#") && Line.ltrim().starts_with("pragma") &&
        Line.contains("unroll") && !Line.contains('/'))
      Shape.Pragma = {
          Shape.Header.File, Begin,
          static_cast<unsigned>(Shape.Header.Begin - Shape.Indent.size())};
    else
      unbatchable(Counted.Node,
                  "it has an attribute that only a loop can have");
  }

  bool describeRange() {
    const VarDecl &Counter = *Counted.Counter.Variable;
    Shape.Counter = Counter.getName();
    Shape.CounterUses = Context.mentions(&Counter);
    Shape.AheadName = Context.Rule.unusedName("ahead");
    Shape.LoadedName = Context.Rule.unusedName("loaded");
    bool Spelled = true;
    auto Copy = [&](const Stmt *Part) {
      std::optional<Span> Range = Source.span(Part);
      Spelled &= Range.has_value();
      return Text(Range.value_or(Span()));
    };

    std::string Type = spellType(Source, Counter);
    Shape.CounterType =
        Type == "auto" ? "decltype(" + Shape.Counter + ")" : Type;
    if (InitStandsApart ||
        (Type == "auto" && isa_and_nonnull<DeclStmt>(Counted.Init))) {
      Shape.Preamble =
          Copy(Counted.Init) + (isa<DeclStmt>(Counted.Init) ? "" : ";");
      Shape.Start = "cuahead::resume(" + Shape.Counter + ")";
    } else if (isa_and_nonnull<DeclStmt>(Counted.Init)) {
      Shape.Start =
          Text("cuahead::from<" + Type + ">(") + Copy(Counted.first()) + ")";
    } else {
      Shape.Start = Text("cuahead::resume(") +
                    (Counted.Init ? Copy(Counted.Init) : Shape.Counter) + ")";
    }

    if (!Counted.Bound) {
      Shape.Limit = ".countdown()";
      return Spelled;
    }
    static const std::map<BinaryOperatorKind, std::string> Tests = {
        {BO_LT, "below"},
        {BO_LE, "through"},
        {BO_GT, "above"},
        {BO_GE, "down_to"},
        {BO_NE, "until"}};
    Shape.Limit =
        Text((Counted.Test == BO_NE && Counted.Counter.Down ? ".down_" : ".") +
             Tests.at(Counted.Test) + "(") +
        Copy(Counted.Bound) + ")";
    if (const Expr *Amount = Counted.Counter.Amount) {
      const auto *Minus = dyn_cast<UnaryOperator>(Amount);
      Shape.Limit += Text(".by(") +
                     (!Counted.Negated ? Copy(Amount)
                      : Minus && Minus->getOpcode() == UO_Minus
                          ? Copy(Minus->getSubExpr())
                          : Text("-(") + Copy(Amount) + ")") +
                     ")";
    }
    return Spelled;
  }

  void checkBody() {
    if (const Stmt *Jump = findJump(Counted.Body))
      unbatchable(
          Jump,
          "it may end early, and later iterations' loads would not be made");
    for (const ContinueStmt *Continue : continuesOf(Counted.Body))
      if (Continue->getBeginLoc().isMacroID())
        unbatchable(Continue, "a macro holds its 'continue'");
      else
        Shape.Continues.push_back(Source.extent(Continue->getBeginLoc()));
    forEach(Counted.Body, [&](const Stmt *Node) {
      const auto *Mention = dyn_cast<DeclRefExpr>(Node);
      const auto *Call = dyn_cast<CallExpr>(Node);
      const auto *Statement = dyn_cast<DeclStmt>(Node);
      if (Mention && isa<BindingDecl>(Mention->getDecl()))
        unbatchable(Node, "a lambda cannot capture a structured binding");
      else if (isa<PredefinedExpr>(Node) && !Node->getBeginLoc().isMacroID())
        unbatchable(Node, "the function's name would change in a lambda");
      else if (Call && Call->getDirectCallee() &&
               Call->getDirectCallee()->getNameAsString().ends_with("alloca"))
        unbatchable(Node, "it allocates on the stack");
      else if (Statement &&
               llvm::any_of(Statement->decls(), [&](const Decl *Each) {
                 return isa<VarDecl>(Each) &&
                        cast<VarDecl>(Each)->getName() == Shape.Counter;
               }))
        unbatchable(Node, "the body declares the counter's name again");
    });
    if (Context.Rule.Function.isConstexpr() &&
        !isa<CXXMethodDecl>(Context.Rule.Function))
      unbatchable(Counted.Node, "its function is constexpr");
  }

  const LoopContext &Context;
  const SourceText &Source;
  const CountedLoop &Counted;
  Proposal &Offer;
  Loop Shape;
  bool InitStandsApart = false;
};

bool prefetchesAlready(const Stmt *Loop) {
  return findFirst(Loop, [](const Stmt *Node) {
    if (const auto *Asm = dyn_cast<GCCAsmStmt>(Node))
      return StringRef(Asm->getAsmString()).contains("prefetch");
    const auto *Call = dyn_cast<CallExpr>(Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    return Callee && SourceText::isHelper(*Callee) &&
           Callee->getNameAsString().starts_with("prefetch");
  });
}

} // namespace

void proposePrefetch(const RuleContext &Context, Proposals &Found) {
  VariableUses Uses(Context.Function, Context.Parents);
  unsigned Number = 0;
  forEachOutsideLambdas(Context.Function.getBody(), [&](const Stmt *Node) {
    if (!loopBody(Node))
      return;
    ++Number;
    if (!loadsThroughPointer(loopBody(Node), Uses) || prefetchesAlready(Node))
      return;
    Proposal Offer = Context.propose(Rule::Prefetch, Node->getBeginLoc(),
                                     Node->getSourceRange(),
                                     "loop " + std::to_string(Number), Node);
    if (std::optional<CountedLoop> Counted = asCountedLoop(Node, Uses)) {
      LoopValues Values(Context.Source, Uses, *Counted);
      Formulas Shapes(Context.Source, Uses, *Counted, Values);
      Offer.Refusal =
          LoopDescriber({Context, Uses, *Counted, Values, Shapes}, Offer).run();
    } else {
      Offer.Refusal = {Offer.Where,
                       "it does not count by a fixed step toward a bound"};
    }
    if (Offer.Refusal || !Offer.Shape->Streams.empty())
      Found.push_back(std::move(Offer));
  });
}

} // namespace cuahead
