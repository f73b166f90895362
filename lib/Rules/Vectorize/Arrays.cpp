#include "Rules/Vectorize/Arrays.h"
#include "Analysis/Constants.h"
#include "Analysis/Control.h"
#include "Analysis/Sameness.h"
#include "Analysis/Uniformity.h"
#include "Rules/Loops/Names.h"

using namespace clang;

namespace cuahead {
namespace {

struct Indexing {
  const Expr *Array = nullptr, *Index = nullptr;
};

/// Of `a[i]`, `*(a + i)` and `__ldg` of either's address.
Indexing indexingOf(const Expr *Element, const SourceText &Source) {
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Element))
    return {Subscript->getBase(), Subscript->getIdx()};
  const auto *Call = dyn_cast<CallExpr>(Element);
  const Expr *Pointer = Call ? pointerLoadedBy(Call, Source)
                        : isa<UnaryOperator>(Element) ? accessedPointer(Element)
                                                      : nullptr;
  if (!Pointer || (Call && Call->getDirectCallee()->getName() != "__ldg"))
    return {};
  PointerStep Step = stepBack(Pointer);
  if (Step.Is == PointerStep::Address && Call)
    return indexingOf(Step.From, Source);
  return Step.Is == PointerStep::Sum && !Step.Subtracted
             ? Indexing{Step.From, Step.Offset}
             : Indexing();
}

/// Splits an index into the counter and terms that the loop does not change.
class OffsetFinder {
public:
  explicit OffsetFinder(const LoopContext &Context)
      : Context(Context), Code(Context.Code), Source(Code.Source) {}

  /// The helper keeps an index of 32 bits from wrapping. One of 64 must hold no
  /// narrower sum that could.
  bool run(const Expr *Index) {
    Index = Index->IgnoreParenImpCasts();
    return split(Index) && (!Uncertain || (Terms.size() <= 1 && !Converts)) &&
           (sizeOf(Index->getType(), Code.Context) == 8
                ? !MayWrap && (HasLongPart || !Widens)
                : !HasLongPart);
  }

  bool isSettled(const Expr *Value) const {
    Dependence From = Value->IgnoreImpCasts()->getType()->isArrayType()
                          ? Context.Values.ofAddress(Value->IgnoreImpCasts())
                          : Context.Values.ofValue(Value);
    return From.invariant() && From.Inputs.empty() && From.Layouts.empty() &&
           !From.MayFault && Source.span(Value);
  }

  std::vector<Text> Terms;
  /// The sum of those that are literals.
  int64_t Literals = 0;

private:
  bool addTerm(const Expr *Term, bool Subtracted) {
    Term = Term->IgnoreImpCasts();
    if (!isSettled(Term) ||
        !Term->getType()->isIntegralOrUnscopedEnumerationType() ||
        mayPromoteAsBitField(Term))
      return false;
    noteType(Term);
    const auto *Literal = dyn_cast<IntegerLiteral>(Term);
    if (Literal)
      Literals += Literal->getValue().getSExtValue() * (Subtracted ? -1 : 1);
    Text Written = *Source.span(Term);
    bool Plain = Literal && Literal->getLocation().isFileID() &&
                 Term->getType()->isSignedIntegerType();
    Terms.push_back(!Subtracted ? Written
                    : Plain     ? "-" + Written
                                : "cuahead::minus(" + Written + ")");
    return true;
  }

  void noteType(const Expr *Value) {
    HasLongPart |= sizeOf(Value->getType(), Code.Context) > 4;
    Uncertain |=
        !holdsEverywhere(certaintyOfType(Value, Source), Code.InstancesKnown);
  }

  bool split(const Expr *Value) {
    int64_t Size = sizeOf(Value->getType(), Code.Context);
    if (!Value->getType()->isIntegerType() || Size < 4 || Size > 8 ||
        Value->getExprLoc().isMacroID() || --Budget < 0)
      return false;
    if (const auto *Sum = dyn_cast<BinaryOperator>(Value)) {
      MayWrap |= Size == 4 && Sum->getType()->isUnsignedIntegerType();
      bool OnLeft = Context.Values.ofValue(Sum->getLHS()).Counter;
      if (!Sum->isAdditiveOp() || (!OnLeft && Sum->getOpcode() == BO_Sub))
        return false;
      return OnLeft ? split(Sum->getLHS()) &&
                          addTerm(Sum->getRHS(), Sum->getOpcode() == BO_Sub)
                    : addTerm(Sum->getLHS(), false) && split(Sum->getRHS());
    }
    if (const auto *Cast = dyn_cast<CastExpr>(Value)) {
      QualType From = Cast->getSubExpr()->getType();
      int64_t Before = sizeOf(From, Code.Context);
      MayWrap |= Size == 4 && From->isSignedIntegerType() !=
                                  Cast->getType()->isSignedIntegerType();
      Widens |= Before < Size;
      if (isa<ExplicitCastExpr>(Cast)) {
        Converts = true;
        Uncertain |= !holdsEverywhere(certaintyOfType(Cast, Source),
                                      Code.InstancesKnown);
      }
      return Before <= Size && split(Cast->getSubExpr());
    }
    if (const auto *Paren = dyn_cast<ParenExpr>(Value))
      return split(Paren->getSubExpr());
    const VarDecl *Variable = namedVariable(Value);
    if (Variable == Context.Counted.Counter.Variable) {
      noteType(Value);
      return true;
    }
    Converts = true;
    Uncertain |=
        !holdsEverywhere(certaintyOfType(Value, Source), Code.InstancesKnown);
    return Variable && Context.Values.declarationOf(Variable) &&
           Code.fixedValue(Variable) &&
           !Context.Values.ofValue(Value).Obstacle &&
           split(Variable->getInit());
  }

  const LoopContext &Context;
  const Body &Code;
  const SourceText &Source;
  bool HasLongPart = false, MayWrap = false, Widens = false;
  /// Another build or instance may change a type in it, or convert it
  /// otherwise.
  bool Uncertain = false, Converts = false;
  int Budget = 64;
};

class ArrayFinder {
public:
  ArrayFinder(const LoopContext &Context, PackDraft &Drafted)
      : Context(Context), Code(Context.Code), Source(Code.Source),
        Drafted(Drafted),
        Loop(Source.locate(Context.Counted.Node->getBeginLoc())) {}

  void run() {
    constexpr size_t MostTouches = 64;
    std::vector<Touch> Touches = touchesIn(Context.Counted.Body, Code);
    if (Touches.size() > MostTouches)
      return;
    std::vector<std::vector<Touch>> Groups;
    for (const Touch &Each : Touches) {
      auto Same = llvm::find_if(Groups, [&](const std::vector<Touch> &Group) {
        return areSame(Group.front().Part, Each.Part, Source);
      });
      (Same == Groups.end() ? Groups.emplace_back() : *Same).push_back(Each);
      if (Each.Assignment)
        FirstStoreEnd = std::min(FirstStoreEnd, endOf(Each.Assignment));
    }
    for (const std::vector<Touch> &Group : Groups)
      if (std::optional<Reason> Why = add(Group))
        for (const Touch &Each : Group)
          leaveInPlace(Each, *Why);
    for (Location Read : readsOfAccessors(Context.Counted.Body, Code))
      Drafted.OtherLoads.push_back({ClaimKind::StableOrPrivate, Loop, Read});

    Namer Names(Context, Firsts);
    for (auto [Array, First] : llvm::zip(Drafted.Arrays, Firsts))
      Array.Variable = Names.name(First, "pack");
    markUnaligned();
    refuseCertainOverlap();
  }

private:
  unsigned endOf(const Stmt *Node) const {
    return Source.extent(Node->getSourceRange()).End;
  }

  void leaveInPlace(const Touch &Made, const Reason &Why) {
    if (Made.Assignment && !Drafted.Unstorable)
      Drafted.Unstorable = {Why.Where,
                            "'" + Source.quote(Made.Part) +
                                "' cannot be stored in packs: " + Why.Text};
    if (Made.Assignment)
      return;
    Dependence From = Context.Values.ofAddress(Made.Part);
    // Every thread of a team reads it, so a store to it would be a race.
    if (Drafted.Shares == Team::Thread || !From.invariant() ||
        !runsInEveryIteration(Made.Part, Context.Counted.Node, Code))
      Drafted.OtherLoads.push_back(
          {ClaimKind::Stable, Loop, siteOf(Made.Element, Code)});
  }

  /// A pack touches all of its elements, so every iteration must.
  std::optional<Reason> checkCertain(ArrayRef<Touch> Group,
                                     const PackedArray &Array) const {
    Expressions Assignments;
    for (const Touch &Each : Group)
      if (Each.Assignment)
        Assignments.push_back(Each.Assignment);
    auto Always = [&](const Touch &Each) {
      return (Each.Assignment || !Array.Writes) &&
             runsInEveryIteration(Each.Part, Context.Counted.Node, Code);
    };
    const Stmt *Block = Context.Counted.Body;
    if (llvm::any_of(Group, Always) ||
        (continuesOf(Block).empty() && Code.uncompiledIn(Block).empty() &&
         makesOneOf(Block, Assignments)))
      return std::nullopt;
    return Source.reason(Group.front().Part->getBeginLoc(),
                         "not every iteration touches it");
  }

  std::optional<Reason> add(ArrayRef<Touch> Group) {
    const Expr *First = Group.front().Part;
    auto Because = [&](StringRef Text) {
      return Source.reason(First->getBeginLoc(), Text);
    };
    if (std::optional<Reason> Why = checkType(First, Code))
      return Why;
    PackedArray Array{Source.quote(First)};
    Array.Size = sizeOf(First->getType(), Code.Context);
    Array.Cached = isa<CallExpr>(First);
    auto [Base, Index] = indexingOf(First, Source);
    OffsetFinder Offset(Context);
    if (First != Group.front().Element || !Base || !Offset.isSettled(Base) ||
        !Offset.run(Index) || Code.mayBeIterator(First) ||
        !Code.uncompiledIn(First).empty() ||
        Context.Values.ofAddress(First).Obstacle)
      return Because("it is not plainly the counter's element of an array");
    if (Array.Size > 8 || !llvm::isPowerOf2_64(Array.Size))
      return Because(
          "16 bytes hold no whole number of its elements, or only one");
    for (const Touch &Each : Group) {
      std::optional<Span> Whole = spanOf(Each.Part, Code),
                          Own =
                              Source.span(indexingOf(Each.Part, Source).Index);
      if (!Whole || !Own || Each.Part->getExprLoc().isMacroID() ||
          Each.Part->getEndLoc().isMacroID())
        return Because("it is written inside a macro");
      if (Each.isOpen())
        return Because("it is more than loaded or stored");
      Array.Uses.push_back({*Whole, *Own});
      Array.Sites.insert(siteOf(Each.Element, Code));
      Array.Late |= Each.Nested || Whole->Begin >= FirstStoreEnd;
      Array.Reads |=
          Each.Loads && llvm::none_of(Group, [&](const Touch &Earlier) {
            return Earlier.Assignment &&
                   endOf(Earlier.Assignment) <= Whole->Begin &&
                   runsInEveryIteration(Earlier.Part, Context.Counted.Node,
                                        Code);
          });
      Array.Writes |= Each.Assignment != nullptr;
      if (Each.Assignment)
        Array.Stores.merge(whereStored(Each, Source));
    }
    if (std::optional<Reason> Why = checkCertain(Group, Array))
      return Why;
    Offset.Terms.insert(Offset.Terms.begin(), *Source.span(Base));
    Array.Arguments = join(Offset.Terms, ", ");
    Array.Scattered = isScattered(Base, Index);
    Drafted.Arrays.push_back(std::move(Array));
    Firsts.push_back(First);
    Shifts.push_back(Offset.Literals);
    return std::nullopt;
  }

  bool isScattered(const Expr *Base, const Expr *Index) const {
    return ((coordinatesOf(Base, Code) | coordinatesOf(Index, Code)) &
            ThreadX) &&
           !slides(Context.Formulas.valueOf(Index).Value, 1);
  }

  /// The helper's test would always fail.
  void refuseCertainOverlap() {
    constexpr int64_t Nearby = 64;
    for (auto [Array, Stored] : llvm::zip(Drafted.Arrays, Firsts))
      for (const Expr *Other : Firsts) {
        if (!Array.Writes || Drafted.Unstorable)
          break;
        Access One = Context.Formulas.describe(Stored),
               Two = Context.Formulas.describe(Other);
        int64_t Gap =
            (One.Offset.Value - Two.Offset.Value).asConstant().value_or(0);
        if (One.Base == Two.Base && Gap != 0 && std::abs(Gap) <= Nearby)
          Drafted.Unstorable = Source.reason(
              Other->getBeginLoc(),
              "'" + Source.quote(Other) + "' is what another iteration stores");
      }
  }

  /// Of `a[i]` and `a[i + 1]`, only one can be aligned. Most arrays decide.
  void markUnaligned() {
    constexpr int64_t Lanes = 4;
    auto Votes = [&](int64_t Shift) {
      return llvm::count_if(
          Shifts, [&](int64_t Each) { return (Each - Shift) % Lanes == 0; });
    };
    int64_t Best = 0;
    for (int64_t Shift : Shifts)
      if (Drafted.Shares == Team::Thread && Votes(Shift) > Votes(Best))
        Best = Shift;
    for (auto [Array, Shift] : llvm::zip(Drafted.Arrays, Shifts))
      Array.Unaligned =
          Drafted.Shares == Team::Thread && (Shift - Best) % Lanes != 0;
  }

  const LoopContext &Context;
  const Body &Code;
  const SourceText &Source;
  PackDraft &Drafted;
  const Location Loop;
  unsigned FirstStoreEnd = UINT_MAX;
  /// For each array, its first access and the literal part of its offset.
  Expressions Firsts;
  std::vector<int64_t> Shifts;
};

} // namespace

void findArrays(const LoopContext &Context, PackDraft &Drafted) {
  ArrayFinder(Context, Drafted).run();
}

} // namespace cuahead
