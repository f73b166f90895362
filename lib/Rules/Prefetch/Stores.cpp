// The stores that a loop's loads would have to pass.
#include "Analysis/Control.h"
#include "Analysis/Motion.h"
#include "Analysis/Sameness.h"
#include "Analysis/Uniformity.h"
#include "Rules/Prefetch/Streams.h"

using namespace clang;

namespace cuahead {

Text spellMotion(const LoopContext &Context, const Expr *Access) {
  std::optional<Motion> Moves =
      motionOf(Access, Context.Counted, Context.Values);
  return Moves ? Moves->Address + ", " + Moves->Stride : Text();
}

Text spellArray(const LoopContext &Context, const Expr *Access) {
  const auto *Element = dyn_cast<ArraySubscriptExpr>(
      wholeObject(objectLoadedBy(Access, Context.Rule.Source)));
  if (!Element || (coordinatesOf(Element->getBase(), Context.Code) & AnyThread))
    return {};
  Dependence From = Context.Values.ofValue(Element->getBase());
  std::optional<Span> Written = Context.Rule.Source.span(Element->getBase());
  return From.invariant() && From.Inputs.empty() && !From.MayFault && Written
             ? *Written
             : Text();
}

static bool areOtherMembers(const Expr *First, const Expr *Second,
                            const SourceText &Source) {
  const auto *One = dyn_cast<MemberExpr>(First),
             *Other = dyn_cast<MemberExpr>(Second);
  return One && Other && One->getMemberDecl() != Other->getMemberDecl() &&
         One->getMemberDecl()->getDeclContext() ==
             Other->getMemberDecl()->getDeclContext() &&
         !cast<RecordDecl>(One->getMemberDecl()->getDeclContext())->isUnion() &&
         areSame(One->getBase(), Other->getBase(), Source);
}

/// Whether a walker gives the same text another element in the two places.
static bool advancesBetween(const LoopContext &Context, const Dependence &From,
                            const Expr *One, const Expr *Other) {
  auto StartOf = [&](const Expr *Node) {
    return Context.Rule.Source.extent(Node->getSourceRange()).Begin;
  };
  return llvm::any_of(From.Walkers, [&](const VarDecl *Each) {
    unsigned Update = StartOf(Context.Values.walkOf(Each)->Update);
    return (StartOf(One) < Update) != (StartOf(Other) < Update);
  });
}

static Relation relate(const LoopContext &Context, const Touch &Stored,
                       bool Distinct, const Expr *Load, bool Late) {
  const SourceText &Source = Context.Rule.Source;
  Load = objectLoadedBy(Load, Source);
  Dependence From = Context.Values.ofAddress(Load);
  bool Comparable = !From.Obstacle && !From.Advances &&
                    motionOf(Load, Context.Counted, Context.Values);
  if (Comparable && areSame(Stored.Part, Load, Source))
    return Late || !From.varies() ||
                   advancesBetween(Context, From, Load, Stored.Part)
               ? Relation::Follows
           : Distinct ? Relation::Harmless
                      : Relation::Unknown;
  if (Comparable && Distinct &&
      areOtherMembers(Stored.Part->IgnoreParens(), Load, Source))
    return Relation::Harmless;

  // This only saves a test that would always fail.
  constexpr int64_t Nearby = 8;
  Access Written = Context.Formulas.describe(Stored.Part),
         Read = Context.Formulas.describe(Load);
  std::optional<int64_t> Gap = (Written.Offset.Value - Read.Offset.Value)
                                   .asConstant(),
                         Stride =
                             Context.Formulas.strideOf(Read, Context.Counted);
  if (Written.Base != Read.Base || !Written.Offset.Regular ||
      !Read.Offset.Regular)
    return Relation::Unknown;
  if (Gap && Stride.value_or(0) != 0)
    return *Gap / *Stride > 0 && *Gap / *Stride < Nearby ? Relation::Follows
                                                         : Relation::Unknown;
  Polynomial PerStep;
  for (const auto &[Product, Coefficient] : Read.Offset.Value.Terms)
    if (std::vector<Factor> Factors = Product;
        std::erase_if(Factors, std::mem_fn(&Factor::Varies)))
      PerStep.Terms[Factors] =
          Context.Counted.descends() ? -Coefficient : Coefficient;
  return Written.Offset.Value - Read.Offset.Value ==
                 PerStep * Context.Formulas.stepOf(Context.Counted)
             ? Relation::Follows
             : Relation::Unknown;
}

static std::optional<Accumulator> asSum(const LoopContext &Context,
                                        const Touch &Stored,
                                        ArrayRef<Touch> Touches) {
  const Body &Code = Context.Code;
  Dependence From = Context.Values.ofAddress(Stored.Part);
  if (!From.invariant() || !From.Inputs.empty() ||
      checkType(Stored.Part, Code) || Code.mayBeIterator(Stored.Part) ||
      !Stored.Part->getType()->isArithmeticType() ||
      !runsInEveryIteration(Stored.Assignment, Context.Counted.Node, Code) ||
      findHiddenWork(Context.Counted.Body, Code))
    return std::nullopt;
  Accumulator Sum;
  bool Read = false;
  for (const Touch &Each : Touches) {
    std::optional<Span> Written = spanOf(Each.Part, Code);
    if (Each.Nested || !Written)
      return std::nullopt;
    if (!areSame(Each.Part, Stored.Part, Code.Source))
      continue;
    if (Each.Assignment && Each.Assignment != Stored.Assignment)
      return std::nullopt;
    Read |= Each.Loads;
    Sum.Uses.push_back(*Written);
  }
  Sum.AccessorReads = readsOfAccessors(Context.Counted.Body, Code);
  Sum.Variable = Namer(Context, {}).name(Stored.Part, "held");
  Sum.Type = spellType(Code.Source, Stored.Part);
  return Read ? std::optional(Sum) : std::nullopt;
}

void findStores(const LoopContext &Context, ArrayRef<Touch> Touches,
                const Expressions &Loads, LoopDraft &Drafted) {
  constexpr size_t MostPairs = 1024;
  const SourceText &Source = Context.Rule.Source;
  for (const Touch &Each : Touches) {
    if (!Each.Assignment || Each.Nested ||
        Each.Part->getType().isVolatileQualified() ||
        Context.Code.mayBeIterator(Each.Part) ||
        !spanOf(Each.Part, Context.Code) ||
        Drafted.Stores.size() * Loads.size() > MostPairs)
      continue;
    std::optional<Motion> Moves =
        motionOf(Each.Part, Context.Counted, Context.Values);
    Store Made{siteOf(Each.Element, Context.Code),
               whereStored(Each, Source),
               Source.extent(Each.Assignment->getSourceRange()).End,
               Context.Values.ofAddress(Each.Part).Layouts,
               spellMotion(Context, Each.Part),
               Drafted.Synced ? spellArray(Context, Each.Part) : Text()};
    for (auto [Load, Described] : llvm::zip(Loads, Drafted.Streams))
      Made.Relations.push_back(Moves
                                   ? relate(Context, Each, Moves->Distinct,
                                            Load, Described.LastUse >= Made.End)
                                   : Relation::Unknown);
    if (Moves)
      Made.Sum = asSum(Context, Each, Touches);
    Drafted.Stores.push_back(std::move(Made));
  }
}

} // namespace cuahead
