#include "Rules/Vectorize/Teams.h"
#include "Analysis/Constants.h"
#include "Analysis/Uniformity.h"
#include "Rules/Loops/Elements.h"

using namespace clang;

namespace cuahead {

static Coordinates coordinatesWithin(Team Shares) {
  return Shares == Team::Grid ? ThreadX | BlockX : ThreadX;
}

/// The terms of a sum, through variables that keep their values.
static void addTerms(const Expr *Sum, const Body &Code, Expressions &Terms,
                     int Depth = 8) {
  Sum = Sum->IgnoreParens();
  const auto *Binary = dyn_cast<BinaryOperator>(Sum);
  const auto *Cast = dyn_cast<CastExpr>(Sum);
  const Expr *Inner = Cast ? Cast->getSubExpr()
                      : isa<DeclRefExpr>(Sum)
                          ? Code.fixedValue(namedVariable(Sum))
                          : nullptr;
  if (Depth == 0 || !(coordinatesOf(Sum, Code) & ThreadX) ||
      !Sum->getType()->isIntegerType() ||
      sizeOf(Sum->getType(), Code.Context) < 4 ||
      Sum->getExprLoc().isMacroID()) {
    Terms.push_back(Sum);
  } else if (Binary && Binary->getOpcode() == BO_Add) {
    addTerms(Binary->getLHS(), Code, Terms, Depth);
    addTerms(Binary->getRHS(), Code, Terms, Depth);
  } else if (Inner) {
    addTerms(Inner, Code, Terms, Depth - !Cast);
  } else {
    Terms.push_back(Sum);
  }
}

static bool isProductOf(const Polynomial &Value,
                        std::vector<Factor::Kind> Kinds) {
  if (Value.Terms.size() != 1 || Value.Terms.begin()->second != 1)
    return false;
  return llvm::equal(Value.Terms.begin()->first, Kinds,
                     [](const Factor &Each, Factor::Kind Is) {
                       return Each.Is == Is && Each.Axis == 0;
                     });
}

std::optional<Team> teamOf(const LoopContext &Context) {
  const Body &Code = Context.Code;
  const CountedLoop &Counted = Context.Counted;
  const Expr *Amount = Counted.Counter.Amount;
  if (!Counted.Bound || !Counted.Counter.Variable->getType()->isIntegerType() ||
      !Counted.Counter.Start)
    return std::nullopt;
  if (!Amount || Code.fixedConstant(Amount) == 1)
    return Team::Thread;

  using enum Factor::Kind;
  Expressions Terms;
  addTerms(Counted.Counter.Start, Code, Terms);
  auto Take = [&](std::vector<Factor::Kind> Kinds) {
    auto *Found = llvm::find_if(Terms, [&](const Expr *Term) {
      Formula Value = Context.Formulas.valueOf(Term);
      return Value.Holds == Certainty::Fixed &&
             isProductOf(Value.Value, Kinds) &&
             !Code.Source.mayDiffer(Code.Source.extent(Term->getSourceRange()));
    });
    return Found != Terms.end() && (Terms.erase(Found), true);
  };
  bool SpansGrid = Context.Formulas.stepOf(Counted).hasFactor(
      [](const Factor &Each) { return Each.Is == GridSize; });
  if (Counted.descends() || Counted.Test == BO_NE || !Take({ThreadIndex}) ||
      (SpansGrid && !Take({BlockIndex, BlockSize})))
    return std::nullopt;
  Team Shares = SpansGrid ? Team::Grid : Team::Block;
  // A narrower sum could wrap around for some threads, and not for the others.
  bool Even = Terms.empty() ||
              Context.Formulas.valueOf(Counted.Counter.Start).ExactBits >=
                  Code.Context.getIntWidth(Counted.Counter.Variable->getType());
  return Even && llvm::none_of(Terms,
                               [&](const Expr *Term) {
                                 return coordinatesOf(Term, Code) &
                                        coordinatesWithin(Shares);
                               })
             ? std::optional(Shares)
             : std::nullopt;
}

static std::optional<Reason>
findTieIn(const Stmt *Node, const LoopContext &Context, Coordinates Within) {
  const Body &Code = Context.Code;
  const SourceText &Source = Code.Source;
  auto IsOwn = [&](const VarDecl *Variable) {
    return Variable == Context.Counted.Counter.Variable ||
           Context.Values.declarationOf(Variable);
  };
  for (const Write &Made : writesOf(Node))
    if (const VarDecl *Outer =
            Made.Target ? namedVariable(wholeObject(Made.Target)) : nullptr;
        Outer && Outer->hasLocalStorage() && !IsOwn(Outer))
      return Source.reason(
          Node->getBeginLoc(),
          "'" + Outer->getName() +
              "' gathers a thread's own iterations, in their order");
  const auto *Value = dyn_cast<Expr>(Node);
  const auto *Member = dyn_cast_or_null<MemberExpr>(Code.parent(Node));
  const VarDecl *Variable =
      isa<DeclRefExpr>(Node) ? namedVariable(Value) : nullptr;
  if (Variable && Member && builtInFactor(Member, Source))
    Value = Member;
  if (Variable && !IsOwn(Variable) && (coordinatesOf(Value, Code) & Within))
    return Source.reason(Node->getBeginLoc(),
                         "'" + Source.quote(Value) +
                             "' may differ from thread to thread");
  return std::nullopt;
}

std::optional<Reason> findTieToThread(const LoopContext &Context, Team Shares) {
  const Body &Code = Context.Code;
  const CountedLoop &Counted = Context.Counted;
  Coordinates Within = coordinatesWithin(Shares);
  std::optional<Reason> Found;
  forEachEvaluated(Counted.Body, [&](const Stmt *Node) {
    if (!Found)
      Found = findTieIn(Node, Context, Within);
  });
  for (const Mention &Named : Code.uncompiledIn(Counted.Body))
    if (!Found && (Named.Identifier.text().ends_with("Idx") ||
                   !Code.variablesMeantBy(Named).empty()))
      Found = {Named.Where,
               "another build names '" + Named.Identifier.str() + "' in it"};
  if (Found)
    return Found;
  auto Because = [&](StringRef Text) {
    return Code.Source.reason(Counted.Node->getBeginLoc(), Text);
  };
  if (!Code.Function.hasAttr<CUDAGlobalAttr>())
    return Because("it is not in a kernel, so some threads may not reach it");
  if ((coordinatesOf(Counted.Bound, Code) |
       coordinatesOf(Counted.Counter.Amount, Code)) &
      Within)
    return Because("its bound or its step may differ from thread to thread");
  if (coordinatesToReach(Counted.Node, Code) & Within)
    return Because("some threads may not reach it");
  if (const auto *Asm = findFirst<AsmStmt>(Code.Function.getBody()))
    return Code.Source.reason(
        Asm->getBeginLoc(),
        "asm may give the kernel's threads different roles");
  return std::nullopt;
}

} // namespace cuahead
