#include "Analysis/Precedence.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuahead {

static prec::Level precedenceOf(BinaryOperatorKind Operator) {
  if (BinaryOperator::isMultiplicativeOp(Operator))
    return prec::Multiplicative;
  if (BinaryOperator::isAdditiveOp(Operator))
    return prec::Additive;
  if (BinaryOperator::isShiftOp(Operator))
    return prec::Shift;
  if (BinaryOperator::isRelationalOp(Operator))
    return prec::Relational;
  if (BinaryOperator::isEqualityOp(Operator))
    return prec::Equality;
  if (BinaryOperator::isBitwiseOp(Operator))
    return prec::InclusiveOr;
  if (BinaryOperator::isLogicalOp(Operator))
    return Operator == BO_LAnd ? prec::LogicalAnd : prec::LogicalOr;
  return BinaryOperator::isAssignmentOp(Operator) ? prec::Assignment
                                                  : prec::Comma;
}

static prec::Level precedenceOf(const Expr *Value) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
    return precedenceOf(Binary->getOpcode());
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Value);
      Call && Call->isInfixBinaryOp())
    return precedenceOf(
        BinaryOperator::getOverloadedOpcode(Call->getOperator()));
  if (isa<AbstractConditionalOperator>(Value))
    return prec::Conditional;
  return isa<ParenExpr, DeclRefExpr, MemberExpr, ArraySubscriptExpr, CallExpr,
             UnaryOperator, ExplicitCastExpr, IntegerLiteral, FloatingLiteral,
             CharacterLiteral, CXXBoolLiteralExpr, UnaryExprOrTypeTraitExpr,
             SubstNonTypeTemplateParmExpr, SizeOfPackExpr, CXXThisExpr>(Value)
             ? UnaryPrecedence
             : prec::Unknown;
}

bool needsParentheses(const Expr *Value, prec::Level Wanted,
                      const SourceText &Source) {
  Value = Value->IgnoreImplicit();
  // A conversion function is called with no text of its own.
  if (const auto *Call = dyn_cast<CXXMemberCallExpr>(Value);
      Call && Call->getSourceRange() ==
                  Call->getImplicitObjectArgument()->getSourceRange())
    return needsParentheses(Call->getImplicitObjectArgument(), Wanted, Source);
  // No one defines a macro with a comma at its top.
  bool MayDiffer = Wanted > prec::Assignment &&
                   Value->getExprLoc().isMacroID() &&
                   Source.mayDiffer(Source.extent(Value->getSourceRange()));
  return MayDiffer || precedenceOf(Value) < Wanted;
}

std::optional<Text> spellOperand(const Expr *Value, prec::Level Wanted,
                                 const SourceText &Source) {
  std::optional<Span> Written = Source.span(Value);
  if (!Written)
    return std::nullopt;
  return needsParentheses(Value, Wanted, Source) ? "(" + Text(*Written) + ")"
                                                 : Text(*Written);
}

} // namespace cuahead
