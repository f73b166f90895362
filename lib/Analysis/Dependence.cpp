#include "Analysis/Dependence.h"
#include "Analysis/Callees.h"
#include "Analysis/Control.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {

Dependence &Dependence::operator|=(const Dependence &Other) {
  if (!Obstacle)
    Obstacle = Other.Obstacle;
  Counter |= Other.Counter;
  MayFault |= Other.MayFault;
  Advances |= Other.Advances;
  Locals.insert_range(Other.Locals);
  Walkers.insert_range(Other.Walkers);
  Inputs.insert(Other.Inputs.begin(), Other.Inputs.end());
  return *this;
}

/// A lambda that is not mutable cannot change what it captured by copy.
static bool isCapturedCopy(const DeclRefExpr *Named, const Body &Code) {
  return Named->refersToEnclosingVariableOrCapture() &&
         !Named->getDecl()->getType()->isReferenceType() &&
         isImmutable(Named->getType(), Code.Context);
}

bool LoopValues::isQuiet() const {
  if (!Quiet)
    Quiet = !mayChangeMemory(Loop, Code);
  return *Quiet;
}

const DeclStmt *LoopValues::declarationOf(const VarDecl *Variable) const {
  const DeclStmt *Group = Code.declaration(Variable);
  return Group && Code.encloses(loopBody(Loop), Group) ? Group : nullptr;
}

std::optional<Advance> LoopValues::walkOf(const VarDecl *Variable) const {
  std::optional<Induction> Walk = inductionOf(Variable, Loop, Code);
  if (!Walk || !Walk->EveryIteration || Code.changesOf(Variable).Captured)
    return std::nullopt;
  bool IsStatement =
      Code.parent(Walk->Update) ==
          (isa<CompoundStmt>(loopBody(Loop)) ? loopBody(Loop) : Loop) &&
      Code.encloses(loopBody(Loop), Walk->Update);
  bool InExpression = Code.encloses(loopBody(Loop), Walk->Update) &&
                      !Walk->Amount && Walk->Update->isPRValue();
  if (!Walk->InHeader && !IsStatement && !InExpression)
    return std::nullopt;
  if (!Walk->Amount)
    return Walk;
  if (llvm::any_of(namedVariables(Walk->Amount), [&](const VarDecl *Each) {
        return !writesIn(Loop, Each, Code).empty() || declarationOf(Each);
      }))
    return std::nullopt;
  Dependence Step = ofValue(Walk->Amount);
  return Step.invariant() && !Step.MayFault ? Walk : std::nullopt;
}

/// Whether another definition of a macro in it could read what this one does
/// not.
bool LoopValues::mayDependOnMore(const Expr *Value) const {
  return llvm::any_of(Code.uncompiledIn(Value), [&](const Mention &Named) {
    return Named.Acts || Named.Dereferences ||
           (Code.mayMeanMember(Named) && !isQuiet()) ||
           llvm::any_of(
               Code.variablesMeantBy(Named), [&](const VarDecl *Variable) {
                 bool Steady =
                     !declarationOf(Variable) &&
                     (isImmutable(Variable->getType(), Code.Context) ||
                      (Code.isPlain(Variable) &&
                       writesIn(Loop, Variable, Code).empty()));
                 return !Steady && !namedVariables(Value).contains(Variable);
               });
  });
}

Dependence LoopValues::ofVariable(const DeclRefExpr *Named) const {
  const auto *Variable = dyn_cast<VarDecl>(Named->getDecl());
  if (!Variable ||
      Variable->getType().getNonReferenceType().isVolatileQualified())
    return {Named};
  if (Variable == Counter)
    return {nullptr, true};
  if (const DeclStmt *Statement = declarationOf(Variable)) {
    if (auto [Entry, New] = Known.try_emplace(Variable, Dependence{Named});
        !New)
      return Entry->second;
    const Expr *Value = Code.fixedValue(Variable);
    if (!Value || !Statement->isSingleDecl() ||
        !Code.Source.statement(Statement) ||
        !isa<CompoundStmt>(Code.parent(Statement)))
      return {Named};
    Dependence Local = ofValue(Value);
    if (Local.Advances ||
        (Local.MayFault && !runsInEveryIteration(Statement, Loop, Code)))
      return {Named};
    Local.Locals.insert(Variable);
    return Known[Variable] = Local;
  }
  bool Refers = Variable->getType()->isReferenceType();
  if ((isImmutable(Variable->getType(), Code.Context) && !Refers) ||
      isCapturedCopy(Named, Code) ||
      (Variable->hasAttr<CUDAConstantAttr>() &&
       !Variable->getAttr<CUDAConstantAttr>()->isImplicit() &&
       !runsOnHost(Code.Function)))
    return {};
  if (!Code.isPlain(Variable)) {
    Dependence Memory{isQuiet() ? nullptr : Named};
    Memory.MayFault = Refers;
    return Memory;
  }
  if (writesIn(Loop, Variable, Code).empty())
    return {};
  Dependence Walking{walkOf(Variable) ? nullptr : Named};
  Walking.Walkers.insert(Variable);
  return Walking;
}

Dependence LoopValues::addressIn(const Expr *Object) const {
  Object = Object->IgnoreParens();
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Object);
  Dependence All = Element ? valueIn(Element->getIdx()) : Dependence();
  if (const Expr *Outer = enclosingObject(Object))
    return All |= addressIn(Outer);
  const auto *Member = dyn_cast<MemberExpr>(Object);
  if (const Expr *Pointer = accessedPointer(Object);
      Pointer &&
      !(Member && Member->getMemberDecl()->getType()->isReferenceType()))
    return All |= valueIn(Pointer);
  const VarDecl *Variable =
      isa<DeclRefExpr>(Object) ? namedVariable(Object) : nullptr;
  return {Variable && !declarationOf(Variable) && Variable != Counter ? nullptr
                                                                      : Object};
}

Dependence LoopValues::ofRead(const Expr *Object) const {
  Object = Object->IgnoreParenNoopCasts(Code.Context);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Object)) {
    Dependence All = valueIn(Choice->getCond());
    All |= ofRead(Choice->getTrueExpr());
    return All |= ofRead(Choice->getFalseExpr());
  }
  if (const auto *Named = dyn_cast<DeclRefExpr>(Object))
    return ofVariable(Named);
  if (Object->getType().isVolatileQualified())
    return {Object};
  Dependence All = addressIn(Object);
  const Expr *Whole = wholeObject(Object);
  const Expr *Pointer = accessedPointer(Whole);
  All.MayFault |= Pointer || findFirst<ArraySubscriptExpr>(
                                 Object, [](auto *) { return true; });
  if (const auto *Named = dyn_cast<DeclRefExpr>(Whole))
    return All |= ofVariable(Named);
  if (!Pointer ||
      (isa<CXXThisExpr>(Pointer->IgnoreParenImpCasts()) && !isQuiet()))
    return {Object};
  if (All.varies() || !isQuiet())
    All.Inputs.insert(Code.Source.locate(accessSite(Whole)));
  return All;
}

Dependence LoopValues::ofOperands(const Expr *Value) const {
  Dependence All;
  for (const Stmt *Operand : Value->children())
    All |= valueIn(cast<Expr>(Operand));
  return All;
}

Dependence LoopValues::valueIn(const Expr *Value) const {
  if (Value->isGLValue())
    return ofRead(Value);
  Value = Value->IgnoreParens();
  if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr,
          CXXNullPtrLiteralExpr, GNUNullExpr, SubstNonTypeTemplateParmExpr,
          CXXThisExpr>(Value) ||
      (isa<DeclRefExpr>(Value) && Value->isPRValue()) ||
      (isa<UnaryExprOrTypeTraitExpr>(Value) &&
       llvm::none_of(namedVariables(Value),
                     [&](const VarDecl *Each) { return declarationOf(Each); })))
    return {};
  if (const auto *Cast = dyn_cast<CastExpr>(Value)) {
    if (Cast->getCastKind() == CK_LValueToRValue)
      return ofRead(Cast->getSubExpr());
    if (Cast->getCastKind() == CK_ArrayToPointerDecay)
      return addressIn(Cast->getSubExpr());
    return Cast->isPRValue() && !Cast->getConversionFunction()
               ? ofOperands(Cast)
               : Dependence{Value};
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(Value)) {
    if (Unary->getOpcode() == UO_AddrOf)
      return addressIn(Unary->getSubExpr());
    if (!Unary->isPostfix())
      return Unary->isArithmeticOp() ? ofOperands(Unary) : Dependence{Value};
    const auto *Named =
        dyn_cast<DeclRefExpr>(Unary->getSubExpr()->IgnoreParens());
    Dependence Walking = Named ? ofVariable(Named) : Dependence{Value};
    Walking.Advances = true;
    return Walking.Walkers.size() == 1 && Walking.Locals.empty()
               ? Walking
               : Dependence{Value};
  }
  // nvcc may round a second copy of a floating-point formula differently.
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value);
      Binary && !Binary->isAssignmentOp() && !Binary->isCommaOp() &&
      !Binary->isPtrMemOp() && !Binary->getType()->isFloatingType()) {
    Dependence All = ofOperands(Binary);
    if (Binary->getOpcode() == BO_Div || Binary->getOpcode() == BO_Rem)
      All.MayFault |= Code.fixedConstant(Binary->getRHS()).value_or(0) <= 0;
    return All;
  }
  if (Value->isPRValue() &&
      (isa<ConditionalOperator, FullExpr>(Value) ||
       (isa<InitListExpr>(Value) && Value->getType()->isScalarType())))
    return ofOperands(Value);
  const auto *Call = dyn_cast<CallExpr>(Value);
  return Call ? ofCall(*Call) : Dependence{Value};
}

Dependence LoopValues::ofCall(const CallExpr &Call) const {
  if (!isPureCall(Call, Code) ||
      llvm::any_of(namedVariables(Call.getCallee()), [&](const VarDecl *Group) {
        return declarationOf(Group) || !writesIn(Loop, Group, Code).empty();
      }))
    return {&Call};
  Dependence All;
  All.MayFault = !Code.Source.isPlatform(*Call.getDirectCallee());
  for (const Expr *Argument : Call.arguments())
    All |= valueIn(Argument);
  return All;
}

Dependence LoopValues::ofValue(const Expr *Value) const {
  return mayDependOnMore(Value) ? Dependence{Value} : valueIn(Value);
}

Dependence LoopValues::ofAddress(const Expr *Object) const {
  return mayDependOnMore(Object) ? Dependence{Object} : addressIn(Object);
}

} // namespace cuahead
