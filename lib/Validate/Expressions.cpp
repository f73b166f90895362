// Expressions: the same declarations, overloads, types and conversions.
#include "Analysis/Callees.h"
#include "Analysis/Flow.h"
#include "Analysis/Use.h"
#include "Validate/Comparison.h"
#include "clang/AST/ExprConcepts.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

static const Expr *wrappedBy(const Expr *Value) {
  if (isa<ParenExpr, FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr>(
          Value))
    return cast<Expr>(*Value->child_begin());
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Value))
    return is_contained({CK_NoOp, CK_LValueToRValue}, Cast->getCastKind())
               ? Cast->getSubExpr()
               : nullptr;
  const auto *Copy = dyn_cast<CXXConstructExpr>(Value);
  return Copy && Copy->getNumArgs() == 1 &&
                 copiesPlainly(*Copy->getConstructor())
             ? Copy->getArg(0)
             : nullptr;
}

const Expr *essenceOf(const Expr *Value) {
  while (const Expr *Inner = wrappedBy(Value))
    Value = Inner;
  return Value;
}

const Expr *initialValueOf(const VarDecl *Variable) {
  return Variable && Variable->hasInit() ? essenceOf(Variable->getInit())
                                         : nullptr;
}

bool onlyComputes(const Stmt *Root, const Body &Code) {
  return !mayChangeMemory(Root, Code) && !findFirst(Root, [](const Stmt *Node) {
    const auto *Value = dyn_cast<Expr>(Node);
    return !Value || assignedBy(Value) || isa<CXXThrowExpr>(Value) ||
           Value->getType().isVolatileQualified();
  });
}

bool Comparison::differ(SourceLocation Place, const Twine &How) {
  if (!Difference)
    Difference = Old.Source.reason(Place.isValid() ? Place : Where, How);
  return false;
}

bool Comparison::differ(const Stmt *Before, const Twine &How) {
  constexpr size_t LongestQuote = 60;
  std::string Quoted =
      isa_and_nonnull<Expr>(Before) ? Old.Source.quote(Before) : "";
  return differ(Before ? Before->getBeginLoc() : SourceLocation(),
                (Quoted.empty() || Quoted.size() > LongestQuote
                     ? Before && loopBody(Before) ? "the loop " : "this code "
                     : "'" + Quoted + "' ") +
                    How);
}

StringRef Comparison::addedCallee(const Stmt *After) const {
  const auto *Call = dyn_cast<CallExpr>(After);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!OldFunction || !Callee || !Callee->getIdentifier() ||
      !New.isAdded(Call->getCallee()->getExprLoc()))
    return "";
  return SourceText::isHelper(*Callee) || (Callee->getName() == "__ldg" &&
                                           New.Source.isPlatform(*Callee))
             ? Callee->getName()
             : "";
}

bool Comparison::mayBeCopied(const Expr *Before) {
  return (!Before->getType().isVolatileQualified() &&
          (Before->isPRValue() || isRead(Before, oldCode()) ||
           usesOnlyValue(Before, oldCode()))) ||
         differ(Before, "would be a copy, where the object itself is needed");
}

bool Comparison::sameType(const Expr *Before, QualType After) {
  return Old.identifyLoosely(Before->getType()) == New.identifyLoosely(After) ||
         differ(Before, "would have type '" +
                            After.getUnqualifiedType().getAsString(
                                New.Context.getPrintingPolicy()) +
                            "'");
}

bool Comparison::sameName(const DeclRefExpr *Before, const DeclRefExpr *After) {
  const Decl *Was = Before->getDecl(), *Is = After->getDecl();
  const VarDecl *Counter = Counters.lookup(Is);
  if (Counter ? Counter != Was : Old.identify(Was) != New.identify(Is))
    return differ(Before, isa<FunctionDecl>(Was)
                              ? "would call another overload or instance"
                              : "would name another declaration");
  return Counter || !OutOfStep.contains(dyn_cast<VarDecl>(Was)) ||
         differ(Before, "would have another iteration's value");
}

/// Those that `__LINE__` makes change with any edit above them.
static bool isComputedLiteral(const Expr *Value, const Version &In) {
  const SourceManager &Sources = In.Source.Sources;
  return isa<IntegerLiteral, clang::StringLiteral>(Value) &&
         Value->getBeginLoc().isMacroID() &&
         Sources.isWrittenInScratchSpace(
             Sources.getSpellingLoc(Value->getBeginLoc()));
}

/// Their operands are not evaluated, so only the answer counts.
static bool isQuery(const Expr *Value) {
  return isa<UnaryExprOrTypeTraitExpr, TypeTraitExpr, ArrayTypeTraitExpr,
             ExpressionTraitExpr, CXXNoexceptExpr, SizeOfPackExpr, OffsetOfExpr,
             ConceptSpecializationExpr, RequiresExpr>(Value);
}

/// What a node means, besides its class, its type and its operands.
static Identity detailOf(const Expr *Value, const Version &In) {
  if (const auto *Cast = dyn_cast<CastExpr>(Value))
    return hash_value(Cast->getCastKind());
  if (const auto *Update = dyn_cast<CompoundAssignOperator>(Value))
    return hash_combine(Update->getOpcode(),
                        In.identifyLoosely(Update->getComputationLHSType()),
                        In.identifyLoosely(Update->getComputationResultType()));
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
    return hash_value(Binary->getOpcode());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Value))
    return hash_value(Unary->getOpcode());
  if (const auto *Member = dyn_cast<MemberExpr>(Value))
    return hash_combine(Member->isArrow(),
                        In.identify(Member->getMemberDecl()));
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(Value))
    return In.identify(Construct->getConstructor());
  if (const auto *Predefined = dyn_cast<PredefinedExpr>(Value))
    return hash_value(Predefined->getIdentKind());
  if (const auto *Letters = dyn_cast<clang::StringLiteral>(Value))
    return hash_value(Letters->getBytes());
  if (const auto *Number = dyn_cast<FloatingLiteral>(Value))
    return hash_value(Number->getValue());
  if (isQuery(Value) ||
      isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr>(Value))
    return hash_value(constantValue(Value, In.Context));
  if (isa<CallExpr, ArraySubscriptExpr, AbstractConditionalOperator,
          InitListExpr, ImplicitValueInitExpr, CXXThisExpr, OpaqueValueExpr,
          CXXDefaultArgExpr, CXXDefaultInitExpr, ArrayInitLoopExpr,
          ArrayInitIndexExpr, SubstNonTypeTemplateParmExpr,
          CXXStdInitializerListExpr, PseudoObjectExpr>(Value))
    return 0;
  // Any other kind must be the very same text.
  return In.identify(Value->getExprLoc());
}

static SmallVector<const Stmt *> partsOf(const Expr *Value) {
  if (isQuery(Value))
    return {};
  if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Value))
    return {Argument->getExpr()};
  if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(Value))
    return {Member->getExpr()};
  SmallVector<const Stmt *> Parts;
  // Its body is compared as a function, which covers what it captures unasked.
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Value)) {
    for (auto [Capture, Given] :
         zip(Lambda->captures(), Lambda->capture_inits()))
      if (Capture.isExplicit())
        Parts.push_back(Given);
    return Parts;
  }
  append_range(Parts, Value->children());
  return Parts;
}

bool Comparison::sameNode(const Expr *Before, const Expr *After) {
  if (isComputedLiteral(Before, Old) && isComputedLiteral(After, New))
    return true;
  const auto *Place = dyn_cast<SourceLocExpr>(Before);
  if (Piped && (isa<PredefinedExpr>(Before) || (Place && !Place->isIntType())))
    return differ(Before, "would give a lambda's name");
  if (isa<ImplicitCastExpr>(Before) != isa<ImplicitCastExpr>(After))
    return differ(Before, "would be converted otherwise");
  SmallVector<const Stmt *> Was = partsOf(Before), Is = partsOf(After);
  if (Before->getStmtClass() != After->getStmtClass() ||
      Was.size() != Is.size())
    return differ(Before, "would become another expression");
  for (auto [First, Second] : zip(Was, Is))
    if (isa_and_nonnull<Expr>(First) && isa_and_nonnull<Expr>(Second)
            ? !sameValue(cast<Expr>(First), cast<Expr>(Second))
            : !sameBlock(First, Second))
      return false;
  if (const auto *Named = dyn_cast<DeclRefExpr>(Before))
    return sameName(Named, cast<DeclRefExpr>(After)) &&
           sameType(Before, After->getType());
  return sameType(Before, After->getType()) &&
         (detailOf(Before, Old) == detailOf(After, New) ||
          differ(Before, "would mean something else"));
}

bool Comparison::sameValue(const Expr *Before, const Expr *After) {
  if (!Before || !After)
    return (!Before && !After) || differ(Before, "would gain or lose a part");
  Before = essenceOf(Before);
  After = essenceOf(After);
  if (const auto *Named = dyn_cast<DeclRefExpr>(After)) {
    // A helper takes its operand by value.
    if (const Expr *Given = Arguments.lookup(Named->getDecl()))
      return sameValue(Before, Given) &&
             (!Before->isGLValue() || mayBeCopied(Before));
  }
  if (OldFunction)
    for (auto Form :
         {&Comparison::sameOwnElement, &Comparison::sameStartedLoad,
          &Comparison::sameEarlyValue, &Comparison::sameViewElement,
          &Comparison::sameNeighbour, &Comparison::sameLoad,
          &Comparison::sameSelection, &Comparison::sameUseOfCursors,
          &Comparison::sameDeferredStep, &Comparison::sameLentArray})
      if (std::optional<bool> Same = (this->*Form)(Before, After))
        return *Same;
  return sameNode(Before, After);
}

} // namespace cuahead
