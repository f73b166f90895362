#include "Analysis/Flow.h"
#include "Analysis/Callees.h"
#include "Analysis/Use.h"
#include "Analysis/Wrappers.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cuahead {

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

class Tracer {
public:
  /// `Value` is the object or a part of it if it is a glvalue, and otherwise a
  /// pointer into it.
  void follow(const Expr *Value, Frame &In);
  /// Follows a parameter, or else `this`, through its function.
  bool followLoan(const ParmVarDecl *Parameter, Frame &In);
  void giveUp(const Expr *Where, const Frame &In) {
    for (const Expr **Slot : {&Found.Escape, &Found.Write, &Found.NeedsMutable})
      note(*Slot, Where, In);
  }
  Flow Found;

private:
  bool recognise(const Expr *Value, Frame &In);
  void notePart(const Expr *Value, const Expr *Part, Frame &In);
  bool bind(const Expr *Value, const VarDecl *Alias, Frame &In);
  bool followAlias(const VarDecl *Alias, Frame &In);
  bool enter(const Expr *Value, const Use &Passed, Frame &In);

  /// What happens in a callee is put down to the outermost call.
  static void note(const Expr *&Slot, const Expr *Where, const Frame &In) {
    for (const Frame *Level = &In; Level->Caller; Level = Level->Caller)
      Where = Level->Call;
    if (!Slot)
      Slot = Where;
  }
  void noteType(QualType Target, const Expr *Where, const Frame &In) {
    if (!In.Caller && allowsWriting(Target))
      note(Found.NeedsMutable, Where, In);
  }

  unsigned Calls = 0;
};

void Tracer::follow(const Expr *Value, Frame &In) {
  if (Value &&
      (Value->getType().isVolatileQualified() || !recognise(Value, In)))
    giveUp(Value, In);
}

bool Tracer::recognise(const Expr *Value, Frame &In) {
  Use Made = useOf(Value, In.Code);
  switch (Made.Is) {
  case Use::Unknown:
    return false;
  case Use::Ignored:
  case Use::Read:
  // The uses in the lambda's body stand for its capture.
  case Use::Capture:
    return true;
  case Use::Write:
    note(Found.Write, Value, In);
    note(Found.NeedsMutable, Value, In);
    follow(Made.Next, In);
    return true;
  case Use::Part:
    notePart(Value, Made.Next, In);
    follow(Made.Next, In);
    return true;
  case Use::Bind:
    return bind(Value, Made.Variable, In);
  case Use::Pass:
    return enter(Value, Made, In);
  case Use::Return:
    if (In.Caller)
      follow(In.Call, *In.Caller);
    return In.Caller;
  case Use::Compare:
    note(Found.AddressCompared, Made.Next, In);
    return true;
  }
  return false;
}

void Tracer::notePart(const Expr *Value, const Expr *Part, Frame &In) {
  if (accessedPointer(Part) && !In.Caller)
    Found.Accesses.insert(Part);
  const Expr *Offset = nullptr;
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Part))
    Offset = Element->getIdx();
  else if (const auto *Sum = dyn_cast<BinaryOperator>(Part);
           Sum && Sum->isAdditiveOp())
    Offset = bare(Sum->getLHS()) == Value ? Sum->getRHS() : Sum->getLHS();

  const auto *Cast = dyn_cast<CastExpr>(Part);
  const auto *Unary = dyn_cast<UnaryOperator>(Part);
  if (const auto *Named = dyn_cast<CXXNamedCastExpr>(Part))
    noteType(Named->getTypeAsWritten(), Part, In);
  // A pointer that is no array's may be moved off its object.
  if ((Cast && llvm::is_contained({CK_BitCast, CK_LValueBitCast},
                                  Cast->getCastKind())) ||
      (Unary && Unary->getOpcode() == UO_AddrOf) ||
      (isa<CXXThisExpr>(Value->IgnoreParenImpCasts()) && !Part->isGLValue() &&
       !Cast) ||
      (Offset && isa<CXXThisExpr>(Value->IgnoreParenImpCasts())))
    note(Found.Reinterpreted, Part, In);
}

bool Tracer::bind(const Expr *Value, const VarDecl *Alias, Frame &In) {
  const DeclStmt *Group = In.Code.declaration(Alias);
  if (const auto *Loop = dyn_cast_or_null<CXXForRangeStmt>(
          Group ? In.Code.parent(Group) : nullptr);
      Loop && Loop->getRangeStmt() == Group) {
    if (!In.Caller)
      Found.RangeLoops.push_back(Loop);
    Alias = Loop->getLoopVariable();
    if (!lengthOf(Value->getType(), In.Code.Source))
      return false;
    if (!Alias->getType()->isReferenceType())
      return Alias->getType()->isArithmeticType();
  }
  noteType(Alias->getType(), Value, In);
  return followAlias(Alias, In);
}

bool Tracer::followAlias(const VarDecl *Alias, Frame &In) {
  if (!In.Followed.insert(Alias))
    return true;
  if (!Alias->hasLocalStorage() || isa<DecompositionDecl>(Alias) ||
      !llvm::all_of(In.Code.uncompiledMentionsOf(Alias),
                    std::mem_fn(&Mention::Harmless)))
    return false;
  if (Alias->getType()->isReferenceType()) {
    for (const Expr *Named : In.Code.references(Alias))
      follow(Named, In);
    return true;
  }
  std::optional<Expressions> Values = valuesOf(Alias, In.Code);
  if (!Alias->getType()->isPointerType() || !In.Code.isPlain(Alias) || !Values)
    return false;
  if (!In.Caller)
    Found.Pointers.insert(Alias);
  for (const Expr *Value : *Values)
    follow(Value, In);
  return true;
}

bool Tracer::enter(const Expr *Value, const Use &Passed, Frame &In) {
  const FunctionDecl *Callee = Passed.Callee;
  const Expr *Call = Passed.Call;
  if (!Callee) {
    note(Found.OutOfLineCall, Call, In);
    return false;
  }
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  noteType(Passed.Position ? Callee->getParamDecl(*Passed.Position)->getType()
                           : Method->getThisType(),
           Call, In);
  if (std::optional<ApiModel> Model = modelOf(*Callee, In.Code.Source);
      Model && Model->Effect == Behaviour::CopyBytes) {
    if (Passed.Position == 0) {
      note(Found.Write, Call, In);
      follow(Call, In);
    }
    return true;
  }
  if (!Passed.Position && asWrappedElement(Call, In.Code)) {
    if (!In.Caller)
      Found.Accesses.insert(Call);
    if (Call->isGLValue())
      follow(Call, In);
    return true;
  }

  const FunctionDecl *Definition = Callee->getDefinition();
  bool Unknown = !Definition || !Definition->getBody() ||
                 (Method && Method->isVirtual()) || In.Depth == MaxCallDepth;
  // nvcc inlines the toolkit's routines that Clang has no body for.
  if (Unknown ? !Callee->getBuiltinID() && !In.Code.Source.isPlatform(*Callee)
              : Definition->hasAttr<NoInlineAttr>())
    note(Found.OutOfLineCall, Call, In);
  if (Unknown || ++Calls > MaxCalls || In.Code.isOpen(Call, *Callee))
    return false;
  const Body &Code = In.Code.Others.of(*Definition);
  const ParmVarDecl *Parameter =
      Passed.Position ? Definition->getParamDecl(*Passed.Position) : nullptr;
  // In a lambda, `this` is another object.
  if (!In.Caller && (Parameter || !isLambdaCallOperator(Definition)))
    Found.Loans.push_back({Call, Value, &Code, Parameter});
  Frame Inner{Code, &In, Call, In.Depth + 1};
  return followLoan(Parameter, Inner);
}

bool Tracer::followLoan(const ParmVarDecl *Parameter, Frame &In) {
  if (Parameter)
    return followAlias(Parameter, In);
  const Body &Code = In.Code;
  for (const Expr *This : Code.thisReferences())
    follow(This, In);
  return llvm::none_of(Code.uncompiledIn(Code.Function.getBody()),
                       [&](const Mention &Named) {
                         return !Named.Harmless && Code.mayMeanMember(Named);
                       });
}

} // namespace

Flow flowOf(const VarDecl &Variable, const Body &Code) {
  Tracer Trace;
  Frame Outermost{Code};
  for (const Expr *Named : Code.references(&Variable))
    Trace.follow(Named, Outermost);
  Trace.Found.Aliases = std::move(Outermost.Followed);
  return std::move(Trace.Found);
}

Flow flowOfLoan(const ParmVarDecl *Parameter, const Body &Code) {
  Tracer Trace;
  Frame Outermost{Code};
  if (!Trace.followLoan(Parameter, Outermost))
    for (const Expr *Named : Code.references(Parameter))
      Trace.giveUp(Named, Outermost);
  Trace.Found.Pointers.remove(Parameter);
  Trace.Found.Aliases = std::move(Outermost.Followed);
  return std::move(Trace.Found);
}

Flow flowFrom(const Expr *Object, const Body &Code) {
  Tracer Trace;
  Frame Outermost{Code};
  Trace.follow(Object, Outermost);
  Trace.Found.Aliases = std::move(Outermost.Followed);
  return std::move(Trace.Found);
}

bool usesOnlyValue(const Expr *Object, const Body &Code) {
  const Flow Found = flowFrom(Object, Code);
  return !Found.Write && !Found.NeedsMutable && !Found.AddressCompared &&
         !Found.Reinterpreted && Found.Aliases.empty();
}

} // namespace cuahead
