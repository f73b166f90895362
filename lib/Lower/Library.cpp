// Calls of the functions that Api.cpp describes.
#include "Analysis/Constants.h"
#include "Analysis/Mappings.h"
#include "Lower/Lowering.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace cuahead {

Register Lowering::unknownResult(const Call &Made, Registers From) {
  llvm::erase(From, NoRegister);
  Register Result = From.empty() ? NoRegister : produce(Op::Unknown, From);
  if (Made.Into != NoRegister)
    emit(Op::Fill, {Made.Into, Result}, size(Made.Callee->getReturnType()));
  return Result;
}

/// The bytes that a callee reaches through a typed argument, or 0 for "to the
/// end".
static int64_t reachedBytes(const Expr *Argument, const ASTContext &Context,
                            bool TakesArrays) {
  if (Argument->isGLValue() || Argument->getType()->isRecordType())
    return sizeOf(Argument->getType(), Context);
  const Expr *Bare = Argument->IgnoreParenCasts();
  QualType Pointee = Argument->getType()->getPointeeType();
  if (Bare->getType()->isArrayType()) {
    // Under a cast, a row or a member may stand for the whole.
    if (!isa<DeclRefExpr>(Bare) && Bare != Argument->IgnoreParenImpCasts())
      return 0;
    // A row of addresses may be read on into the next.
    return Pointee->isCharType() || !mayHoldAddresses(Pointee, Context)
               ? sizeOf(Bare->getType(), Context)
               : 0;
  }
  if (TakesArrays && mayHoldAddresses(Pointee, Context))
    return 0;
  if (Pointee->isPointerType() || Pointee->isRecordType())
    return sizeOf(Pointee, Context);
  const auto *Address = dyn_cast<UnaryOperator>(Bare);
  if (Address && Address->getOpcode() == UO_AddrOf &&
      isa<DeclRefExpr, MemberExpr>(Address->getSubExpr()->IgnoreParens()) &&
      Context.hasSameUnqualifiedType(Address->getSubExpr()->getType(), Pointee))
    return sizeOf(Pointee, Context);
  return 0;
}

/// Whether it is a method of a container of the user's objects.
static bool holdsUsersClass(const FunctionDecl &Callee,
                            const SourceText &Source) {
  const auto *Owner =
      dyn_cast<ClassTemplateSpecializationDecl>(Callee.getDeclContext());
  return Owner &&
         llvm::any_of(Owner->getTemplateArgs().asArray(),
                      [&](const TemplateArgument &Each) {
                        const CXXRecordDecl *Class =
                            Each.getKind() == TemplateArgument::Type
                                ? Each.getAsType()->getAsCXXRecordDecl()
                                : nullptr;
                        return Class && !Source.isPlatform(*Class);
                      });
}

Register Lowering::allocate(const Call &Made, Storage Kind,
                            std::optional<unsigned> Argument) {
  // Sizes and pitches come back through the other arguments, or beside the
  // buffer.
  bool OnlyPointer =
      Argument && *Argument < Made.Arguments.size() &&
      reachedBytes(Made.Arguments[*Argument], Context, false) <= PointerSize;
  Register Receiver = Argument ? Made.Values[*Argument] : Made.Into;
  Register Old = NoRegister;
  if (Argument) {
    Old = produce(Op::Load, {Receiver}, PointerSize);
    last().YieldsAddress = true;
  }
  borrow(Made, {Behaviour::Borrow}, OnlyPointer ? Argument : std::nullopt);
  Register Buffer = newObject(Kind);
  if (Receiver == NoRegister)
    return Buffer;
  // One that fails leaves the old pointer in place.
  emit(Op::Store,
       {Receiver, Argument ? produce(Op::Either, {Old, Buffer}) : Buffer},
       PointerSize);
  return NoRegister;
}

Register Lowering::byteCountOf(const Call &Made, const ApiModel &Model) {
  if (Model.Extent.empty() || Model.Extent.back() >= Made.Values.size())
    return NoRegister;
  Register Count = Made.Values[Model.Extent.front()];
  for (unsigned Index : llvm::drop_begin(Model.Extent))
    Count = compute(Operator::Multiply, Count, Made.Values[Index],
                    Context.getSizeType());
  return Count;
}

void Lowering::borrowArgument(const Call &Made, const ApiModel &Model,
                              size_t Index, Register ByteCount) {
  const Expr *Argument = Made.Arguments[Index];
  Register Value = Made.Values[Index];
  QualType Type = Argument->getType();
  bool Owning = Model.Effect == Behaviour::Container;
  if (Model.TakesDriverAddresses && Index < Made.Callee->getNumParams() &&
      Made.Callee->getParamDecl(Index)->getType().getAsString() ==
          "CUdeviceptr") {
    emit(Op::Leak, {Value});
    emit(Op::Fill, {Value, NoRegister});
    if (Model.Deferred)
      emit(Op::Lend, {Value});
    return;
  }
  bool IsObject = Argument->isGLValue() || Type->isRecordType();
  // An address may come back from text, from memory that it was stored in, or
  // from the bits of a double.
  if (!IsObject && !Type->isPointerType()) {
    if (!Model.Arithmetic || Made.Callee->getReturnType()->isFloatingType())
      escape(Value);
    return;
  }
  QualType Object = IsObject ? Type : Type->getPointeeType();
  if (Model.KernelArgument == Index)
    return;
  if (Object->isFunctionType() || (Owning && Object->isVoidType()) ||
      (Model.Formats && !IsObject && !Object->isCharType()))
    escape(Value);
  if (Object->isFunctionType())
    return;
  if (const auto *Class = Object->getAsCXXRecordDecl();
      Class && Model.KernelArgument && !Source.isPlatform(*Class)) {
    escape(Value);
    Builder.exposeCallbacks(*Made.Callee);
  }
  if (Model.Deferred && !IsObject) {
    QualType Element(
        Argument->IgnoreParenCasts()->getType()->getPointeeOrArrayElementType(),
        0);
    if (!Element->isFloatingType())
      emit(Op::Lend, {Value}).OnlyIfCaptured =
          !mayHoldAddresses(Element, Context);
  }
  // The constructor of an element may keep a reference to its argument.
  if (Owning && Argument->isGLValue() && Made.Callee->getPrimaryTemplate() &&
      holdsUsersClass(*Made.Callee, Source))
    escape(Value);
  if (const auto *Class = Object->getAsCXXRecordDecl();
      FromDevice && Class && holdsPointers(Object) &&
      !isSynchronizer(plainName(*Class)))
    emit(Op::Fill, {NoRegister, NoRegister});
  bool Untyped = Object->isVoidType();
  int64_t Bytes =
      Untyped ? 0
              : reachedBytes(Argument, Context, Model.TakesArrays || Owning);
  // What an out-parameter held before is not read, but stays if the call fails.
  if (Object->isPointerType() && !Object.isConstQualified() && !Owning &&
      !Model.TakesArrays && Bytes)
    return storeUnlessFailed(Value, NoRegister);
  emit(Op::Leak, {Value}, Bytes).ByteCount = Untyped ? ByteCount : NoRegister;
  if (!Object.isConstQualified())
    emit(Op::Fill, {Value, NoRegister}, Bytes).ByteCount =
        Untyped ? ByteCount : NoRegister;
}

Register Lowering::borrow(const Call &Made, const ApiModel &Model,
                          std::optional<size_t> Skipped) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Made.Callee);
  if (Method && Made.This != NoRegister && !Method->isConst())
    emit(Op::Fill, {Made.This, NoRegister},
         size(Method->getFunctionObjectParameterType()));
  Register ByteCount = byteCountOf(Made, Model);
  Registers Sources;
  for (size_t Index = 0; Index < Made.Arguments.size(); ++Index)
    if (Index != Skipped) {
      borrowArgument(Made, Model, Index, ByteCount);
      Sources.push_back(Made.Values[Index]);
    }
  if (Model.Effect == Behaviour::Container) {
    Builder.exposeCallbacks(*Made.Callee);
    mayThrow();
    Sources.clear();
  }
  if (!FromDevice && (Model.Effect == Behaviour::Container
                          ? holdsUsersClass(*Made.Callee, Source)
                          : mayAwaitCallbacks(plainName(*Made.Callee))))
    cause(Event::Callback, Made.Callee->getNameAsString());
  // A status or a count is no address.
  QualType Result = Made.Callee->getReturnType();
  if (Result->isEnumeralType() || Result->isFloatingType() ||
      Result->isVoidType() ||
      (Result->isIntegerType() && size(Result) < PointerSize &&
       !Model.Arithmetic && !FromDevice))
    Sources.clear();
  return unknownResult(Made, Sources);
}

/// Its operands are numbers, so no address comes of them.
Register Lowering::lowerTorchArithmetic(const Call &Made) {
  Register Assigned = NoRegister;
  auto Touch = [&](Register Address, QualType Object, bool Constant) {
    if (!isa<CXXConstructorDecl>(Made.Callee) || Address != Made.This)
      produce(Op::Load, {Address}, size(Object));
    if (!Constant)
      emit(Op::Fill, {Assigned = Address, NoRegister}, size(Object));
  };
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Made.Callee);
      Method && Made.This != NoRegister)
    Touch(Made.This, Method->getFunctionObjectParameterType(),
          Method->isConst());
  for (auto [Argument, Value] : llvm::zip(Made.Arguments, Made.Values))
    if (Argument->isGLValue())
      Touch(Value, Argument->getType(), Argument->getType().isConstQualified());
  return Made.Callee->getReturnType()->isReferenceType()
             ? Assigned
             : unknownResult(Made, {});
}

void Lowering::release(Register Address) {
  Output.Frees = true;
  if (FromDevice)
    emit(Op::Fill, {Address, NoRegister});
}

void Lowering::lowerAtomic(const Call &Made) {
  Register Address = Made.Values.front();
  for (Register Operand : llvm::drop_begin(Made.Values))
    escape(Operand);
  if (Made.Site != Discarded) {
    cause(Event::Exchange, Made.Callee->getName());
    produce(Op::Load, {Address}, 1);
    // Adding zero is a way to read what others write.
    last().Volatile =
        Made.Values.size() == 2 && Made.Callee->getName() != "atomicExch" &&
        constantValue(Made.Arguments[1]->IgnoreParenImpCasts(), Context) == 0;
  }
  emit(Op::Store, {Address, NoRegister}, size(Made.Callee->getReturnType()));
}

bool Lowering::lowerRelaxedUpdate(const Call &Made) {
  const auto *Site = dyn_cast_or_null<CXXMemberCallExpr>(Made.Site);
  if (!Site || Made.Arguments.size() != 2 || !Source.isPlatform(*Made.Callee) ||
      !Made.Callee->getIdentifier() ||
      !Made.Callee->getName().starts_with("fetch_") ||
      !Made.Callee->getReturnType()->isArithmeticType())
    return false;
  QualType Object =
      Site->getImplicitObjectArgument()->IgnoreParenImpCasts()->getType();
  const CXXRecordDecl *Class =
      Object->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
  const auto *Order =
      dyn_cast<DeclRefExpr>(Made.Arguments[1]->IgnoreParenImpCasts());
  if (!Class || !Order || !Source.isPlatform(*Order->getDecl()) ||
      Order->getDecl()->getName() != "memory_order_relaxed" ||
      certaintyOf(Order, Source) != Certainty::Fixed ||
      !llvm::is_contained({"cuda::atomic", "cuda::atomic_ref",
                           "cuda::std::atomic", "cuda::std::atomic_ref"},
                          plainName(*Class)))
    return false;
  Call Plain = Made;
  Plain.Arguments = {Site->getImplicitObjectArgument(), Made.Arguments[0]};
  Plain.Values = {Class->getName() == "atomic_ref"
                      ? produce(Op::Load, {Made.This}, PointerSize)
                      : Made.This,
                  Made.Values[0]};
  lowerAtomic(Plain);
  return true;
}

/// Any link of any node that can be reached may come to lead to any other.
void Lowering::relink(const Call &Made) {
  const CXXRecordDecl &Node = *cast<CXXMethodDecl>(Made.Callee)->getParent();
  Registers Given = Made.Values;
  if (Made.Callee->isCXXInstanceMember())
    Given.push_back(Made.This);
  Register Reached = produce(Op::Either, Given);
  repeatedly([&] {
    for (const FieldDecl *Link : Node.fields()) {
      Register Address = member(Reached, *Link);
      Register Next = produce(Op::Load, {Address}, PointerSize);
      last().YieldsAddress = true;
      emit(Op::Either, {Reached, Next}).Result = Reached;
      emit(Op::Store, {Address, Reached}, PointerSize);
    }
  });
}

bool Lowering::mapsNewMemory(const Call &Made) const {
  constexpr size_t Handle = 3;
  return Current && isOnlyMapping(*Made.Site, *Made.Arguments[Handle], code());
}

/// Whether a format may hold `%n`, which writes through its argument.
static bool mayCountOutput(ArrayRef<const Expr *> Arguments) {
  static const llvm::Regex Counts("%[^%a-zA-Z]*[hljzt]*n");
  const auto *Format =
      dyn_cast<StringLiteral>(Arguments.front()->IgnoreParenImpCasts());
  return !Format || Counts.match(Format->getBytes());
}

Register Lowering::lowerApi(const Call &Made, const ApiModel &Model) {
  if (Model.Causes &&
      (Model.Effect != Behaviour::Map || !mapsNewMemory(Made))) {
    // A grid or a cluster that meets lets in no writes but the grid's own, as a
    // block does.
    std::string Plain = plainName(*Made.Callee);
    bool OfGrid = Plain == "cooperative_groups::grid_group::sync";
    cause(OfGrid || Plain == "cooperative_groups::cluster_group::sync"
              ? Event::Barrier
              : *Model.Causes,
          Made.Callee->getNameAsString());
    if (OfGrid)
      cause(Event::GridBarrier, Made.Callee->getName());
    // Another thread may receive the operands.
    if (Model.Effect == Behaviour::Pure && Model.Causes == Event::Barrier)
      for (Register Value : Made.Values)
        escape(Value);
  }
  const Registers &Values = Made.Values;
  switch (Model.Effect) {
  case Behaviour::ReadsText:
    for (auto [Argument, Value] : llvm::zip(Made.Arguments, Values)) {
      QualType Pointee = Argument->getType()->getPointeeType();
      bool IsText = !Pointee.isNull() && Pointee->isCharType();
      if (FromDevice &&
          (IsText || (!Pointee.isNull() && Pointee->isVoidType())))
        emit(Op::Leak, {Value});
      if (!IsText && (Model.Formats || (!FromDevice && !Pointee.isNull() &&
                                        mayCountOutput(Made.Arguments))))
        escape(Value);
    }
    return NoRegister;
  case Behaviour::Pure:
    if (Made.Callee->isNoReturn())
      emit(Op::Halt);
    return unknownResult(Made, Model.Arithmetic ||
                                       size(Made.Callee->getReturnType()) >=
                                           PointerSize
                                   ? Values
                                   : Registers{});
  case Behaviour::Release:
    release(Values.front());
    return NoRegister;
  case Behaviour::Borrow:
  case Behaviour::Container:
    return borrow(Made, Model);
  case Behaviour::Identity:
    return Values.front();
  case Behaviour::DeviceOut:
    return allocate(Made, Storage::Device, 0);
  case Behaviour::DeviceResult:
    return allocate(Made, Storage::Device, std::nullopt);
  case Behaviour::ReservedOut:
    return allocate(Made, Storage::Reserved, 0);
  case Behaviour::Relink:
    relink(Made);
    return NoRegister;
  case Behaviour::HostOut:
    return allocate(Made, Storage::Host, 0);
  case Behaviour::HostResult:
    return allocate(Made, Storage::Host, std::nullopt);
  case Behaviour::ZeroedResult: {
    Register Buffer = allocate(Made, Storage::Host, std::nullopt);
    emit(Op::Fill, {Buffer, constant(0)});
    return Buffer;
  }
  case Behaviour::AliasOut:
    storeUnlessFailed(Values[0], Values[1]);
    return NoRegister;
  case Behaviour::GraphicsOut: {
    borrow(Made, Model, /*Skipped=*/0);
    Register All = globalIn(Storage::Device);
    last().Symbol = last().Spelling = Name("mapped graphics memory");
    storeUnlessFailed(Values[0], produce(Op::Derive, {All}));
    return NoRegister;
  }
  case Behaviour::CopyBytes:
    emit(Op::CopyMemory, {Values[0], Values[1]}).ByteCount =
        Values[Model.Extent.front()];
    return Values[0];
  case Behaviour::SetBytes: {
    bool Zero = constantValue(Made.Arguments[1], Context) == 0;
    emit(Op::Fill, {Values[0], Zero ? constant(0) : NoRegister}).ByteCount =
        Values[Model.Extent.front()];
    return Values[0];
  }
  case Behaviour::Read:
  case Behaviour::VolatileRead: {
    probe(Values[0], Made.Site);
    Register Value =
        produce(Op::Load, {Values[0]}, size(Made.Callee->getReturnType()));
    last().Volatile = Model.Effect == Behaviour::VolatileRead;
    return unknownResult(Made, {Value});
  }
  case Behaviour::Write:
    escape(Values[1]);
    emit(Op::Store, {Values[0], NoRegister},
         size(Made.Arguments[1]->getType()));
    return NoRegister;
  case Behaviour::Atomic:
    lowerAtomic(Made);
    return unknownResult(Made, {});
  case Behaviour::LaunchArray:
    emit(Op::Launch, {Values[0], Values[1], Values[2], Values[3]})
        .ArgumentsInArray = true;
    last().Cooperative = mayCooperate(Made);
    return NoRegister;
  case Behaviour::LaunchConfig:
  case Behaviour::LaunchConfigArray:
    launchWithConfiguration(Made, Model.Effect == Behaviour::LaunchConfigArray);
    // An attribute of a configuration, or of a graph's node, can make it so.
    last().Cooperative = true;
    return NoRegister;
  case Behaviour::NamesKernel:
    findKernelByName(Made);
    return NoRegister;
  case Behaviour::LaunchDriver:
    launchThroughDriver(Made);
    last().Cooperative = mayCooperate(Made);
    return NoRegister;
  case Behaviour::LaunchNode:
    launchAsGraphNode(Made);
    last().Cooperative = true;
    return NoRegister;
  case Behaviour::Unfollowable:
    cause(Event::Untraceable, Made.Callee->getName());
    break;
  case Behaviour::Map:
  case Behaviour::Opaque:
    break;
  }
  for (auto [Argument, Value] : llvm::zip(Made.Arguments, Values))
    // That an untraced pointer escapes does not show as a write.
    if (FromDevice && Argument->getType()->isPointerType())
      emit(Op::Fill, {produce(Op::Derive, {Value}), NoRegister});
  for (Register Value : Values)
    escape(Value);
  return unknownResult(Made, {});
}

} // namespace cuahead
