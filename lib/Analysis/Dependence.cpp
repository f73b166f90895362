#include "Analysis/Dependence.h"
#include "Analysis/Callees.h"
#include "Analysis/Constants.h"
#include "Analysis/Control.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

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
  Layouts.insert(Other.Layouts.begin(), Other.Layouts.end());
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
  std::optional<Induction> Walk =
      inductionOf(Variable, Loop, Code, /*MayBePitched=*/true);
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
  if (Walk->Pitched &&
      findFirst<ExplicitCastExpr>(Walk->Update, [&](const Expr *Cast) {
        return !holdsEverywhere(certaintyOfType(Cast, Code.Source),
                                Code.InstancesKnown);
      }))
    return std::nullopt;
  if (llvm::any_of(namedVariables(Walk->Amount), [&](const VarDecl *Each) {
        return !writesIn(Loop, Each, Code).empty() || declarationOf(Each);
      }))
    return std::nullopt;
  Dependence Step = ofValue(Walk->Amount);
  return Step.invariant() && !Step.MayFault && Step.Layouts.empty()
             ? Walk
             : std::nullopt;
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

const BinaryOperator *assignmentIn(const Stmt *Step) {
  const auto *If = dyn_cast<IfStmt>(Step);
  if (If && !If->getElse() && !If->getInit() && !If->getConditionVariable() &&
      !If->isConstexpr() && statementsOf(If->getThen()).size() == 1)
    Step = statementsOf(If->getThen()).front();
  const auto *Assignment = dyn_cast<BinaryOperator>(bare(Step));
  return Assignment && Assignment->isAssignmentOp() ? Assignment : nullptr;
}

std::vector<const Stmt *> LoopValues::stepsOf(const VarDecl *Variable) const {
  const DeclStmt *Group = declarationOf(Variable);
  if (Group &&
      (!Group->isSingleDecl() || !isa<CompoundStmt>(Code.parent(Group))))
    return {};
  if (Group && Code.fixedValue(Variable))
    return {Group};
  std::vector<const Stmt *> Writes = writesIn(Loop, Variable, Code), Steps;
  if (Writes.empty() || !Code.isPlain(Variable) ||
      Code.changesOf(Variable).Captured ||
      !(Variable->getType()->isIntegerType() ||
        Variable->getType()->isPointerType()) ||
      Code.Source.hasAlternative(*Variable) ||
      !Code.uncompiledMentionsOf(Variable).empty() ||
      !isa<CompoundStmt>(loopBody(Loop)))
    return {};
  for (const Stmt *Each : statementsOf(loopBody(Loop))) {
    if (Writes.empty())
      break;
    if (Each != Group && !namedVariables(Each).contains(Variable))
      continue;
    const BinaryOperator *Assignment = assignmentIn(Each);
    if (Each != Group && !(Assignment && std::erase(Writes, Assignment)))
      return {};
    // Its first value owes nothing to the iteration before.
    bool IsFirst =
        Each != Group &&
        (Steps.empty() || (Steps.back() == Group && !Variable->hasInit()));
    if (IsFirst && (isa<IfStmt>(Each) || Assignment->getOpcode() != BO_Assign ||
                    namedVariables(Assignment->getRHS()).contains(Variable)))
      return {};
    Steps.push_back(Each);
  }
  const auto *For = dyn_cast<ForStmt>(Loop);
  bool InHeader = namedVariables(loopCondition(Loop)).contains(Variable) ||
                  (For && namedVariables(For->getInc()).contains(Variable));
  return Writes.empty() && !InHeader && (!Group || Steps.front() == Group)
             ? Steps
             : std::vector<const Stmt *>();
}

Dependence LoopValues::ofValueIn(const Stmt *Step, const Expr *Value) const {
  const BinaryOperator *Assignment = assignmentIn(Step);
  llvm::SaveAndRestore Current(
      Stepping, Assignment ? namedVariable(Assignment->getLHS()) : nullptr);
  return ofValue(Value);
}

Dependence LoopValues::ofSteps(const DeclRefExpr *Named) const {
  const auto *Variable = cast<VarDecl>(Named->getDecl());
  std::vector<const Stmt *> Steps = stepsOf(Variable);
  // A later step reads what the earlier ones made, which is not the final
  // value.
  if (Steps.size() > 1 &&
      llvm::any_of(llvm::drop_begin(Steps), [&](const Stmt *Each) {
        return Code.encloses(Each, Named);
      }))
    return Stepping == Variable ? Dependence() : Dependence{Named};
  if (auto [Entry, New] = Known.try_emplace(Variable, Dependence{Named});
      !New || Steps.empty())
    return Entry->second;
  llvm::SaveAndRestore Current(Stepping, Variable);
  Dependence Local;
  for (const Stmt *Step : Steps) {
    if (const auto *If = dyn_cast<IfStmt>(Step))
      Local |= ofValue(If->getCond());
    const BinaryOperator *Assignment = assignmentIn(Step);
    if (const Expr *Value =
            Assignment ? Assignment->getRHS() : Variable->getInit())
      Local |= ofValue(Value);
    Local.MayFault |=
        Assignment && llvm::is_contained({BO_DivAssign, BO_RemAssign},
                                         Assignment->getOpcode());
    bool Floats =
        Assignment && Assignment->getRHS()->getType()->isFloatingType();
    if (Local.Advances || Floats || !Code.Source.statement(Step) ||
        (Assignment && Code.Source.mayDiffer(
                           Code.Source.extent(Assignment->getOperatorLoc()))) ||
        ((Local.MayFault || Assignment) &&
         !runsInEveryIteration(Step, Loop, Code)))
      return {Named};
  }
  Local.Locals.insert(Variable);
  return Known[Variable] = Local;
}

Dependence LoopValues::ofAccessor(const Expr *Call,
                                  const Accessor &Method) const {
  Dependence All = valueIn(Method.Object);
  for (const Expr *Argument : Method.Arguments)
    All |= valueIn(Argument);
  All.MayFault |= !Method.Linear || readsUnknownMemory(Call, Method);
  for (const Expr *Read : Method.Reads)
    All.Layouts.insert(Code.Source.locate(accessSite(Read)));
  // Only a kernel's own parameters are known not to point to its locals.
  const Expr *Root = Method.Object;
  while (std::optional<Accessor> Inner = asAccessor(Root, Code))
    Root = Inner->Object;
  const VarDecl *Owner = namedVariable(wholeObject(Root));
  if (const Expr *Row =
          Owner && !isa<ParmVarDecl>(Owner) && Code.neverChanges(Owner)
              ? Owner->getInit()
              : nullptr) {
    for (Root = Row->IgnoreUnlessSpelledInSource();
         std::optional<Accessor> Inner = asAccessor(Root, Code);)
      Root = Inner->Object;
    Owner = namedVariable(wholeObject(Root));
  }
  if (!Method.Reads.empty() && !isQuiet() &&
      !(isa_and_nonnull<ParmVarDecl>(Owner) && Code.neverChanges(Owner) &&
        Code.Function.hasAttr<CUDAGlobalAttr>()))
    return {Call};
  return All;
}

Dependence LoopValues::ofVariable(const DeclRefExpr *Named) const {
  const auto *Variable = dyn_cast<VarDecl>(Named->getDecl());
  if (!Variable ||
      Variable->getType().getNonReferenceType().isVolatileQualified())
    return {Named};
  if (Variable == Counter)
    return {nullptr, true};
  if (declarationOf(Variable) || !stepsOf(Variable).empty())
    return ofSteps(Named);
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
  if (const Expr *Pointer = pointerLoadedBy(Object, Code.Source))
    return valueIn(Pointer);
  if (std::optional<Accessor> Method = asAccessor(Object, Code))
    return ofAccessor(Object, *Method);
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
  const Expr *Pointer = isa<CallExpr>(Whole) && isElement(Whole, Code)
                            ? Whole
                            : accessedPointer(Whole);
  All.MayFault |= Pointer || findFirst<ArraySubscriptExpr>(Object);
  if (const auto *Named = dyn_cast<DeclRefExpr>(Whole))
    return All |= ofVariable(Named);
  if (!Pointer ||
      (isa<CXXThisExpr>(Pointer->IgnoreParenImpCasts()) && !isQuiet()))
    return {Object};
  if (All.varies() || !isQuiet())
    All.Inputs.insert(siteOf(Whole, Code));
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
  if (isa<CallExpr>(Value) && isElement(Value, Code))
    return ofRead(Value);
  if (std::optional<Accessor> Method = asAccessor(Value, Code))
    return ofAccessor(Value, *Method);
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
