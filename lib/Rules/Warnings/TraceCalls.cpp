// Calls. One with a body is followed, unless the API's tables speak of it.
#include "Analysis/Callees.h"
#include "Rules/Warnings/Tracer.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuahead::warnings {

/// The barrier that a function of the platform's is, if it orders memory.
/// Shuffles and votes do not.
static std::optional<Step::Kind> barrierOf(const FunctionDecl &Callee,
                                           StringRef Plain) {
  if (Plain.starts_with("cooperative_groups::") &&
      (Plain.ends_with("::sync") || Plain.ends_with("::barrier_wait"))) {
    std::string Group = Callee.param_empty() || isa<CXXMethodDecl>(Callee)
                            ? Plain.str()
                            : Callee.getParamDecl(0)
                                  ->getType()
                                  .getCanonicalType()
                                  .getAsString();
    return StringRef(Group).contains("grid_group") ? Step::Kind::GridBarrier
                                                   : Step::Kind::Barrier;
  }
  if (Plain.starts_with("__syncthreads") || Plain == "__syncwarp" ||
      Plain.starts_with("__barrier_sync") ||
      (Plain.starts_with("cuda::") && Plain.ends_with("::arrive_and_wait")))
    return Step::Kind::Barrier;
  return std::nullopt;
}

Held Tracer::evaluateCall(const CallExpr &Site) {
  const FunctionDecl *Callee = Site.getDirectCallee();
  Call Given{&Site, Callee, {}, {Site.getArgs(), Site.getNumArgs()}};
  if (Site.isUnevaluatedBuiltinCall(Context))
    return unknown();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const Expr *Object = nullptr;
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&Site)) {
    Object = Member->getImplicitObjectArgument();
  } else if (Method && isa<CXXOperatorCallExpr>(Site)) {
    Object = Given.Arguments.consume_front();
  } else if (!Callee) {
    evaluate(Site.getCallee());
  }
  if (Object)
    Given.This = evaluate(Object);
  if (Object && Method && Method->isTrivial() && Given.Arguments.size() == 1) {
    const Expr *Origin = Given.Arguments.front();
    if (!Method->getParent()->isEmpty())
      copy(*Given.This, evaluate(Origin), Object->getType(), Object, Origin);
    return *Given.This;
  }
  if ((Method && Method->isVirtual()) || isa<CUDAKernelCallExpr>(Site))
    Given.Callee = nullptr;
  return invoke(std::move(Given));
}

Held Tracer::construct(const CXXConstructExpr &Site, const Held &Object) {
  const CXXConstructorDecl *Constructor = Site.getConstructor();
  if (Site.getType()->isArrayType() ||
      (Constructor->isTrivial() && Site.getNumArgs() == 0))
    return Object;
  if (!Constructor->isTrivial()) {
    invoke({&Site, Constructor, Object, {Site.getArgs(), Site.getNumArgs()}});
  } else if (Held Origin = evaluate(Site.getArg(0));
             !Constructor->getParent()->isEmpty()) {
    copy(Object, Origin, Site.getType(), &Site, Site.getArg(0));
  }
  return Object;
}

Held Tracer::invoke(Call Given) {
  for (const Expr *Argument : Given.Arguments)
    Given.Values.push_back(evaluate(Argument));
  if (!isRunning())
    return unknown();
  if (!Given.Callee)
    return callUnseen(Given);
  if (Given.Callee->getBuiltinID() || Source.isPlatform(*Given.Callee))
    if (std::optional<Held> Result = callPlatform(Given))
      return *Result;
  const FunctionDecl *Definition = Given.Callee->getDefinition();
  if (!Definition || !Definition->getBody() || Definition->isVariadic() ||
      Definition->getNumParams() != Given.Values.size() ||
      llvm::any_of(Frames, [&](const Frame &Outer) {
        return Outer.Function == Definition;
      }))
    return callUnseen(Given);
  return follow(Given, *Definition);
}

void Tracer::bindCaptures(const CXXRecordDecl &Closure) {
  llvm::DenseMap<const ValueDecl *, FieldDecl *> Captures;
  FieldDecl *This = nullptr;
  Closure.getCaptureFields(Captures, This);
  const Held Object = frame().This;
  auto Captured = [&](const FieldDecl &Field, bool IsAddress) {
    Held Address = moved(Object, offsetOf(Field));
    return IsAddress ? load(Address, Field.getType(), nullptr) : Address;
  };
  // In the closure's order, so that a trace is the same in every run.
  for (const LambdaCapture &Each : Closure.captures())
    if (const FieldDecl *Field = Each.capturesVariable()
                                     ? Captures.lookup(Each.getCapturedVar())
                                     : nullptr)
      frame().Variables[Each.getCapturedVar()] =
          Captured(*Field, Field->getType()->isReferenceType());
  if (This)
    frame().This = Captured(*This, This->getType()->isPointerType());
}

void Tracer::initializeMembers(const CXXConstructorDecl &Constructor) {
  const Held Object = frame().This;
  for (const CXXCtorInitializer *Each : Constructor.inits()) {
    const Expr *Value = Each->getInit();
    const FieldDecl *Field = Each->getMember();
    const auto *Part = dyn_cast<CXXConstructExpr>(Value->IgnoreImplicit());
    if (Field && !Field->isBitField()) {
      Held Address = moved(Object, offsetOf(*Field));
      if (Part && Field->getType()->isRecordType())
        construct(*Part, Address);
      else
        initialize(Address, Field->getType(), evaluate(Value), Field, Value);
    } else if (Part && Each->isDelegatingInitializer()) {
      construct(*Part, Object);
    } else if (Part && Each->isBaseInitializer() && !Each->isBaseVirtual()) {
      construct(*Part, moved(Object,
                             Context.getASTRecordLayout(Constructor.getParent())
                                 .getBaseClassOffset(
                                     Each->getBaseClass()->getAsCXXRecordDecl())
                                 .getQuantity()));
    } else {
      Memory.escape(evaluate(Value));
    }
  }
}

Held Tracer::follow(const Call &Given, const FunctionDecl &Definition) {
  llvm::SaveAndRestore OutsideTest(InLoopTest, false);
  const Held Result = Memory.allocate();
  std::vector<TermId> Tests = Memory.Now.Tests;
  Frames.push_back({&Definition,
                    isUsers(Definition) && !Definition.isDefaulted(),
                    Given.Site, Given.This ? *Given.This : unknown(), Result});
  const size_t Pending = pendingJumps();
  if (isLambdaCallOperator(&Definition))
    bindCaptures(*cast<CXXMethodDecl>(Definition).getParent());
  for (auto [Parameter, Value] :
       llvm::zip(Definition.parameters(), Given.Values))
    bind(*Parameter, Value);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    initializeMembers(*Constructor);
  execute(Definition.getBody());
  rejoin(std::exchange(frame().Returns, {}), std::move(Tests), Pending);
  Frames.pop_back();
  release(Result.Local + 1);

  const QualType Type = Definition.getReturnType();
  if (!Type->isRecordType())
    return Memory.read(Result, sizeOf(Type, Context));
  // It was made in a local of the callee's, which it may still point to.
  for (const Cell &Each : Memory.cellsOf(Result))
    if (Each.Value.Local > Result.Local)
      Memory.escape(Result);
  return Result;
}

Held Tracer::resultOf(const Call &Given) {
  return Given.Site->isPRValue() && Given.Site->getType()->isRecordType()
             ? Memory.allocate()
             : unknown();
}

/// The callee may write through the pointers and references that allow it.
void Tracer::lend(const Call &Given) {
  for (auto [Argument, Value] : llvm::zip(Given.Arguments, Given.Values)) {
    QualType Type = Argument->getType();
    if (!Argument->isGLValue() && Type->isPointerType())
      Type = Type->getPointeeType();
    if (!Type.isConstQualified() || holdsPointers(Type))
      clobber(Value);
  }
}

Held Tracer::callUnseen(const Call &Given) {
  for (const Held &Value : Given.Values) {
    clobber(Value);
    Memory.escape(Value);
  }
  if (Given.This) {
    clobber(*Given.This);
    Memory.escape(*Given.This);
  }
  emit(Step::Kind::Ordering, Given.Site);
  return resultOf(Given);
}

std::optional<Held> Tracer::callArithmetic(const Call &Given, StringRef Plain) {
  const QualType Type = Given.Site->getType();
  if (!Type->isArithmeticType() || Given.This ||
      llvm::any_of(Given.Arguments, [](const Expr *Each) {
        return Each->isGLValue() || !Each->getType()->isArithmeticType();
      }))
    return std::nullopt;
  using enum Term::Kind;
  Term::Kind Is = llvm::StringSwitch<Term::Kind>(Plain)
                      .Cases({"min", "umin", "llmin", "ullmin"}, Least)
                      .Cases({"max", "umax", "llmax", "ullmax"}, Greatest)
                      .Cases({"__mul24", "__umul24"}, Multiply)
                      .Default(Opaque);
  if (Is != Opaque && Type->isIntegerType() && Given.Values.size() == 2)
    return Held{
        integer(Is, Given.Values[0].Number, Given.Values[1].Number, Type)};
  if (!isArithmetic(Plain))
    return std::nullopt;
  Term Applied{.Is = Plain.contains("fma") && !Plain.contains("fmax") ? Real
                                                                      : Opaque,
               .Number = static_cast<int64_t>(llvm::xxh3_64bits(Plain))};
  for (const Held &Value : Given.Values) {
    Applied.B = Value.Number;
    Applied.A = Numbers.make(Applied);
  }
  return Held{Applied.A};
}

/// A method of `cuda::atomic`, of `cuda::atomic_ref` or of a semaphore.
Held Tracer::callAtomicMethod(const Call &Given) {
  const std::string Spelling = Given.Callee->getNameAsString();
  const bool Reads = isa<CXXConversionDecl>(Given.Callee) ||
                     Spelling == "load" || Spelling == "wait";
  const bool Relaxed = !Given.Values.empty() &&
                       Given.Arguments.back()->getType()->isEnumeralType() &&
                       Given.Values.back().Number == Zero;
  lend(Given);
  if (!Relaxed)
    emit(Step::Kind::Fence, Given.Site);
  if (!Reads) {
    emit(Step::Kind::Signal, Given.Site);
    clobber(*Given.This);
  }
  if (Spelling == "wait" || Spelling == "acquire")
    emit(Step::Kind::Ordering, Given.Site);
  if (Reads || Given.Site != Discarded)
    emit(Step::Kind::Observe, Given.Site);
  return resultOf(Given);
}

Held Tracer::callModelled(const Call &Given, const ApiModel &Model,
                          StringRef Plain) {
  const bool TakesAddress = !Given.Values.empty() &&
                            Given.Arguments.front()->getType()->isPointerType();
  Held Address = TakesAddress ? Given.Values.front() : Held();
  const QualType Type =
      TakesAddress ? Given.Arguments.front()->getType()->getPointeeType()
                   : QualType();
  switch (TakesAddress || Model.Effect == Behaviour::Identity
              ? Model.Effect
              : Behaviour::Borrow) {
  case Behaviour::Identity:
    return Given.Values.front();
  case Behaviour::Read:
    if (Plain == "__ldg" && frame().IsUsers && Address.Into) {
      PromiseId Outer = std::exchange(Address.Through, Made.Promises.size());
      Made.Promises.push_back(
          {siteOf(Given.Site), Outer, 0, ~0U, /*ByLoad=*/true});
    } else {
      // The other loads choose their own path, whatever the pointer promises.
      Address = {Address.Number, Address.Local, 0, 0};
    }
    if (!Type->isRecordType())
      return load(Address, Type, Given.Site);
    access(Step::Kind::Read, Address, Type, Given.Site);
    return resultOf(Given);
  case Behaviour::Write:
  case Behaviour::VolatileRead:
  case Behaviour::Atomic:
    if (Address.Local)
      break;
    if (Model.Effect != Behaviour::VolatileRead)
      access(Model.Effect == Behaviour::Write ? Step::Kind::Write
                                              : Step::Kind::Signal,
             Address, Type, Given.Site);
    if (Model.Effect != Behaviour::Write && Given.Site != Discarded)
      access(Step::Kind::Observe, Address, Type, Given.Site);
    return resultOf(Given);
  default:
    break;
  }
  lend(Given);
  if (Model.Causes == Event::DependentLaunch)
    emit(Step::Kind::AwaitGrid, Given.Site);
  else if (Model.Causes == Event::Fence || Plain == "__threadfence_block")
    emit(Step::Kind::Fence, Given.Site);
  return resultOf(Given);
}

std::optional<Held> Tracer::callPlatform(const Call &Given) {
  const std::string Plain = plainName(*Given.Callee);
  if (std::optional<Step::Kind> Barrier = barrierOf(*Given.Callee, Plain)) {
    emit(*Barrier, Given.Site);
    return resultOf(Given);
  }
  if (std::optional<Held> Result = callArithmetic(Given, Plain))
    return Result;
  if (Given.This && StringRef(Plain).starts_with("cuda::") &&
      StringRef(Plain).contains("atomic") &&
      !isa<CXXConstructorDecl>(Given.Callee))
    return callAtomicMethod(Given);
  // Halves are added by asm, in which the old value cannot be followed.
  if (llvm::is_contained(
          {"operator+=", "operator-=", "operator*=", "operator/="}, Plain) &&
      !Given.Values.front().Local) {
    const Expr *Target = Given.Arguments.front();
    if (!Given.Values.back().Local && Given.Arguments.back()->isGLValue())
      access(Step::Kind::Read, Given.Values.back(),
             Given.Arguments.back()->getType(), Given.Arguments.back());
    access(Step::Kind::Read, Given.Values.front(), Target->getType(), Target);
    access(Step::Kind::Write, Given.Values.front(), Target->getType(), Target);
    markUpdate(Target);
    return Given.Values.front();
  }
  if (std::optional<ApiModel> Model = modelOf(*Given.Callee, Source))
    return callModelled(Given, *Model, Plain);
  return std::nullopt;
}

} // namespace cuahead::warnings
