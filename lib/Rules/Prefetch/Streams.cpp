#include "Rules/Prefetch/Streams.h"
#include "Analysis/Constants.h"
#include "Analysis/Control.h"
#include "Analysis/Precedence.h"
#include "Analysis/Sameness.h"
#include "Analysis/Uniformity.h"
#include "Analysis/Use.h"
#include "Rules/Prefetch/Spelling.h"

using namespace clang;

namespace cuahead {

namespace {

using Declarations = llvm::SmallSetVector<const NamedDecl *, 8>;

class StreamFinder {
public:
  StreamFinder(const LoopContext &Context, ArrayRef<Touch> Touches,
               LoopDraft &Drafted)
      : Context(Context), Source(Context.Rule.Source), Code(Context.Code),
        Values(Context.Values), Touches(Touches), Drafted(Drafted),
        DeclaresOtherNames(declaresNonVariable(Context.Counted.Body)) {}

  Expressions run() {
    auto Repeated = llvm::make_filter_range(
        Touches, [](const Touch &Each) { return Each.Loads && !Each.Nested; });
    // A load that is certain to happen stands for its guarded repeats.
    for (bool Certain : {true, false})
      for (const Touch &Each : Repeated)
        if ((guardOf(Each.Part) == Guard()) == Certain)
          add(Each);
    std::vector<std::pair<Stream, const Expr *>> Sorted;
    for (auto [Found, Load] : llvm::zip(Drafted.Streams, Loads))
      Sorted.emplace_back(std::move(Found), Load);
    llvm::sort(Sorted, [](const auto &Left, const auto &Right) {
      return Left.first.Uses < Right.first.Uses;
    });
    for (auto [Each, Found, Load] : llvm::zip(Sorted, Drafted.Streams, Loads))
      std::tie(Found, Load) = std::move(Each);

    Namer Names(Context, Loads);
    for (auto [Found, Load] : llvm::zip(Drafted.Streams, Loads)) {
      if (Found.Unmovable)
        continue;
      Found.Variable = Names.name(Load, Found.Invariant ? "value" : "");
      // It would be declared beside the loop, and so beside the next one's.
      if (Found.Invariant)
        Context.Rule.Taken.insert(Found.Variable);
      Found.BatchVariable =
          Names.name(Load, Found.isLoadedOnce() ? "value" : "batch");
    }
    for (const Advance &Walk : Context.Counted.Walkers)
      indexOfWalker(Walk.Variable);
    return Loads;
  }

private:
  std::optional<Guard> guardOf(const Expr *Load) const {
    return cuahead::guardOf(Load, Context.Counted.Node, Code);
  }

  /// What the load function would name: in `Moved`, and in the locals it needs.
  void addNames(const Stmt *Moved, const Dependence &From,
                Declarations &Named) const {
    Named.insert_range(declarationsNamedIn(Moved));
    for (const VarDecl *Local : From.Locals) {
      Named.insert(Local);
      for (const Stmt *Step : Values.stepsOf(Local))
        Named.insert_range(declarationsNamedIn(Step));
    }
  }

  /// Moved out of the body and into one scope, each name must mean the same.
  bool namesClash(const Declarations &Named) const {
    llvm::DenseMap<DeclarationName, const NamedDecl *> Meanings;
    return Context.Rule.Guarded &&
           (llvm::any_of(Named,
                         [&](const NamedDecl *Each) {
                           auto [First, New] =
                               Meanings.try_emplace(Each->getDeclName(), Each);
                           return First->second != Each &&
                                  (isa<VarDecl>(Each) ||
                                   isa<VarDecl>(First->second));
                         }) ||
            DeclaresOtherNames);
  }

  /// The helper tests only the ends of a batch, which another order may keep.
  bool mayIndexOtherwise() const {
    return llvm::any_of(
        Code.uncompiledIn(Context.Counted.Body), [&](const Mention &Named) {
          return !Named.Harmless &&
                 llvm::any_of(Code.variablesMeantBy(Named),
                              [](const VarDecl *Variable) {
                                return !Variable->getType()->isFloatingType();
                              });
        });
  }

  llvm::FoldingSetNodeID structureOf(const Expr *Load) const {
    llvm::FoldingSetNodeID Structure;
    Load->IgnoreParens()->Profile(Structure, Source.Context,
                                  /*Canonical=*/true);
    return Structure;
  }

  bool isSameLoad(const Expr *First, const Expr *Second) const {
    return Context.Rule.Guarded ? areSame(First, Second, Source)
                                : structureOf(First) == structureOf(Second);
  }

  unsigned indexOfLocal(const VarDecl *Variable) {
    auto Known = llvm::find(Locals, Variable);
    if (Known != Locals.end())
      return Known - Locals.begin();
    IndexLocal Local{.Uses = Context.mentions(Variable)};
    for (const Stmt *Step : Values.stepsOf(Variable)) {
      Span Statement = *Source.statement(Step);
      Local.Statements.push_back(Statement);
      if (Values.declarationOf(Variable))
        Local.Removals.push_back(Source.withLines(Statement));
      std::erase_if(Local.Uses,
                    [&](const Span &Use) { return Statement.contains(Use); });
    }
    Drafted.Locals.push_back(std::move(Local));
    Locals.push_back(Variable);
    return Locals.size() - 1;
  }

  unsigned indexOfWalker(const VarDecl *Variable) {
    auto Known = llvm::find(Walkers, Variable);
    if (Known != Walkers.end())
      return Known - Walkers.begin();
    Walker Spelled{Variable->getNameAsString(),
                   Context.Rule.unusedName(
                       "first_" + Variable->getName().trim('_').str())};
    std::optional<Advance> Walk = Values.walkOf(Variable);
    std::optional<Span> Update =
        Walk ? Source.span(Walk->Update) : std::nullopt;
    if (Update) {
      Spelled.Update = *Update;
      Spelled.Uses = Context.mentions(Variable);
      Spelled.Ahead = declareAhead(Context, *Walk, Drafted);
      if (llvm::is_contained(statementsOf(Context.Counted.Body),
                             Code.withParentheses(Walk->Update)))
        Spelled.Removal = Source.withLines(
            Source.statement(Code.withParentheses(Walk->Update))
                .value_or(*Update));
    } else {
      Drafted.Unbatchable = Source.reason(Variable->getLocation(),
                                          "'" + Variable->getName() +
                                              "' does not advance evenly");
    }
    Drafted.Walkers.push_back(std::move(Spelled));
    Walkers.push_back(Variable);
    return Walkers.size() - 1;
  }

  std::optional<Text> spellCondition(const Expr *Test, bool Holds,
                                     bool Joined) const {
    const auto *Equality = dyn_cast<BinaryOperator>(Test->IgnoreImpCasts());
    std::optional<Span> Whole = Source.span(Test);
    if (!Holds && Equality && Equality->isEqualityOp() && Whole &&
        Equality->getOperatorLoc().isFileID()) {
      Cuts Flipped = {{Source.extent(Equality->getOperatorLoc()),
                       Equality->getOpcode() == BO_EQ ? "!=" : "=="}};
      if (holdsEverywhere(certaintyOfType(Equality->getLHS(), Source) |
                              certaintyOfType(Equality->getRHS(), Source),
                          Code.InstancesKnown))
        return copyWith(Flipped, *Whole);
    }
    std::optional<Text> Written = spellOperand(Test,
                                               !Holds   ? UnaryPrecedence
                                               : Joined ? prec::LogicalAnd
                                                        : prec::LogicalOr,
                                               Source);
    return Written && !Holds ? "!" + *Written : Written;
  }

  /// Sets `Test`, and adds what the guard needs.
  std::optional<Reason> spellGuard(const Guard &Conditions, Stream &Found,
                                   Dependence &From,
                                   Declarations &Named) const {
    for (auto [Part, Holds] : Conditions) {
      Dependence Deciding = Values.ofValue(Part);
      std::optional<Text> Written =
          spellCondition(Part, Holds, Conditions.size() > 1);
      if (Deciding.Obstacle || Deciding.Advances || !Written)
        return Source.reason(Part->getBeginLoc(),
                             "whether it is loaded is not known ahead");
      From |= Deciding;
      addNames(Part, Deciding, Named);
      Found.Test += Text(Found.guarded() ? " && " : "") + *Written;
    }
    return std::nullopt;
  }

  /// A store to the same element lies between the two.
  bool isStoredBetween(const Expr *Load, const Span &First,
                       const Span &Second) const {
    return llvm::any_of(Touches, [&](const Touch &Each) {
      unsigned End = Each.Assignment
                         ? Source.extent(Each.Assignment->getSourceRange()).End
                         : 0;
      return std::min(First.Begin, Second.Begin) < End &&
             End <= std::max(First.Begin, Second.Begin) &&
             areSame(Each.Part, Load, Source);
    });
  }

  /// The operator of `a[i] += x`.
  std::optional<Span> compoundOperator(const Expr *Assignment) const {
    const auto *Call = dyn_cast<CXXOperatorCallExpr>(Assignment);
    return isa<CompoundAssignOperator>(Assignment) ||
                   (Call && Call->isAssignmentOp())
               ? Source.span(Assignment->getExprLoc())
               : std::nullopt;
  }

  void add(const Touch &Made) {
    const Expr *Load = Made.Part;
    Dependence From = Values.ofAddress(Load);
    std::optional<Span> Written = spanOf(Load, Code);
    std::optional<Guard> Conditions = guardOf(Load);

    std::vector<FirstUse> &Alike = FirstUses[structureOf(Load).ComputeHash()];
    for (const FirstUse &First : Alike)
      if (Stream &Other = Drafted.Streams[First.Stream];
          Written && !Made.Assignment && !Other.Unmovable && !From.Obstacle &&
          From.Walkers.empty() && isSameLoad(Loads[First.Stream], Load) &&
          (!Other.guarded() || First.Conditions == Conditions) &&
          !isStoredBetween(Load, Other.Uses.front(), *Written)) {
        Other.Uses.push_back(*Written);
        Other.LastUse = std::max(Other.LastUse, Written->Begin);
        return;
      }
    if (!Made.Assignment)
      Alike.push_back({Drafted.Streams.size(), Conditions});

    Stream Found{Source.quote(Load->IgnoreParens()),
                 siteOf(Made.Element, Code)};
    Found.Uses = {Written.value_or(Source.extent(Load->getSourceRange()))};
    Found.LastUse = Found.Uses.front().Begin;
    Found.Update =
        Made.Assignment ? compoundOperator(Made.Assignment) : std::nullopt;
    Found.Size = sizeOf(Load->getType(), Source.Context);
    Found.Fixed = !From.Obstacle && !From.varies();
    Found.Layouts = From.Layouts;
    Declarations Named;
    addNames(Load, From, Named);
    auto Because = [&](StringRef Text) {
      return Source.reason(Load->getBeginLoc(), Text);
    };
    if (From.Obstacle)
      Found.Unmovable = Source.reason(From.Obstacle->getBeginLoc(),
                                      "its address depends on '" +
                                          Source.quote(From.Obstacle) +
                                          "', which is not known ahead");
    else if (!Written)
      Found.Unmovable = Because("it is written inside a macro");
    else if (Made.Assignment && (!Found.Update || From.Advances))
      Found.Unmovable = Because("it is loaded and stored in one step");
    else if (Code.mayBeIterator(Load))
      Found.Unmovable = Because(
          "it may be no pointer's element in another instance of the template");
    else if (namesClash(Named))
      Found.Unmovable =
          Because("the body declares a name that its address uses");
    else
      Found.Unmovable = checkType(Load, Code);
    Found.Unfetchable = Found.Unmovable;
    if (!Found.Unmovable)
      describe(Load, Conditions, std::move(From), Named, Found);
    Drafted.Streams.push_back(std::move(Found));
    Loads.push_back(Load);
  }

  void describe(const Expr *Load, const std::optional<Guard> &Conditions,
                Dependence From, Declarations Named, Stream &Found) {
    auto Because = [&](StringRef Text) {
      return Source.reason(Load->getBeginLoc(), Text);
    };
    Found.Gather = !From.Inputs.empty();
    std::optional<std::string> Ahead =
        spellAhead(Context, Load, Found.Uses.front(), Drafted);
    Found.AddressAhead = Ahead.value_or("");
    if (!Ahead || Found.Update || isa<CallExpr>(wholeObject(Load)))
      Found.Unfetchable =
          Because("its address cannot be spelled for a later iteration");
    // With a hint, nvcc 13.0 has loaded the wrong element in such a loop.
    else if (sizeOf(Context.Counted.Counter.Variable->getType(),
                    Source.Context) < 4)
      Found.Unfetchable = Because("its counter is narrower than an int, and "
                                  "nvcc may miscompile a hint there");
    else if (Context.Counted.Counter.Variable->getType()->isIntegerType() &&
             !holdsEverywhere(
                 certaintyOfType(assignedBy(Context.Counted.Counter.Update),
                                 Source),
                 Code.InstancesKnown))
      Found.Unfetchable =
          Because("another build or instance may give it a counter narrower "
                  "than an int, where nvcc may miscompile a hint");
    else if (From.MayFault &&
             (Conditions != Guard() || findExit(Context.Counted.Node, Code) ||
              !From.Walkers.empty()))
      Found.Unfetchable = Because("its address needs a load or a division that "
                                  "a later iteration may not make");

    Found.Unmovable = Conditions
                          ? spellGuard(*Conditions, Found, From, Named)
                          : Because("whether it is loaded is not known ahead");
    // Ahead of its condition, it could overflow or read what was never set.
    for (const VarDecl *Local : From.Locals)
      if (!Found.Unmovable && Context.Rule.Guarded &&
          !runsInEveryIteration(Values.stepsOf(Local).front(),
                                Context.Counted.Node, Code))
        Found.Unmovable = Source.reason(
            Local->getLocation(),
            "'" + Local->getName() + "' is computed only under a condition");
    for (const VarDecl *Walking : From.Walkers)
      addNames(Values.walkOf(Walking)->Update, {}, Named);
    // `skipped()` converts to anything, and so may the class from anything.
    if (const auto *Class = Load->getType()->getAsCXXRecordDecl();
        Found.guarded() && Class && !Class->isAggregate() &&
        !Source.isPlatform(*Class))
      Found.Unpipeable = Because(
          "it is loaded under a condition, and its class has constructors");
    Found.Type = spellType(Source, Load);
    Named.insert_range(Hoisted);
    if (!Found.Unmovable && namesClash(Named))
      Found.Unmovable =
          Because("the body declares a name that its address uses");
    if (!Found.Unmovable)
      Hoisted = Named;
    if (Found.Type == "auto" && !Source.Context.getLangOpts().CPlusPlus14)
      Found.Unpipeable = Because("naming its type needs C++14");
    Found.BatchType = spellElementType(Context, Load, Found.Uses.front());
    Found.Received = receiverOf(Load, From);
    Found.Motion = spellMotion(Context, Load);
    Found.Inputs = From.Inputs;
    Found.Layouts = From.Layouts;
    if (Drafted.Synced)
      Found.Array = spellArray(Context, Load);
    Found.Invariant = Found.guarded() && From.invariant() && !Found.Update &&
                      Found.Type != "auto" && Load->getType()->isScalarType() &&
                      !Load->getType()->isEnumeralType();
    for (const VarDecl *Local : From.Locals)
      Found.Locals.insert(indexOfLocal(Local));
    for (const VarDecl *Walking : From.Walkers)
      Found.Walkers.insert(indexOfWalker(Walking));
    describeAddress(Load, From, Found);
  }

  std::optional<Receiver> receiverOf(const Expr *Load,
                                     const Dependence &From) const {
    const Stmt *User = Code.parent(Load);
    while (isa<ImplicitCastExpr>(User) ||
           (isa<CXXConstructExpr>(User) && cast<CXXConstructExpr>(User)
                                               ->getConstructor()
                                               ->isCopyOrMoveConstructor()))
      User = Code.parent(User);
    const auto *Group = dyn_cast<DeclStmt>(User);
    const auto *Variable = Group && Group->isSingleDecl() &&
                                   Code.parent(Group) == Context.Counted.Body
                               ? dyn_cast<VarDecl>(Group->getSingleDecl())
                               : nullptr;
    if (!Variable || !Variable->hasLocalStorage() || Variable->hasAttrs() ||
        !From.Walkers.empty() || Variable->getType()->isReferenceType() ||
        Variable->getType().isVolatileQualified() ||
        Source.hasAlternative(*Variable) ||
        spellType(Source, *Variable) == "auto" ||
        spellType(Source, *Variable) != spellType(Source, Load))
      return std::nullopt;
    std::optional<Span> Declarator = Source.span(
                            {Variable->getBeginLoc(), Variable->getLocation()}),
                        Statement = Source.statement(Group);
    // Its name would otherwise come into scope too early.
    Span Earlier{Drafted.Body.File, Drafted.Body.Begin,
                 Statement.value_or(Drafted.Body).Begin};
    if (!Declarator || !Statement ||
        llvm::any_of(Context.mentions(Variable),
                     [&](const Span &Use) { return Earlier.contains(Use); }))
      return std::nullopt;
    return Receiver{*Declarator, Source.withLines(*Statement)};
  }

  /// Whether its address tells apart all the threads that the function does.
  bool isCold(const Expr *Load) const {
    Coordinates Own = coordinatesOf(Load, Code), Known = 0;
    forEach<MemberExpr>(Code.Function.getBody(), [&](const MemberExpr *Each) {
      if (builtInFactor(Each, Source))
        Known |= coordinatesOf(Each, Code);
    });
    return (Own & AnyThread) && !(Known & AnyBlock & ~Own);
  }

  void describeAddress(const Expr *Load, const Dependence &From,
                       Stream &Found) const {
    constexpr int64_t LineBytes = 128;
    const CountedLoop &Counted = Context.Counted;
    Access Made = Context.Formulas.describe(Load);
    Polynomial Address = Polynomial::variable(Made.Base) + Made.Offset.Value;
    Found.Broadcast =
        !(coordinatesOf(Load, Code) & AnyThread) ||
        !Address.hasFactor([](const Factor &Each) {
          return Each.AcrossWarp &&
                 !(Each.Is == Factor::Kind::Counter && Each.Varies);
        });
    Found.Adjacent =
        std::abs(Context.Formulas.strideOf(Made, Counted).value_or(0)) ==
        Found.Size;
    Found.Cold = !Found.Fixed && isCold(Load);
    // The helper tests for an index that wraps, which a narrow one often does.
    Found.Contiguous =
        !Found.guarded() && !isa<CallExpr>(wholeObject(Load)) &&
        !mayIndexOtherwise() && From.Walkers.empty() && Found.Size <= 8 &&
        llvm::isPowerOf2_64(Found.Size) &&
        Source.Context.getTypeAlignInChars(Load->getType()).getQuantity() ==
            Found.Size &&
        sizeOf(Counted.Counter.Variable->getType(), Source.Context) >= 4 &&
        Counted.Counter.constantStep(Source.Context) == 1 &&
        Context.Formulas.strideOf(Made, Counted) == Found.Size;
    auto Offset = Address.Terms.find({});
    if (Offset != Address.Terms.end() && (Offset->second /= LineBytes) == 0)
      Address.Terms.erase(Offset);
    Found.Line = std::move(Address);
  }

  const LoopContext &Context;
  const SourceText &Source;
  const Body &Code;
  const LoopValues &Values;
  const ArrayRef<Touch> Touches;
  LoopDraft &Drafted;
  /// The first of each stream.
  Expressions Loads;
  /// The body declares something that is no variable.
  const bool DeclaresOtherNames;
  struct FirstUse {
    size_t Stream;
    std::optional<Guard> Conditions;
  };
  /// By the hash of their structure.
  std::map<unsigned, std::vector<FirstUse>> FirstUses;
  std::vector<const VarDecl *> Locals, Walkers;
  /// What the load function would name, for the streams so far.
  Declarations Hoisted;
};

} // namespace

Expressions findStreams(const LoopContext &Context, ArrayRef<Touch> Touches,
                        LoopDraft &Drafted) {
  return StreamFinder(Context, Touches, Drafted).run();
}

} // namespace cuahead
