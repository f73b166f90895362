// Calls of the functions that Api.cpp describes.
#include "Lower/Lowering.h"

using namespace clang;

namespace cuahead {

Register Lowering::unknownResult(const Call &Made, Registers From) {
  llvm::erase(From, NoRegister);
  Register Result = From.empty() ? NoRegister : produce(Op::Unknown, From);
  if (Made.Into != NoRegister)
    emit(Op::Fill, {Made.Into, Result}, 0, size(Made.Callee->getReturnType()));
  return Result;
}

/// The bytes that a callee reaches through the argument, or 0 for "to the end".
static int64_t reachedBytes(const Expr *Argument, const ASTContext &Context,
                            bool TakesArrays = false) {
  if (Argument->isGLValue() || Argument->getType()->isRecordType())
    return sizeOf(Argument->getType(), Context);
  const Expr *Bare = Argument->IgnoreParenCasts();
  QualType Pointee = Argument->getType()->getPointeeType();
  if (Bare->getType()->isArrayType())
    return sizeOf(Bare->getType(), Context);
  if (!TakesArrays && (Pointee->isPointerType() || Pointee->isRecordType()))
    return sizeOf(Pointee, Context);
  const auto *Address = dyn_cast<UnaryOperator>(Bare);
  if (Address && Address->getOpcode() == UO_AddrOf && !Pointee->isVoidType() &&
      isa<DeclRefExpr, MemberExpr>(Address->getSubExpr()->IgnoreParens()))
    return sizeOf(Address->getSubExpr()->getType(), Context);
  return 0;
}

Register Lowering::allocate(const Call &Made, Storage Kind,
                            std::optional<unsigned> Argument) {
  // Sizes and pitches come back through the other arguments.
  Call Others = Made;
  if (Argument && *Argument < Made.Arguments.size() &&
      reachedBytes(Made.Arguments[*Argument], Context) <= PointerSize) {
    Others.Arguments.erase(Others.Arguments.begin() + *Argument);
    Others.Values.erase(Others.Values.begin() + *Argument);
  }
  borrow(Others, /*Owning=*/false);
  Register Buffer = produce(Op::Allocate, {}, static_cast<int64_t>(Kind));
  Register Receiver = Argument ? Made.Values[*Argument] : Made.Into;
  if (Receiver == NoRegister)
    return Buffer;
  emit(Op::Store, {Receiver, Buffer}, 0, PointerSize);
  return NoRegister;
}

/// The driver's copies take any address as an integer.
static bool isDriverAddress(const FunctionDecl &Callee, size_t Index) {
  return Index < Callee.getNumParams() &&
         Callee.getParamDecl(Index)->getType().getAsString() == "CUdeviceptr";
}

Register Lowering::borrow(const Call &Made, bool Owning) {
  Registers Sources;
  std::string Spelling = Made.Callee->getNameAsString();
  StringRef Function = Spelling;
  bool Prints = Function.ends_with("printf"),
       TakesArrays = Function == "memcpy_async" || Function.contains("Batch");
  constexpr size_t SharedBytesCallback = 3;
  if (Function.contains("MaxPotentialBlockSize") &&
      Made.Values.size() > SharedBytesCallback) {
    escape(Made.Values[SharedBytesCallback]);
    Builder.exposeCallbacks(*Made.Callee);
  }
  // A captured copy writes its destination whenever the graph runs.
  if (Function.contains("Memcpy") && Function.contains("Async"))
    if (const Type *Target = Made.Arguments.front()
                                 ->IgnoreParenCasts()
                                 ->getType()
                                 ->getPointeeOrArrayElementType();
        holdsPointers(QualType(Target, 0)))
      escape(Made.Values.front());
  const auto *Method = dyn_cast<CXXMethodDecl>(Made.Callee);
  if (Method && Made.This != NoRegister && !Method->isConst())
    emit(Op::Fill, {Made.This, NoRegister}, 0,
         size(Method->getFunctionObjectParameterType()));
  for (auto [Index, Argument, Value] :
       llvm::enumerate(Made.Arguments, Made.Values)) {
    if (Function.starts_with("cuMem") && isDriverAddress(*Made.Callee, Index)) {
      emit(Op::Leak, {Value});
      emit(Op::Fill, {Value, NoRegister});
    }
    QualType Type = Argument->getType();
    bool Addresses =
        Argument->isGLValue() || Type->isPointerType() || Type->isRecordType();
    if (Value == NoRegister && !Addresses)
      continue;
    // An address may come back from text, or from the bits of a double.
    bool Disguised =
        Owning   ? !Addresses || Type->isFunctionPointerType() ||
                       Type->isVoidPointerType()
        : Prints ? !Addresses || (Type->isPointerType() &&
                                  !Type->getPointeeType()->isCharType())
                 : !Addresses && Made.Callee->getReturnType()->isFloatingType();
    if (Disguised)
      escape(Value);
    if (!Owning)
      Sources.push_back(Value);
    if (!Addresses)
      continue;
    QualType Object = Argument->isGLValue() || Type->isRecordType()
                          ? Type
                          : Type->getPointeeType();
    int64_t Bytes = reachedBytes(Argument, Context, TakesArrays);
    // What an out-parameter such as `cudaMalloc`'s held before is not read.
    if (!Object->isPointerType() || Object.isConstQualified() || Owning ||
        TakesArrays)
      emit(Op::Leak, {Value}, 0, Bytes);
    if (!Object.isConstQualified() && !Object->isFunctionType())
      emit(Op::Fill, {Value, NoRegister}, 0, Bytes);
  }
  if (Owning) {
    Builder.exposeCallbacks(*Made.Callee);
    perhaps([&] { emit(Op::Throw); });
  }
  // A status or a count is no address.
  QualType Result = Made.Callee->getReturnType();
  if (Result->isEnumeralType() || Result->isFloatingType() ||
      Result->isVoidType())
    Sources.clear();
  return unknownResult(Made, Sources);
}

void Lowering::lowerAtomic(const Call &Made) {
  Register Address = Made.Values.front();
  for (Register Operand : llvm::drop_begin(Made.Values))
    escape(Operand);
  if (Made.Site != Discarded) {
    cause(Event::Exchange, Made.Callee->getName());
    produce(Op::Load, {Address}, 0, 1);
    // Adding zero is a way to read what others write.
    Output.Body.back().Volatile =
        Made.Values.size() == 2 && Made.Callee->getName() != "atomicExch" &&
        constantValue(Made.Arguments[1]->IgnoreParenImpCasts(), Context) == 0;
  }
  emit(Op::Store, {Address, NoRegister}, 0, size(Made.Callee->getReturnType()));
}

Register Lowering::lowerApi(const Call &Made, ApiModel Model) {
  if (Model.Causes) {
    cause(*Model.Causes, Made.Callee->getNameAsString());
    // Another thread may receive the operands.
    if (Model.Does == Behaviour::Pure && Model.Causes == Event::Barrier)
      for (Register Value : Made.Values)
        escape(Value);
  }
  const Registers &Values = Made.Values;
  auto Bytes = [&] {
    return constantValue(Made.Arguments[2], Context).value_or(0);
  };
  switch (Model.Does) {
  case Behaviour::Pure:
    if (Made.Callee->isNoReturn())
      emit(Op::Halt);
    return unknownResult(Made, size(Made.Callee->getReturnType()) >= PointerSize
                                   ? Values
                                   : Registers{});
  case Behaviour::Borrow:
  case Behaviour::Container:
    return borrow(Made, Model.Does == Behaviour::Container);
  case Behaviour::Identity:
    return Values.front();
  case Behaviour::DeviceOut:
    return allocate(Made, Storage::Device, 0);
  case Behaviour::DeviceResult:
    return allocate(Made, Storage::Device, std::nullopt);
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
    emit(Op::Store, {Values[0], Values[1]}, 0, PointerSize);
    return NoRegister;
  case Behaviour::GraphicsOut: {
    borrow(Made, /*Owning=*/false);
    Register All =
        produce(Op::Global, {}, static_cast<int64_t>(Storage::Device));
    Output.Body.back().Symbol = Name("mapped graphics memory");
    emit(Op::Store, {Values[0], produce(Op::Derive, {All})}, 0, PointerSize);
    return NoRegister;
  }
  case Behaviour::CopyBytes:
    emit(Op::CopyMemory, {Values[0], Values[1]}, 0, Bytes());
    return Values[0];
  case Behaviour::SetBytes: {
    bool Zero = constantValue(Made.Arguments[1], Context) == 0;
    emit(Op::Fill, {Values[0], Zero ? constant(0) : NoRegister}, 0, Bytes());
    return Values[0];
  }
  case Behaviour::Read:
  case Behaviour::VolatileRead: {
    Register Value =
        produce(Op::Load, {Values[0]}, 0, size(Made.Callee->getReturnType()));
    Output.Body.back().Volatile = Model.Does == Behaviour::VolatileRead;
    return unknownResult(Made, {Value});
  }
  case Behaviour::Write:
    escape(Values[1]);
    emit(Op::Store, {Values[0], NoRegister}, 0,
         size(Made.Arguments[1]->getType()));
    return NoRegister;
  case Behaviour::Atomic:
    lowerAtomic(Made);
    return unknownResult(Made, {});
  case Behaviour::LaunchArray:
    emit(Op::Launch, {Values[0], Values[1], Values[2], Values[3]}).Indirect =
        true;
    return NoRegister;
  case Behaviour::LaunchConfig:
  case Behaviour::LaunchConfigArray:
    launchWithConfiguration(Made, Model.Does == Behaviour::LaunchConfigArray);
    return NoRegister;
  case Behaviour::NamesKernel:
    findKernelByName(Made);
    return NoRegister;
  case Behaviour::LaunchDriver:
    launchThroughDriver(Made);
    return NoRegister;
  case Behaviour::LaunchNode:
    launchAsGraphNode(Made);
    return NoRegister;
  case Behaviour::Unfollowable:
    cause(Event::Untraceable, Made.Callee->getName());
    break;
  case Behaviour::Opaque:
    break;
  }
  for (Register Value : Values)
    escape(Value);
  return unknownResult(Made, {});
}

} // namespace cuahead
