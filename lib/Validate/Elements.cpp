//   a[j]                               cuahead::get(a, j)
//   (&v.x)[j] += x                     cuahead::lane<float>(v, j) += x
#include "Analysis/Wrappers.h"
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

std::optional<Identity> Comparison::pointeeOf(const Expr *Pointer,
                                              const Version &In,
                                              const Body &Code) {
  const VarDecl *Variable = namedVariable(Pointer);
  if (isa<CXXThisExpr>(Pointer) ||
      (isa_and_nonnull<ParmVarDecl>(Variable) && Code.neverChanges(Variable)))
    return hash_combine(In.identify(Variable), "pointee");
  return std::nullopt;
}

/// As `placeOfObject`, through the subscripts of wrappers.
static Place unwrap(Place Spelled, const Body &Code) {
  std::optional<WrappedElement> Element =
      Spelled.BaseIsObject ? asWrappedElement(Spelled.Base, Code)
                           : std::nullopt;
  if (!Element)
    return Spelled;
  const ASTContext &Context = Code.Context;
  Place Found = unwrap(placeOfObject(Element->Object, Context), Code);
  if (Element->Member)
    Found.Offset +=
        Context.toCharUnitsFromBits(Context.getFieldOffset(Element->Member))
            .getQuantity();
  Found.Offset += Spelled.Offset;
  Found.Terms.push_back(
      {Element->Index, sizeOf(Spelled.Base->getType(), Context)});
  append_range(Found.Terms, Spelled.Terms);
  return Found;
}

std::optional<Comparison::Position>
Comparison::positionOf(const Place &Spelled) const {
  const Place Before = unwrap(Spelled, oldCode());
  std::optional<Position> Found;
  if (Before.BaseIsObject ||
      ArrayParameters.contains(namedVariable(Before.Base))) {
    if (const VarDecl *Variable = namedVariable(Before.Base))
      Found = {Old.identify(Variable)};
  } else if (auto Pointee = pointeeOf(Before.Base, Old, oldCode())) {
    Found = {*Pointee};
  } else if (const VarDecl *Pointer = stepBack(Before.Base).Variable;
             Cursors.contains(Pointer)) {
    if ((Found = Cursors.lookup(Pointer)))
      Found->Terms.push_back(
          {Before.Base,
           sizeOf(Pointer->getType()->getPointeeType(), Old.Context)});
  } else if (const Expr *Value = oldCode().fixedValue(Pointer);
             Value && !namedVariables(Value).contains(Pointer)) {
    // Its terms would have the values of an earlier moment.
    if (Found = positionOf(placeOfPointer(Value, Old.Context));
        Found && !Found->Terms.empty())
      return std::nullopt;
  }
  if (!Found)
    return std::nullopt;
  Found->Offset += Before.Offset;
  for (auto [Term, Scale] : Before.Terms) {
    Term = Term->IgnoreParenImpCasts();
    if (std::optional<int64_t> Constant = constantValue(Term, Old.Context))
      Found->Offset += *Constant * Scale;
    else
      Found->Terms.push_back({Term, Scale});
  }
  return Found;
}

/// An index that is in bounds fits an `int`, so its sum may wrap on the way.
void Comparison::addIndex(Position &To, const Expr *After,
                          int64_t Scale) const {
  After = After->IgnoreParenImpCasts();
  const auto *Sum = dyn_cast<BinaryOperator>(After);
  const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(After);
  if (std::optional<int64_t> Constant = constantValue(After, New.Context)) {
    To.Offset += *Constant * Scale;
  } else if (Sum && Sum->isAdditiveOp() && New.isAdded(Sum->getOperatorLoc())) {
    addIndex(To, Sum->getLHS(), Scale);
    addIndex(To, Sum->getRHS(), Sum->getOpcode() == BO_Add ? Scale : -Scale);
  } else if (Cast && Cast->getType() == New.Context.IntTy &&
             New.isAdded(Cast->getRParenLoc())) {
    addIndex(To, Cast->getSubExpr(), Scale);
  } else {
    To.Terms.push_back({After, Scale});
  }
}

std::optional<Comparison::Position>
Comparison::subtract(std::optional<Position> Before, const Position &After) {
  if (!Before || Before->Terms.size() != After.Terms.size())
    return std::nullopt;
  for (auto [Was, Is] : zip(Before->Terms, After.Terms))
    if (Was.Scale != Is.Scale || !(Was.Value->getType()->isPointerType()
                                       ? sameCursor(Was.Value, Is.Value)
                                       : sameValue(Was.Value, Is.Value)))
      return std::nullopt;
  return Position{Before->Variable, Before->Offset - After.Offset};
}

/// What `get` or `at` takes a wrapper's elements to be.
static QualType elementOf(const CallExpr &Select) {
  if (Select.getDirectCallee()->getName() == "get")
    return Select.getType();
  const ASTContext &Context = Select.getDirectCallee()->getASTContext();
  return Select.getType()
      ->getAsCXXRecordDecl()
      ->lookup(&Context.Idents.get("Item"))
      .find_first<TypedefNameDecl>()
      ->getUnderlyingType();
}

bool Comparison::sameElement(const Expr *Before, const Place &Spelled,
                             const CallExpr &After) {
  const Expr *Object = essenceOf(After.getArg(0));
  Place Holder = unwrap(placeOfObject(Object, New.Context), newCode());
  std::optional<Identity> Variable;
  if (!Holder.BaseIsObject)
    Variable = pointeeOf(Holder.Base, New, newCode());
  else if (const VarDecl *Named = namedVariable(Holder.Base))
    Variable = New.identify(Named);
  Position Selected{0, Holder.Offset};
  for (auto [Term, Scale] : Holder.Terms)
    addIndex(Selected, Term, Scale);
  QualType Element = Object->getType();
  for (const Expr *Argument : drop_begin(After.arguments())) {
    if (Argument->getType()->isMemberDataPointerType()) {
      const auto *Field = findFirst<DeclRefExpr>(Argument);
      Selected.Offset +=
          New.Context
              .toCharUnitsFromBits(New.Context.getFieldOffset(Field->getDecl()))
              .getQuantity();
      continue;
    }
    Element = addedCallee(&After).ends_with("lane")
                  ? After.getDirectCallee()
                        ->getTemplateSpecializationArgs()
                        ->get(0)
                        .getAsType()
                        .getNonReferenceType()
              : Element->isRecordType()
                  ? elementOf(After)
                  : New.Context.getAsArrayType(Element)->getElementType();
    addIndex(Selected, Argument, sizeOf(Element, New.Context));
  }
  return (Variable &&
          subtract(positionOf(Spelled), Selected) == Position{*Variable}) ||
         differ(Before, "would reach another element");
}

static OverloadedOperatorKind operatorOf(const Expr *Value) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
    return BinaryOperator::getOverloadedOperator(Binary->getOpcode());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Value))
    return UnaryOperator::getOverloadedOperator(Unary->getOpcode());
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Value);
  return Call ? Call->getOperator() : OO_None;
}

static const FunctionDecl *overloadOf(const Expr *Operation) {
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Operation);
  return Call ? Call->getDirectCallee() : nullptr;
}

static const Expr *rightOperandOf(const Expr *Operation) {
  return cast<Expr>(SmallVector<const Stmt *>(Operation->children()).back());
}

bool Comparison::sameStore(const Expr *Before,
                           const CXXOperatorCallExpr &After) {
  OverloadedOperatorKind Operator = After.getOperator();
  const auto *Unary = dyn_cast<UnaryOperator>(Before);
  if (operatorOf(Before) != Operator || writesOf(Before).empty() ||
      (!After.isAssignmentOp() &&
       !(Unary && Unary->isPostfix() == (After.getNumArgs() == 2))))
    return differ(Before, "would become another expression");
  const Expr *Target = essenceOf(writesOf(Before).front().Target);
  if (!sameType(Target, After.getType()) ||
      !sameElement(Target, placeOfObject(Target, Old.Context),
                   *cast<CallExpr>(essenceOf(After.getArg(0)))) ||
      (Before->isGLValue() && !oldCode().isDiscarded(Before) &&
       !mayBeCopied(Before)))
    return false;
  if (Unary)
    return true;
  if (Operator == OO_Equal)
    return (!overloadOf(Before) || copiesPlainly(*overloadOf(Before)) ||
            differ(Before, "would call another overload or instance")) &&
           sameValue(rightOperandOf(Before), After.getArg(1));

  // The helper applies the operator itself, to an operand of a deduced type.
  const FunctionDecl *Helper = After.getDirectCallee()->getDefinition();
  const Expr *Inner = findFirst<Expr>(Helper->getBody(), [&](const Expr *Each) {
    return operatorOf(Each) == Operator;
  });
  if (!Inner ||
      Old.identify(overloadOf(Before)) != New.identify(overloadOf(Inner)))
    return differ(Before, "would call another overload or instance");
  Arguments[Helper->getParamDecl(0)] = After.getArg(1);
  return sameValue(rightOperandOf(Before), rightOperandOf(Inner));
}

std::optional<bool> Comparison::sameSelection(const Expr *Before,
                                              const Expr *After) {
  auto Reads = [&](const Expr *Call) {
    return is_contained({"get", "get_lane"}, addedCallee(Call));
  };
  if (Reads(After))
    return sameType(Before, After->getType()) && mayBeCopied(Before) &&
           sameElement(Before, placeOfObject(Before, Old.Context),
                       *cast<CallExpr>(After));
  if (const auto *Store = dyn_cast<CXXOperatorCallExpr>(After);
      Store &&
      is_contained({"at", "lane"}, addedCallee(essenceOf(Store->getArg(0)))))
    return sameStore(Before, *Store);
  const auto *Was = dyn_cast<MemberExpr>(Before),
             *Is = dyn_cast<MemberExpr>(After);
  if (!Was || !Is || !Was->isArrow() || Is->isArrow() ||
      !Reads(essenceOf(Is->getBase())))
    return std::nullopt;
  return (Old.identify(Was->getMemberDecl()) ==
              New.identify(Is->getMemberDecl()) ||
          differ(Before, "would name another declaration")) &&
         mayBeCopied(Before) &&
         sameElement(Before, placeOfPointer(Was->getBase(), Old.Context),
                     *cast<CallExpr>(essenceOf(Is->getBase())));
}

} // namespace cuahead
