// Scalar values and addresses.
#include "Analysis/Alternatives.h"
#include "Analysis/Bindings.h"
#include "Analysis/Constants.h"
#include "Lower/Lowering.h"
#include "clang/AST/ExprConcepts.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using llvm::SaveAndRestore;

namespace cuahead {

/// The `x` of `ceil(x)`.
static const Expr *roundedUp(const Expr *Value, const SourceText &Source) {
  const auto *Call = dyn_cast<CallExpr>(Value->IgnoreParenImpCasts());
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Call->getNumArgs() == 1 && Source.isPlatform(*Callee) &&
                 llvm::is_contained({"ceil", "ceilf"},
                                    Callee->getNameAsString())
             ? Call->getArg(0)
             : nullptr;
}

/// The integers of `(float)n / block.x`, the usual size of a grid, where they
/// are small enough for it to round exactly.
static std::optional<std::pair<int64_t, const Expr *>>
floatingQuotient(const Expr *Value, const SourceText &Source) {
  const ASTContext &Context = Source.Context;
  const auto *Division = dyn_cast<BinaryOperator>(Value->IgnoreParenImpCasts());
  if (!Division || Division->getOpcode() != BO_Div ||
      !Division->getType()->isFloatingType())
    return std::nullopt;
  auto Integer = [](const Expr *Operand) {
    while (Operand->getType()->isFloatingType() &&
           isa<CastExpr>(Operand->IgnoreParens()))
      Operand = cast<CastExpr>(Operand->IgnoreParens())->getSubExpr();
    return Operand;
  };
  // A whole number is its own ceiling.
  const Expr *Whole = roundedUp(Division->getLHS(), Source);
  const Expr *Top = Integer(Whole ? Whole : Division->getLHS()),
             *Divisor = Integer(Division->getRHS());
  int64_t Dividend = Top->getType()->isIntegerType()
                         ? constantValue(Top, Context).value_or(0)
                         : 0;
  if (Dividend <= 0 || Dividend > 1 << 23 ||
      !Divisor->getType()->isIntegerType() ||
      (!Divisor->getType()->isUnsignedIntegerType() &&
       constantValue(Divisor, Context) <= 0))
    return std::nullopt;
  return {{Dividend, Divisor}};
}

Register Lowering::evaluate(const Expr *Value) {
  SaveAndRestore Place(
      Here, Value->getExprLoc().isValid() ? Value->getBeginLoc() : Here);
  SaveAndRestore Poll(Polling, Polling || Polled.contains(Value));
  if (Value->isPRValue() && isAggregate(Value->getType()))
    return temporary(Value);
  Register Result =
      distrustValue(Value, widenChoice(Value, lowerExpression(Value)));
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Value);
      Default && !Source.isPlatform(*Default->getParam()) &&
      mayBeOtherText(Default->getParam()->getDefaultArgRange()))
    return produce(Op::Either, {Result, NoRegister});
  if (Trusted || !Value->isPRValue() ||
      !Value->getType()->isIntegralOrEnumerationType())
    return Result;
  if (comesFromConfigurableMacro(Value->getExprLoc(), Source))
    return vary(Result, Certainty::PerBuild);
  // In another type, the same number compares, divides and wraps otherwise.
  if (isa<CastExpr, CallExpr>(Value) && hasTypeOfBuild(Value, Source))
    return vary(Result, Certainty::PerBuild);
  return isa<SubstNonTypeTemplateParmExpr>(Value) ||
                 Value->getType()->getAs<SubstTemplateTypeParmType>()
             ? vary(Result, Certainty::PerInstance)
             : Result;
}

std::optional<Register> Lowering::constantOf(const Expr *Value) {
  std::optional<int64_t> Known = constantValue(Value, Context);
  if (!Known || Trusted)
    return Known ? std::optional(constant(*Known)) : std::nullopt;
  // An `#if` within the statement may choose it.
  Span Own = Source.extent(Value->getBeginLoc());
  bool Chosen = Enclosing.isValid() &&
                Source.Inactive.isConditional({Own.File, Own.Begin},
                                              Source.extent(Enclosing).Begin);
  return vary(constant(*Known),
              Chosen ? Certainty::PerBuild : certaintyOf(Value, Source));
}

void Lowering::discard(const Expr *Value) {
  SaveAndRestore Unused(Discarded, Value->IgnoreParenCasts());
  evaluate(Value);
}

static const Expr *wrapped(const Expr *Value) {
  if (const auto *Paren = dyn_cast<ParenExpr>(Value))
    return Paren->getSubExpr();
  if (const auto *Full = dyn_cast<FullExpr>(Value))
    return Full->getSubExpr();
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Value))
    return Default->getExpr();
  if (const auto *Replaced = dyn_cast<SubstNonTypeTemplateParmExpr>(Value))
    return Replaced->getReplacement();
  if (const auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(Value))
    return Rewritten->getSemanticForm();
  if (const auto *List = dyn_cast<InitListExpr>(Value))
    return List->getNumInits() == 1 ? List->getInit(0) : nullptr;
  return nullptr;
}

Register Lowering::lowerExpression(const Expr *Value) {
  if (const Expr *Inner = wrapped(Value)) {
    size_t Depth = Cleanups.size();
    Register Result = evaluate(Inner);
    if (isa<ExprWithCleanups>(Value))
      endFullExpression(Depth);
    return Result;
  }
  if (const auto *Use = dyn_cast<DeclRefExpr>(Value)) {
    if (const auto *Callee = dyn_cast<FunctionDecl>(Use->getDecl()))
      return !Trusted && (mayRunOtherCode(*Callee, Source) ||
                          isRenamedByBuild(*Callee, Use->getLocation(), Source))
                 ? produce(Op::Either, {functionAddress(*Callee), NoRegister})
                 : functionAddress(*Callee);
    // It makes a pointer to a member.
    if (const auto *Field = dyn_cast<FieldDecl>(Use->getDecl()))
      Builder.Layouts.disown(*Field->getParent());
    if (Use->isGLValue())
      return variableAddress(*Use->getDecl());
  }
  if (isa<DeclRefExpr, IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr,
          UnaryExprOrTypeTraitExpr, TypeTraitExpr, SizeOfPackExpr, OffsetOfExpr,
          CXXNoexceptExpr, ConceptSpecializationExpr, RequiresExpr,
          FloatingLiteral, SourceLocExpr>(Value)) {
    return constantOf(Value).value_or(NoRegister);
  }
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, ImplicitValueInitExpr,
          CXXScalarValueInitExpr, InitListExpr>(Value) &&
      Value->children().empty())
    return constant(0);
  if (isa<StringLiteral, PredefinedExpr>(Value))
    return globalIn(Storage::Constant);
  if (isa<CXXThisExpr>(Value))
    return thisPointer();
  if (const auto *Cast = dyn_cast<CastExpr>(Value))
    return lowerCast(*Cast);
  if (const auto *Unary = dyn_cast<UnaryOperator>(Value))
    return lowerUnary(*Unary);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
    return lowerBinary(*Binary);
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Value))
    return lowerSubscript(*Subscript);
  if (const auto *Member = dyn_cast<MemberExpr>(Value))
    return lowerMember(*Member);
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Value))
    return lowerConditional(*Choice, NoRegister);
  if (const auto *Site = dyn_cast<CallExpr>(Value))
    return lowerCall(*Site, NoRegister);
  if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(Value)) {
    if (auto Found = Bound.find(Opaque); Found != Bound.end())
      return Found->second;
    if (Opaque->getSourceExpr())
      return evaluate(Opaque->getSourceExpr());
  }
  if (const auto *Made = dyn_cast<MaterializeTemporaryExpr>(Value))
    return temporary(Made->getSubExpr(), Made->getExtendingDecl());
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(Value))
    return temporary(Literal->getInitializer(), /*Extended=*/true);
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Value)) {
    SaveAndRestore This(InitializedThis, Initialized);
    distrustDefault(*Default);
    return evaluate(Default->getExpr());
  }
  if (const auto *New = dyn_cast<CXXNewExpr>(Value))
    return lowerNew(*New);
  if (const auto *Delete = dyn_cast<CXXDeleteExpr>(Value)) {
    Register Address = evaluate(Delete->getArgument());
    if (Delete->isArrayForm())
      Address = recast(Address);
    perhaps([&] {
      auto Destroy = [&] {
        destroy(Address, Delete->getDestroyedType(), true);
      };
      if (Delete->isArrayForm() &&
          Delete->getDestroyedType().isDestructedType())
        repeatedly(Destroy);
      else
        Destroy();
      if (const FunctionDecl *Own = Delete->getOperatorDelete();
          Own && !Source.isPlatform(*Own))
        invoke({.Callee = Own, .Values = {Address}});
      else
        release(Address);
    });
    return NoRegister;
  }
  if (const auto *Throw = dyn_cast<CXXThrowExpr>(Value)) {
    if (const Expr *Thrown = Throw->getSubExpr()) {
      escape(evaluate(Thrown));
      // It is destroyed when some handler ends.
      if (const CXXRecordDecl *Class = Thrown->getType()->getAsCXXRecordDecl();
          Class && Class->hasNonTrivialDestructor())
        Builder.exposeCallbacks(*Class->getDestructor());
    }
    emit(Op::Throw);
    return NoRegister;
  }
  if (const auto *Block = dyn_cast<StmtExpr>(Value)) {
    const CompoundStmt *Body = Block->getSubStmt();
    const auto *Last = dyn_cast_or_null<Expr>(Body->body_back());
    size_t Depth = Cleanups.size();
    for (const Stmt *Child : Body->body())
      if (Child != Last)
        statement(Child);
    Register Result = Last ? evaluate(Last) : NoRegister;
    leaveScope(Depth);
    return Result;
  }
  if (isa<ArrayInitIndexExpr, CXXPseudoDestructorExpr>(Value))
    return NoRegister;
  // `threadIdx.x`, as Clang's own headers spell it.
  if (isa<PseudoObjectExpr>(Value) && Value->getType()->isIntegerType())
    return NoRegister;
  if (isa<CXXTypeidExpr>(Value))
    mayThrow();
  if (isa<AtomicExpr>(Value))
    cause(Event::Fence, "an atomic operation");
  return unrecognised(Value);
}

Register Lowering::unrecognised(const Expr *Value) {
  for (const Stmt *Child : Value->children())
    if (const auto *Operand = dyn_cast_or_null<Expr>(Child))
      escape(evaluate(Operand));
    else
      statement(Child);
  return NoRegister;
}

/// Variables that change are alike, so that two loops over one row compare
/// equal.
unsigned Lowering::addressTextOf(const Expr *Object) const {
  if (!FromDevice || Output.System || !Current || isa<DeclRefExpr>(Object))
    return 0;
  std::string Spelled;
  forEach(Object->IgnoreParenImpCasts(), [&](const Stmt *Node) {
    if (const auto *Use = dyn_cast<DeclRefExpr>(Node)) {
      const VarDecl *Variable = namedVariable(Use);
      Spelled += Variable && code().changesOf(Variable).Writes.empty()
                     ? Variable->getName()
                     : "?";
    } else if (const auto *Member = dyn_cast<MemberExpr>(Node)) {
      Spelled += "." + Member->getMemberDecl()->getNameAsString();
    } else if (const auto *Binary = dyn_cast<BinaryOperator>(Node)) {
      Spelled += Binary->getOpcodeStr();
    } else if (const auto *Literal = dyn_cast<IntegerLiteral>(Node)) {
      Spelled += std::to_string(Literal->getValue().getLimitedValue());
    }
  });
  return static_cast<unsigned>(llvm::xxh3_64bits(Spelled)) | 1;
}

static bool isPlainFloat(const Expr *Object) {
  const VarDecl *Variable = namedVariable(Object);
  return Variable && Variable->hasLocalStorage() &&
         Variable->getType()->isFloatingType();
}

Register Lowering::load(Register Address, const Expr *Object) {
  QualType Type = Object->getType();
  if (Selecting && Type->isIntegerType() && !Object->refersToBitField())
    emit(Op::Distinguish, {Address}, size(Type)).Boolean =
        Type->isBooleanType();
  Register Value = produce(Op::Load, {Address}, size(Type));
  Instruction &Load = last();
  Load.YieldsAddress = Type->isPointerType();
  Load.Volatile = Type.isVolatileQualified();
  Load.Polled = Polling;
  Load.AddressText = addressTextOf(Object);
  if (Object->refersToBitField())
    return produce(Op::Unknown, {Value});
  return Value;
}

void Lowering::store(Register Address, Register Value, const Expr *Object) {
  QualType Type = Object->getType();
  if (isPlainFloat(Object) && !isAddressTaken(namedVariable(Object)))
    return;
  if (Object->refersToBitField()) {
    // Its neighbours share the byte.
    emit(Op::Store,
         {Address,
          produce(Op::Unknown, {Value, produce(Op::Load, {Address}, 1)})},
         1);
    return;
  }
  Instruction &Store = emit(Op::Store, {Address, Value}, size(Type));
  Store.Volatile = Type.isVolatileQualified();
  Store.AddressText = addressTextOf(Object);
}

Register Lowering::compute(Operator Kind, Register Left, Register Right,
                           QualType Type) {
  if (Left == NoRegister && Right == NoRegister)
    return NoRegister;
  if (!Type->isIntegralOrEnumerationType() && !Type->isPointerType())
    return Type->isFloatingType() && Kind != Operator::Convert
               ? NoRegister
               : produce(Op::Unknown, {Left, Right});
  Register Result = produce(Op::Compute, {Left, Right}, size(Type));
  last().Operation = Kind;
  last().Signed = Type->isSignedIntegerOrEnumerationType();
  return Result;
}

Register Lowering::lowerCast(const CastExpr &Cast) {
  const Expr *From = Cast.getSubExpr();
  switch (Cast.getCastKind()) {
  case CK_LValueToRValue: {
    const auto *Use = dyn_cast<DeclRefExpr>(From->IgnoreParens());
    if (Use && Use->isNonOdrUse() == NOUR_Constant) {
      if (std::optional<Register> Known = constantOf(&Cast))
        return *Known;
      // Of a reference, only the address is the constant.
      if (!Cast.getType()->isPointerType() &&
          !Use->getDecl()->getType()->isReferenceType())
        return NoRegister;
    }
    // Floating-point values are not tracked, so an address in one escapes.
    const auto *Member = dyn_cast<MemberExpr>(From->IgnoreParens());
    if (Cast.getType()->isFloatingType() &&
        size(Cast.getType()) >= PointerSize &&
        (Member ? Member->getBase()->getType()->isUnionType()
                : isAddressTaken(namedVariable(From)))) {
      escape(load(evaluate(From), From));
      return NoRegister;
    }
    return isPlainFloat(From) ? NoRegister : load(evaluate(From), From);
  }
  case CK_IntegralToFloating:
    if (Register Value = evaluate(From); size(Cast.getType()) >= PointerSize)
      escape(Value);
    return NoRegister;
  case CK_NullToPointer:
    evaluate(From);
    return constant(0);
  case CK_LValueToRValueBitCast: {
    Register Bits = produce(Op::Load, {evaluate(From)}, size(Cast.getType()));
    if (Cast.getType()->isFloatingType())
      escape(Bits);
    return produce(Op::Unknown, {Bits});
  }
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: {
    bool Down = Cast.getCastKind() == CK_BaseToDerived;
    QualType Derived = Down ? Cast.getType() : From->getType();
    const CXXRecordDecl *Class = Derived->isPointerType()
                                     ? Derived->getPointeeCXXRecordDecl()
                                     : Derived->getAsCXXRecordDecl();
    Register Address = evaluate(From);
    for (const CXXBaseSpecifier *Base : Cast.path()) {
      Address = baseAddress(Address, *Class, *Base, Down ? -1 : 1);
      Class = Base->getType()->getAsCXXRecordDecl();
    }
    return Address;
  }
  case CK_Dynamic:
    if (Cast.isGLValue())
      mayThrow();
    return recast(evaluate(From));
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
    return compute(Operator::NotEqual, evaluate(From), constant(0),
                   Cast.getType());
  case CK_FloatingToIntegral: {
    const Expr *Rounded = roundedUp(From, Source);
    if (auto Quotient = floatingQuotient(Rounded ? Rounded : From, Source)) {
      auto [Dividend, Divisor] = *Quotient;
      int64_t Up = Rounded != nullptr;
      QualType Wide = Context.LongLongTy;
      Register Floor = compute(Operator::Divide, constant(Dividend - Up),
                               evaluate(Divisor), Wide);
      return vary(compute(Operator::Convert,
                          compute(Operator::Add, Floor, constant(Up), Wide),
                          NoRegister, Cast.getType()),
                  certaintyOf(From, Source));
    }
    return produce(Op::Unknown, {evaluate(From)});
  }
  case CK_IntegralCast:
  case CK_PointerToIntegral:
    return compute(Operator::Convert, evaluate(From), NoRegister,
                   Cast.getType());
  case CK_BitCast:
  case CK_LValueBitCast:
    return forgetClass(evaluate(From), From->getType());
  case CK_NoOp:
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_IntegralToPointer:
  case CK_UserDefinedConversion:
  case CK_AddressSpaceConversion:
  case CK_ToVoid:
    return evaluate(From);
  default:
    Register Value = evaluate(From);
    return Value == NoRegister ? Value : produce(Op::Unknown, {Value});
  }
}

Register Lowering::forgetClass(Register Address, QualType Type) {
  const RecordDecl *Record =
      Type->getPointeeOrArrayElementType()->getAsRecordDecl();
  Name Class = Record && !FromDevice && !Trusted
                   ? Builder.Layouts.keyOf(*Record)
                   : Name();
  if (!Class)
    return Address;
  produce(Op::Copy, {Address});
  last().Class = Class;
  return last().Result;
}

Register Lowering::probe(Register Address, const Expr *Access) {
  // A library's accessor reads its strides through a pointer.
  if (FromDevice && (!Output.System ||
                     (!Trusted && Output.Identifier.text() == "operator[]")))
    emit(Op::Probe, {Address}).Where = Source.locate(accessSite(Access));
  return Address;
}

Register Lowering::lowerUnary(const UnaryOperator &Unary) {
  const Expr *Operand = Unary.getSubExpr();
  QualType Type = Unary.getType();
  // `&a[n]` may mark the end of a range, unless it is an out-parameter.
  if (const auto *Element =
          dyn_cast<ArraySubscriptExpr>(Operand->IgnoreParens());
      Element && Unary.getOpcode() == UO_AddrOf && &Unary != CallArgument)
    return lowerSubscript(*Element, /*MayPassEnd=*/true);
  Register Value = evaluate(Operand);
  if (Unary.isIncrementDecrementOp()) {
    Register Old = load(Value, Operand);
    Register New = arithmetic(Unary.isIncrementOp() ? BO_Add : BO_Sub, Old,
                              Type, constant(1), Context.IntTy, Type);
    store(Value, New, Operand);
    return Unary.isGLValue() ? Value : Unary.isPrefix() ? New : Old;
  }
  switch (Unary.getOpcode()) {
  case UO_Deref:
    return probe(Value, &Unary);
  case UO_AddrOf:
    // A call through the address of a virtual method would bypass its vtable.
    if (const auto *Use = dyn_cast<DeclRefExpr>(Operand))
      if (const auto *Method = dyn_cast<CXXMethodDecl>(Use->getDecl());
          Method && Method->isVirtual()) {
        Builder.Layouts.disown(*Method->getParent());
        return NoRegister;
      }
    return Value;
  case UO_Plus:
  case UO_Extension:
    return Value;
  case UO_Minus:
    return compute(Operator::Subtract, constant(0), Value, Type);
  case UO_Not:
    return compute(Operator::Xor, Value, constant(-1), Type);
  case UO_LNot:
    return compute(Operator::Equal, Value, constant(0), Type);
  default:
    escape(Value);
    return NoRegister;
  }
}

Register Lowering::arithmetic(BinaryOperatorKind Kind, Register Left,
                              QualType LeftType, Register Right,
                              QualType RightType, QualType Type) {
  if (Type->isPointerType()) {
    if (!LeftType->isPointerType())
      std::swap(Left, Right);
    int64_t Scale = std::max<int64_t>(size(Type->getPointeeType()), 1);
    if (Type->getPointeeType()->isVariablyModifiedType())
      Right = produce(Op::Unknown, {Right});
    return indexed(Left, Right, Kind == BO_Sub ? -Scale : Scale);
  }
  if (Kind == BO_Sub && RightType->isPointerType())
    return compute(Operator::Difference, Left, Right, Type);
  if (Kind == BO_GT || Kind == BO_GE)
    std::swap(Left, Right);
  static const std::map<BinaryOperatorKind, Operator> Operators = {
      {BO_Add, Operator::Add},       {BO_Sub, Operator::Subtract},
      {BO_Mul, Operator::Multiply},  {BO_Div, Operator::Divide},
      {BO_Rem, Operator::Remainder}, {BO_And, Operator::And},
      {BO_Or, Operator::Or},         {BO_Xor, Operator::Xor},
      {BO_Shl, Operator::ShiftLeft}, {BO_Shr, Operator::ShiftRight},
      {BO_EQ, Operator::Equal},      {BO_NE, Operator::NotEqual},
      {BO_LT, Operator::Less},       {BO_GT, Operator::Less},
      {BO_LE, Operator::LessEqual},  {BO_GE, Operator::LessEqual}};
  auto Found = Operators.find(Kind);
  if (Found == Operators.end() || LeftType->isFloatingType() ||
      RightType->isFloatingType())
    return NoRegister;
  // The low bits of an address say nothing, but these bring the others down.
  if (Kind == BO_Shr || Kind == BO_Div)
    escape(Left);
  return compute(Found->second, Left, Right,
                 BinaryOperator::isComparisonOp(Kind) ? LeftType : Type);
}

Register Lowering::lowerAssignment(const BinaryOperator &Assignment) {
  const Expr *Target = Assignment.getLHS();
  Register Value =
      selector(Assignment.getRHS(), Selectors.contains(namedVariable(Target)));
  Register Address = evaluate(Target);
  if (isAggregate(Target->getType())) {
    copyObject(Address, Value, Assignment.getRHS(), Target->getType());
    return Address;
  }
  if (const auto *Compound = dyn_cast<CompoundAssignOperator>(&Assignment)) {
    QualType Wide = Compound->getComputationResultType();
    Register Old = isPlainFloat(Target) ? NoRegister : load(Address, Target);
    Value = arithmetic(
        BinaryOperator::getOpForCompoundAssignment(Compound->getOpcode()), Old,
        Wide, Value, Compound->getRHS()->getType(), Wide);
    if (Target->getType()->isBooleanType())
      Value = compute(Operator::NotEqual, Value, constant(0), Wide);
    else if (!Context.hasSameUnqualifiedType(Wide, Target->getType()))
      Value = compute(Operator::Convert, Value, NoRegister, Target->getType());
  }
  store(Address, Value, Target);
  return Assignment.isGLValue() ? Address : Value;
}

Register Lowering::lowerBinary(const BinaryOperator &Binary) {
  if (Binary.isAssignmentOp())
    return lowerAssignment(Binary);
  if (Binary.isLogicalOp() || Binary.isCommaOp()) {
    evaluate(Binary.getLHS());
    if (Binary.isCommaOp())
      return evaluate(Binary.getRHS());
    perhaps([&] { evaluate(Binary.getRHS()); });
    return NoRegister;
  }
  Registers Operands =
      evaluateUnordered({Binary.getLHS(), Binary.getRHS()},
                        [&](const Expr *Each) { return evaluate(Each); });
  Register Left = Operands[0], Right = Operands[1];
  Output.ComparesPointers |=
      Binary.isEqualityOp() &&
      llvm::all_of(std::array{Binary.getLHS(), Binary.getRHS()},
                   [&](const Expr *Side) {
                     return Side->getType()->isPointerType() &&
                            !Side->IgnoreParenCasts()->isNullPointerConstant(
                                Context, Expr::NPC_ValueDependentIsNotNull);
                   });
  if (Binary.isPtrMemOp())
    return produce(Op::Derive, {Left});
  return arithmetic(Binary.getOpcode(), Left, Binary.getLHS()->getType(), Right,
                    Binary.getRHS()->getType(), Binary.getType());
}

Register Lowering::selector(const Expr *Value, bool Selects) {
  SaveAndRestore Select(Selecting, Selects && !FromDevice && !Output.System);
  return evaluate(Value);
}

Register Lowering::lowerSubscript(const ArraySubscriptExpr &Subscript,
                                  bool MayPassEnd) {
  QualType Element = Subscript.getType();
  if (!Subscript.getBase()->getType()->isPointerType())
    return produce(Op::Derive, {evaluate(Subscript.getBase()),
                                evaluate(Subscript.getIdx())});
  Register Base = evaluate(Subscript.getBase());
  Register Index = selector(Subscript.getIdx(), holdsPointers(Element));
  if (Element->isVariablyModifiedType())
    return produce(Op::Derive, {Base, Index});
  const ConstantArrayType *Array = Context.getAsConstantArrayType(
      Subscript.getBase()->IgnoreParenImpCasts()->getType());
  // An array of one element is often the head of a longer one.
  int64_t Extent =
      Array && Array->getSExtSize() > 1 ? Array->getSExtSize() + MayPassEnd : 0;
  return probe(indexed(Base, Index, size(Element), Extent), &Subscript);
}

Register Lowering::lowerMember(const MemberExpr &Member) {
  Register Object = evaluate(Member.getBase());
  const ValueDecl *Named = Member.getMemberDecl();
  const auto *Field = dyn_cast<FieldDecl>(Named);
  if (const auto *Method = dyn_cast<FunctionDecl>(Named))
    return functionAddress(*Method);
  if (!Field)
    return Member.isGLValue() ? variableAddress(*Named) : NoRegister;
  // The object may never have been constructed, as one from `malloc` is not.
  if (holdsPointers(Field->getType()) &&
      Builder.mayBehaveOtherwise(
          Context.getCanonicalTagType(Field->getParent())))
    escape(Object);
  if (exposesGraphNode(Field->getName()) && Source.isSystem(*Field))
    cause(Event::Untraceable, "a graph node that device code can change");
  bool MayBeAnother =
      !Trusted && (comesFromConfigurableMacro(Member.getMemberLoc(), Source) ||
                   (!Fragments.empty() && Member.getMemberLoc().isValid() &&
                    Source.Inactive.isConditional(
                        Source.locate(Member.getMemberLoc()),
                        Source.extent(Member.getBeginLoc()).Begin)));
  // A whole access that a macro writes is known by the names in its other
  // definitions.
  Register Address = MayBeAnother && Source.extent(Member.getMemberLoc()) !=
                                         Source.extent(Member.getBeginLoc())
                         ? produce(Op::Derive, {Object})
                         : member(Object, *Field);
  if (Member.isArrow())
    probe(Address, &Member);
  if (Field->getType()->isReferenceType())
    return produce(Op::Load, {Address}, PointerSize);
  return Member.isGLValue() ? Address : load(Address, &Member);
}

Register Lowering::lowerConditional(const AbstractConditionalOperator &Choice,
                                    Register Into) {
  if (const auto *Elvis = dyn_cast<BinaryConditionalOperator>(&Choice)) {
    Register Common = evaluate(Elvis->getCommon());
    Bound[Elvis->getOpaqueValue()] = Common;
  }
  Register Result = produce(Op::Either);
  int Else = newLabel(), End = newLabel();
  auto Arm = [&](const Expr *Value) {
    SaveAndRestore Live(NextRegister);
    if (Into != NoRegister && !Value->getType()->isVoidType())
      initializeAggregate(Into, Value);
    else
      emit(Op::Copy, {evaluate(Value)}).Result = Result;
  };
  {
    SaveAndRestore Live(NextRegister);
    SaveAndRestore Select(Selecting,
                          !FromDevice && !Output.System &&
                              (Selecting || holdsPointers(Choice.getType())));
    branchUnless(Choice.getCond(), Else);
  }
  Arm(Choice.getTrueExpr());
  jump(End);
  place(Else);
  Arm(Choice.getFalseExpr());
  place(End);
  return Result;
}

} // namespace cuahead
