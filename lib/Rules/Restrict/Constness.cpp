#include "Rules/Restrict/Constness.h"
#include "Analysis/VariableUses.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuahead {

static bool pointsToConst(QualType Type) {
  QualType Target = Type->getPointeeType();
  return !Target.isNull() &&
         (Target.isConstQualified() ||
          (Target->isArrayType() && Target->castAsArrayTypeUnsafe()
                                        ->getElementType()
                                        .isConstQualified()));
}

/// `const` in front must bind to the target: no typedef hides the `*`, and
/// there is no second one.
static ConstEdits qualify(const SourceText &Source, TypeLoc Written,
                          SourceLocation Start) {
  Written = Written.getUnqualifiedLoc();
  if (auto Decayed = Written.getAs<DecayedTypeLoc>())
    Written = Decayed.getOriginalLoc();
  std::optional<Span> First = Source.firstToken(Start);
  if (!Written.getAs<PointerTypeLoc>() && !Written.getAs<ArrayTypeLoc>() &&
      !Written.getAs<LValueReferenceTypeLoc>())
    return {{}, Source.reason(Start, "a typedef hides the pointer")};
  if (Written.getNextTypeLoc()
          .getType()
          ->getBaseElementTypeUnsafe()
          ->isPointerType())
    return {{}, Source.reason(Start, "it points to pointers")};
  if (!First || !Source.span(SourceRange(Start, Written.getEndLoc())))
    return {{}, Source.reason(Start, "its type is written in a macro")};
  return {{{*First, "const " + Source.text(*First).str()}}};
}

ConstEdits qualifyDeclaration(const SourceText &Source,
                              const VarDecl &Pointer) {
  if (pointsToConst(Pointer.getType()))
    return {};
  return qualify(Source, Pointer.getTypeSourceInfo()->getTypeLoc(),
                 Pointer.getTypeSpecStartLoc());
}

std::optional<Reason> findTypeQuery(const SourceText &Source,
                                    const VarDecl &Variable) {
  const auto *Owner = cast<FunctionDecl>(Variable.getDeclContext());
  Span Whole = Source.extent(writtenFunction(*Owner).getSourceRange());
  if (!Source.text(Whole).contains("type"))
    return std::nullopt;
  int Depth = 0;
  bool Opened = false;
  for (auto [Kind, Token] : Source.tokens(Whole)) {
    StringRef Word = Source.text(Token);
    if (Depth > 0 || Opened)
      Depth += (Kind == tok::l_paren) - (Kind == tok::r_paren);
    if (Depth > 0 && Word == Variable.getName())
      return Source.reason(Variable.getLocation(),
                           "'decltype' reads the type of '" + Word + "'");
    Opened = Word == "decltype" || Word.trim('_') == "typeof";
  }
  return std::nullopt;
}

std::optional<Reason> fixedSignature(const SourceText &Source,
                                     const UserDeclarations &Declared,
                                     const FunctionDecl &Written) {
  auto Because = [&](SourceLocation Place, StringRef Cause) {
    return Source.reason(Place, "'" + plainName(Written) + "' " + Cause);
  };
  if (!Written.getDeclContext()
           ->getRedeclContext()
           ->lookup(Written.getDeclName())
           .isSingleResult())
    return Because(Written.getLocation(), "is overloaded");
  if (Written.isFunctionTemplateSpecialization())
    return Because(Written.getLocation(), "specialises a template");
  if (const FunctionTemplateDecl *Template =
          Written.getDescribedFunctionTemplate())
    for (const FunctionDecl *Instance : Template->specializations())
      if (Instance->getTemplateSpecializationKind() > TSK_ImplicitInstantiation)
        return Because(Instance->getPointOfInstantiation().isValid()
                           ? Instance->getPointOfInstantiation()
                           : Instance->getLocation(),
                       "is instantiated or specialised explicitly");
  auto Taken = Declared.TypedAddresses.find(Written.getCanonicalDecl());
  if (Taken != Declared.TypedAddresses.end())
    return Because(Taken->second, "is used as a pointer of its present type");
  return std::nullopt;
}

namespace {

class Carrier {
public:
  Carrier(const SourceText &Source, const UserDeclarations &Declared)
      : Source(Source), Declared(Declared) {}

  void followVariable(const VarDecl &Variable) {
    if (!Seen.insert(&Variable).second)
      return;
    add({{}, findTypeQuery(Source, Variable)});
    Stmt *Body = cast<FunctionDecl>(Variable.getDeclContext())->getBody();
    ParentMap Parents(Body);
    forEach<DeclRefExpr>(Body, [&](const DeclRefExpr *Use) {
      if (Use->getDecl() == &Variable)
        follow(Use, Variable.getType()->isReferenceType(), Parents);
    });
  }

  ConstEdits Result;

private:
  void add(ConstEdits More) {
    llvm::append_range(Result.Changes, More.Changes);
    if (!Result.Obstacle)
      Result.Obstacle = More.Obstacle;
  }
  void stop(const Stmt *Node) {
    add({{},
         Source.reason(Node->getBeginLoc(),
                       "this use needs its present type")});
  }

  void flowInto(const VarDecl *Local, const Stmt *User,
                const ParentMap &Parents) {
    if (!Local || !Local->isLocalVarDecl() || !Local->hasLocalStorage())
      return stop(User);
    if (pointsToConst(Local->getType()) &&
        !Local->getType()->getContainedAutoType())
      return;
    const Stmt *Root = cast<FunctionDecl>(Local->getDeclContext())->getBody();
    const auto *Statement =
        findFirst<DeclStmt>(Root, [&](const DeclStmt *Each) {
          return llvm::is_contained(Each->decls(), Local);
        });
    if (!Statement || !Statement->isSingleDecl() ||
        !Parents.hasParent(Statement))
      return stop(User);
    if (!Local->getType()->getContainedAutoType())
      add(qualifyDeclaration(Source, *Local));
    else if (Statement != User)
      return stop(User);
    followVariable(*Local);
  }

  /// Other files could declare a function that they can link to.
  void flowInto(const CallExpr &Call, const Expr *Argument) {
    const FunctionDecl *Callee = Call.getDirectCallee();
    if (!Callee || !Callee->hasBody(Callee) || Source.isSystem(*Callee) ||
        isa<CXXMethodDecl>(Callee) || isa<CXXOperatorCallExpr>(Call) ||
        Callee->isTemplateInstantiation() ||
        Callee->hasAttr<CUDAGlobalAttr>() ||
        (Callee->isExternallyVisible() && !Callee->isInlined() &&
         (runsOnHost(*Callee) || Declared.Relocatable)))
      return stop(Argument);
    size_t Position = llvm::find(Call.arguments(), Argument) - Call.arg_begin();
    if (Position >= Callee->getNumParams())
      return stop(Argument);
    add({{}, fixedSignature(Source, Declared, *Callee)});
    for (const FunctionDecl *Declaration : Callee->redecls()) {
      if (Source.locate(Declaration->getLocation()).File !=
          Source.locate(Callee->getLocation()).File)
        return stop(Argument);
      add(qualifyDeclaration(Source, *Declaration->getParamDecl(Position)));
    }
    followVariable(*Callee->getParamDecl(Position));
  }

  void followCast(const CastExpr &Cast, bool IsTarget,
                  const ParentMap &Parents) {
    QualType Type = Cast.getType();
    if (Cast.getCastKind() == CK_LValueToRValue)
      return IsTarget ? void() : follow(&Cast, false, Parents);
    if (Cast.getCastKind() == CK_ArrayToPointerDecay)
      return follow(&Cast, false, Parents);
    if (Cast.isGLValue() ? IsTarget && Type.isConstQualified()
                         : !Type->isPointerType() || pointsToConst(Type))
      return;
    const auto *Written = dyn_cast<ExplicitCastExpr>(&Cast);
    if (Written && (isa<CXXConstCastExpr, CXXFunctionalCastExpr>(Written)))
      return stop(&Cast);
    if (Written) {
      TypeLoc Spelled = Written->getTypeInfoAsWritten()->getTypeLoc();
      add(qualify(Source, Spelled, Spelled.getBeginLoc()));
    }
    follow(&Cast, Cast.isGLValue() && IsTarget, Parents);
  }

  /// `Value` is the pointer or, if `IsTarget`, an object that it points to.
  void follow(const Expr *Value, bool IsTarget, const ParentMap &Parents) {
    const Stmt *User = Parents.getParent(Value);
    if (Result.Obstacle || isDiscarded(Value, Parents) ||
        isa<UnaryExprOrTypeTraitExpr, LambdaExpr>(User))
      return;
    if (Value->isTypeDependent() ||
        (isa<Expr>(User) && cast<Expr>(User)->isTypeDependent()))
      return stop(User);
    if (isa<ParenExpr, FullExpr, ConditionalOperator>(User))
      return follow(cast<Expr>(User), IsTarget, Parents);
    if (const auto *Cast = dyn_cast<CastExpr>(User))
      return followCast(*Cast, IsTarget, Parents);
    if (const auto *Statement = dyn_cast<DeclStmt>(User))
      return flowInto(Statement->isSingleDecl()
                          ? dyn_cast<VarDecl>(Statement->getSingleDecl())
                          : nullptr,
                      User, Parents);
    if (const auto *Member = dyn_cast<MemberExpr>(User))
      return isa<FieldDecl>(Member->getMemberDecl())
                 ? follow(Member, true, Parents)
                 : stop(User);
    if (const auto *Call = dyn_cast<CallExpr>(User))
      return flowInto(*Call, Value);
    const auto *Unary = dyn_cast<UnaryOperator>(User);
    if (IsTarget)
      return Unary && Unary->getOpcode() == UO_AddrOf
                 ? follow(Unary, false, Parents)
                 : stop(User);
    if (accessedPointer(User) == Value)
      return follow(cast<Expr>(User), true, Parents);
    if (Unary && Unary->isIncrementDecrementOp())
      return follow(Unary, false, Parents);
    const auto *Binary = dyn_cast<BinaryOperator>(User);
    if (!Binary)
      return stop(User);
    if (Binary->getOpcode() == BO_Assign && Binary->getRHS() == Value &&
        !Seen.contains(namedVariable(Binary->getLHS())))
      flowInto(namedVariable(Binary->getLHS()), User, Parents);
    if (Binary->getType()->isPointerType())
      follow(Binary, false, Parents);
  }

  const SourceText &Source;
  const UserDeclarations &Declared;
  llvm::DenseSet<const VarDecl *> Seen;
};

} // namespace

ConstEdits carryConst(const SourceText &Source,
                      const UserDeclarations &Declared,
                      const ParmVarDecl &Parameter) {
  if (pointsToConst(Parameter.getType()))
    return {};
  Carrier Flow(Source, Declared);
  Flow.followVariable(Parameter);
  return std::move(Flow.Result);
}

} // namespace cuahead
