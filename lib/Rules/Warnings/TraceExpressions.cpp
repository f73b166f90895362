// Expressions. The value of a glvalue, or of an object, is its address.
#include "Rules/Warnings/Tracer.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuahead::warnings {

using enum Term::Kind;

static const ValueDecl *holderOf(const Expr *Object) {
  if (const auto *Member = dyn_cast<MemberExpr>(Object->IgnoreParens()))
    return Member->getMemberDecl();
  return namedVariable(Object);
}

void Tracer::discard(const Expr *Node) {
  llvm::SaveAndRestore Unused(Discarded, Node->IgnoreParenCasts());
  evaluate(Node);
}

TermId Tracer::integer(Term::Kind Is, TermId Left, TermId Right,
                       QualType Type) {
  Term Wanted{Is, Left, Right};
  if (Type->isIntegralOrEnumerationType()) {
    if (Context.getIntWidth(Type) > Wanted.Bits)
      return Numbers.unknown();
    Wanted.Bits = Context.getIntWidth(Type);
    Wanted.Signed = Type->isSignedIntegerOrEnumerationType();
  }
  Wanted.EndsLoop = (Is == Less || Is == Equal) && InLoopTest;
  return Numbers.make(Wanted);
}

TermId Tracer::truthOf(const Held &Value) {
  return Value.Local ? One : Value.Number;
}

/// Runs the operands, and knows nothing of the result.
Held Tracer::opaque(const Expr *Node) {
  if (isa<StmtExpr>(Node))
    execute(cast<StmtExpr>(Node)->getSubStmt());
  else if (!isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, PseudoObjectExpr,
                BinaryConditionalOperator, ArrayInitLoopExpr>(Node))
    for (const Stmt *Part : Node->children())
      if (const auto *Operand = dyn_cast_or_null<Expr>(Part))
        Memory.escape(evaluate(Operand));
  if (isa<AtomicExpr>(Node)) {
    emit(Step::Kind::Ordering, Node);
    emit(Step::Kind::Observe, Node);
  } else if (isa<PseudoObjectExpr, BinaryConditionalOperator>(Node)) {
    Stopped |= Node->HasSideEffects(Context);
  }
  return Node->isPRValue() && isObject(Node->getType()) ? Memory.allocate()
                                                        : unknown();
}

Held Tracer::evaluate(const Expr *Node) {
  if (!isRunning())
    return unknown();
  Node = Node->IgnoreParens();
  const QualType Type = Node->getType();
  if (const auto *Cast = dyn_cast<CastExpr>(Node))
    return evaluateCast(*Cast);
  if (const auto *Named = dyn_cast<DeclRefExpr>(Node);
      Named && Node->isGLValue())
    return evaluateName(*Named);
  if (const auto *Member = dyn_cast<MemberExpr>(Node);
      Member && !isa<EnumConstantDecl>(Member->getMemberDecl()))
    return evaluateMember(*Member);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
    return evaluateBinary(*Binary);
  if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
    return evaluateUnary(*Unary);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node);
      Element && Element->getBase()->getType()->isPointerType()) {
    Held Base = evaluate(Element->getBase());
    return operate(BO_Add, Base, evaluate(Element->getIdx()),
                   Element->getBase()->getType(), Element->getIdx()->getType());
  }
  if (const auto *Site = dyn_cast<CallExpr>(Node))
    return evaluateCall(*Site);
  if (const auto *Site = dyn_cast<CXXConstructExpr>(Node))
    return construct(*Site, Memory.allocate());
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Node))
    return choose(
        test(Choice->getCond()),
        [&] { return evaluate(Choice->getTrueExpr()); },
        [&] { return evaluate(Choice->getFalseExpr()); });
  if (isa<CXXThisExpr>(Node))
    return frame().This;
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Node)) {
    Held Value = evaluate(Temporary->getSubExpr());
    if (isObject(Type))
      return Value;
    Held Address = Memory.allocate();
    store(Address, Type, Value, Node);
    return Address;
  }
  if (isa<FullExpr, CXXBindTemporaryExpr, SubstNonTypeTemplateParmExpr>(Node))
    return evaluate(cast<Expr>(*Node->child_begin()));
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(Node))
    return evaluate(hiddenPartsOf(Node).front());
  if (const auto *List = dyn_cast<InitListExpr>(Node)) {
    if (List->isTransparent() || (!isObject(Type) && List->getNumInits() == 1))
      return evaluate(List->getInit(0));
    if (isObject(Type))
      return aggregate(Type, List->inits());
  }
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Node))
    return aggregate(
        Type, {Lambda->capture_init_begin(), Lambda->capture_init_end()});
  if (const auto *Literal = dyn_cast<FloatingLiteral>(Node))
    return {Numbers.make({.Is = Opaque,
                          .Number = llvm::bit_cast<int64_t>(
                              Literal->getValueAsApproximateDouble())})};
  if (Node->isPRValue() && Type->isIntegralOrEnumerationType())
    if (std::optional<int64_t> Known = constantValue(Node, Context))
      return convert({Numbers.constant(*Known)}, Context.LongLongTy, Type);
  return opaque(Node);
}

Held Tracer::aggregate(QualType Type, ArrayRef<Expr *> Parts) {
  const Held Object = Memory.allocate();
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (Class && !Class->isUnion() && Class->bases().empty() &&
      llvm::none_of(Class->fields(), std::mem_fn(&FieldDecl::isBitField))) {
    for (auto [Field, Part] : llvm::zip(Class->fields(), Parts)) {
      if (!Part)
        continue;
      // A member's default may read the members before it.
      llvm::SaveAndRestore Within(
          frame().This, isa<CXXDefaultInitExpr>(Part) ? Object : frame().This);
      initialize(moved(Object, offsetOf(*Field)), Field->getType(),
                 evaluate(Part), Field, Part);
    }
    return Object;
  }
  for (auto [Index, Part] : llvm::enumerate(Parts)) {
    if (!Part || isa<CXXDefaultInitExpr>(Part))
      continue;
    if (Held Value = evaluate(Part); Class)
      Memory.escape(Value);
    else
      initialize(moved(Object, Index * sizeOf(Part->getType(), Context)),
                 Part->getType(), Value, nullptr, Part);
  }
  return Object;
}

Held Tracer::evaluateName(const DeclRefExpr &Named) {
  const ValueDecl *Declared = Named.getDecl();
  if (auto Bound = frame().Variables.find(Declared);
      Bound != frame().Variables.end())
    return Bound->second;
  if (const auto *Part = dyn_cast<BindingDecl>(Declared))
    return evaluate(Part->getBinding());
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  return Variable && !Variable->hasLocalStorage() &&
                 !Variable->getType()->isReferenceType()
             ? addressOfGlobal(*Variable)
             : unknown();
}

Held Tracer::evaluateMember(const MemberExpr &Member) {
  Held Object = evaluate(Member.getBase());
  const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
  if (!Field)
    return unknown();
  if (Field->isBitField()) {
    Memory.escape(Object);
    clobber(Object);
    return unknown();
  }
  Object.Recast = false;
  Object = moved(Object, offsetOf(*Field));
  return Field->getType()->isReferenceType()
             ? load(Object, Field->getType(), &Member)
             : Object;
}

Held Tracer::convert(const Held &Value, QualType From, QualType To) {
  if (Context.hasSameUnqualifiedType(From, To))
    return Value;
  if (To->isBooleanType())
    return {compare(BO_NE, Value, {}, From)};
  if (Value.Local) {
    Memory.escape(Value);
    return unknown();
  }
  if (From->isFloatingType() || To->isFloatingType())
    return {Numbers.make({.Is = From->isFloatingType() && To->isFloatingType()
                                    ? Convert
                                    : Opaque,
                          .A = Value.Number,
                          .Number = To->isFloatingType()})};
  if (sizeOf(To, Context) == PointerSize &&
      sizeOf(From, Context) <= PointerSize)
    return Value;
  return {integer(Convert, Value.Number, Zero, To)};
}

Held Tracer::read(const Expr *Object) {
  if (const auto *Choice =
          dyn_cast<ConditionalOperator>(Object->IgnoreParenNoopCasts(Context));
      Choice &&
      Context.hasSameUnqualifiedType(Choice->getType(), Object->getType()))
    return choose(
        test(Choice->getCond()), [&] { return read(Choice->getTrueExpr()); },
        [&] { return read(Choice->getFalseExpr()); });
  // A constant need not be captured, or have any storage.
  const QualType Type = Object->getType();
  if (Type->isIntegralOrEnumerationType() && Type.isConstQualified() &&
      !frame().Variables.contains(namedVariable(wholeObject(Object))))
    if (std::optional<int64_t> Known = constantValue(Object, Context))
      return convert({Numbers.constant(*Known)}, Context.LongLongTy, Type);
  return load(evaluate(Object), Type, Object);
}

Held Tracer::evaluateCast(const CastExpr &Cast) {
  const Expr *Operand = Cast.getSubExpr();
  const QualType From = Operand->getType(), To = Cast.getType();
  if (Cast.getCastKind() == CK_LValueToRValue)
    return read(Operand);
  Held Value = evaluate(Operand);
  switch (Cast.getCastKind()) {
  case CK_NoOp:
  case CK_ToVoid:
  case CK_ArrayToPointerDecay:
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion:
    return Value;
  case CK_NullToPointer:
    return {};
  case CK_IntegralToPointer:
  case CK_BitCast:
  case CK_LValueBitCast:
    if (Cast.getCastKind() == CK_BitCast && !To->isPointerType())
      break;
    Value.Recast = true;
    return Value;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase: {
    const CXXRecordDecl *Class = From->isPointerType()
                                     ? From->getPointeeCXXRecordDecl()
                                     : From->getAsCXXRecordDecl();
    if (llvm::any_of(Cast.path(), std::mem_fn(&CXXBaseSpecifier::isVirtual)))
      break;
    for (const CXXBaseSpecifier *Base : Cast.path()) {
      const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
      Class = Base->getType()->getAsCXXRecordDecl();
      Value = moved(Value, Layout.getBaseClassOffset(Class).getQuantity());
    }
    return Value;
  }
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_FloatingCast:
  case CK_FloatingToBoolean:
  case CK_FloatingToIntegral:
  case CK_PointerToBoolean:
  case CK_PointerToIntegral:
    return convert(Value, From, To);
  default:
    break;
  }
  Memory.escape(Value);
  return unknown();
}

Held Tracer::evaluateUnary(const UnaryOperator &Unary) {
  const Expr *Operand = Unary.getSubExpr();
  const QualType Type = Operand->getType();
  const Held Value = evaluate(Operand);
  if (Unary.isIncrementDecrementOp()) {
    Held Old = load(Value, Type, Operand);
    store(Value, Type,
          operate(Unary.isIncrementOp() ? BO_Add : BO_Sub, Old, {One}, Type,
                  Context.IntTy),
          Operand);
    return Unary.isPrefix() ? Value : Old;
  }
  switch (Unary.getOpcode()) {
  case UO_AddrOf:
  case UO_Deref:
  case UO_Plus:
    return Value;
  case UO_Minus:
    return operate(BO_Sub, {}, Value, Type, Type);
  case UO_Not:
    return operate(BO_Sub, {Numbers.constant(-1)}, Value, Type, Type);
  case UO_LNot:
    return {Numbers.negation(truthOf(Value))};
  default:
    Memory.escape(Value);
    return unknown();
  }
}

Held Tracer::choose(TermId Test, llvm::function_ref<Held()> Then,
                    llvm::function_ref<Held()> Else) {
  if (Numbers.constantOf(Test))
    return Test == Zero ? Else() : Then();
  const Held Result = Memory.allocate();
  Path Other = Memory.split(Test);
  Memory.write(Result, PointerSize, Then());
  std::swap(Memory.Now, Other);
  Memory.write(Result, PointerSize, Else());
  Memory.join(std::move(Other));
  Held Chosen = Memory.read(Result, PointerSize);
  Memory.write(Result, PointerSize, {});
  return Chosen;
}

TermId Tracer::compare(BinaryOperatorKind Operator, const Held &Left,
                       const Held &Right, QualType Type) {
  if (Operator == BO_NE || Operator == BO_GE || Operator == BO_LE)
    return Numbers.negation(compare(
        BinaryOperator::negateComparisonOp(Operator), Left, Right, Type));
  if (Operator == BO_GT)
    return compare(BO_LT, Right, Left, Type);
  if (Left.Local != Right.Local)
    return Operator == BO_EQ && (Left == Held() || Right == Held())
               ? Zero
               : Numbers.unknown();
  if (!Type->isIntegralOrEnumerationType() && !Type->isPointerType())
    return Numbers.make({.Is = Opaque,
                         .A = Left.Number,
                         .B = Right.Number,
                         .Number = Operator,
                         .Bits = 1});
  return integer(Operator == BO_EQ ? Equal : Less, Left.Number, Right.Number,
                 Type);
}

Held Tracer::operate(BinaryOperatorKind Operator, const Held &Left,
                     const Held &Right, QualType LeftType, QualType RightType) {
  if (RightType->isPointerType() && !LeftType->isPointerType())
    return operate(Operator, Right, Left, RightType, LeftType);
  if (LeftType->isPointerType()) {
    int64_t Scale =
        std::max<int64_t>(1, sizeOf(LeftType->getPointeeType(), Context));
    if (!RightType->isPointerType())
      return moved(Left, Right.Number, Operator == BO_Sub ? -Scale : Scale);
    if (Left.Local != Right.Local)
      return unknown();
    return {Numbers.make({Divide,
                          Numbers.make({Subtract, Left.Number, Right.Number}),
                          Numbers.constant(Scale)})};
  }
  if (!LeftType->isIntegralOrEnumerationType())
    return {Numbers.make({Real, Left.Number, Right.Number, Zero, Operator})};
  static const llvm::SmallDenseMap<unsigned, Term::Kind, 16> Operations = {
      {BO_Add, Add},       {BO_Sub, Subtract},  {BO_Mul, Multiply},
      {BO_Div, Divide},    {BO_Rem, Remainder}, {BO_And, And},
      {BO_Or, Or},         {BO_Xor, Xor},       {BO_Shl, ShiftLeft},
      {BO_Shr, ShiftRight}};
  // An address may be moved while it is an integer.
  Held Result =
      BinaryOperator::isAdditiveOp(Operator) && !Right.Into ? Left : Held();
  Result.Number =
      integer(Operations.at(Operator), Left.Number, Right.Number, LeftType);
  return Result;
}

Held Tracer::evaluateAssignment(const BinaryOperator &Assignment) {
  const Expr *Target = Assignment.getLHS();
  const QualType Type = Target->getType();
  const Held Operand = evaluate(Assignment.getRHS()),
             Address = evaluate(Target);
  const auto *Compound = dyn_cast<CompoundAssignOperator>(&Assignment);
  if (!Compound) {
    initialize(Address, Type, Operand, holderOf(Target), Target);
    return Address;
  }
  const BinaryOperatorKind Operator =
      BinaryOperator::getOpForCompoundAssignment(Compound->getOpcode());
  const QualType Wide = Compound->getComputationLHSType();
  Held Result =
      operate(Operator, convert(load(Address, Type, Target), Type, Wide),
              Operand, Wide, Assignment.getRHS()->getType());
  store(Address, Type,
        convert(Result, Compound->getComputationResultType(), Type), Target);
  if (!Address.Local && (Operator == BO_Or || Operator == BO_And))
    markUpdate(Target, Operand.Number);
  return Address;
}

Held Tracer::evaluateBinary(const BinaryOperator &Binary) {
  const Expr *Left = Binary.getLHS(), *Right = Binary.getRHS();
  const BinaryOperatorKind Operator = Binary.getOpcode();
  if (Binary.isAssignmentOp())
    return evaluateAssignment(Binary);
  if (Binary.isPtrMemOp() || Operator == BO_Cmp)
    return opaque(&Binary);
  if (Binary.isCommaOp()) {
    discard(Left);
    return evaluate(Right);
  }
  if (Binary.isLogicalOp()) {
    auto Rest = [&] { return Held{test(Right)}; };
    auto Settled = [&] { return Held{Operator == BO_LOr ? One : Zero}; };
    return Operator == BO_LOr ? choose(test(Left), Settled, Rest)
                              : choose(test(Left), Rest, Settled);
  }
  const Held First = evaluate(Left), Second = evaluate(Right);
  if (Binary.isComparisonOp())
    return {compare(Operator, First, Second, Left->getType())};
  return operate(Operator, First, Second, Left->getType(), Right->getType());
}

} // namespace cuahead::warnings
