#include "Rules/LocalMemory/Usage.h"
#include "Analysis/SourceText.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cuahead::local {
namespace {

constexpr unsigned MaxCallDepth = 8, MaxCalls = 512;

/// A function that the address has entered.
struct Frame {
  const Body &Code;
  Frame *Caller = nullptr;
  const Expr *Call = nullptr;
  unsigned Depth = 0;
  Variables Followed;
};

bool allowsWriting(QualType Type) {
  return (Type->isPointerType() || Type->isReferenceType()) &&
         !Type->getPointeeType().isConstQualified();
}

/// An expression that it follows is the variable or a part of it if it is a
/// glvalue, and otherwise a pointer into it.
class Tracer {
public:
  void follow(const Expr *Use, Frame &In);
  Usage Found;

private:
  bool followObject(const Expr *Use, const Stmt *Parent, Frame &In);
  bool followPointer(const Expr *Use, const Stmt *Parent, Frame &In);
  bool followCast(const CastExpr *Cast, Frame &In);
  bool followInitializer(const Expr *Use, const DeclStmt *Group, Frame &In);
  bool followAlias(const VarDecl *Alias, Frame &In);
  bool followArgument(const Expr *Use, const Expr *Call, Frame &In);
  bool enter(const FunctionDecl *Callee, std::optional<unsigned> Position,
             const Expr *Call, Frame &In);
  void subscripted(const Expr *Offset, Frame &In);

  /// What happens in a callee is put down to the outermost call.
  static bool note(const Expr *&Slot, const Expr *Use, const Frame &In) {
    for (const Frame *Level = &In; Level->Caller; Level = Level->Caller)
      Use = Level->Call;
    if (!Slot)
      Slot = Use;
    return true;
  }
  void binds(QualType Target, const Expr *Use, const Frame &In) {
    if (!In.Caller && allowsWriting(Target))
      note(Found.NeedsMutable, Use, In);
  }
  bool next(const Stmt *Use, Frame &In) {
    follow(cast<Expr>(Use), In);
    return true;
  }

  unsigned Calls = 0;
};

void Tracer::follow(const Expr *Use, Frame &In) {
  if (In.Code.isDiscarded(Use))
    return;
  const Stmt *Parent = In.Code.parent(Use);
  auto Recognised = [&] {
    const auto *Outer = dyn_cast_or_null<Expr>(Parent);
    if (!Parent || (Outer && Outer->isTypeDependent()) ||
        Use->getType().isVolatileQualified())
      return false;
    if (isa<UnaryExprOrTypeTraitExpr>(Parent))
      return true;
    if (const auto *Cast = dyn_cast<CastExpr>(Parent))
      return followCast(Cast, In);
    if (const auto *Group = dyn_cast<DeclStmt>(Parent))
      return followInitializer(Use, Group, In);
    if (isa<CallExpr, CXXConstructExpr>(Parent))
      return followArgument(Use, Outer, In);
    if (isa<ConditionalOperator>(Parent))
      return next(Parent, In);
    if (isa<ReturnStmt>(Parent))
      return In.Caller && !In.Code.inLambda(Parent) &&
             next(In.Call, *In.Caller);
    if (const auto *Member = dyn_cast<MemberExpr>(Parent)) {
      if (Member->isArrow() && !In.Caller)
        Found.Accesses.insert(Member);
      if (const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl()))
        return Field->getType()->isReferenceType() || next(Member, In);
      const auto *Method = dyn_cast<CXXMethodDecl>(Member->getMemberDecl());
      const auto *Call =
          dyn_cast_or_null<CXXMemberCallExpr>(In.Code.parent(Member));
      return !Method || Method->isStatic() ||
             (Call && enter(Method, std::nullopt, Call, In));
    }
    return Use->isGLValue() ? followObject(Use, Parent, In)
                            : followPointer(Use, Parent, In);
  };
  if (!Recognised())
    for (const Expr **Slot : {&Found.Escape, &Found.Write, &Found.NeedsMutable})
      note(*Slot, Use, In);
}

bool Tracer::followCast(const CastExpr *Cast, Frame &In) {
  switch (Cast->getCastKind()) {
  case CK_LValueToRValue:
  case CK_LValueToRValueBitCast:
  case CK_PointerToBoolean:
    return true;
  case CK_ArrayToPointerDecay:
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueBitCast:
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    if (const auto *Named = dyn_cast<CXXNamedCastExpr>(Cast))
      binds(Named->getTypeAsWritten(), Cast, In);
    return next(Cast, In);
  default:
    return false;
  }
}

bool Tracer::followObject(const Expr *Use, const Stmt *Parent, Frame &In) {
  if (bare(assignedBy(Parent)) == Use) {
    note(Found.Write, Use, In);
    note(Found.NeedsMutable, Use, In);
    return !cast<Expr>(Parent)->isGLValue() || next(Parent, In);
  }
  // The uses in the body stand for a capture, unless it gives a new name.
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Parent))
    return llvm::none_of(Lambda->captures(), [&](const LambdaCapture &Capture) {
      return Lambda->isInitCapture(&Capture);
    });
  const auto *Unary = dyn_cast<UnaryOperator>(Parent);
  return Unary && Unary->getOpcode() == UO_AddrOf && next(Unary, In);
}

void Tracer::subscripted(const Expr *Offset, Frame &In) {
  if (In.Caller && !constantValue(Offset, In.Code.Context))
    note(Found.IndexingCall, Offset, In);
}

bool Tracer::followPointer(const Expr *Use, const Stmt *Parent, Frame &In) {
  if (bare(accessedPointer(Parent)) == Use) {
    if (!In.Caller)
      Found.Accesses.insert(cast<Expr>(Parent));
    if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Parent))
      subscripted(Subscript->getIdx(), In);
    return next(Parent, In);
  }
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Parent))
    return isa<CXXThisExpr>(Use) && followObject(Use, Lambda, In);
  const auto *Binary = dyn_cast<BinaryOperator>(Parent);
  if (!Binary)
    return false;
  if (Binary->isAdditiveOp() && Binary->getType()->isPointerType()) {
    bool OnLeft = bare(Binary->getLHS()) == Use;
    subscripted(OnLeft ? Binary->getRHS() : Binary->getLHS(), In);
    return next(Binary, In);
  }
  if (Binary->isAdditiveOp() || Binary->isComparisonOp())
    return note(Found.AddressCompared, Binary, In);
  const VarDecl *Alias = namedVariable(Binary->getLHS());
  if (Binary->getOpcode() != BO_Assign || !Alias ||
      Alias->getType()->isReferenceType())
    return false;
  binds(Alias->getType(), Use, In);
  return followAlias(Alias, In);
}

bool Tracer::followInitializer(const Expr *Use, const DeclStmt *Group,
                               Frame &In) {
  for (const Decl *Declared : Group->decls()) {
    const auto *Alias = dyn_cast<VarDecl>(Declared);
    if (!Alias || bare(Alias->getInit()) != Use)
      continue;
    if (const auto *Loop =
            dyn_cast_or_null<CXXForRangeStmt>(In.Code.parent(Group));
        Loop && Loop->getRangeStmt() == Group) {
      if (!In.Caller)
        Found.RangeLoops.push_back(Loop);
      Alias = Loop->getLoopVariable();
      if (!Use->getType()->isArrayType())
        return false;
      if (!Alias->getType()->isReferenceType())
        return Alias->getType()->isArithmeticType();
    }
    binds(Alias->getType(), Use, In);
    return followAlias(Alias, In);
  }
  return false;
}

bool Tracer::followAlias(const VarDecl *Alias, Frame &In) {
  if (!In.Followed.insert(Alias))
    return true;
  if (!Alias->hasLocalStorage() || isa<DecompositionDecl>(Alias))
    return false;
  if (Alias->getType()->isReferenceType()) {
    for (const Expr *Use : In.Code.references(Alias))
      follow(Use, In);
    return true;
  }
  std::optional<Expressions> Changes = In.Code.changes(Alias);
  if (!Alias->getType()->isPointerType() || !Changes)
    return false;
  if (!In.Caller)
    Found.Pointers.insert(Alias);
  else if (!Changes->empty())
    note(Found.IndexingCall, Changes->front(), In);
  for (const Expr *Use : In.Code.references(Alias)) {
    // Up to the pointer's value, past `++p` and `p = q`.
    while (Use && Use->isGLValue() && !In.Code.isDiscarded(Use)) {
      const Stmt *Parent = In.Code.parent(Use);
      if (isa_and_nonnull<LambdaExpr, UnaryExprOrTypeTraitExpr>(Parent))
        Use = nullptr;
      else if (Parent && (isLoad(Parent) || assignedBy(Parent)))
        Use = cast<Expr>(Parent);
      else
        return false;
    }
    if (Use && isa_and_nonnull<LambdaExpr>(In.Code.parent(Use))) {
      if (!followObject(Use, In.Code.parent(Use), In))
        return false;
    } else if (Use) {
      follow(Use, In);
    }
  }
  return true;
}

bool Tracer::followArgument(const Expr *Use, const Expr *Call, Frame &In) {
  const auto *Construct = dyn_cast<CXXConstructExpr>(Call);
  const auto *Plain = dyn_cast<CallExpr>(Call);
  const FunctionDecl *Callee =
      Construct ? Construct->getConstructor() : Plain->getDirectCallee();
  ArrayRef<const Expr *> Arguments =
      Construct ? ArrayRef(Construct->getArgs(), Construct->getNumArgs())
                : ArrayRef(Plain->getArgs(), Plain->getNumArgs());
  unsigned Position =
      llvm::find_if(Arguments, [&](auto *Each) { return bare(Each) == Use; }) -
      Arguments.begin();
  if (!Callee)
    note(Found.OutOfLineCall, Call, In);
  if (!Callee || Position == Arguments.size())
    return false;
  if (isa<CXXOperatorCallExpr>(Call) && isa<CXXMethodDecl>(Callee) &&
      Position-- == 0)
    return enter(Callee, std::nullopt, Call, In);
  return Position < Callee->getNumParams() && enter(Callee, Position, Call, In);
}

/// `Position` is that of a parameter, or nothing for `this`.
bool Tracer::enter(const FunctionDecl *Callee, std::optional<unsigned> Position,
                   const Expr *Call, Frame &In) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  if (Method && Method->isExplicitObjectMemberFunction())
    return false;
  if (Callee->isTrivial() && Position)
    return true;
  binds(Position ? Callee->getParamDecl(*Position)->getType()
                 : Method->getThisType(),
        Call, In);
  if (Callee->isTrivial())
    return note(Found.Write, Call, In) &&
           (!Call->isGLValue() || next(Call, In));

  StringRef Called = Callee->getIdentifier() ? Callee->getName() : "";
  if (SourceText::isHelper(*Callee) && Position == 0)
    return Called.starts_with("get") || note(Found.Write, Call, In);
  if (Callee->getBuiltinID() && Called.ends_with("memcpy"))
    return Position == 1 || (note(Found.Write, Call, In) && next(Call, In));

  const FunctionDecl *Definition = Callee->getDefinition();
  bool Unknown = !Definition || !Definition->getBody() ||
                 (Method && Method->isVirtual()) || In.Depth == MaxCallDepth;
  if (Unknown ? !Callee->getBuiltinID() : Definition->hasAttr<NoInlineAttr>())
    note(Found.OutOfLineCall, Call, In);
  if (Unknown || ++Calls > MaxCalls)
    return false;
  Body Code(*Definition);
  Frame Inner{Code, &In, Call, In.Depth + 1};
  if (Position)
    return followAlias(Definition->getParamDecl(*Position), Inner);
  for (const Expr *This : Code.thisReferences())
    follow(This, Inner);
  return true;
}

} // namespace

Usage traceUsage(const Body &Code, const VarDecl &Variable) {
  Tracer Trace;
  Frame Outermost{Code};
  for (const Expr *Use : Code.references(&Variable))
    Trace.follow(Use, Outermost);
  return std::move(Trace.Found);
}

bool onlyReads(const Body &Code, const Expr *Object) {
  Tracer Trace;
  Frame Outermost{Code};
  Trace.follow(Object, Outermost);
  return !Trace.Found.Write && !Trace.Found.NeedsMutable &&
         !Trace.Found.AddressCompared && Outermost.Followed.empty();
}

} // namespace cuahead::local
