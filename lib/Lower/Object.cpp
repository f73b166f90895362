// Making, copying and destroying objects.
#include "Analysis/Bindings.h"
#include "Analysis/Constants.h"
#include "Analysis/Unsettled.h"
#include "Lower/Lowering.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using llvm::SaveAndRestore;

namespace cuahead {

/// Longer arrays are handled as one element at an unknown index.
static constexpr int64_t MaxSeparateElements = 16;

Register Lowering::temporary(const Expr *Value, bool Extended) {
  int Local = Locals;
  Register Address = newLocal();
  initialize(Address, Value, Value->getType());
  destroyLater(Local, Value->getType(), !Extended);
  return Address;
}

void Lowering::initialize(Register Address, const Expr *Value, QualType Type) {
  if (isAggregate(Type)) {
    initializeAggregate(Address, Value);
    distrustValue(Value->IgnoreImplicit(), Address);
    return;
  }
  Register Scalar = evaluate(Value);
  if (!Type->isVoidType())
    emit(Op::Store, {Address, Scalar}, size(Type));
}

void Lowering::copyObject(Register To, Register From, const Expr *Original,
                          QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (Class && Class->isEmpty())
    return;
  // A derived class may keep members in its base's tail padding.
  int64_t Bytes =
      size(Type) ? Context.getTypeInfoDataSizeInChars(Type).Width.getQuantity()
                 : 0;
  Instruction &Copy = emit(Op::CopyMemory, {To, From}, Bytes);
  Copy.Class = Class ? Builder.Layouts.keyOf(*Class) : Name();
  if (Class && !Copy.Class && !FromDevice)
    Builder.Layouts.disownWithin(*Class);
  Copy.Polled = Polling;
  Copy.Volatile = Original->getType().isVolatileQualified();
  if (Copy.Class && !FromDevice)
    copyOwnersWithin(To, From, Original, *Class);
}

void Lowering::copyOwnersWithin(Register To, Register From,
                                const Expr *Original,
                                const CXXRecordDecl &Class) {
  SaveAndRestore Live(NextRegister);
  for (const CXXBaseSpecifier &Base : Class.bases())
    if (Base.getType().isDestructedType())
      copyObject(baseAddress(To, Class, Base), baseAddress(From, Class, Base),
                 Original, Base.getType());
  for (const FieldDecl *Field : Class.fields()) {
    QualType Type = Field->getType(),
             Element = Context.getBaseElementType(Type);
    if (!Type.isDestructedType())
      continue;
    Register Target = member(To, *Field), Origin = member(From, *Field);
    if (Type->isArrayType()) {
      Target = indexed(Target, NoRegister, size(Element),
                       size(Type) / size(Element));
      Origin = indexed(Origin, NoRegister, size(Element),
                       size(Type) / size(Element));
    }
    copyObject(Target, Origin, Original, Element);
  }
}

void Lowering::forEachElement(Register Address, QualType Type,
                              llvm::function_ref<void(Register)> Lower,
                              bool Backwards) {
  if (!Type->isArrayType())
    return Lower(Address);
  int64_t Stride = std::max<int64_t>(size(Context.getBaseElementType(Type)), 1);
  int64_t Count = size(Type) / Stride;
  if (Count > 0 && Count <= MaxSeparateElements) {
    for (int64_t Index = 0; Index < Count; ++Index) {
      SaveAndRestore Live(NextRegister);
      Lower(element(Address, Backwards ? Count - 1 - Index : Index, Stride));
    }
    return;
  }
  int Again = newLabel();
  place(Again);
  Lower(indexed(Address, NoRegister, Stride, Count));
  branch(Again);
}

void Lowering::mayAbandon(Register Address, QualType Part) {
  const CXXRecordDecl *Class =
      Context.getBaseElementType(Part)->getAsCXXRecordDecl();
  if (FromDevice || !Class || !Class->hasNonTrivialDestructor() ||
      !Class->getDestructor())
    return;
  Pads.push_back({.Local = Locals,
                  .Type = Part,
                  .Pad = newLabel(),
                  .OuterUnwind = Unwind,
                  .HoldsAddress = true});
  emit(Op::Store, {newLocal(), Address}, PointerSize);
  // With no type, it is not destroyed when its scope ends.
  Cleanups.push_back({.OuterUnwind = Unwind});
  Unwind = Pads.back().Pad;
  mayThrow();
}

void Lowering::initializeAggregate(Register Address, const Expr *Value) {
  SaveAndRestore Poll(Polling, Polling || Polled.contains(Value));
  Value = Value->IgnoreParens();
  QualType Type = Value->getType();
  const auto *Cast = dyn_cast<CastExpr>(Value);
  const auto *Binary = dyn_cast<BinaryOperator>(Value);
  if (isa<StringLiteral>(Value)) {
    emit(Op::Fill, {Address, NoRegister}, size(Type));
  } else if (Value->isGLValue()) {
    copyObject(Address, evaluate(Value), Value, Type);
  } else if (const auto *Full = dyn_cast<FullExpr>(Value)) {
    size_t Depth = Cleanups.size();
    initializeAggregate(Address, Full->getSubExpr());
    endFullExpression(Depth);
  } else if (const auto *Bind = dyn_cast<CXXBindTemporaryExpr>(Value)) {
    initializeAggregate(Address, Bind->getSubExpr());
  } else if (Cast) {
    initializeAggregate(Address, Cast->getSubExpr());
  } else if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Value)) {
    initializeAggregate(Address, Argument->getExpr());
  } else if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Value)) {
    SaveAndRestore This(InitializedThis, Initialized);
    distrustDefault(*Default);
    initializeAggregate(Address, Default->getExpr());
  } else if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(Value)) {
    initializeAggregate(Address, Literal->getInitializer());
  } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(Value)) {
    forEachElement(Address, Type, [&](Register Element) {
      construct(Element, *Construct);
      if (Type->isArrayType())
        mayAbandon(Element, Context.getBaseElementType(Type));
    });
  } else if (const auto *Base = dyn_cast<CXXInheritedCtorInitExpr>(Value)) {
    Call Forward{.Callee = Base->getConstructor(), .This = Address};
    for (unsigned Index = 0; Index < Current->getNumParams(); ++Index)
      Forward.Values.push_back(FirstParameterRegister +
                               static_cast<int>(Index));
    invoke(Forward);
  } else if (const auto *Site = dyn_cast<CallExpr>(Value)) {
    lowerCall(*Site, Address);
  } else if (const auto *Choice =
                 dyn_cast<AbstractConditionalOperator>(Value)) {
    lowerConditional(*Choice, Address);
  } else if (Binary && Binary->isCommaOp()) {
    discard(Binary->getLHS());
    initializeAggregate(Address, Binary->getRHS());
  } else if (Binary && Binary->isAssignmentOp()) {
    copyObject(Address, lowerAssignment(*Binary), Value, Type);
  } else if (const auto *List = dyn_cast<InitListExpr>(Value)) {
    if (List->isTransparent() || List->isStringLiteralInit())
      return initializeAggregate(Address, List->getInit(0));
    initializeList(Address, Type, List->inits(),
                   List->getInitializedFieldInUnion(), List->getArrayFiller());
    if (OpenCalls.contains(List))
      lowerOpenCall({.This = Address}, Certainty::PerInstance);
  } else if (const auto *Parens = dyn_cast<CXXParenListInitExpr>(Value)) {
    initializeList(Address, Type, Parens->getInitExprs(),
                   Parens->getInitializedFieldInUnion(),
                   Parens->getArrayFiller());
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(Value)) {
    initializeList(Address, Type,
                   {Lambda->capture_init_begin(), Lambda->capture_init_end()},
                   nullptr, nullptr);
  } else if (const auto *Loop = dyn_cast<ArrayInitLoopExpr>(Value);
             Loop && Type.isTriviallyCopyableType(Context)) {
    initializeAggregate(Address, Loop->getCommonExpr()->getSourceExpr());
  } else if (const auto *View = dyn_cast<CXXStdInitializerListExpr>(Value)) {
    // Its first member is where it starts, and its second a length or an end.
    Register Start = evaluate(View->getSubExpr());
    for (const FieldDecl *Field : Type->getAsRecordDecl()->fields())
      emit(Op::Store,
           {member(Address, *Field), std::exchange(Start, NoRegister)},
           PointerSize);
  } else if (isa<ImplicitValueInitExpr>(Value)) {
    emit(Op::Fill, {Address, constant(0)}, size(Type));
  } else {
    const auto *Opaque = dyn_cast<OpaqueValueExpr>(Value);
    unrecognised(Value);
    if (Opaque)
      escape(Bound.lookup_or(Opaque, NoRegister));
    emit(Op::Fill, {Address, NoRegister}, size(Type));
  }
}

void Lowering::initializeList(Register Address, QualType Type,
                              ArrayRef<const Expr *> Elements,
                              const FieldDecl *UnionField, const Expr *Filler) {
  SaveAndRestore Whole(Initialized, Address);
  // A later element may throw, unless this is the last.
  const Expr *Last = Filler || Elements.empty() ? nullptr : Elements.back();
  auto Element = [&](Register At, const Expr *Value, QualType Part) {
    if (!Value)
      return;
    initialize(At, Value, Part);
    if (Value != Last)
      mayAbandon(At, Part);
  };
  if (const ArrayType *Array = Context.getAsArrayType(Type)) {
    QualType Part = Array->getElementType();
    if (!holdsPointers(Part) && Elements.size() > MaxSeparateElements &&
        llvm::all_of(Elements, [&](const Expr *Value) {
          return Value->isConstantInitializer(Context, false) &&
                 !findFirst<CastExpr>(Value, [](const CastExpr *Cast) {
                   return Cast->getCastKind() == CK_PointerToIntegral;
                 });
        })) {
      emit(Op::Fill, {Address, NoRegister}, size(Type));
      return;
    }
    if (isa_and_nonnull<ImplicitValueInitExpr>(Filler))
      emit(Op::Fill, {Address, constant(0)}, size(Type));
    int64_t Given = std::ssize(Elements),
            Stride = std::max<int64_t>(size(Part), 1),
            Count = size(Type) / Stride;
    bool Fills = Filler && !isa<ImplicitValueInitExpr>(Filler);
    bool Unrolls = Fills && Given < Count && Count <= MaxSeparateElements;
    for (int64_t Index = 0; Index < (Unrolls ? Count : Given); ++Index) {
      SaveAndRestore Live(NextRegister);
      Element(element(Address, Index, Stride),
              Index < Given ? Elements[Index] : Filler, Part);
    }
    if (Fills && !Unrolls)
      repeatedly([&] {
        Element(indexed(Address, NoRegister, Stride, Given < Count ? Count : 0),
                Filler, Part);
      });
    return;
  }
  const RecordDecl *Record = Type->getAsRecordDecl();
  distrustObject(Address, Type);
  // The values may go to other members.
  if (!Elements.empty() && holdsPointers(Type) &&
      hasOtherMembers(*Record, Source))
    escape(Address);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (!Elements.empty())
        Element(baseAddress(Address, *Class, Base), Elements.consume_front(),
                Base.getType());
  for (const FieldDecl *Field : Record->fields()) {
    if (Elements.empty() || Field->isUnnamedBitField() ||
        (Record->isUnion() && Field != UnionField))
      continue;
    SaveAndRestore Live(NextRegister);
    Element(member(Address, *Field), Elements.consume_front(),
            Field->isBitField() ? Context.CharTy : Field->getType());
  }
}

void Lowering::construct(Register Address, const CXXConstructExpr &Construct) {
  // Another build may make an object of another class.
  Builder.HidesOverriders |=
      FromDevice && !Trusted &&
      Construct.getConstructor()->getParent()->isPolymorphic() &&
      (InstancesVary || isUnsettled(Construct.getType(), Source) ||
       certaintyOf(Construct.getType(), Source) == Certainty::PerBuild);
  const CXXConstructorDecl *Constructor = Construct.getConstructor();
  QualType Type = Context.getBaseElementType(Construct.getType());
  if (Construct.requiresZeroInitialization() &&
      !Constructor->getParent()->isEmpty())
    emit(Op::Fill, {Address, constant(0)},
         Context.getTypeInfoDataSizeInChars(Type).Width.getQuantity());
  if (Construct.isElidable())
    if (const auto *Made =
            dyn_cast<MaterializeTemporaryExpr>(Construct.getArg(0)))
      return initializeAggregate(Address, Made->getSubExpr());
  if (Constructor->isTrivial()) {
    if (Constructor->isCopyOrMoveConstructor())
      copyObject(Address, evaluate(Construct.getArg(0)), Construct.getArg(0),
                 Type);
    if (OpenCalls.contains(&Construct))
      lowerOpenCall({.This = Address}, Certainty::PerInstance);
    return distrustObject(Address, Type);
  }
  SaveAndRestore Whole(Initialized, NoRegister);
  Call Made{.Callee = Constructor, .Site = &Construct, .This = Address};
  Made.Arguments.assign(Construct.arg_begin(), Construct.arg_end());
  Made.Values = evaluateUnordered(
      Made.Arguments, [&](const Expr *Each) { return evaluate(Each); });
  if (Builder.mayBehaveOtherwise(Type) ||
      (!Trusted &&
       (isOpenByBuild(Construct, Source) || isUnsettled(&Construct, Source))))
    lowerOpenCall(Made, Certainty::PerBuild);
  else if (OpenCalls.contains(&Construct))
    lowerOpenCall(Made, Certainty::PerInstance);
  invoke(Made);
}

void Lowering::destroy(Register Address, QualType Type, bool Virtual) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr
                    : Context.getBaseElementType(Type)->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Class->hasTrivialDestructor())
    return;
  const CXXDestructorDecl *Destructor = Class->getDestructor();
  if (!Destructor)
    return escape(Address);
  forEachElement(
      Address, Type,
      [&](Register Element) {
        invoke({.Callee = Destructor,
                .This = Element,
                .Virtual = Virtual && Destructor->isVirtual()});
      },
      /*Backwards=*/true);
}

Register Lowering::lowerNew(const CXXNewExpr &New) {
  if (std::optional<const Expr *> Count = New.getArraySize())
    discard(*Count);
  Call Allocation{.Callee = New.getOperatorNew(), .Values = {NoRegister}};
  for (const Expr *Argument : New.placement_arguments())
    Allocation.Values.push_back(evaluate(Argument));
  Register Address = NoRegister;
  if (Allocation.Callee->isReservedGlobalPlacementOperator())
    Address = Allocation.Values.back();
  else if (Source.isPlatform(*Allocation.Callee)) {
    mayThrow();
    Address = newObject(Storage::Host);
  } else
    Address = invoke(Allocation);
  if (const Expr *Value = New.getInitializer())
    initialize(Address, Value,
               New.isArray() ? Value->getType() : New.getAllocatedType());
  return Address;
}

} // namespace cuahead
