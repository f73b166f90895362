#include "Analysis/Use.h"
#include "Analysis/Torch.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cuahead {

static Use byCast(const CastExpr &Cast) {
  switch (Cast.getCastKind()) {
  case CK_LValueToRValue:
  case CK_LValueToRValueBitCast:
    return {Use::Read, &Cast};
  case CK_PointerToBoolean:
    return {Use::Ignored};
  case CK_ArrayToPointerDecay:
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueBitCast:
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    return {Use::Part, &Cast};
  default:
    return {};
  }
}

/// Whether a function of the platform's can do nothing but read an object that
/// it is lent as a constant.
static bool keepsNoAddress(const FunctionDecl &Callee) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  if (isa<CXXConstructorDecl>(Callee))
    return !holdsPointers(Method->getFunctionObjectParameterType());
  // An assignment returns its target.
  return !holdsPointers(Callee.getReturnType()) ||
         (CXXOperatorCallExpr::isAssignmentOp(Callee.getOverloadedOperator()) &&
          !holdsPointers(
              Method
                  ? Method->getFunctionObjectParameterType()
                  : Callee.getParamDecl(0)->getType().getNonReferenceType()));
}

static Use byCallee(const Expr *Value, const Expr *Call,
                    const FunctionDecl *Callee,
                    std::optional<unsigned> Position, const Body &Code) {
  Use Passed{
      .Is = Use::Pass, .Call = Call, .Callee = Callee, .Position = Position};
  if (!Callee)
    return Passed;
  if ((Position && *Position >= Callee->getNumParams()) ||
      Callee->hasCXXExplicitFunctionObjectParameter())
    return {};
  if (Callee->isTrivial() && Position)
    return {Use::Read};
  if (Callee->isTrivial() && Value->isGLValue())
    return {Use::Write, Call->isGLValue() ? Call : nullptr};
  if (!Value->isGLValue())
    return Passed;
  if (SourceText::isHelper(*Callee) && Position == 0) {
    QualType Taken = Callee->getParamDecl(0)->getType().getNonReferenceType();
    if (Taken.isConstant(Code.Context))
      return {Use::Read};
    // `at` and `lane` yield the target of an assignment.
    return Callee->getName() == "resume" ? Use() : Use{Use::Write};
  }
  return Value->getType().isConstQualified() &&
                 (Code.Source.isPlatform(*Callee) ||
                  isTorchArithmetic(*Callee)) &&
                 keepsNoAddress(*Callee)
             ? Use{Use::Read}
             : Passed;
}

static Use byCall(const Expr *Value, const Expr *Call, const Body &Code) {
  const auto *Construct = dyn_cast<CXXConstructExpr>(Call);
  const auto *Plain = dyn_cast<CallExpr>(Call);
  const FunctionDecl *Callee =
      Construct ? Construct->getConstructor() : Plain->getDirectCallee();
  ArrayRef<const Expr *> Arguments =
      Construct ? ArrayRef(Construct->getArgs(), Construct->getNumArgs())
                : ArrayRef(Plain->getArgs(), Plain->getNumArgs());
  unsigned Position =
      llvm::find_if(Arguments,
                    [&](const Expr *Each) { return bare(Each) == Value; }) -
      Arguments.begin();
  if (Position == Arguments.size())
    return {};
  bool HasObject =
      isa<CXXOperatorCallExpr>(Call) && isa_and_nonnull<CXXMethodDecl>(Callee);
  return byCallee(Value, Call, Callee,
                  HasObject && Position == 0
                      ? std::nullopt
                      : std::optional(Position - HasObject),
                  Code);
}

static Use byMember(const Expr *Value, const MemberExpr &Member,
                    const Body &Code) {
  if (const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl()))
    return Field->getType()->isReferenceType() ? Use{Use::Ignored}
                                               : Use{Use::Part, &Member};
  const auto *Method = dyn_cast<CXXMethodDecl>(Member.getMemberDecl());
  if (!Method || Method->isStatic())
    return {Use::Ignored};
  const auto *Call = dyn_cast_or_null<CXXMemberCallExpr>(Code.parent(&Member));
  return Call ? byCallee(Value, Call, Method, std::nullopt, Code) : Use();
}

static Use byLambda(const Expr *Value, const LambdaExpr &Lambda) {
  for (auto [Captured, Initializer] :
       llvm::zip(Lambda.captures(), Lambda.capture_inits()))
    if (bare(Initializer) == Value && !Lambda.isInitCapture(&Captured))
      return {Use::Capture};
  return {};
}

static Use byDeclaration(const Expr *Value, const DeclStmt &Group) {
  for (const Write &Declared : writesOf(&Group))
    if (bare(Declared.Source) == Value)
      return {.Is = Use::Bind, .Variable = Declared.Variable};
  return {};
}

static Use ofPointer(const Expr *Value, const Expr *User) {
  if (bare(accessedPointer(User)) == Value)
    return {Use::Part, User};
  const auto *Binary = dyn_cast<BinaryOperator>(User);
  if (!Binary)
    return {};
  if (Binary->isAdditiveOp() && Binary->getType()->isPointerType())
    return {Use::Part, Binary};
  if (Binary->isAdditiveOp() || Binary->isComparisonOp())
    return {Use::Compare, Binary};
  const VarDecl *Alias = namedVariable(Binary->getLHS());
  return Binary->getOpcode() == BO_Assign && Alias &&
                 !Alias->getType()->isReferenceType()
             ? Use{.Is = Use::Bind, .Variable = Alias}
             : Use();
}

/// In a generic lambda, Clang has yet to put in the conversions.
static Use byDependentOperator(const Expr *Value, const Expr *User) {
  const auto *Binary = dyn_cast<BinaryOperator>(User);
  bool OnlyReads =
      isa<ArraySubscriptExpr>(User) ||
      (Binary && !Binary->isAssignmentOp() && !Binary->isCommaOp());
  return OnlyReads && Value->isGLValue() && Value->getType()->isScalarType()
             ? Use{Use::Read}
             : Use();
}

static Use useInThisBuild(const Expr *Value, const Body &Code) {
  const Stmt *Parent = Code.parent(Value);
  if (!Parent)
    return {};
  if (Code.isDiscarded(Value) || isa<UnaryExprOrTypeTraitExpr>(Parent))
    return {Use::Ignored};
  if (isa<ReturnStmt>(Parent))
    return {Code.inLambda(Parent) ? Use::Unknown : Use::Return};
  if (const auto *Group = dyn_cast<DeclStmt>(Parent))
    return byDeclaration(Value, *Group);
  if (const auto *Asm = dyn_cast<GCCAsmStmt>(Parent))
    return llvm::any_of(Asm->outputs(),
                        [&](const Expr *Each) { return bare(Each) == Value; })
               ? Use{Use::Write}
               : Use();
  const auto *User = dyn_cast<Expr>(Parent);
  if (!User)
    return {};
  if (const auto *Lambda = dyn_cast<LambdaExpr>(User))
    return byLambda(Value, *Lambda);
  if (User->isTypeDependent())
    return byDependentOperator(Value, User);
  if (const auto *Cast = dyn_cast<CastExpr>(User))
    return byCast(*Cast);
  if (isa<CallExpr, CXXConstructExpr>(User))
    return byCall(Value, User, Code);
  if (const auto *Member = dyn_cast<MemberExpr>(User))
    return byMember(Value, *Member, Code);
  const auto *Binary = dyn_cast<BinaryOperator>(User);
  if (isa<ConditionalOperator>(User) || (Binary && Binary->isCommaOp()))
    return {Use::Part, User};
  if (!Value->isGLValue())
    return ofPointer(Value, User);
  if (bare(assignedBy(User)) == Value)
    return {Use::Write, User->isGLValue() ? User : nullptr};
  const auto *Unary = dyn_cast<UnaryOperator>(User);
  return Unary && Unary->getOpcode() == UO_AddrOf ? Use{Use::Part, Unary}
                                                  : Use();
}

/// Whether it is copied for a call that another build or instance may bind to a
/// function that takes a reference.
static bool mayBePassedByReference(const Expr *Object, const Body &Code) {
  const Stmt *User = Code.parent(Object);
  bool Copied = false;
  for (; isa_and_nonnull<ImplicitCastExpr, CXXBindTemporaryExpr,
                         CXXConstructExpr, MaterializeTemporaryExpr>(User);
       User = Code.parent(User))
    Copied |=
        isa<CXXConstructExpr>(User) && Code.mayBindOtherwise(cast<Expr>(User));
  return !Object->getType().isConstQualified() &&
         (Copied || (isa_and_nonnull<CallExpr>(User) &&
                     Code.mayBindOtherwise(cast<Expr>(User))));
}

Use useOf(const Expr *Value, const Body &Code) {
  Value = cast<Expr>(bare(Value));
  Use Made = useInThisBuild(Value, Code);
  const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Made.Next);
  bool Reads = Made.Is == Use::Read || (Cast && Cast->getCastKind() == CK_NoOp);
  return Reads && Value->isGLValue() && mayBePassedByReference(Value, Code)
             ? Use{.OnlyElsewhere = true}
             : Made;
}

bool isRead(const Expr *Object, const Body &Code) {
  Use Made = useOf(Object, Code);
  if (Made.Is != Use::Part)
    return Made.Is == Use::Read;
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Made.Next);
  return (Cast ? Cast->getCastKind() == CK_NoOp
               : isa<ConditionalOperator>(Made.Next)) &&
         Made.Next->isGLValue() && isRead(Made.Next, Code);
}

std::optional<Expressions> valuesOf(const VarDecl *Pointer, const Body &Code) {
  Expressions Values;
  for (const Expr *Named : Code.references(Pointer))
    while (Named) {
      Use Made = useOf(Named, Code);
      if (Made.Is == Use::Ignored || Made.Is == Use::Capture)
        break;
      const auto *User = dyn_cast_or_null<Expr>(Code.parent(Named));
      bool Yields = Made.Is == Use::Read ? Made.Next != nullptr
                                         : Made.Is == Use::Write && User;
      if (!Yields && !(Made.Is == Use::Part && Made.Next->isGLValue()))
        return std::nullopt;
      Named = User;
      if (!Named->isGLValue())
        Values.push_back(std::exchange(Named, nullptr));
    }
  return Values;
}

} // namespace cuahead
