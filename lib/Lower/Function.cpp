// Instructions, prologues, and the addresses of named things.
#include "Lower/Lowering.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/CXXInheritance.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cuahead {

Instruction &Lowering::emit(Op Kind, Registers Operands, int64_t Number,
                            int64_t Size) {
  Instruction &Made = Output.Body.emplace_back();
  Made.Kind = Kind;
  Made.Operands = std::move(Operands);
  Made.Number = Number;
  Made.Size = Size;
  Made.Unwind = Unwind;
  if (Skipped)
    Made.Where = *Skipped;
  else if (!Output.System && Kind >= Op::Load && Kind <= Op::Launch)
    Made.Where = Source.locate(Here);
  return Made;
}

Register Lowering::produce(Op Kind, Registers Operands, int64_t Number,
                           int64_t Size) {
  emit(Kind, std::move(Operands), Number, Size).Result = NextRegister;
  Output.Registers = std::max(Output.Registers, NextRegister + 1);
  return NextRegister++;
}

Register Lowering::offset(Register Address, int64_t Bytes) {
  return Bytes ? produce(Op::Offset, {Address}, Bytes) : Address;
}

void Lowering::perhaps(llvm::function_ref<void()> Lower) {
  int Past = newLabel();
  emit(Op::Branch, {}, Past);
  Register Live = NextRegister;
  Lower();
  NextRegister = Live;
  place(Past);
}

void Lowering::escape(Register Value) {
  if (Value != NoRegister)
    emit(Op::Escape, {Value});
}

void Lowering::cause(Event What, StringRef Description) {
  emit(Op::Effect, {}, static_cast<int64_t>(What)).Symbol = Name(Description);
}

void Lowering::findSelectors(const Stmt *Body) {
  auto Select = [&](const Expr *Value) {
    for (const VarDecl *Variable : namedVariables(Value))
      if (Variable->getType()->isIntegerType() && !FromDevice && !Output.System)
        Selectors.insert(Variable);
  };
  std::vector<std::pair<const VarDecl *, const Expr *>> Flows;
  forEach(Body, [&](const Stmt *Node) {
    if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Node)) {
      if (holdsPointers(Subscript->getType()))
        Select(Subscript->getIdx());
    } else if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Node)) {
      if (Call->getOperator() == OO_Subscript && Call->getNumArgs() == 2 &&
          holdsPointers(Call->getType()))
        Select(Call->getArg(1));
    } else if (const auto *Choice = dyn_cast<ConditionalOperator>(Node)) {
      if (holdsPointers(Choice->getType()))
        Select(Choice->getCond());
    } else if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *Declared : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared))
          Flows.emplace_back(Variable, Variable->getInit());
    } else if (const VarDecl *Variable = namedVariable(assignedBy(Node))) {
      Modified.insert(Variable);
      Flows.emplace_back(Variable, cast<Expr>(Node));
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(Node)) {
      const VarDecl *Taken = namedVariable(Unary->getSubExpr());
      if (Taken && Unary->getOpcode() == UO_AddrOf)
        AddressTaken.insert(Taken);
    }
  });
  for (size_t Known = 0; std::exchange(Known, Selectors.size()) != Known;)
    for (auto [Variable, From] : Flows)
      if (Selectors.contains(Variable))
        Select(From);
}

/// The call operator behind a lambda that became a function pointer.
static const FunctionDecl *invokedBy(const CXXMethodDecl &Invoker) {
  const CXXMethodDecl *Operator = Invoker.getParent()->getLambdaCallOperator();
  const TemplateArgumentList *Arguments =
      Invoker.getTemplateSpecializationArgs();
  void *Unused = nullptr;
  return Arguments
             ? Operator->getDescribedFunctionTemplate()->findSpecialization(
                   Arguments->asArray(), Unused)
             : Operator;
}

void Lowering::lowerFunction(const FunctionDecl &Definition) {
  Current = &Definition;
  Here = Definition.getLocation();
  Output.Registers = NextRegister =
      FirstParameterRegister + static_cast<int>(Definition.getNumParams());
  if (isLambdaCallOperator(&Definition))
    cast<CXXMethodDecl>(Definition)
        .getParent()
        ->getCaptureFields(Captures, CapturedThis);
  const Stmt *Body = Definition.getBody();
  findSelectors(Body);

  Register Live = NextRegister;
  for (auto [Index, Declared] : llvm::enumerate(Definition.parameters())) {
    QualType Type = Declared->getType();
    Slots[Declared] = Locals;
    emit(Op::Store,
         {newLocal(), FirstParameterRegister + static_cast<Register>(Index)}, 0,
         isAggregate(Type) ? PointerSize : size(Type));
    NextRegister = Live;
  }
  if (!Output.System) {
    Span Whole = Source.extent(Body->getSourceRange());
    const auto &All = Builder.Inactive.Mentions;
    for (const auto &[Place, Found] :
         llvm::make_range(All.lower_bound({Whole.File, Whole.Begin}),
                          All.lower_bound({Whole.File, Whole.End})))
      Mentions.emplace_back(Place.second, Found);
    for (const auto &[Function, Found] : llvm::make_range(
             Builder.Inactive.Definitions.equal_range(Output.Identifier)))
      lowerMention(Found);
  }

  const auto *Method = dyn_cast<CXXMethodDecl>(&Definition);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    lowerInitializers(*Constructor);
  if (isa<CXXDestructorDecl>(Definition))
    installVtable(*Method->getParent());
  if (Method && Method->isLambdaStaticInvoker()) {
    Call Forward{.Callee = invokedBy(*Method), .Into = ResultRegister};
    for (Register Value = FirstParameterRegister; Value < Live; ++Value)
      Forward.Values.push_back(Value);
    emit(Op::Return, {invoke(Forward)});
  }
  statement(Body);
  lowerReturn(nullptr);
  finish();
}

void Lowering::lowerGlobals(ArrayRef<const VarDecl *> Globals) {
  for (const VarDecl *Global : Globals) {
    NextRegister = 0;
    Here = Global->getLocation();
    const Expr *Value = Global->getInit();
    if (!Value ||
        (Global->isStaticLocal() && !Global->hasConstantInitialization()))
      continue;
    Register Address = globalAddress(*Global);
    initialize(Address, Value, Global->getType());
    // A reference may keep a temporary, which must outlast this function.
    if (Global->getType()->isReferenceType() &&
        !Value->IgnoreImplicit()->isLValue())
      escape(Address);
    Cleanups.clear();
    Unwind = -1;
  }
  emit(Op::Return);
  finish();
}

void Lowering::lowerDestruction(const VarDecl &Global) {
  Output.Registers = NextRegister = FirstParameterRegister;
  Here = Global.getLocation();
  destroy(globalAddress(Global), Global.getType());
  emit(Op::Return);
}

void Lowering::finish() {
  for (size_t Index = 0; Index < Pads.size(); ++Index) {
    Cleanup Pad = Pads[Index];
    NextRegister = Output.Registers;
    Unwind = Pad.OuterUnwind;
    place(Pad.Pad);
    Register Live = NextRegister;
    perhaps([&] {
      destroy(Pad.Local < 0 ? offset(ThisRegister, Pad.Offset)
                            : produce(Op::Local, {}, Pad.Local),
              Pad.Type);
    });
    emit(Op::Throw);
    NextRegister = Live;
  }
}

void Lowering::lowerInitializers(const CXXConstructorDecl &Constructor) {
  const CXXRecordDecl &Class = *Constructor.getParent();
  bool HasVtable = false;
  for (const CXXCtorInitializer *Initializer : Constructor.inits()) {
    Register Live = NextRegister, Address = ThisRegister;
    QualType Type = Initializer->getInit()->getType();
    if (Initializer->isAnyMemberInitializer()) {
      if (!std::exchange(HasVtable, true))
        installVtable(Class);
      const IndirectFieldDecl *Nested = Initializer->getIndirectMember();
      const FieldDecl *Field = Initializer->getAnyMember();
      Address =
          offset(Address, Nested ? fieldOffset(*Nested) : fieldOffset(*Field));
      Type = Field->isBitField() ? Context.CharTy : Field->getType();
    } else if (Initializer->isBaseInitializer()) {
      Address = produce(Op::Derive, {ThisRegister});
      for (const CXXBaseSpecifier &Base : Class.bases())
        if (Context.hasSameUnqualifiedType(Base.getType(), Type))
          Address = baseAddress(ThisRegister, Class, Base);
    }
    size_t Depth = Cleanups.size();
    initialize(Address, Initializer->getInit(), Type);
    leaveScope(Depth);
    NextRegister = Live;
    // If the constructor throws, the members that it has made are destroyed.
    if (const FieldDecl *Field = Initializer->getMember();
        Field && !Output.System && Type.isDestructedType()) {
      Pads.push_back(
          {-1, Type, false, newLabel(), Unwind, fieldOffset(*Field)});
      Unwind = Pads.back().Pad;
    }
  }
  if (!HasVtable)
    installVtable(Class);
}

/// The vtable pointer is modelled as the set of the class's virtual methods, so
/// that they escape with the object.
void Lowering::installVtable(const CXXRecordDecl &Class) {
  if (!Class.isPolymorphic())
    return;
  CXXFinalOverriderMap Overriders;
  Class.getFinalOverriders(Overriders);
  Registers Methods;
  for (const auto &[Virtual, Subobjects] : Overriders)
    for (const auto &[Subobject, Finals] : Subobjects)
      for (const UniqueVirtualMethod &Final : Finals)
        if (!Final.Method->isPureVirtual())
          Methods.push_back(functionAddress(*Final.Method));
  emit(Op::Store, {ThisRegister, produce(Op::Either, Methods)}, 0, PointerSize);
  // A second vtable would need its methods to adjust `this`.
  if (Class.getNumVBases() > 0 ||
      llvm::count_if(Class.bases(), [](const CXXBaseSpecifier &Base) {
        return Base.getType()->getAsCXXRecordDecl()->isPolymorphic();
      }) > 1)
    escape(ThisRegister);
}

void Lowering::destroyMembers(const CXXRecordDecl &Class) {
  if (Class.isUnion())
    return;
  auto Fields = llvm::to_vector(Class.fields());
  for (const FieldDecl *Field : llvm::reverse(Fields))
    if (Field->getType().isDestructedType())
      destroy(offset(ThisRegister, fieldOffset(*Field)), Field->getType());
  for (const CXXBaseSpecifier &Base : llvm::reverse(Class.bases()))
    if (Base.getType().isDestructedType())
      destroy(baseAddress(ThisRegister, Class, Base), Base.getType());
}

Register Lowering::baseAddress(Register Object, const CXXRecordDecl &Class,
                               const CXXBaseSpecifier &Base, int Direction) {
  if (Base.isVirtual())
    return produce(Op::Derive, {Object});
  return offset(
      Object,
      Direction * Context.getASTRecordLayout(&Class)
                      .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                      .getQuantity());
}

Register Lowering::thisPointer() {
  if (InitializedThis != NoRegister)
    return InitializedThis;
  if (!CapturedThis)
    return Current ? ThisRegister : NoRegister;
  Register Field = offset(ThisRegister, fieldOffset(*CapturedThis));
  return CapturedThis->getType()->isPointerType()
             ? produce(Op::Load, {Field}, 0, PointerSize)
             : Field;
}

Register Lowering::functionAddress(const FunctionDecl &Callee) {
  if (std::optional<ApiModel> Model = Builder.modelOf(Callee);
      Model && Model->Does == Behaviour::NamesKernel)
    cause(Event::KernelLookup, Callee.getName());
  int Index = Builder.follow(Callee, FromDevice);
  Register Address = produce(Op::Function, {}, Index);
  if (Index < 0)
    Output.Body.back().Symbol = linkageSymbol(Callee);
  return Address;
}

static Storage storageOf(const VarDecl &Global) {
  if (Global.hasAttr<CUDASharedAttr>())
    return Storage::Shared;
  const auto *Owner =
      dyn_cast_or_null<FunctionDecl>(Global.getParentFunctionOrMethod());
  const auto *Constant = Global.getAttr<CUDAConstantAttr>();
  bool OnDevice =
      Global.hasAttr<CUDADeviceAttr>() || (Owner && runsOnDevice(*Owner));
  if ((Constant && !Constant->isImplicit()) ||
      (OnDevice && Global.getType().isConstant(Global.getASTContext())))
    return Storage::Constant;
  return OnDevice ? Storage::Device : Storage::Host;
}

Register Lowering::globalAddress(const VarDecl &Global) {
  Register Address =
      produce(Op::Global, {}, static_cast<int64_t>(storageOf(Global)));
  Output.Body.back().Symbol = Builder.symbolOf(Global);
  return Address;
}

Register Lowering::variableAddress(const ValueDecl &Declaration) {
  auto Through = [&](Register Slot) {
    Register Address = produce(Op::Load, {Slot}, 0, PointerSize);
    Output.Body.back().Pointer = true;
    return Address;
  };
  if (const FieldDecl *Field = Captures.lookup(&Declaration)) {
    Register Slot = offset(ThisRegister, fieldOffset(*Field));
    return Field->getType()->isReferenceType() ? Through(Slot) : Slot;
  }
  if (const auto *Binding = dyn_cast<BindingDecl>(&Declaration))
    return Binding->getBinding() ? evaluate(Binding->getBinding()) : NoRegister;
  const auto *Variable = dyn_cast<VarDecl>(&Declaration);
  if (!Variable)
    return NoRegister;
  QualType Type = Variable->getType();
  Register Slot = NoRegister;
  if (Variable->hasGlobalStorage() || Variable->hasAttr<CUDASharedAttr>()) {
    Slot = globalAddress(*Variable);
  } else if (const auto *Found = Slots.find(Variable); Found != Slots.end()) {
    Slot = produce(Op::Local, {}, Found->second);
  } else {
    // A constant of an enclosing function, which a lambda need not capture.
    const Expr *Value = Variable->getInit();
    return Value && Type->isReferenceType() ? evaluate(Value) : NoRegister;
  }
  bool Indirect = Type->isReferenceType() ||
                  (isa<ParmVarDecl>(Variable) && isAggregate(Type));
  return Indirect ? Through(Slot) : Slot;
}

} // namespace cuahead
