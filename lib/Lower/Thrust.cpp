// Thrust's device vectors, and the pointers, iterators and references into
// them. Each is modelled as an object whose first word points into the buffer.
#include "Lower/Lowering.h"

using namespace clang;

namespace cuahead {
namespace {

enum class Kind : uint8_t { Other, Vector, Handle };

Kind kindOf(QualType Type) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type.getNonReferenceType()->getAsCXXRecordDecl());
  if (!Class)
    return Kind::Other;
  std::string Plain = plainName(*Class);
  if (!Plain.starts_with("thrust::"))
    return Kind::Other;
  const TemplateArgumentList &Arguments = Class->getTemplateArgs();
  if (Arguments.size() == 0 || Arguments[0].getKind() != TemplateArgument::Type)
    return Kind::Other;
  StringRef Last = Class->getName();
  if (Last == "device_vector" || Last == "vector_base") {
    const CXXRecordDecl *Allocator =
        Arguments[1].getAsType()->getAsCXXRecordDecl();
    return plainName(*Allocator) == "thrust::device_allocator" &&
                   !holdsPointers(Arguments[0].getAsType())
               ? Kind::Vector
               : Kind::Other;
  }
  if (Last == "normal_iterator" || Last == "iterator_adaptor" ||
      Last == "iterator_facade")
    return kindOf(Arguments[0].getAsType());
  return llvm::is_contained(
             {"device_ptr", "pointer", "device_reference", "reference"},
             Last) &&
                 !holdsPointers(Arguments[0].getAsType())
             ? Kind::Handle
             : Kind::Other;
}

/// Such as `it + n`, where the operator is no method.
bool isIteratorArithmetic(const FunctionDecl &Callee) {
  auto IsHandle = [](const ParmVarDecl *Each) {
    return kindOf(Each->getType()) == Kind::Handle;
  };
  return !isa<CXXMethodDecl>(Callee) &&
         llvm::is_contained(
             {OO_Plus, OO_Minus, OO_EqualEqual, OO_ExclaimEqual, OO_Less},
             Callee.getOverloadedOperator()) &&
         llvm::any_of(Callee.parameters(), IsHandle) &&
         llvm::all_of(Callee.parameters(), [&](const ParmVarDecl *Each) {
           return IsHandle(Each) || Each->getType()->isIntegerType();
         });
}

bool isHostVector(QualType Type) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type->getAsCXXRecordDecl());
  return Class &&
         !holdsPointers(Class->getTemplateArgs()[0].getKind() ==
                                TemplateArgument::Type
                            ? Class->getTemplateArgs()[0].getAsType()
                            : Type) &&
         llvm::is_contained({"vector", "host_vector"}, Class->getName());
}

} // namespace

std::optional<Register> Lowering::lowerThrust(const Call &Made) {
  if (FromDevice || !Source.isSystem(*Made.Callee))
    return std::nullopt;
  std::string Plain = plainName(*Made.Callee);
  std::string Last = Made.Callee->getNameAsString();
  const auto *Method = dyn_cast<CXXMethodDecl>(Made.Callee);
  Kind Self = Method && Method->isInstance()
                  ? kindOf(Method->getFunctionObjectParameterType())
                  : Kind::Other;
  auto Buffer = [&](Register Object) {
    return produce(Op::Load, {Object}, PointerSize);
  };
  auto Hold = [&](Register Object, Register Address) {
    emit(Op::Store, {Object, Address}, PointerSize);
  };
  auto IsVector = [&](size_t Index) {
    return Index < Made.Arguments.size() &&
           kindOf(Made.Arguments[Index]->getType()) == Kind::Vector;
  };

  // Swapping two references swaps what they refer to.
  bool SwapsIterators =
      !Method && Made.Arguments.size() == 2 &&
      llvm::all_of(Made.Arguments, [](const Expr *Each) {
        return Each->isLValue() && kindOf(Each->getType()) == Kind::Handle &&
               !Each->getType()->getAsCXXRecordDecl()->getName().ends_with(
                   "reference");
      });
  if (Last == "swap" &&
      (Self == Kind::Vector || IsVector(0) || SwapsIterators)) {
    emit(Op::Swap,
         {Method ? Made.This : Made.Values.front(), Made.Values.back()});
    return NoRegister;
  }
  if (Plain == "thrust::device_malloc") {
    mayThrow();
    Hold(Made.Into, newObject(Storage::Device));
    return NoRegister;
  }
  // These copy what they take by reference, and leave it as it was.
  if (Plain == "thrust::make_tuple" || Plain == "cuda::std::make_tuple") {
    for (auto [Argument, Value] : llvm::zip(Made.Arguments, Made.Values))
      escape(Argument->isGLValue() &&
                     (kindOf(Argument->getType()) == Kind::Handle ||
                      Argument->getType()->isPointerType())
                 ? Buffer(Value)
                 : Value);
    Builder.exposeCallbacks(*Made.Callee);
    mayThrow();
    return unknownResult(Made, {});
  }
  bool Converts = Plain == "thrust::raw_pointer_cast" ||
                  Plain == "thrust::device_pointer_cast";
  if (Self == Kind::Other && !Converts && !isIteratorArithmetic(*Made.Callee))
    return std::nullopt;

  bool Constructs = isa<CXXConstructorDecl>(Made.Callee);
  Registers Sources;
  if (Self != Kind::Other && !Constructs)
    Sources.push_back(Buffer(Made.This));
  for (auto [Argument, Value] : llvm::zip(Made.Arguments, Made.Values)) {
    QualType Type = Argument->getType();
    if (kindOf(Type) != Kind::Other)
      Sources.push_back(Buffer(Value));
    else if (Type->isPointerType())
      Sources.push_back(Argument->isGLValue() ? Buffer(Value) : Value);
    else if (!holdsPointers(Type) &&
             (Argument->isGLValue() || Type->isRecordType()))
      emit(Op::Leak, {Value}, size(Type));
    else if (!isHostVector(Type)) {
      escape(Value);
      if (holdsPointers(Type))
        Sources.push_back(NoRegister);
    }
  }
  // What is copied to the device may be addresses, as integers too.
  if (Self == Kind::Vector || Last == "operator=" || Last == "operator*" ||
      Last == "operator[]")
    for (Register Copied : Sources)
      emit(Op::Lend, {Copied});
  Builder.exposeCallbacks(*Made.Callee);
  mayThrow();
  bool Exact = Sources.size() == 1 &&
               (Converts || Constructs || Last == "data" || Last == "get");
  if (Self == Kind::Vector) {
    if (IsVector(0) && Made.Arguments[0]->isXValue() &&
        !Made.Arguments[0]->getType().isConstQualified())
      Hold(Made.This, Sources.back());
    else if (Constructs)
      Hold(Made.This, newObject(Storage::Device));
    if (!Constructs)
      Sources.resize(1);
  }
  Register Inside = Exact ? Sources.front() : produce(Op::Derive, Sources);
  if (Self == Kind::Handle && (Constructs || !Method->isConst()))
    Hold(Made.This, Inside);
  // A reference may store a pointer in device memory.
  if (Self == Kind::Handle && Last == "operator=" &&
      Plain.find("reference") != std::string::npos)
    for (Register Stored : llvm::drop_begin(Sources))
      escape(Stored);

  QualType Result = Made.Callee->getReturnType();
  if (kindOf(Result) != Kind::Other) {
    if (Made.Into == NoRegister)
      return Made.This;
    Hold(Made.Into, Inside);
    return NoRegister;
  }
  if (Result->isPointerType() && (Converts || Last == "get"))
    return Inside;
  return unknownResult(
      Made, holdsPointers(Result) ? Registers{Inside, Made.This} : Registers{});
}

} // namespace cuahead
