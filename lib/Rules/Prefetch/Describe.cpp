//   for (int i = 0; i < n; ++i)
//     sum += a[i * stride];
// becomes
//   cuahead::prefetch<16>(cuahead::from<int>(0).below(n),
//       [&](int i) { return cuahead::values(a[i * stride]); },
//       [&](int, float a_i) {
//     sum += a_i;
//   });
// This describes the loop. Edits.cpp writes it, once the proof has
// said which loads may move.
#include "Analysis/Control.h"
#include "Analysis/Cost.h"
#include "Analysis/Precedence.h"
#include "Analysis/Uniformity.h"
#include "Rules/Prefetch/Prefetch.h"
#include "Rules/Prefetch/Spelling.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {
namespace {

class LoopDescriber {
public:
  explicit LoopDescriber(const LoopContext &Context)
      : Context(Context), Source(Context.Rule.Source), Code(Context.Code),
        Counted(Context.Counted) {}

  std::optional<Reason> run() {
    if (std::optional<Reason> Why = checkTrips())
      return Why;
    if (!describeText() || !describeRange())
      return Source.reason(Counted.Node->getBeginLoc(),
                           "a macro writes part of the loop");
    if (Source.holdsDirective(
            {Drafted.Header.File, Drafted.Header.Begin, Drafted.Body.End}))
      return Source.reason(Counted.Node->getBeginLoc(),
                           "it holds a preprocessor directive");
    if (std::optional<Reason> Why = Code.findFragment(Counted.Node))
      return Why;
    if (Code.mayRunAtCompileTime())
      return Source.reason(Counted.Node->getBeginLoc(),
                           "its function is constexpr");
    if (Code.mayBeIterator(assignedBy(Counted.Counter.Update)))
      return Source.reason(
          Counted.Node->getBeginLoc(),
          "its counter may be no pointer in another instance of the template");
    checkBody();
    Drafted.Extent = Context.Formulas.extentOf(Counted, Counted.descends());
    Drafted.Step = Context.Formulas.stepOf(Counted);
    Drafted.Uniform = isUniform(Counted, Code);
    Cost Work = costOf(Counted.Body, Code);
    Drafted.Work = Work.Operations;
    Drafted.Irregular = Work.Irregular;
    findStreams(Context, Drafted);
    return std::nullopt;
  }

  LoopDraft Drafted;

private:
  void unbatchable(Location Where, StringRef Text) {
    if (!Drafted.Unbatchable)
      Drafted.Unbatchable = {Where, Text.str()};
  }
  void unbatchable(const Stmt *Node, StringRef Text) {
    unbatchable(Source.locate(Node->getBeginLoc()), Text);
  }

  std::optional<Reason> checkTrips() {
    Dependence Bound =
        Counted.Bound ? Context.Values.ofValue(Counted.Bound) : Dependence();
    if (!Bound.invariant())
      return Source.reason(Counted.Bound->getBeginLoc(),
                           "its bound may change while it runs");
    for (Location Input : Bound.Inputs)
      Drafted.BoundClaims.push_back({ClaimKind::Stable,
                                     Source.locate(Counted.Node->getBeginLoc()),
                                     Input});
    const Expr *Amount = Counted.Counter.Amount;
    Dependence Step = Amount ? Context.Values.ofValue(Amount) : Dependence();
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

  bool describeText() {
    const auto *For = dyn_cast<ForStmt>(Counted.Node);
    SourceLocation Keyword = Counted.Node->getBeginLoc();
    SourceLocation Closing =
        For ? For->getRParenLoc()
            : cast<WhileStmt>(Counted.Node)->getRParenLoc();
    std::optional<Span> Body = Source.statement(Counted.Body);
    Drafted.Braced = isa<CompoundStmt>(Counted.Body);
    if (Keyword.isMacroID() || Closing.isMacroID() || !Body ||
        (Drafted.Braced && (Counted.Body->getBeginLoc().isMacroID() ||
                            Counted.Body->getEndLoc().isMacroID())))
      return false;
    Drafted.Header = Source.extent({Keyword, Closing});
    Drafted.Body = *Body;
    Name File = Body->File;
    Drafted.Opening = Body->Begin + 1;
    if (StringRef Rest =
            Source.text(*Body).drop_front().split('\n').first.rtrim();
        Rest.ltrim().starts_with("//"))
      Drafted.Opening += Rest.size();
    Drafted.Indent = Source.indentation(File, Drafted.Header.Begin);
    StringRef Inner = Source.indentation(
        File,
        Source.extent(statementsOf(Counted.Body).front()->getSourceRange())
            .Begin);
    Drafted.IndentStep = Inner.consume_front(Drafted.Indent) && !Inner.empty()
                             ? Inner.str()
                         : StringRef(Drafted.Indent).contains('\t') ? "\t"
                                                                    : "  ";
    for (auto [Kind, Token] : Source.tokens(Drafted.Header))
      if (Kind == tok::comment)
        Drafted.Comments.push_back(Token);
    if (Code.encloses(Counted.Body, Counted.Counter.Update)) {
      std::optional<Span> Update =
          Source.statement(Code.withParentheses(Counted.Counter.Update));
      if (!Update)
        return false;
      Drafted.CounterUpdate = Source.withLines(*Update);
    }
    describePragma();
    return true;
  }

  void describePragma() {
    if (!isa_and_nonnull<AttributedStmt>(Code.parent(Counted.Node)))
      return;
    StringRef Before = Source.contents(Drafted.Header.File)
                           .take_front(Drafted.Header.Begin)
                           .rtrim();
    unsigned Begin = Before.rfind('\n') + 1;
    StringRef Line = Before.substr(Begin).ltrim();
    if (Line.consume_front("#") && Line.ltrim().starts_with("pragma") &&
        Line.contains("unroll") && !Line.contains('/'))
      Drafted.Pragma = {
          Drafted.Header.File, Begin,
          static_cast<unsigned>(Drafted.Header.Begin - Drafted.Indent.size())};
    else
      unbatchable(Counted.Node,
                  "it has an attribute that only a loop can have");
  }

  bool describeRange() {
    const VarDecl &Counter = *Counted.Counter.Variable;
    Drafted.Counter = Counter.getName();
    Drafted.CounterUses = Context.mentions(&Counter);
    Drafted.AheadName = Context.Rule.unusedName("ahead");
    Drafted.LoadedName = Context.Rule.unusedName("loaded");
    bool Spelled = true;
    auto Copy = [&](const Stmt *Part) {
      std::optional<Span> Range = Source.span(Part);
      Spelled &= Range.has_value();
      return Text(Range.value_or(Span()));
    };

    // A bit-field promotes by its width, which a template's argument forgets.
    auto Promoted = [&](const Expr *Part) {
      if (!Context.Rule.Guarded || !mayPromoteAsBitField(Part))
        return Copy(Part);
      return needsParentheses(Part, UnaryPrecedence, Source)
                 ? "+(" + Copy(Part) + ")"
                 : "+" + Copy(Part);
    };

    std::string Type = spellType(Source, Counter);
    Drafted.CounterType =
        Type == "auto" ? "decltype(" + Drafted.Counter + ")" : Type;
    if (InitStandsApart ||
        (Type == "auto" && isa_and_nonnull<DeclStmt>(Counted.Init))) {
      Drafted.Preamble =
          Copy(Counted.Init) + (isa<DeclStmt>(Counted.Init) ? "" : ";");
      Drafted.Start = "cuahead::resume(" + Drafted.Counter + ")";
    } else if (isa_and_nonnull<DeclStmt>(Counted.Init)) {
      Drafted.Start =
          Text("cuahead::from<" + Type + ">(") + Copy(Counted.first()) + ")";
    } else {
      Drafted.Start = Text("cuahead::resume(") +
                      (Counted.Init ? Copy(Counted.Init) : Drafted.Counter) +
                      ")";
    }

    if (!Counted.Bound) {
      Drafted.Limit = ".countdown()";
      return Spelled;
    }
    static const std::map<BinaryOperatorKind, std::string> Tests = {
        {BO_LT, "below"},
        {BO_LE, "through"},
        {BO_GT, "above"},
        {BO_GE, "down_to"},
        {BO_NE, "until"}};
    Drafted.Limit =
        Text((Counted.Test == BO_NE && Counted.descends() ? ".down_" : ".") +
             Tests.at(Counted.Test) + "(") +
        Promoted(Counted.Bound) + ")";
    if (const Expr *Amount = Counted.Counter.Amount) {
      const auto *Minus = dyn_cast<UnaryOperator>(Amount);
      Drafted.Limit += Text(".by(") +
                       (!Counted.Negated ? Promoted(Amount)
                        : Minus && Minus->getOpcode() == UO_Minus &&
                                Minus->getOperatorLoc().isFileID()
                            ? Promoted(Minus->getSubExpr())
                            : Text("-(") + Copy(Amount) + ")") +
                       ")";
    }
    return Spelled;
  }

  /// What would mean something else in a lambda.
  void checkMeaning() {
    constexpr StringRef Renamed =
        "the function's name would change in a lambda";
    if (std::optional<Location> Exit = findExit(Counted.Node, Code))
      unbatchable(
          *Exit,
          "it may end early, and later iterations' loads would not be made");
    for (const Mention &Named : Code.uncompiledIn(Counted.Body))
      if (llvm::is_contained(
              {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"},
              Named.Identifier.text()))
        unbatchable(Named.Where, Renamed);
    forEachEvaluated(Counted.Body, [&](const Stmt *Node) {
      const auto *Place = dyn_cast<SourceLocExpr>(Node);
      if (isa<PredefinedExpr>(Node) || (Place && !Place->isIntType()))
        unbatchable(Node, Renamed);
    });
  }

  void checkBody() {
    if (Context.Rule.Guarded)
      checkMeaning();
    for (const ContinueStmt *Continue : continuesOf(Counted.Body))
      if (Continue->getBeginLoc().isMacroID())
        unbatchable(Continue, "a macro holds its 'continue'");
      else
        Drafted.Continues.push_back(Source.extent(Continue->getBeginLoc()));
    forEach(Counted.Body, [&](const Stmt *Node) {
      const auto *Named = dyn_cast<DeclRefExpr>(Node);
      const auto *Call = dyn_cast<CallExpr>(Node);
      const auto *Statement = dyn_cast<DeclStmt>(Node);
      // Under nvcc, `continue` and `return` there run different destructors.
      if (isa<StmtExpr>(Node) && !continuesOf(Node).empty())
        unbatchable(Node, "a statement expression holds its 'continue'");
      else if (Named && isa<BindingDecl>(Named->getDecl()))
        unbatchable(Node, "a lambda cannot capture a structured binding");

      else if (Call && Call->getDirectCallee() &&
               Call->getDirectCallee()->getNameAsString().ends_with("alloca"))
        unbatchable(Node, "it allocates on the stack");
      else if (Statement &&
               llvm::any_of(Statement->decls(), [&](const Decl *Each) {
                 return isa<VarDecl>(Each) &&
                        cast<VarDecl>(Each)->getName() == Drafted.Counter;
               }))
        unbatchable(Node, "the body declares the counter's name again");
    });
  }

  const LoopContext &Context;
  const SourceText &Source;
  const Body &Code;
  const CountedLoop &Counted;
  bool InitStandsApart = false;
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

void proposePrefetch(RuleContext &Context) {
  const Body &Code = Context.Code;
  unsigned Number = 0;
  forEachOutsideLambdas(Code.Function.getBody(), [&](const Stmt *Node) {
    if (!loopBody(Node))
      return;
    ++Number;
    if (!loadsThroughPointer(loopBody(Node), Code) || prefetchesAlready(Node))
      return;
    decltype(Proposal::Content) Content = Refusal{whyUncounted(Node, Code)};
    if (std::optional<CountedLoop> Counted = asCountedLoop(Node, Code)) {
      LoopValues Values(Code, Node, Counted->Counter.Variable);
      Indices Formulas(Code, &Values);
      LoopContext Loop{Context, Code, *Counted, Values, Formulas};
      LoopDescriber Describer(Loop);
      if (std::optional<Reason> Why = Describer.run())
        Content = Refusal{*Why};
      else if (Describer.Drafted.Streams.empty())
        return;
      else
        Content = Draft::of(Describer.Drafted);
    }
    Proposal &Offer =
        Context.propose(Node->getBeginLoc(), Node->getSourceRange(),
                        "loop " + std::to_string(Number), Node);
    Offer.Headline = "loop not prefetched";
    Offer.Content = std::move(Content);
  });
  findBadPrefetches(Context);
}

} // namespace cuahead
