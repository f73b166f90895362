#include "Rules/Loops/Context.h"
#include "Analysis/Control.h"
#include "Analysis/Cost.h"
#include "Analysis/Precedence.h"
#include "Rules/Loops/Names.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {

std::vector<Span> LoopContext::mentions(const VarDecl *Variable) const {
  const SourceText &Source = Rule.Source;
  std::set<Span> Found;
  for (auto [Kind, Token] :
       Source.tokens(Source.extent(Counted.Body->getSourceRange())))
    if (Source.text(Token) == Variable->getName() &&
        Token.Begin != Source.locate(Variable->getLocation()).Offset)
      Found.insert(Token);
  for (const Expr *Named : Code.references(Variable))
    if (Code.encloses(Counted.Body, Named))
      Found.insert(Source.extent(Named->getSourceRange()));
  for (const Mention &Named : Code.uncompiledIn(Counted.Body))
    if (Named.Identifier.text() == Variable->getName())
      Found.insert({Source.locate(Counted.Node->getBeginLoc()).File,
                    Named.ActsAt, Named.ActsAt + 1});
  return {Found.begin(), Found.end()};
}

bool declaresNonVariable(const Stmt *Root) {
  return findFirst<DeclStmt>(Root, [](const DeclStmt *Statement) {
    return !llvm::all_of(Statement->decls(), llvm::IsaPred<VarDecl>);
  });
}

bool takesDeclarations(const Stmt *Block, const Body &Code) {
  return isa_and_nonnull<CompoundStmt>(Block) &&
         !findFirst(Block, llvm::IsaPred<LabelStmt, SwitchCase>) &&
         !Code.findFragment(Block) &&
         llvm::none_of(Code.uncompiledIn(Block), [](const Mention &Named) {
           return llvm::is_contained({"goto", "case"}, Named.Identifier.text());
         });
}

namespace {

std::optional<int64_t> leftoverOf(const CountedLoop &Counted,
                                  const Body &Code) {
  if (!Counted.Bound || Counted.Test != BO_LT || !Counted.first() ||
      constantValue(Counted.first(), Code.Context) != 0)
    return std::nullopt;
  const Expr *Fixed = Code.fixedValue(namedVariable(Counted.Bound));
  const auto *Remainder = dyn_cast<BinaryOperator>(
      (Fixed ? Fixed : Counted.Bound)->IgnoreParenImpCasts());
  std::optional<int64_t> Divisor =
      Remainder && Remainder->getOpcode() == BO_Rem
          ? constantValue(Remainder->getRHS(), Code.Context)
          : std::nullopt;
  return Divisor > 0 ? std::optional(*Divisor - 1) : std::nullopt;
}

class LoopDescriber {
public:
  LoopDescriber(const LoopContext &Context, LoopText &Drafted)
      : Drafted(Drafted), Context(Context), Source(Context.Rule.Source),
        Code(Context.Code), Counted(Context.Counted) {}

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
    if (std::optional<Location> Exit = findExit(Counted.Node, Code);
        Exit && Context.Rule.Guarded)
      unbatchable(
          *Exit,
          "it may end early, and later iterations' loads would not be made");
    Drafted.Extent = Context.Formulas.extentOf(Counted, Counted.descends());
    Drafted.Step = Context.Formulas.stepOf(Counted);
    Drafted.Leftover = leftoverOf(Counted, Code);
    Drafted.Work = costOf(Counted.Body, Code).Operations;
    Drafted.Subordinate = isMinor(Counted.Body, Code);
    for (const Stmt *Outer = Code.parent(Counted.Body);
         (Outer = Code.parent(Outer));)
      Drafted.Subordinate |= loopBody(Outer) != nullptr;
    Drafted.Architecture = Context.Rule.LowestArchitecture;
    return std::nullopt;
  }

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
    for (Location Layout : Bound.Layouts)
      Drafted.BoundClaims.push_back({ClaimKind::StableOrPrivate,
                                     Source.locate(Counted.Node->getBeginLoc()),
                                     Layout});
    const Expr *Amount = Counted.Counter.Amount;
    Dependence Step = Amount ? Context.Values.ofValue(Amount) : Dependence();
    if (!Step.invariant())
      return Source.reason(Amount->getBeginLoc(),
                           "its step may change while it runs");
    if (Step.MayFault || !Step.Layouts.empty())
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
    describeHeader();
    describePragma();
    describeLayout();
    return true;
  }

  void describeHeader() {
    const auto *For = dyn_cast<ForStmt>(Counted.Node);
    const Expr *Updates = For ? For->getInc() : nullptr;
    std::optional<Span> Test = Source.span(loopCondition(Counted.Node));
    Drafted.Test = Test.value_or(Span());
    Drafted.Updates = Updates ? Source.span(Updates) : std::nullopt;
    if (!Counted.Bound)
      Drafted.Unrepeatable = Source.reason(Counted.Node->getBeginLoc(),
                                           "its test changes its counter");
    else if (!Test || !Source.span(Counted.Counter.Update) ||
             (Updates && !Drafted.Updates))
      Drafted.Unrepeatable = Source.reason(Counted.Node->getBeginLoc(),
                                           "a macro writes part of the loop");
  }

  void describeLayout() {
    const Stmt *Around = Code.parent(Counted.Node);
    if (isa_and_nonnull<AttributedStmt>(Around))
      Around = Code.parent(Around);
    Drafted.InBlock = takesDeclarations(Around, Code);
    Drafted.BeforeBrace =
        Drafted.Braced && Source.startsLine(Drafted.Body) ? "\n" : " ";
    Drafted.OnHostToo = runsOnHost(Code.Function);
    StringRef File = Source.contents(Drafted.Header.File);
    if (size_t At = File.find("#pragma unroll"); At != StringRef::npos)
      Drafted.PragmaIndent = Source.indentation(Drafted.Header.File, At);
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

  LoopText &Drafted;
  const LoopContext &Context;
  const SourceText &Source;
  const Body &Code;
  const CountedLoop &Counted;
  bool InitStandsApart = false;
};

/// A loop that leaves its counting to unrolled loops in it.
bool isBatch(const Stmt *Node) {
  const auto *For = dyn_cast<ForStmt>(Node);
  if (For ? For->getInc() != nullptr : !isa<WhileStmt>(Node))
    return false;
  Variables Tested = namedVariables(loopCondition(Node));
  return llvm::count_if(statementsOf(loopBody(Node)), [&](const Stmt *Each) {
           const auto *Marked = dyn_cast<AttributedStmt>(Each);
           const auto *Inner =
               Marked ? dyn_cast<ForStmt>(Marked->getSubStmt()) : nullptr;
           Expressions Tests =
               operandsOf(Inner ? Inner->getCond() : nullptr, BO_LAnd);
           return Tests.size() > 1 && namedVariables(Tests.back()) == Tested;
         }) == 2;
}

} // namespace

bool isRewritten(const Stmt *Loop) {
  return findFirst(Loop, [](const Stmt *Node) {
    if (const auto *Asm = dyn_cast<GCCAsmStmt>(Node))
      return StringRef(Asm->getAsmString()).contains("prefetch");
    const auto *Call = dyn_cast<CallExpr>(Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (!Callee || !SourceText::isHelper(*Callee))
      return isBatch(Node);
    std::string Helper = Callee->getNameAsString();
    return Helper.starts_with("prefetch") || Helper.ends_with("packs") ||
           Helper.ends_with("neighbours");
  });
}

void forEachLoop(const Body &Code,
                 llvm::function_ref<void(const Stmt *, std::string)> Visit) {
  unsigned Number = 0;
  const Stmt *Rewritten = nullptr;
  forEachOutsideLambdas(Code.Function.getBody(), [&](const Stmt *Node) {
    if (!loopBody(Node))
      return;
    ++Number;
    if (Code.encloses(Rewritten, Node))
      return;
    if (!isRewritten(Node))
      return Visit(Node, "loop " + std::to_string(Number));
    if (isBatch(Node) || isa<CXXForRangeStmt>(Node))
      Rewritten = Node;
  });
}

std::optional<Reason> describeLoop(const LoopContext &Context,
                                   LoopText &Written) {
  return LoopDescriber(Context, Written).run();
}

} // namespace cuahead
