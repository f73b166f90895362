#include "Analysis/Formulas.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {

static Polynomial counter() { return Polynomial::variable(Name("@")); }

Polynomial Formulas::opaque(const Expr *Value) const {
  std::string Spelling = "?" + Source.quote(Value);
  if (Needs From = Values.ofValue(Value); From.Obstacle || From.varies())
    Spelling += "@";
  bool AcrossWarp =
      findFirst<DeclRefExpr>(Value, [&](const DeclRefExpr *Mention) {
        const VarDecl *Variable = namedVariable(Mention);
        const Expr *Fixed = Uses.fixedValue(Variable);
        return Variable && Variable->hasLocalStorage() &&
               !isUniform(Variable, Mention) &&
               (!Fixed || --Budget < 0 ||
                ofValue(Fixed).mentions("threadIdx.x"));
      });
  return Polynomial::variable(
      Name(AcrossWarp ? Spelling + "threadIdx.x" : Spelling));
}

Polynomial Formulas::ofValue(const Expr *Value) const {
  Value = Value->IgnoreParens();
  if (std::optional<int64_t> Constant = constantValue(Value, Source.Context))
    return Polynomial::constant(*Constant);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value)) {
    const Expr *Left = Binary->getLHS(), *Right = Binary->getRHS();
    auto Scaled = [&](const Expr *Operand) {
      return Value->getType()->isPointerType() &&
                     !Operand->getType()->isPointerType()
                 ? ofValue(Operand) *
                       Polynomial::constant(sizeOf(
                           Value->getType()->getPointeeType(), Source.Context))
                 : ofValue(Operand);
    };
    std::optional<int64_t> Shift = constantValue(Right, Source.Context);
    if (Binary->getOpcode() == BO_Add)
      return Scaled(Left) + Scaled(Right);
    if (Binary->getOpcode() == BO_Sub && !Right->getType()->isPointerType())
      return Scaled(Left) - Scaled(Right);
    if (Binary->getOpcode() == BO_Mul)
      if (Polynomial First = ofValue(Left), Second = ofValue(Right);
          First.Terms.size() * Second.Terms.size() <= 64)
        return First * Second;
    if (Binary->getOpcode() == BO_Shl && Shift && *Shift >= 0 && *Shift < 32)
      return ofValue(Left) * Polynomial::constant(int64_t(1) << *Shift);
  }
  if (const auto *Address = dyn_cast<UnaryOperator>(Value);
      Address && Address->getOpcode() == UO_AddrOf)
    return ofAddress(Address->getSubExpr());
  if (Value->isGLValue())
    return ofRead(Value);
  const auto *Cast = dyn_cast<CastExpr>(Value);
  if (!Cast)
    return opaque(Value);
  const Expr *Operand = Cast->getSubExpr()->IgnoreParens();
  if (Cast->getCastKind() == CK_ArrayToPointerDecay)
    return ofAddress(Operand);
  if (Cast->getCastKind() != CK_LValueToRValue)
    return llvm::is_contained({CK_NoOp, CK_BitCast, CK_IntegralCast},
                              Cast->getCastKind()) &&
                   sizeOf(Cast->getType(), Source.Context) >= 4
               ? ofValue(Operand)
               : opaque(Value);
  return ofRead(Operand);
}

Polynomial Formulas::ofRead(const Expr *Operand) const {
  const VarDecl *Variable = namedVariable(Operand);
  if (Variable == Loop.Counter.Variable)
    return counter();
  if (const Expr *Fixed = Uses.fixedValue(Variable); Fixed && --Budget > 0)
    if (Polynomial Expanded = ofValue(Fixed);
        Values.declarationOf(Variable) || !Expanded.mentions("@"))
      return Expanded;
  const VarDecl *Whole = namedVariable(wholeObject(Operand));
  if ((Whole && Source.isSystem(*Whole)) ||
      (isa_and_nonnull<ParmVarDecl>(Variable) && Uses.isPlain(Variable) &&
       Uses[Variable].Changes.empty() &&
       Uses.Function.hasAttr<CUDAGlobalAttr>()))
    return Polynomial::variable(Name(Variable
                                         ? Variable->getNameAsString()
                                         : Whole->getNameAsString() + "." +
                                               Source.quote(Operand).back()));
  const auto *Read =
      dyn_cast_or_null<CastExpr>(Uses.Parents.getParentIgnoreParens(Operand));
  return opaque(Read ? Read : Operand);
}

Polynomial Formulas::ofAddress(const Expr *Object) const {
  Object = Object->IgnoreParenImpCasts();
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Object))
    return ofValue(Element->getBase()) +
           ofValue(Element->getIdx()) *
               Polynomial::constant(sizeOf(Element->getType(), Source.Context));
  if (const Expr *Pointer = accessedPointer(Object))
    return ofValue(Pointer);
  if (const auto *Member = dyn_cast<MemberExpr>(Object))
    return ofAddress(Member->getBase());
  return Polynomial::variable(Name("&" + Source.quote(Object)));
}

Polynomial Formulas::step() const {
  Polynomial Amount = Loop.Counter.Amount ? ofValue(Loop.Counter.Amount)
                                          : Polynomial::constant(1);
  return Loop.Negated ? Polynomial() - Amount : Amount;
}

Polynomial Formulas::extent() const {
  const Expr *First = Loop.first();
  const VarDecl *Counter = Loop.Counter.Variable;
  if (!First && Uses[Counter].Changes.size() == 1 && !isa<ParmVarDecl>(Counter))
    First = Counter->getInit();
  if (!First || Counter->getType()->isPointerType())
    return Polynomial::variable(Name("?"));
  Polynomial Bound = Loop.Bound ? ofValue(Loop.Bound) : Polynomial();
  return (Loop.Counter.Down ? ofValue(First) - Bound : Bound - ofValue(First)) +
         Polynomial::constant(Loop.Test == BO_LE || Loop.Test == BO_GE);
}

bool Formulas::advancesBy(const Polynomial &Address, int64_t Bytes) const {
  QualType Type = Loop.Counter.Variable->getType();
  bool Pointer = Type->isPointerType();
  return !Loop.Counter.Down && step().asConstant() == 1 &&
         (Pointer ? sizeOf(Type->getPointeeType(), Source.Context) == Bytes
                  : sizeOf(Type, Source.Context) >= 4) &&
         !(Address - counter() * Polynomial::constant(Pointer ? 1 : Bytes))
              .mentions("@");
}

bool Formulas::isUniform(const VarDecl *Variable, const Stmt *At) const {
  if (--Budget < 0)
    return false;
  if (!Variable->hasLocalStorage())
    return Variable->getName() != "threadIdx" &&
           (Variable->getType().isConstQualified() ||
            Variable->hasAttr<CUDAConstantAttr>());
  if (isa<ParmVarDecl>(Variable))
    return Uses.Function.hasAttr<CUDAGlobalAttr>() &&
           (Variable->getType().isConstQualified() ||
            (Uses.isPlain(Variable) && Uses[Variable].Changes.empty()));
  if (const Expr *Fixed = Uses.fixedValue(Variable))
    return isUniform(Fixed);
  for (const Stmt *Inner = At; Inner; Inner = Uses.Parents.getParent(Inner))
    if (const Stmt *Outer = Uses.Parents.getParent(Inner);
        Outer && loopBody(Outer) == Inner)
      if (auto Counted = asCountedLoop(Outer, Uses);
          Counted && Counted->Counter.Variable == Variable)
        return isUniform(*Counted);
  return false;
}

bool Formulas::isUniform(const Expr *Value) const {
  return !findFirst<Expr>(Value, [&](const Expr *Part) {
    if (const auto *Call = dyn_cast<CallExpr>(Part))
      return !isPureCall(*Call, Source) || isa<CXXMemberCallExpr>(Call) ||
             !Source.isSystem(*Call->getDirectCallee()) ||
             Call->getNumArgs() == 0;
    const VarDecl *Variable =
        isa<DeclRefExpr>(Part) ? namedVariable(Part) : nullptr;
    return isa<CXXThisExpr>(Part) || (Variable && !isUniform(Variable, Part));
  });
}

bool Formulas::isUniform(const CountedLoop &Counted) const {
  const Expr *First = Counted.first();
  const VarDecl *Counter = Counted.Counter.Variable;
  // A counter declared beside its loop, which alone changes it.
  if (!First && Counter->isLocalVarDecl() && Uses[Counter].Changes.size() == 1)
    if (const auto *Block = dyn_cast_or_null<CompoundStmt>(
            Uses.Parents.getParent(Counted.Node)))
      for (const Stmt *Sibling : Block->body())
        if (const auto *Statement = dyn_cast<DeclStmt>(Sibling);
            Statement && llvm::is_contained(Statement->decls(), Counter))
          First = Counter->getInit();
  return First && isUniform(First) && isUniform(Counted.Bound) &&
         isUniform(Counted.Counter.Amount);
}

static Workload workOf(const Stmt *Node, const SourceText &Source,
                       const VariableUses &Uses, int Depth) {
  constexpr int64_t Division = 8, LibraryCall = 10, UnknownTrips = 64,
                    Most = 1 << 20;
  Workload Total;
  if (!Node)
    return Total;
  auto Add = [&](const Workload &Part) {
    Total.Operations += Part.Operations;
    Total.Irregular |= Part.Irregular;
  };
  for (const Stmt *Child : Node->children())
    Add(workOf(Child, Source, Uses, Depth));
  if (loopBody(Node)) {
    std::optional<int64_t> Trips;
    if (std::optional<CountedLoop> Inner =
            Depth == 0 ? asCountedLoop(Node, Uses) : std::nullopt) {
      LoopValues Values(Source, Uses, *Inner);
      Formulas Shape(Source, Uses, *Inner, Values);
      if (auto Extent = Shape.extent().asConstant(),
          Step = Shape.step().asConstant();
          Extent && Step > 0)
        Trips = std::clamp<int64_t>(*Extent / *Step, 1, Most);
    }
    return {std::min(Total.Operations * Trips.value_or(UnknownTrips), Most),
            Total.Irregular || !Trips};
  }
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node)) {
    bool Divides =
        llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign},
                           Binary->getOpcode()) &&
        !constantValue(Binary->getRHS(), Source.Context);
    Add({Divides ? Division : 1, Divides});
  } else if (const auto *Call = dyn_cast<CallExpr>(Node)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && !Source.isSystem(*Callee) && Callee->hasBody() && Depth < 3)
      Add(workOf(Callee->getBody(), Source, Uses, Depth + 1));
    else if (!isPureCall(*Call, Source))
      Add({LibraryCall, true});
  } else if (isa<IfStmt, SwitchStmt, AsmStmt>(Node)) {
    Add({1, true});
  }
  return Total;
}

Workload workOf(const Stmt *Body, const SourceText &Source,
                const VariableUses &Uses) {
  return workOf(Body, Source, Uses, 0);
}

} // namespace cuahead
