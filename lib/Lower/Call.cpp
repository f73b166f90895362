// Calls.
#include "Analysis/Bindings.h"
#include "Analysis/Constants.h"
#include "Analysis/Torch.h"
#include "Analysis/Unsettled.h"
#include "Lower/Lowering.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using llvm::SaveAndRestore;

namespace cuahead {

Register Lowering::lowerCall(const CallExpr &Site, Register Into) {
  SaveAndRestore Place(Here, Site.getBeginLoc());
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&Site)) {
    lowerLaunch(*Launch);
    return NoRegister;
  }
  if (Site.isUnevaluatedBuiltinCall(Context))
    return NoRegister;
  Call Made{.Callee = Site.getDirectCallee(), .Site = &Site, .Into = Into};
  Made.Arguments.assign(Site.arg_begin(), Site.arg_end());
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Made.Callee);
  const Expr *Callee = Site.getCallee()->IgnoreParens();
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Site);
  const auto *Member = dyn_cast<MemberExpr>(Callee);
  const auto *Pointer = dyn_cast<BinaryOperator>(Callee);
  Register Target = NoRegister;

  // `a = b` evaluates b first.
  bool Assigns = Operator && Operator->isAssignmentOp();
  if (Assigns)
    Made.Values.push_back(evaluate(Made.Arguments[1]));
  if (Operator && Method && !Method->isExplicitObjectMemberFunction()) {
    Made.This = evaluate(Made.Arguments.front());
    Made.Arguments.erase(Made.Arguments.begin());
    Made.Virtual = Method->isVirtual();
  } else if (Assigns) {
    Made.Values.insert(Made.Values.begin(), evaluate(Made.Arguments.front()));
  } else if (Member && Method) {
    Made.This = evaluate(Member->getBase());
    Made.Virtual = Method->isVirtual() && !Member->hasQualifier();
  } else if (Pointer && Pointer->isPtrMemOp()) {
    Made.This = evaluate(Pointer->getLHS());
    Target = evaluate(Pointer->getRHS());
  } else if (isa<CXXPseudoDestructorExpr>(Callee)) {
    return NoRegister;
  } else if (!Made.Callee) {
    Target = evaluate(Callee);
  }
  bool Subscripts = Operator && Operator->getOperator() == OO_Subscript &&
                    holdsPointers(Site.getType());
  if (!Assigns)
    Made.Values = evaluateUnordered(Made.Arguments, [&](const Expr *Argument) {
      SaveAndRestore Passed(CallArgument, Argument->IgnoreParenCasts());
      return selector(Argument, Subscripts);
    });

  if (Method && Method->isTrivial()) {
    if (!Made.Values.empty())
      copyObject(Made.This, Made.Values.front(), Made.Arguments.front(),
                 Method->getFunctionObjectParameterType());
    return Made.This;
  }
  if (Polling)
    for (auto [Argument, Value] : llvm::zip(Made.Arguments, Made.Values))
      if (Argument->getType()->isPointerType() || Argument->isGLValue()) {
        produce(Op::Load, {Value}, 1);
        last().Polled = true;
      }
  // Where a `std::array` ends is a constant of the library's, and trusted.
  if (Member && Method && !Trusted && Source.isPlatform(*Method) &&
      Method->getParent()->getName() == "array" &&
      Method->getNumParams() == 0 && holdsPointers(Site.getType()) &&
      !isAggregate(Site.getType()) &&
      certaintyOfType(Member->getBase(), Source) == Certainty::PerBuild)
    return produce(Op::Derive, {invoke(Made, Target)});
  // Such as `size()`, of a library's type that a macro has a say in.
  if (!Trusted && Made.Callee && Source.isPlatform(*Made.Callee) &&
      Made.Callee->isConstexpr() && Made.Callee->isTemplateInstantiation() &&
      Site.isPRValue() && Site.getType()->isIntegralOrEnumerationType())
    return vary(invoke(Made, Target), certaintyOf(&Site, Source));
  bool ByBuild =
      !Trusted && (isOpenByBuild(Site, Source) ||
                   isUnsettled(Callee->IgnoreParenImpCasts(), Source));
  if (!ByBuild && !OpenCalls.contains(&Site)) {
    Register Result = invoke(Made, Target);
    return Method && Site.isGLValue() && !Assigns ? probe(Result, &Site)
                                                  : Result;
  }
  Certainty Closed = ByBuild ? Certainty::PerBuild : Certainty::PerInstance;
  lowerOpenCall(Made, Closed);
  Register Result = invoke(Made, Target);
  // What another callee returns is not known either.
  perhapsUnless(Closed, [&] {
    escape(Into);
    if (Result != NoRegister)
      emit(Op::Either, {Result, NoRegister}).Result = Result;
  });
  return Result;
}

static bool swapsPointers(const FunctionDecl &Callee,
                          const SourceText &Source) {
  return Callee.getNumParams() == 2 && Callee.isInStdNamespace() &&
         Callee.getIdentifier() && Callee.getName() == "swap" &&
         Source.isPlatform(Callee) &&
         Callee.getParamDecl(0)
             ->getType()
             .getNonReferenceType()
             ->isPointerType();
}

Register Lowering::invoke(const Call &Made, Register Target) {
  // A driver function can itself be found by its name.
  for (const Expr *Argument : Made.Arguments)
    if (const auto *Text =
            dyn_cast<StringLiteral>(Argument->IgnoreParenImpCasts()))
      noteIndirectUse(Text->getBytes());
  const FunctionDecl *Callee = Made.Callee;
  if (Callee) {
    if (!Builder.UserAllocators.empty())
      if (auto Named = Builder.UserAllocators.find(plainName(*Callee));
          Named != Builder.UserAllocators.end() &&
          (!Named->second || *Named->second < Made.Values.size()))
        return allocate(Made, Storage::Device, Named->second);
    if (std::optional<ApiModel> Model = Builder.modelOf(*Callee))
      return lowerApi(Made, *Model);
    if (!FromDevice && swapsPointers(*Callee, Source)) {
      emit(Op::Swap, Made.Values);
      return NoRegister;
    }
    if (FromDevice && lowerRelaxedUpdate(Made))
      return NoRegister;
    if (isTorchArithmetic(*Callee))
      return lowerTorchArithmetic(Made);
    if (std::optional<Register> Result = lowerThrust(Made))
      return *Result;
    Target = Made.Virtual ? produce(Op::Load, {vtable(Made.This)}, PointerSize)
                          : functionAddress(*Callee);
  }
  Registers Operands = {Target, Made.Into, Made.This};
  llvm::append_range(Operands, Made.Values);
  // `va_arg` yields unknown values, so what it could yield must escape.
  if (!Callee || Callee->isVariadic()) {
    const auto *Site = dyn_cast_or_null<CallExpr>(Made.Site);
    QualType Type = Callee ? Callee->getType()
                           : Site->getCallee()->getType()->getPointeeType();
    const auto *Prototype =
        Type.isNull() ? nullptr : Type->getAs<FunctionProtoType>();
    if (Prototype && Prototype->isVariadic())
      for (Register Value :
           llvm::drop_begin(Made.Values, Prototype->getNumParams()))
        escape(Value);
  }
  Register Result = produce(Op::Call, Operands);
  Instruction &Emitted = last();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (Made.Virtual)
    Emitted.Slot = vtableSlot(*Method);
  Emitted.YieldsAddress = Made.Site && (Made.Site->getType()->isPointerType() ||
                                        Made.Site->isGLValue());
  Emitted.Getter = Method && Method->isConst() && Made.Values.empty();
  if (Callee && Callee->isNoReturn() && !Source.hasAlternative(*Callee))
    emit(Op::Throw);
  return Result;
}

} // namespace cuahead
