//   for (int i = 0; i < n; i += 2)     cuahead::from<int>(0).below(n).by(2)
#include "Analysis/Dependence.h"
#include "Validate/Comparison.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

/// The type that `Range` calls so.
static QualType memberType(const Expr *Range, StringRef Member) {
  const CXXRecordDecl *Class = Range->getType()->getAsCXXRecordDecl();
  const NamedDecl *Found =
      Class->lookup(&Class->getASTContext().Idents.get(Member)).front();
  return isa<FieldDecl>(Found)
             ? cast<FieldDecl>(Found)->getType()
             : cast<TypedefNameDecl>(Found)->getUnderlyingType();
}

static const Expr *operandOf(const Expr *Value, UnaryOperatorKind Operator) {
  const auto *Unary = dyn_cast<UnaryOperator>(Value->IgnoreParenImpCasts());
  return Unary && Unary->getOpcode() == Operator
             ? Unary->getSubExpr()->IgnoreParenImpCasts()
             : nullptr;
}

/// Without conversions, which are checked by the type that they end in.
static const Expr *unpromoted(const Expr *Value) {
  const Expr *Inner = operandOf(Value, UO_Plus);
  return Inner ? unpromoted(Inner) : Value->IgnoreParenImpCasts();
}

static QualType promotedType(const Expr *Value, const ASTContext &Context) {
  if (QualType Narrow = Context.isPromotableBitField(const_cast<Expr *>(Value));
      !Narrow.isNull())
    return Narrow;
  QualType Type = Value->getType();
  return Context.isPromotableIntegerType(Type)
             ? Context.getPromotedIntegerType(Type)
             : Type;
}

bool Comparison::sameStep(const CountedLoop &Before, const Expr *After,
                          QualType Computed) {
  const Expr *Amount = Before.Counter.Amount;
  if (!Amount || !After)
    return (!Amount && !After) || differ(Before.Node, "would take other steps");
  if (Old.identifyLoosely(promotedType(Amount, Old.Context)) !=
      New.identifyLoosely(Computed))
    return differ(Amount, "would have type '" +
                              Computed.getCanonicalType().getAsString() + "'");
  if (!Before.Negated)
    return sameValue(unpromoted(Amount), unpromoted(After));
  if (const Expr *Magnitude = operandOf(Amount, UO_Minus);
      Magnitude && !New.isAdded(After->getBeginLoc()))
    return sameValue(unpromoted(Magnitude), unpromoted(After));
  std::optional<int64_t> Magnitude = constantValue(After, New.Context);
  return (Magnitude > 0 && -*Magnitude == constantValue(Amount, Old.Context)) ||
         differ(Before.Node, "would take other steps");
}

static StringRef testOf(const CountedLoop &Loop) {
  if (!Loop.Bound)
    return "countdown";
  switch (Loop.Test) {
  case BO_LT:
    return "below";
  case BO_LE:
    return "through";
  case BO_GT:
    return "above";
  case BO_GE:
    return "down_to";
  default:
    return Loop.descends() ? "down_until" : "until";
  }
}

const CallExpr *Comparison::sameRange(const CountedLoop &Before,
                                      const Expr *After) {
  const Expr *Range = essenceOf(After), *Next = Range;
  auto Take = [&](StringRef Method) -> const CXXMemberCallExpr * {
    const auto *Call = dyn_cast<CXXMemberCallExpr>(Next);
    if (!Call || addedCallee(Call) != Method)
      return nullptr;
    Next = essenceOf(Call->getImplicitObjectArgument());
    return Call;
  };
  const CXXMemberCallExpr *Step = Take("by"), *Test = Take(testOf(Before));
  LoopValues Values(oldCode(), Before.Node, Before.Counter.Variable);
  auto Holds = [&](const Expr *Part) {
    return !Part || Values.ofValue(Part).invariant() ||
           differ(Part, "would be evaluated only once");
  };
  if (!Test || !is_contained({"from", "resume"}, addedCallee(Next))) {
    differ(Before.Node, "would have another test");
    return nullptr;
  }
  if (!sameType(assignedBy(Before.Counter.Update), memberType(Range, "Index")))
    return nullptr;
  if (!Before.Bound)
    return cast<CallExpr>(Next);
  QualType Compared = memberType(Range, "Common").getCanonicalType();
  bool Same =
      (Old.identifyLoosely(Before.Bound->getType()) ==
           New.identifyLoosely(Compared) ||
       differ(Before.Bound,
              "would be compared as '" + Compared.getAsString() + "'")) &&
      sameValue(unpromoted(Before.Bound), unpromoted(Test->getArg(0))) &&
      sameStep(Before, Step ? Step->getArg(0) : nullptr,
               memberType(Range, "step")) &&
      Holds(Before.Bound) && Holds(Before.Counter.Amount);
  return Same ? cast<CallExpr>(Next) : nullptr;
}

bool Comparison::sameStart(const CountedLoop &Before, const Stmt *Preamble,
                           const CallExpr &After) {
  const Expr *Counter = assignedBy(Before.Counter.Update),
             *Given = After.getArg(0);
  if (Preamble || !Before.Init)
    return sameBlock(Before.Init, Preamble) &&
           (addedCallee(&After) == "resume" ||
            differ(Counter, "would not keep its last value")) &&
           sameValue(Counter, Given);
  // The parts of a range are evaluated in no fixed order.
  const auto *Group = dyn_cast<DeclStmt>(Before.Init);
  if (!Before.first() || Before.first()->HasSideEffects(Old.Context) ||
      (Group && !Group->isSingleDecl()) ||
      addedCallee(&After) != (Group ? "from" : "resume"))
    return differ(Before.Node, "would start otherwise");
  return sameValue(Group ? Before.first() : cast<Expr>(Before.Init), Given);
}

} // namespace cuahead
