#include "Analysis/Access.h"
#include "Analysis/Callees.h"
#include "Analysis/Constants.h"
#include "Analysis/Uniformity.h"
#include "Analysis/Use.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StableHashing.h"

using namespace clang;

namespace cuahead {

static constexpr size_t MaxTerms = 64;

/// Whatever its constants are.
static bool mayVary(const Formula &Value) {
  return Value.HadVaryingPart ||
         Value.Value.hasFactor(std::mem_fn(&Factor::Varies));
}

/// `Value` with all that is known of the two that it is made from.
static Formula combine(Polynomial Value, Formula Left, const Formula &Right) {
  Left.HadVaryingPart = mayVary(Left) || mayVary(Right);
  Left.Value = std::move(Value);
  Left.ExactBits = std::min(Left.ExactBits, Right.ExactBits);
  Left.Holds = Left.Holds | Right.Holds;
  Left.Regular &= Right.Regular;
  Left.Inputs.insert(Right.Inputs.begin(), Right.Inputs.end());
  return Left;
}

static Formula wrapped(Formula Value, unsigned Bits) {
  Value.ExactBits = std::min(Value.ExactBits, Bits);
  return Value;
}

static uint64_t identityOf(const Decl *Declared) {
  return Declared->getCanonicalDecl()->getLocation().getRawEncoding();
}

bool Indices::isTimeless(const Expr *Value) const {
  return !findFirst<Expr>(Value, [&](const Expr *Part) {
    if (const auto *Call = dyn_cast<CallExpr>(Part))
      return !isPureCall(*Call, Code);
    const VarDecl *Variable =
        isa<DeclRefExpr>(Part) ? namedVariable(Part) : nullptr;
    if (!Variable)
      return accessedPointer(Part) || assignedBy(Part) ||
             isa<StmtExpr, CXXConstructExpr>(Part) ||
             (isa<DeclRefExpr>(Part) &&
              isa<BindingDecl>(cast<DeclRefExpr>(Part)->getDecl())) ||
             (isa<MemberExpr>(Part) && cast<MemberExpr>(Part)
                                           ->getMemberDecl()
                                           ->getType()
                                           ->isReferenceType());
    return !Code.neverChanges(Variable) &&
           (Variable->hasLocalStorage() ||
            !isImmutable(Variable->getType(), Code.Context));
  });
}

bool Indices::isAcrossWarp(const Expr *Value) const {
  return findFirst<Expr>(Value, [&](const Expr *Part) {
    if (std::optional<Factor> BuiltIn = builtInFactor(Part, Code.Source))
      return BuiltIn->AcrossWarp;
    const VarDecl *Variable =
        isa<DeclRefExpr>(Part) ? namedVariable(Part) : nullptr;
    if (!Variable || !Variable->hasLocalStorage() ||
        isUniform(Variable, Part, Code))
      return false;
    const Expr *Fixed = Code.fixedValue(Variable);
    return !Fixed || --Budget < 0 || isAcrossWarp(Fixed);
  });
}

Formula Indices::opaque(const Expr *Value) const {
  Factor Unknown{.Spelling = Name(Code.Source.quote(Value)),
                 .AcrossWarp = isAcrossWarp(Value)};
  Formula Result;
  const auto *For = dyn_cast_or_null<ForStmt>(Loop ? Loop->Loop : nullptr);
  bool Repeated = Loop && Code.encloses(Loop->Loop, Value) &&
                  !(For && Code.encloses(For->getInit(), Value));
  if (Repeated) {
    Dependence From = Value->getType()->isArrayType() ? Loop->ofAddress(Value)
                                                      : Loop->ofValue(Value);
    Unknown.Varies = From.Obstacle || From.varies();
    Result.Inputs = std::move(From.Inputs);
  }
  // The same text over the same variables has one value, if nothing changes it.
  if ((Repeated && !Unknown.Varies) || isTimeless(Value))
    forEach<DeclRefExpr>(Value, [&](const DeclRefExpr *Named) {
      Unknown.Identity = llvm::stable_hash_combine(
          Unknown.Identity, identityOf(Named->getDecl()));
    });
  else
    Unknown.Identity = Value->getID(Code.Context);
  Result.Value = Polynomial::variable(Unknown);
  Result.Regular = !Unknown.Varies;
  return Result;
}

/// A variable that a loop around the use advances between its iterations.
std::optional<Factor> Indices::counterAt(const Expr *Named) const {
  const VarDecl *Variable =
      isa<DeclRefExpr>(Named) ? namedVariable(Named) : nullptr;
  for (const Stmt *Outer = Named; Variable && Outer;
       Outer = Code.parent(Outer)) {
    if (!loopBody(Outer) || !Code.encloses(loopBody(Outer), Named))
      continue;
    std::optional<Induction> Steps = inductionOf(Variable, Outer, Code);
    bool Own = Loop && Outer == Loop->Loop && Variable == Loop->Counter;
    if (Steps && (Steps->InHeader || Own))
      return Factor{
          .Is = Factor::Kind::Counter,
          .Spelling = Name(Variable->getName()),
          .Identity = static_cast<uint64_t>(Steps->Update->getID(Code.Context)),
          .Varies = !Loop || Code.encloses(Loop->Loop, Outer),
          .AcrossWarp = !isUniform(Variable, Named, Code)};
  }
  return std::nullopt;
}

Formula Indices::ofRead(const Expr *Object) const {
  Object = Object->IgnoreParens();
  if (std::optional<Factor> Known = builtInFactor(Object, Code.Source))
    return {Polynomial::variable(*Known)};
  if (std::optional<Factor> Counter = counterAt(Object))
    return {Polynomial::variable(*Counter)};
  const VarDecl *Variable =
      isa<DeclRefExpr>(Object) ? namedVariable(Object) : nullptr;
  if (const Expr *Fixed = Code.fixedValue(Variable);
      Fixed && Variable->getType()->isIntegerType() && --Budget > 0)
    return valueOf(Fixed);
  if (isa_and_nonnull<ParmVarDecl>(Variable) && Code.neverChanges(Variable) &&
      Code.Function.hasAttr<CUDAGlobalAttr>())
    return {Polynomial::variable({.Is = Factor::Kind::Parameter,
                                  .Spelling = Name(Variable->getName())})};
  return opaque(Object);
}

Formula Indices::ofOperator(const BinaryOperator &Binary) const {
  if (!Binary.isAdditiveOp() && Binary.getOpcode() != BO_Mul &&
      Binary.getOpcode() != BO_Shl)
    return opaque(&Binary);
  if (!Binary.getLHS()->getType()->isIntegerType())
    return opaque(&Binary);
  Formula Left = valueOf(Binary.getLHS()), Right = valueOf(Binary.getRHS());
  if (Binary.isAdditiveOp())
    return combine(Binary.getOpcode() == BO_Add ? Left.Value + Right.Value
                                                : Left.Value - Right.Value,
                   Left, Right);
  if (Binary.getOpcode() == BO_Shl) {
    std::optional<int64_t> Shift = constantValue(Binary.getRHS(), Code.Context);
    if (!Shift || *Shift < 0 || *Shift >= 32)
      return opaque(&Binary);
    Right.Value = Polynomial::constant(int64_t(1) << *Shift);
  }
  if (Left.Value.Terms.size() * Right.Value.Terms.size() > MaxTerms)
    return opaque(&Binary);
  Formula Product = combine(Left.Value * Right.Value, Left, Right);
  Product.Regular &= !mayVary(Left) || !mayVary(Right);
  return Product;
}

Formula Indices::valueOf(const Expr *Value) const {
  Value = cast<Expr>(bare(Value));
  if (std::optional<int64_t> Constant = constantValue(Value, Code.Context)) {
    Certainty Holds = certaintyOf(Value, Code.Source);
    // `JITTER ? shift[i] : 0` is a constant only while the setting is off.
    bool MayVary = Holds != Certainty::Fixed && Loop &&
                   Code.encloses(loopBody(Loop->Loop), Value) &&
                   Loop->ofValue(Value).varies();
    return {.Value = Polynomial::constant(*Constant),
            .Holds = Holds,
            .Regular = !MayVary};
  }
  if (Value->isGLValue())
    return ofRead(Value);
  QualType Type = Value->getType();
  if (!Type->isIntegerType() || Type->isBooleanType())
    return opaque(Value);
  unsigned Width = Code.Context.getIntWidth(Type);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value)) {
    Formula Result = ofOperator(*Binary);
    bool Wraps = Type->isUnsignedIntegerType() || Binary->getOpcode() == BO_Shl;
    bool IsOpaque = !Binary->isAdditiveOp() && Binary->getOpcode() != BO_Mul &&
                    Binary->getOpcode() != BO_Shl;
    return Wraps && !IsOpaque ? wrapped(Result, Width) : Result;
  }
  const auto *Cast = dyn_cast<CastExpr>(Value);
  if (!Cast ||
      !llvm::is_contained({CK_LValueToRValue, CK_NoOp, CK_IntegralCast},
                          Cast->getCastKind()))
    return opaque(Value);
  const Expr *From = Cast->getSubExpr();
  unsigned FromWidth = Code.Context.getIntWidth(From->getType());
  bool FromSigned = From->getType()->isSignedIntegerOrEnumerationType();
  bool KeepsValue = FromSigned == Type->isSignedIntegerType()
                        ? FromWidth <= Width
                        : !FromSigned && FromWidth < Width;
  if (KeepsValue)
    return valueOf(From);
  // So few bits wrap too often to be of use.
  return Width < 32 ? opaque(Value) : wrapped(valueOf(From), Width);
}

void Indices::locate(const Place &Spelled, Access &Found) const {
  Formula &Offset = Found.Offset;
  Offset.Value = Offset.Value + Polynomial::constant(Spelled.Offset);
  for (auto [Index, Scale] : Spelled.Terms) {
    Formula Term = valueOf(Index);
    Term.ExactBits = std::min<unsigned>(
        64, Term.ExactBits + llvm::countr_zero<uint64_t>(Scale));
    Offset = combine(Offset.Value + Term.Value * Polynomial::constant(Scale),
                     Offset, Term);
  }
  const VarDecl *Variable =
      isa<DeclRefExpr>(Spelled.Base) ? namedVariable(Spelled.Base) : nullptr;
  if (Spelled.BaseIsObject && Variable &&
      !Variable->getType()->isReferenceType()) {
    Found.Base = {.Spelling = Name("&" + Variable->getNameAsString()),
                  .Identity = identityOf(Variable)};
    return;
  }
  if (const Expr *Fixed = Code.fixedValue(Variable); Fixed && --Budget > 0)
    return locate(placeOfPointer(Fixed, Code.Context), Found);
  Formula Base = Spelled.BaseIsObject || !Spelled.Base->isGLValue()
                     ? opaque(Spelled.Base)
                     : ofRead(Spelled.Base);
  Found.Base = Base.Value.Terms.begin()->first.front();
  if (Spelled.BaseIsObject) {
    // The same value may lie elsewhere.
    Found.Base.Identity = Spelled.Base->getID(Code.Context);
    Found.Base.Varies |= Loop && !Loop->ofAddress(Spelled.Base).invariant();
  }
  Offset = combine(Offset.Value, Offset, Base);
}

Access Indices::describe(const Expr *Object) const {
  Access Found{.Object = Object,
               .Size = sizeOf(Object->getType(), Code.Context)};
  locate(placeOfObject(Object, Code.Context), Found);
  const auto *Assignment =
      dyn_cast_or_null<BinaryOperator>(Code.parent(Object));
  Found.Stores = !isRead(Object, Code);
  Found.Loads =
      !Assignment || Assignment->getOpcode() != BO_Assign || !Found.Stores;
  return Found;
}

Polynomial Indices::stepOf(const CountedLoop &Counted) const {
  Polynomial Amount = Counted.Counter.Amount
                          ? valueOf(Counted.Counter.Amount).Value
                          : Polynomial::constant(1);
  return Counted.Negated ? Polynomial() - Amount : Amount;
}

Polynomial Indices::extentOf(const CounterTest &Test, bool Descends) const {
  const Induction &Counter = Test.Counter;
  if (!Counter.Start || Counter.Variable->getType()->isPointerType())
    return Polynomial::variable({});
  Polynomial Start = valueOf(Counter.Start).Value,
             Bound = Test.Bound ? valueOf(Test.Bound).Value : Polynomial();
  return (Descends ? Start - Bound : Bound - Start) +
         Polynomial::constant(Test.Test == BO_LE || Test.Test == BO_GE);
}

std::optional<int64_t> Indices::strideOf(const Access &Made,
                                         const CountedLoop &Counted) const {
  std::optional<int64_t> Step = Counted.Counter.constantStep(Code.Context);
  auto IsCounter = [&](const Factor &Each) {
    return Each.Is == Factor::Kind::Counter &&
           Each.Identity == static_cast<uint64_t>(
                                Counted.Counter.Update->getID(Code.Context));
  };
  if (!Step || !Made.Offset.Regular ||
      (Made.Base.Varies && !IsCounter(Made.Base)))
    return std::nullopt;
  int64_t Bytes =
      IsCounter(Made.Base)
          ? sizeOf(Counted.Counter.Variable->getType()->getPointeeType(),
                   Code.Context)
          : 0;
  for (const auto &[Factors, Coefficient] : Made.Offset.Value.Terms)
    if (Factors.size() == 1 && IsCounter(Factors.front()))
      Bytes += Coefficient;
    else if (llvm::any_of(Factors, std::mem_fn(&Factor::Varies)))
      return std::nullopt;
  return llvm::MulOverflow(Bytes, *Step, Bytes) ? std::nullopt
                                                : std::optional(Bytes);
}

Expressions accessesIn(const Stmt *Root, const Body &Code) {
  llvm::SmallSetVector<const Expr *, 8> Found;
  forEachOutsideLambdas<Expr>(Root, [&](const Expr *Node) {
    if (!accessedPointer(Node))
      return;
    const Expr *Whole = Code.outermostPart(Node);
    Use Made = useOf(Whole, Code);
    bool OnlyAddressed = Made.Is == Use::Part && !Made.Next->isGLValue();
    if (Whole->isGLValue() && Made.Is != Use::Ignored && !OnlyAddressed)
      Found.insert(Whole);
  });
  return {Found.begin(), Found.end()};
}

std::optional<int64_t> constantTrips(const Stmt *Loop, const Body &Code) {
  std::optional<int64_t> Fewest;
  for (const Expr *Condition : operandsOf(loopCondition(Loop), BO_LAnd)) {
    std::optional<CounterTest> Test = asCounterTest(Condition, Loop, Code);
    int64_t Step =
        Test ? Test->Counter.constantStep(Code.Context).value_or(0) : 0;
    std::optional<int64_t> Extent =
        Step ? Indices(Code, nullptr).extentOf(*Test, Step < 0).asConstant()
             : std::nullopt;
    if (!Extent || !llvm::isInt<48>(*Extent))
      continue;
    int64_t Trips = llvm::divideCeilSigned(*Extent, std::abs(Step));
    Fewest = std::min(Fewest.value_or(Trips), Trips);
  }
  return Fewest;
}

} // namespace cuahead
