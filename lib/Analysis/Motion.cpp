#include "Analysis/Motion.h"
#include "Analysis/Constants.h"
#include "Analysis/Control.h"
#include "Analysis/Precedence.h"

using namespace clang;

namespace cuahead {
namespace {

/// One product of a stride.
struct Term {
  std::vector<Text> Factors;
  bool Negative = false;
  /// Its type wraps around, or is wide enough not to overflow.
  bool Roomy = false;
  /// It is the counter's own step, or a constant that is not zero.
  bool NonZero = false;
  bool InBytes = false;
};

/// A value in terms of the variables at the top of the body.
struct Line {
  Text Value;
  std::vector<Term> Slope;
};

class Differentiator {
public:
  Differentiator(const CountedLoop &Counted, const LoopValues &Values)
      : Counted(Counted), Values(Values), Code(Values.Code),
        Source(Code.Source) {}

  std::optional<Line> addressOf(const Expr *Object) {
    Object = Object->IgnoreParenImpCasts();
    if (const Expr *Pointer = pointerLoadedBy(Object, Source))
      return of(Pointer);
    // What moves within an element stays inside it.
    if (const Expr *Outer = enclosingObject(Object);
        Outer &&
        (isa<MemberExpr>(Object) || !isFixed(Outer, /*AsObject=*/true)))
      return addressOf(Outer);
    std::optional<Line> Found;
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Object))
      Found = sum(Element, Element->getLHS(), Element->getRHS(), false);
    else if (const Expr *Pointer = accessedPointer(Object))
      return of(Pointer);
    else if (Object->isGLValue())
      Found = ofAccessor(Object);
    if (Found)
      Found->Value = "&" + Found->Value;
    return Found;
  }

  std::optional<Line> addressOf(const Expr *Array, const Expr *Index) {
    std::optional<Line> Found = of(Array),
                        Offset = Index ? of(Index) : Line{"0"};
    if (!Found || !Offset)
      return std::nullopt;
    Found->Value = "&" + Found->Value + "[" + Offset->Value + "]";
    add(*Found, Offset->Slope, false);
    return Found;
  }

private:
  bool isFixed(const Expr *Value, bool AsObject = false) const {
    Dependence From =
        AsObject ? Values.ofAddress(Value) : Values.ofValue(Value);
    return From.invariant() && From.Inputs.empty();
  }

  bool isWide(const Expr *Value) const {
    QualType Type = Value->getType();
    return Type->isPointerType() ||
           (Type->isIntegerType() && sizeOf(Type, Code.Context) >= 4 &&
            (!isa<DeclRefExpr, ExplicitCastExpr>(Value) ||
             holdsEverywhere(certaintyOfType(Value, Source),
                             Code.InstancesKnown)));
  }

  /// `Whole` with other text for some of its parts, which are in order.
  std::optional<Text>
  replaced(const Expr *Whole,
           ArrayRef<std::pair<const Expr *, Text>> Parts) const {
    std::optional<Span> Rest = Source.span(Whole);
    Text Result;
    for (const auto &[Part, Spelling] : Parts) {
      std::optional<Span> Own = Source.span(Part);
      if (!Rest || !Own || !Rest->contains(*Own))
        return std::nullopt;
      Result += Text(Span{Rest->File, Rest->Begin, Own->Begin}) + Spelling;
      Rest->Begin = Own->End;
    }
    return Rest ? std::optional(Result + *Rest) : std::nullopt;
  }

  static void add(Line &To, std::vector<Term> More, bool Subtracts) {
    for (Term &Each : More) {
      Each.Negative ^= Subtracts;
      To.Slope.push_back(std::move(Each));
    }
  }

  std::optional<Line> sum(const Expr *Whole, const Expr *Left,
                          const Expr *Right, bool Subtracts) {
    std::optional<Line> First = of(Left), Second = of(Right);
    std::optional<Text> Value =
        First && Second
            ? replaced(Whole, {{Left, First->Value}, {Right, Second->Value}})
            : std::nullopt;
    if (!Value)
      return std::nullopt;
    First->Value = *Value;
    add(*First, Second->Slope, Subtracts);
    return First;
  }

  static bool isRoomy(const Expr *Value, const ASTContext &Context) {
    QualType Type = Value->IgnoreImpCasts()->getType();
    return sizeOf(Type, Context) > 4 ||
           (Type->isUnsignedIntegerType() && sizeOf(Type, Context) == 4);
  }

  void scale(Line &Scaled, const Expr *By, const Text &Spelling) const {
    // The term's own sign may come to stand before it.
    const auto *Sign = dyn_cast<UnaryOperator>(By->IgnoreImpCasts());
    bool Loose = needsParentheses(By, UnaryPrecedence, Source) ||
                 (Sign && Sign->getOpcode() == UO_Minus);
    for (Term &Each : Scaled.Slope) {
      Each.Roomy |= isRoomy(By, Code.Context);
      Each.NonZero &=
          Each.Factors.empty() &&
          llvm::isInt<16>(Code.fixedConstant(By).value_or(INT_MAX)) &&
          Code.fixedConstant(By) != 0;
      Each.Factors.push_back(Loose ? "(" + Spelling + ")" : Spelling);
    }
  }

  std::optional<Line> product(const BinaryOperator &Whole) {
    std::optional<Line> First = of(Whole.getLHS()), Second = of(Whole.getRHS());
    if (!First || !Second || (!First->Slope.empty() && !Second->Slope.empty()))
      return std::nullopt;
    std::optional<Text> Value =
        replaced(&Whole, {{Whole.getLHS(), First->Value},
                          {Whole.getRHS(), Second->Value}});
    bool OnLeft = Second->Slope.empty();
    if (!OnLeft)
      std::swap(First, Second);
    scale(*First, OnLeft ? Whole.getRHS() : Whole.getLHS(), Second->Value);
    return Value ? std::optional(Line{*Value, First->Slope}) : std::nullopt;
  }

  std::optional<Line> ofAdvance(const Advance &Walk) const {
    Line Found{Walk.Variable->getNameAsString(),
               {{{}, Walk.Down, false, !Walk.Pitched, Walk.Pitched}}};
    if (!Walk.Amount)
      return Found;
    std::optional<Span> Amount = Source.span(Walk.Amount);
    if (!Amount)
      return std::nullopt;
    scale(Found, Walk.Amount, *Amount);
    // Were its step zero, the loop would never end.
    Found.Slope.front().NonZero |= Walk.Variable == Counted.Counter.Variable;
    return Found;
  }

  /// Whether its text can stand for the variable that it is assigned to.
  bool needsNoConversion(const Expr *Value) const {
    for (; isa<ImplicitCastExpr>(Value);
         Value = cast<CastExpr>(Value)->getSubExpr())
      if (!llvm::is_contained({CK_LValueToRValue, CK_NoOp, CK_IntegralCast,
                               CK_ArrayToPointerDecay},
                              cast<CastExpr>(Value)->getCastKind()))
        return false;
    return holdsEverywhere(certaintyOfType(Value, Source), Code.InstancesKnown);
  }

  std::optional<Line> ofSteps(const VarDecl *Variable, const Expr *Use) {
    std::optional<Line> Found;
    for (const Stmt *Step : Values.stepsOf(Variable)) {
      const auto *Update = dyn_cast<BinaryOperator>(bare(Step));
      const Expr *Operand = Update                ? Update->getRHS()
                            : isa<DeclStmt>(Step) ? Variable->getInit()
                                                  : nullptr;
      if (const auto *Braced = dyn_cast_or_null<InitListExpr>(Operand)) {
        if (Braced->getNumInits() != 1)
          return std::nullopt;
        Operand = Braced->getInit(0);
      }
      if (Code.encloses(Step, Use))
        break;
      if (!Operand && isa<DeclStmt>(Step))
        continue;
      std::optional<Line> Next = Operand ? of(Operand) : std::nullopt;
      if (!Next || !needsNoConversion(Operand))
        return std::nullopt;
      if (needsParentheses(Operand, UnaryPrecedence, Source) ||
          Operand->getType()->isPointerType())
        Next->Value = "(" + Next->Value + ")";
      BinaryOperatorKind Kind = Update ? Update->getOpcode() : BO_Assign;
      if (Kind == BO_Assign) {
        Found = Next;
      } else if (Kind == BO_AddAssign || Kind == BO_SubAssign) {
        Found->Value = "(" + Found->Value +
                       (Kind == BO_AddAssign ? " + " : " - ") + Next->Value +
                       ")";
        add(*Found, Next->Slope, Kind == BO_SubAssign);
      } else if (Kind == BO_MulAssign && Next->Slope.empty()) {
        Found->Value = "(" + Found->Value + " * " + Next->Value + ")";
        scale(*Found, Operand, Next->Value);
      } else {
        return std::nullopt;
      }
    }
    // Alone in a subscript, it needs no parentheses.
    const Stmt *User = Code.parent(Use);
    while (isa<ImplicitCastExpr>(User))
      User = Code.parent(User);
    if (Found && Variable->getType()->isIntegerType() &&
        isa<ArraySubscriptExpr>(User) &&
        Found->Value.Pieces.front().Literal == "(") {
      Found->Value.Pieces.erase(Found->Value.Pieces.begin());
      Found->Value.Pieces.pop_back();
    }
    return Found;
  }

  /// Only then does the order of the text tell what runs before it.
  bool standsAlone(const Expr *Update) const {
    const Stmt *Around = Code.parent(Update);
    while (isa<BinaryOperator>(Around) &&
           cast<BinaryOperator>(Around)->isCommaOp())
      Around = Code.parent(Around);
    return Code.isDiscarded(Update) &&
           Around ==
               (isa<CompoundStmt>(Counted.Body) ? Counted.Body : Counted.Node);
  }

  std::optional<Line> ofVariable(const Expr *Use, const VarDecl *Variable) {
    if (Variable == Counted.Counter.Variable)
      return ofAdvance(Counted.Counter);
    if (!Values.stepsOf(Variable).empty())
      return ofSteps(Variable, Use);
    std::optional<Advance> Walk = Values.walkOf(Variable);
    bool AtTop =
        Walk &&
        (!Code.encloses(Counted.Body, Walk->Update) || Walk->Update == Use ||
         (standsAlone(Walk->Update) &&
          Source.extent(Use->getSourceRange()).End <=
              Source.extent(Walk->Update->getSourceRange()).Begin));
    if (AtTop)
      return ofAdvance(*Walk);
    return Walk && standsAlone(Walk->Update) &&
                   !Code.encloses(Walk->Update, Use)
               ? ofAdvanced(*Walk)
               : std::nullopt;
  }

  /// For a use that comes after the update.
  std::optional<Line> ofAdvanced(const Advance &Walk) const {
    std::optional<Line> Found = ofAdvance(Walk);
    std::optional<Text> Operand =
        Walk.Pitched ? spellOperand(cast<BinaryOperator>(Walk.Update)->getRHS(),
                                    prec::Comma, Source)
        : Walk.Amount ? spellOperand(Walk.Amount, prec::Multiplicative, Source)
                      : "1";
    if (!Found || !Operand)
      return std::nullopt;
    Found->Value =
        "(" +
        (Walk.Pitched ? *Operand
                      : Found->Value + (Walk.Down ? " - " : " + ") + *Operand) +
        ")";
    return Found;
  }

  /// Its own stride is the distance between two of its elements.
  std::optional<Line> ofAccessor(const Expr *Element) {
    std::vector<std::pair<const Expr *, Text>> Now;
    std::optional<Line> Moving;
    const Expr *Varied = nullptr, *Call = Element;
    // What a view reads may move with an argument that made the view.
    bool ViewReads = false;
    while (std::optional<Accessor> Method = asAccessor(Call, Code)) {
      if (!Method->Linear)
        return std::nullopt;
      for (const Expr *Argument : llvm::reverse(Method->Arguments)) {
        std::optional<Line> Own = of(Argument);
        if (!Own ||
            (Own->Slope.empty() ? !isFixed(Argument) : Varied || ViewReads))
          return std::nullopt;
        if (!Own->Slope.empty()) {
          Moving = Own;
          Varied = Argument;
        }
      }
      ViewReads |= readsUnknownMemory(Call, *Method);
      Call = Method->Object;
    }
    if (Call == Element || !isFixed(Call))
      return std::nullopt;
    auto At = [&](const Text &Index) {
      return Varied ? replaced(Element, {{Varied, Index}})
                    : replaced(Element, {});
    };
    Line Found = Moving.value_or(Line());
    if (!At(Found.Value))
      return std::nullopt;
    // A pitch may be no whole number of elements, unless their alignment says
    // so.
    QualType Type = Element->getType();
    bool InBytes =
        Type->isIncompleteType() ||
        Code.Context.getTypeAlign(Type) != Code.Context.getTypeSize(Type) ||
        !holdsEverywhere(certaintyOfType(Element, Source), Code.InstancesKnown);
    std::string Address = InBytes ? "(const char *)&" : "&";
    for (Term &Each : Found.Slope) {
      Each.Factors.push_back("(" + Address + *At("1") + (" - " + Address) +
                             *At("0") + ")");
      Each.InBytes = InBytes;
      Each.Roomy = true;
      Each.NonZero = false;
    }
    Found.Value = *At(Found.Value);
    return Found;
  }

  std::optional<Line> of(const Expr *Value) {
    std::optional<Span> Written = Source.span(Value);
    if (!Written || --Budget < 0)
      return std::nullopt;
    if (Value->IgnoreImpCasts()->getType()->isArrayType()
            ? isFixed(Value->IgnoreImpCasts(), true)
            : isFixed(Value))
      return Line{*Written};
    if (!isWide(Value) || Value->getExprLoc().isMacroID())
      return std::nullopt;
    if (const VarDecl *Variable =
            isa<DeclRefExpr>(Value) ? namedVariable(Value) : nullptr)
      return ofVariable(Value, Variable);
    const auto *Unary = dyn_cast<UnaryOperator>(Value);
    if (Unary && Unary->isPostfix() && namedVariable(Unary->getSubExpr()) &&
        isWide(Unary->getSubExpr()->IgnoreParens()))
      return ofVariable(Unary, namedVariable(Unary->getSubExpr()));
    if (Unary && Unary->getOpcode() == UO_AddrOf &&
        isa<ArraySubscriptExpr>(Unary->getSubExpr()->IgnoreParens()) &&
        !enclosingObject(Unary->getSubExpr()->IgnoreParens()))
      return addressOf(Unary->getSubExpr());
    if (const auto *Binary = dyn_cast<BinaryOperator>(Value)) {
      if (Binary->isAdditiveOp() &&
          !(Binary->getOpcode() == BO_Sub &&
            Binary->getRHS()->getType()->isPointerType()))
        return sum(Binary, Binary->getLHS(), Binary->getRHS(),
                   Binary->getOpcode() == BO_Sub);
      return Binary->getOpcode() == BO_Mul ? product(*Binary) : std::nullopt;
    }
    const auto *Cast = dyn_cast<CastExpr>(Value);
    if (!isa<ParenExpr>(Value) &&
        !(Cast &&
          llvm::is_contained({CK_LValueToRValue, CK_NoOp, CK_IntegralCast},
                             Cast->getCastKind())))
      return std::nullopt;
    const auto *Operand = cast<Expr>(*Value->child_begin());
    std::optional<Line> Found = of(Operand);
    std::optional<Text> Whole =
        Found ? replaced(Value, {{Operand, Found->Value}}) : std::nullopt;
    if (!Whole)
      return std::nullopt;
    if (!isa<ImplicitCastExpr>(Value))
      Found->Value = *Whole;
    for (Term &Each : Found->Slope)
      Each.NonZero &= sizeOf(Operand->getType(), Code.Context) <=
                      sizeOf(Value->getType(), Code.Context);
    return Found;
  }

  const CountedLoop &Counted;
  const LoopValues &Values;
  const Body &Code;
  const SourceText &Source;
  /// Bounds the expansion of variables that are defined by each other.
  int Budget = 256;
};

Text spell(ArrayRef<Term> Slope) {
  Text Sum = Slope.empty() ? "0" : "";
  for (const Term &Each : Slope) {
    Sum += &Each == Slope.begin() ? (Each.Negative ? "-" : "")
                                  : (Each.Negative ? " - " : " + ");
    if (Each.Factors.empty())
      Sum += "1";
    for (auto [Index, Factor] : llvm::enumerate(Each.Factors)) {
      // The loop itself may never work out this product.
      bool MayOverflow =
          Index == 0 && !Each.Roomy && Each.Factors.size() + Slope.size() > 2;
      Sum += MayOverflow ? "1u * " + Factor : Text(Index ? " * " : "") + Factor;
    }
  }
  return Sum;
}

std::optional<Motion> asMotion(const std::optional<Line> &Found) {
  if (!Found)
    return std::nullopt;
  ArrayRef<Term> Slope = Found->Slope;
  if (llvm::none_of(Slope, std::mem_fn(&Term::InBytes)))
    return Motion{Found->Value, spell(Slope),
                  Slope.size() == 1 && Slope.front().NonZero};
  if (llvm::all_of(Slope, std::mem_fn(&Term::InBytes)))
    return Motion{Found->Value, "cuahead::bytes(" + spell(Slope) + ")"};
  return std::nullopt;
}

/// The address is spelled at the top of the body, outside any guard.
bool isKnownAtTop(const Dependence &From, const Expr *Use,
                  const LoopValues &Values) {
  return !From.Obstacle && From.Inputs.empty() &&
         (!From.MayFault ||
          runsInEveryIteration(Use, Values.Loop, Values.Code));
}

} // namespace

std::optional<Motion> motionOf(const Expr *Object, const CountedLoop &Counted,
                               const LoopValues &Values) {
  if (!isKnownAtTop(Values.ofAddress(Object), Object, Values))
    return std::nullopt;
  return asMotion(Differentiator(Counted, Values).addressOf(Object));
}

std::optional<Motion> motionOf(const Expr *Array, const Expr *Index,
                               const CountedLoop &Counted,
                               const LoopValues &Values) {
  for (const Expr *Part : {Array, Index}) {
    Dependence From = Part ? Values.ofValue(Part) : Dependence();
    if (!From.Layouts.empty() || !isKnownAtTop(From, Part, Values))
      return std::nullopt;
  }
  return asMotion(Differentiator(Counted, Values).addressOf(Array, Index));
}

} // namespace cuahead
