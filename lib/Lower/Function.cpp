// Instructions, prologues, and the addresses of named things.
#include "Analysis/Alternatives.h"
#include "Analysis/Instances.h"
#include "Lower/Lowering.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/CXXInheritance.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cuahead {

/// Whether a message could have to say where the instruction is.
static bool isReported(Op Kind) {
  return llvm::is_contained({Op::Load, Op::Store, Op::Fill, Op::CopyMemory,
                             Op::Escape, Op::Lend, Op::Stray, Op::Leak,
                             Op::Effect, Op::Call, Op::Launch},
                            Kind);
}

Instruction &Lowering::emit(Op Kind, Registers Operands, int64_t Bytes) {
  Instruction &Made = Output.Body.emplace_back();
  Made.Kind = Kind;
  Made.Operands = std::move(Operands);
  Made.Bytes = Bytes;
  Made.Unwind = Unwind;
  if (Skipped)
    Made.Where = *Skipped;
  else if (!Output.System && isReported(Kind))
    Made.Where = Source.locate(Here);
  return Made;
}

Register Lowering::produce(Op Kind, Registers Operands, int64_t Bytes) {
  emit(Kind, std::move(Operands), Bytes).Result = NextRegister;
  Output.Registers = std::max(Output.Registers, NextRegister + 1);
  return NextRegister++;
}

Register Lowering::constant(int64_t Value) {
  produce(Op::Constant);
  last().Literal = Value;
  return last().Result;
}

Register Lowering::vary(Register Value, Certainty Holds) {
  if (Holds == Certainty::Fixed || Trusted || Value == NoRegister)
    return Value;
  produce(Op::Vary, {Value});
  last().Holds = InstancesVary ? Certainty::PerBuild : Holds;
  return last().Result;
}

Register Lowering::offset(Register Address, int64_t Bytes) {
  if (!Bytes)
    return Address;
  produce(Op::Offset, {Address});
  last().Scale = Bytes;
  return last().Result;
}

Register Lowering::part(Register Object, int Index) {
  produce(Op::Member, {Object});
  last().Part = Index;
  last().Scale = Builder.Layouts.Parts[Index].Offset;
  return last().Result;
}

Register Lowering::recast(Register Object) {
  produce(Op::Derive, {Object});
  last().KeepsObject = true;
  return last().Result;
}

Register Lowering::indexed(Register Address, Register Index, int64_t Scale,
                           int64_t Extent) {
  produce(Op::Offset, {Address, Index});
  last().Scale = Scale;
  last().Extent = Extent;
  return last().Result;
}

Register Lowering::localAddress(int Local) {
  produce(Op::Local);
  last().Local = Local;
  return last().Result;
}

Register Lowering::globalIn(Storage Space) {
  produce(Op::Global);
  last().Space = Space;
  return last().Result;
}

Register Lowering::newObject(Storage Space) {
  produce(Op::Allocate);
  last().Space = Space;
  return last().Result;
}

void Lowering::storeUnlessFailed(Register Address, Register Pointer) {
  Register Old = produce(Op::Load, {Address}, PointerSize);
  last().YieldsAddress = true;
  emit(Op::Store, {Address, produce(Op::Either, {Old, Pointer})}, PointerSize);
}

void Lowering::place(int Label) {
  emit(Op::Label).Label = Label;
  last().Live = NextRegister;
}

void Lowering::perhaps(llvm::function_ref<void()> Lower) {
  int Past = newLabel();
  branch(Past);
  Register Live = NextRegister;
  Lower();
  NextRegister = Live;
  place(Past);
}

void Lowering::repeatedly(llvm::function_ref<void()> Lower) {
  int Again = newLabel();
  place(Again);
  perhaps([&] {
    Lower();
    jump(Again);
  });
}

void Lowering::escape(Register Value, bool ByName) {
  if (Value != NoRegister)
    emit(Op::Escape, {Value}).ByName = ByName;
}

void Lowering::cause(Event What, StringRef Description) {
  emit(Op::Effect).What = What;
  last().Spelling = Name(Description);
}

bool Lowering::isAddressTaken(const VarDecl *Variable) const {
  return Variable && Current && Variable->hasLocalStorage() &&
         (code().changesOf(Variable).Escape ||
          code().changesOf(Variable).Captured);
}

void Lowering::findSelectors(const Stmt *Body) {
  if (FromDevice || Output.System)
    return;
  auto Select = [&](const Expr *Value) {
    for (const VarDecl *Variable : namedVariables(Value))
      if (Variable->getType()->isIntegerType())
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
    }
    for (const Write &Made : writesOf(Node))
      Flows.emplace_back(Made.Variable,
                         Made.Target ? dyn_cast<Expr>(Node) : Made.Source);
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

/// Whether a skipped definition that is of `Scope` could be one of this
/// function.
static bool mayBeInScope(const FunctionDecl &Function, StringRef Scope,
                         const SourceText &Source) {
  if (Scope.empty())
    return true;
  for (const DeclContext *Outer = Function.getParent(); Outer;
       Outer = Outer->getParent()) {
    const auto *Named = dyn_cast<NamedDecl>(Outer);
    const auto *Class = dyn_cast<CXXRecordDecl>(Outer);
    // Another build may have another class in its place.
    if ((Named && Named->getNameAsString() == Scope) ||
        (Class && isOptional(*Class, Source)))
      return true;
    if (!Outer->isFunctionOrMethod() && !Outer->isTransparentContext() &&
        llvm::any_of(
            Outer->lookup(&Source.Context.Idents.get(Scope)),
            llvm::IsaPred<TypedefNameDecl, NamespaceAliasDecl, NamespaceDecl>))
      return true;
  }
  return false;
}

void Lowering::lowerFunction(const FunctionDecl &Definition) {
  Current = &Definition;
  Trusted = Source.isPlatform(Definition) || SourceText::isHelper(Definition);
  InstancesVary = Builder.Indexed.Varying.contains(Definition);
  Enclosing = Here = Definition.getLocation();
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
         {newLocal(), FirstParameterRegister + static_cast<Register>(Index)},
         isAggregate(Type) ? PointerSize : size(Type));
    NextRegister = Live;
  }
  if (!Trusted) {
    // Its member initialisers come before its body.
    SourceLocation Start = Body->getBeginLoc();
    if (FunctionTypeLoc Type = Definition.getFunctionTypeLoc();
        Type && isa<CXXConstructorDecl>(Definition) &&
        !Definition.isDefaulted())
      Start = Type.getRParenLoc();
    Span Whole = Source.extent({Start, Body->getEndLoc()});
    Fragments = Source.Inactive.fragmentsIn(Whole);
    if (llvm::any_of(Fragments, std::mem_fn(&Fragment::Includes)))
      cause(Event::Untraceable, "a file that only another build includes");
    Pending = Uncompiled = Source.Inactive.mentionsIn(Whole);
    Marks = Source.Inactive.parallelMarksIn(Whole);
    OpenCalls = findOpenCalls(Definition, Source);
    lowerOpenText();
    distrustContested();
    lowerReplacement(Definition);
    // A user's function of the same name is more likely another than an
    // overload of a library's.
    for (const auto &[Scope, Named] :
         Source.Inactive.otherDefinitionsOf(Output.Identifier))
      for (const Mention &Found : mayBeInScope(Definition, Scope, Source)
                                      ? ArrayRef(Named)
                                      : ArrayRef<Mention>())
        if ((!Output.System && !Source.isLibrary(Found.Where.File)) ||
            Source.hasAlternative(writtenFunction(Definition)))
          lowerMention(Found);
    // The other definition may lack what this one does, such as never return.
    if (Definition.getReturnType()->isVoidType() && !Output.Kernel &&
        llvm::any_of(skippedTwinsOf(writtenFunction(Definition), Source),
                     std::mem_fn(&Declarator::HasBody)))
      perhaps([&] { emit(Op::Return); });
  }

  const auto *Method = dyn_cast<CXXMethodDecl>(&Definition);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition);
      Constructor && !isa<CXXTryStmt>(Body))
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

void Lowering::initializeGlobal(const VarDecl &Global) {
  Register Address = globalAddress(Global);
  const Expr *Value = Global.getInit();
  initialize(Address, Value, Global.getType());
  // A reference may keep a temporary, which must outlast this function.
  if ((Global.getType()->isReferenceType() &&
       !Value->IgnoreImplicit()->isLValue()) ||
      mayBeOtherText(Global.getSourceRange()))
    escape(Address);
  Cleanups.clear();
  Unwind = -1;
}

void Lowering::lowerGlobals(ArrayRef<const VarDecl *> Globals) {
  for (const VarDecl *Global : Globals) {
    NextRegister = 0;
    Here = Global->getLocation();
    initializeGlobal(*Global);
  }
  emit(Op::Return);
  finish();
}

void Lowering::lowerThreadLocal(const VarDecl &Global) {
  Output.Registers = NextRegister = FirstParameterRegister;
  Here = Global.getLocation();
  if (Global.hasInit() && !Global.isStaticLocal())
    initializeGlobal(Global);
  else
    globalAddress(Global);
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
    // An address may stand for many elements of an array.
    if (Pad.HoldsAddress)
      repeatedly([&] {
        destroy(produce(Op::Load, {localAddress(Pad.Local)}, PointerSize),
                Pad.Type);
      });
    else
      perhaps([&] {
        destroy(Pad.Member ? member(ThisRegister, *Pad.Member)
                           : localAddress(Pad.Local),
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
      if (Nested)
        for (const NamedDecl *Outer : Nested->chain().drop_back())
          Address = member(Address, *cast<FieldDecl>(Outer));
      Address = member(Address, *Field);
      Type = Field->isBitField() ? Context.CharTy : Field->getType();
    } else if (Initializer->isBaseInitializer()) {
      const auto *Base =
          llvm::find_if(Class.bases(), [&](const CXXBaseSpecifier &Each) {
            return Context.hasSameUnqualifiedType(Each.getType(), Type);
          });
      Address = Base == Class.bases_end()
                    ? produce(Op::Derive, {ThisRegister})
                    : baseAddress(ThisRegister, Class, *Base);
    }
    size_t Depth = Cleanups.size();
    auto Initialize = [&] {
      initialize(Address, Initializer->getInit(), Type);
      leaveScope(Depth);
    };
    // Only the most derived class makes a virtual base.
    if (Initializer->isBaseInitializer() && Initializer->isBaseVirtual())
      perhaps(Initialize);
    else
      Initialize();
    if (!Initializer->isAnyMemberInitializer() && !Output.System)
      mayAbandon(Address, Type);
    NextRegister = Live;
    // If the constructor throws, the members that it has made are destroyed.
    if (const FieldDecl *Field = Initializer->getMember();
        Field && !Output.System && Type.isDestructedType()) {
      Pads.push_back({-1, Type, false, newLabel(), Unwind, Field});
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
  bool LacksBody = false;
  for (const auto &[Virtual, Subobjects] : Overriders)
    for (const auto &[Subobject, Finals] : Subobjects)
      for (const UniqueVirtualMethod &Final : Finals)
        if (!Final.Method->isPureVirtual()) {
          Methods.push_back(functionAddress(*Final.Method));
          LacksBody |= !Final.Method->hasBody();
        }
  emit(Op::Store, {vtable(ThisRegister), produce(Op::Either, Methods)},
       PointerSize);
  // Its virtual destructor calls it for whoever deletes a base.
  if (const CXXDestructorDecl *Destructor = Class.getDestructor();
      Destructor && Destructor->isVirtual() &&
      Destructor->getOperatorDelete() &&
      !Source.isPlatform(*Destructor->getOperatorDelete()))
    Builder.exposeCallbacks(*Destructor->getOperatorDelete());
  // A second vtable would need its methods to adjust `this`.
  bool HasSeveral =
      Class.getNumVBases() > 0 ||
      llvm::count_if(Class.bases(), [](const CXXBaseSpecifier &Base) {
        return Base.getType()->getAsCXXRecordDecl()->isPolymorphic();
      }) > 1;
  if (HasSeveral)
    escape(ThisRegister);
  if (FromDevice) {
    Builder.DeviceClasses.emplace(Class.getName());
    Builder.HidesOverriders |= HasSeveral || LacksBody || InstancesVary;
  }
}

void Lowering::destroyMembers(const CXXRecordDecl &Class) {
  if (Class.isUnion())
    return;
  auto Fields = llvm::to_vector(Class.fields());
  for (const FieldDecl *Field : llvm::reverse(Fields))
    if (Field->getType().isDestructedType())
      destroy(member(ThisRegister, *Field), Field->getType());
  for (const CXXBaseSpecifier &Base : llvm::reverse(Class.bases()))
    if (Base.getType().isDestructedType() && !Base.isVirtual())
      destroy(baseAddress(ThisRegister, Class, Base), Base.getType());
  for (const CXXBaseSpecifier &Base : llvm::reverse(Class.vbases()))
    if (Base.getType().isDestructedType())
      perhaps([&] {
        destroy(produce(Op::Derive, {ThisRegister}), Base.getType());
      });
}

Register Lowering::baseAddress(Register Object, const CXXRecordDecl &Class,
                               const CXXBaseSpecifier &Base, int Direction) {
  if (Base.isVirtual())
    return produce(Op::Derive, {Object});
  const CXXRecordDecl &Inner = *Base.getType()->getAsCXXRecordDecl();
  int64_t Start = Context.getASTRecordLayout(&Class)
                      .getBaseClassOffset(&Inner)
                      .getQuantity();
  return Start && Direction > 0
             ? part(Object, Builder.Layouts.partFor(Class, Inner, Start))
             : offset(Object, -Start);
}

Register Lowering::thisPointer() {
  if (InitializedThis != NoRegister)
    return InitializedThis;
  if (!CapturedThis)
    return Current ? ThisRegister : NoRegister;
  Register Field = member(ThisRegister, *CapturedThis);
  return CapturedThis->getType()->isPointerType()
             ? produce(Op::Load, {Field}, PointerSize)
             : Field;
}

void Lowering::checkLinkage(const ValueDecl &Named) {
  const Decl &Last = *Named.getMostRecentDecl();
  if (!Source.isSystem(Named) &&
      (Last.hasAttr<AsmLabelAttr>() || Last.hasAttr<AliasAttr>() ||
       Last.hasAttr<IFuncAttr>() || Last.hasAttr<WeakAttr>()))
    cause(Event::Untraceable,
          "'" + Named.getNameAsString() +
              "', which the linker may bind to another definition");
}

void Lowering::noteIndirectUse(StringRef Function) {
  Behaviour Effect = apiModel(Function).value_or(ApiModel()).Effect;
  if (Effect == Behaviour::NamesKernel)
    cause(Event::KernelLookup, Function);
  else if (Effect == Behaviour::Map)
    cause(Event::Remapping, Function);
}

Register Lowering::functionAddress(const FunctionDecl &Callee) {
  if (Builder.modelOf(Callee))
    noteIndirectUse(Callee.getNameAsString());
  checkLinkage(Callee);
  // The proof does not run a library's kernels.
  if (Callee.hasAttr<CUDAGlobalAttr>() &&
      Source.isSystem(*Callee.getMostRecentDecl()))
    Builder.exposeCallbacks(Callee);
  int Index = Builder.follow(Callee, FromDevice);
  Register Address = produce(Op::Function);
  last().Callee = Index;
  if (Index < 0)
    last().Symbol = linkageSymbol(Callee);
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
  // A library's variable is never initialised here, and may hold a user's
  // function.
  if (Source.isSystem(Global))
    forEach<DeclRefExpr>(
        Global.getAnyInitializer(), [&](const DeclRefExpr *Named) {
          if (const auto *Held = dyn_cast<FunctionDecl>(Named->getDecl()))
            Builder.exposeCallbacks(*Held);
        });
  checkLinkage(Global);
  Register Address = globalIn(storageOf(Global));
  last().Symbol = Builder.symbolOf(Global);
  last().Spelling = Name(Global.getName());
  return Address;
}

Register Lowering::variableAddress(const ValueDecl &Declaration) {
  auto Through = [&](Register Slot) {
    Register Address = produce(Op::Load, {Slot}, PointerSize);
    last().YieldsAddress = true;
    return Address;
  };
  if (const FieldDecl *Field = Captures.lookup(&Declaration)) {
    Register Slot = member(ThisRegister, *Field);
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
    Slot = localAddress(Found->second);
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
