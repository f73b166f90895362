#include "Rules/Prefetch/Streams.h"
#include "Analysis/Constants.h"
#include "Analysis/Control.h"
#include "Analysis/Precedence.h"
#include "Analysis/Sameness.h"
#include "Analysis/Use.h"
#include "Rules/Prefetch/Spelling.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {

std::vector<Span> LoopContext::mentions(const VarDecl *Variable) const {
  const SourceText &Source = Rule.Source;
  std::set<Span> Found;
  for (auto [Kind, Token] :
       Source.tokens(Source.extent(Counted.Body->getSourceRange())))
    if (Source.text(Token) == Variable->getName() &&
        Token.Begin != Source.locate(Variable->getLocation()).Offset)
      Found.insert(Token);
  for (const Expr *Named : Code.references(Variable))
    if (Code.encloses(Counted.Body, Named))
      Found.insert(Source.extent(Named->getSourceRange()));
  for (const Mention &Named : Code.uncompiledIn(Counted.Body))
    if (Named.Identifier.text() == Variable->getName())
      Found.insert({Source.locate(Counted.Node->getBeginLoc()).File,
                    Named.ActsAt, Named.ActsAt + 1});
  return {Found.begin(), Found.end()};
}

/// The load that `Access` starts, unless its memory is plainly not global.
static const Expr *loadOf(const Expr *Access, const Body &Code) {
  const Expr *Pointer = accessedPointer(Access);
  if (!Pointer || !Pointer->getType()->isPointerType())
    return nullptr;
  Pointer = Pointer->IgnoreParenImpCasts();
  if (Pointer->getType()->isArrayType()) {
    const VarDecl *Array = namedVariable(Pointer);
    if (!Array || !Array->hasAttr<CUDADeviceAttr>() ||
        Array->hasAttr<CUDASharedAttr>() || Array->hasAttr<CUDAConstantAttr>())
      return nullptr;
  }
  const Expr *Load = Code.outermostPart(Access);
  return !isa<CXXThisExpr>(Pointer) && isRead(Load, Code) &&
                 !Load->getType()->isArrayType()
             ? Load
             : nullptr;
}

/// Those that this loop repeats, rather than a loop inside it.
static void collectLoads(const Stmt *Node, const Body &Code,
                         std::vector<const Expr *> &Loads) {
  if (!Node || loopBody(Node) ||
      isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(Node))
    return;
  if (const auto *Access = dyn_cast<Expr>(Node))
    if (const Expr *Load = loadOf(Access, Code))
      Loads.push_back(Load);
  for (const Stmt *Child : Node->children())
    collectLoads(Child, Code, Loads);
}

bool loadsThroughPointer(const Stmt *Root, const Body &Code) {
  std::vector<const Expr *> Loads;
  collectLoads(Root, Code, Loads);
  return !Loads.empty();
}

namespace {

using Declarations = llvm::SmallSetVector<const NamedDecl *, 8>;

class StreamFinder {
public:
  StreamFinder(const LoopContext &Context, LoopDraft &Drafted)
      : Context(Context), Source(Context.Rule.Source), Code(Context.Code),
        Values(Context.Values), Drafted(Drafted),
        DeclaresOtherNames(findFirst<DeclStmt>(
            Context.Counted.Body, [](const DeclStmt *Statement) {
              return !llvm::all_of(Statement->decls(), llvm::IsaPred<VarDecl>);
            })) {}

  void run() {
    std::vector<const Expr *> Loads;
    collectLoads(Context.Counted.Body, Code, Loads);
    // A load that is certain to happen stands for its guarded repeats.
    for (bool Certain : {true, false})
      for (const Expr *Load : Loads)
        if ((guardOf(Load) == Guard()) == Certain)
          add(Load);
    llvm::sort(Drafted.Streams, [](const Stream &Left, const Stream &Right) {
      return Left.Uses < Right.Uses;
    });
    for (const Advance &Walk : Context.Counted.Walkers)
      indexOfWalker(Walk.Variable);
  }

private:
  std::optional<Guard> guardOf(const Expr *Load) const {
    return cuahead::guardOf(Load, Context.Counted.Node, Code);
  }

  /// What the load function would name: in `Moved`, and in the locals it needs.
  static void addNames(const Stmt *Moved, const Dependence &From,
                       Declarations &Named) {
    Named.insert_range(declarationsNamedIn(Moved));
    for (const VarDecl *Local : From.Locals) {
      Named.insert(Local);
      Named.insert_range(declarationsNamedIn(Local->getInit()));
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
    Span Statement = *Source.statement(Values.declarationOf(Variable));
    IndexLocal Local{Statement, Source.withLines(Statement),
                     Context.mentions(Variable)};
    for (const VarDecl *Earlier : Values.ofValue(Variable->getInit()).Locals)
      Local.Locals.insert(indexOfLocal(Earlier));
    Drafted.Locals.push_back(std::move(Local));
    Locals.push_back(Variable);
    return Locals.size() - 1;
  }

  unsigned indexOfWalker(const VarDecl *Variable) {
    auto Known = llvm::find(Walkers, Variable);
    if (Known != Walkers.end())
      return Known - Walkers.begin();
    Walker Spelled{Variable->getNameAsString()};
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

  std::optional<Reason> checkType(const Expr *Load) const {
    constexpr int64_t Largest = 32;
    QualType Type = Load->getType();
    const auto *Class = Type->getAsCXXRecordDecl();
    if (Type.isVolatileQualified())
      return Source.reason(Load->getBeginLoc(), "it is volatile");
    if (Load->refersToBitField() || Code.mayBePacked(Load) ||
        (Class &&
         (!Class->hasDefaultConstructor() || Class->hasMutableFields() ||
          Type->castAs<RecordType>()->hasConstFields() ||
          (!Class->isTriviallyCopyable() && !Source.isPlatform(*Class)))))
      return Source.reason(Load->getBeginLoc(),
                           "its type cannot be copied plainly");
    if (sizeOf(Type, Source.Context) > Largest)
      return Source.reason(Load->getBeginLoc(),
                           "it is larger than " + Twine(Largest) + " bytes");
    return std::nullopt;
  }

  /// Sets `Load`, and adds what the guard needs.
  std::optional<Reason> spellGuard(const Guard &Conditions, Stream &Found,
                                   Dependence &From,
                                   Declarations &Named) const {
    Text Test;
    for (auto [Part, Holds] : Conditions) {
      Dependence Deciding = Values.ofValue(Part);
      std::optional<Text> Written =
          spellOperand(Part,
                       !Holds                  ? UnaryPrecedence
                       : Conditions.size() > 1 ? prec::LogicalAnd
                                               : prec::LogicalOr,
                       Source);
      if (Deciding.Obstacle || Deciding.Advances || !Written)
        return Source.reason(Part->getBeginLoc(),
                             "whether it is loaded is not known ahead");
      From |= Deciding;
      addNames(Part, Deciding, Named);
      Test += Text(Test.empty() ? "" : " && ") + (Holds ? "" : "!") + *Written;
    }
    Found.Guarded = !Conditions.empty();
    Found.Load = Found.Guarded ? Test + " ? " + Found.Uses.front() +
                                     " : cuahead::skipped()"
                               : Found.Uses.front();
    return std::nullopt;
  }

  void add(const Expr *Load) {
    Dependence From = Values.ofAddress(Load);
    if (!From.Obstacle && !From.varies())
      return;
    // Parentheses matter only where they complete a macro.
    std::optional<Span> Written = Source.span(Load);
    if (!Written)
      Written = Source.span(Code.withParentheses(Load));
    std::optional<Guard> Conditions = guardOf(Load);

    std::vector<FirstUse> &Alike = FirstUses[structureOf(Load).ComputeHash()];
    for (const FirstUse &First : Alike)
      if (Stream &Other = Drafted.Streams[First.Stream];
          Written && !Other.Unmovable && From.Walkers.empty() &&
          isSameLoad(First.Load, Load) &&
          (!Other.Guarded || First.Conditions == Conditions)) {
        Other.Uses.push_back(*Written);
        return;
      }
    Alike.push_back({Drafted.Streams.size(), Load, Conditions});

    Stream Found{Source.quote(Load->IgnoreParens()),
                 Source.locate(accessSite(accessOf(Load)))};
    Found.Uses = {Written.value_or(Source.extent(Load->getSourceRange()))};
    Found.Size = sizeOf(Load->getType(), Source.Context);
    Declarations Named;
    addNames(Load, From, Named);
    if (From.Obstacle)
      Found.Unmovable = Source.reason(From.Obstacle->getBeginLoc(),
                                      "its address depends on '" +
                                          Source.quote(From.Obstacle) +
                                          "', which is not known ahead");
    else if (!Written ||
             comesFromConfigurableMacro(Load->getExprLoc(), Source) ||
             comesFromConfigurableMacro(Load->getEndLoc(), Source) ||
             (Load->getBeginLoc().isMacroID() &&
              Source.Sources.isMacroArgExpansion(Load->getBeginLoc())))
      Found.Unmovable =
          Source.reason(Load->getBeginLoc(), "it is written inside a macro");
    else if (Code.mayBeIterator(Load))
      Found.Unmovable = Source.reason(
          Load->getBeginLoc(),
          "it may be no pointer's element in another instance of the template");
    else if (namesClash(Named))
      Found.Unmovable =
          Source.reason(Load->getBeginLoc(),
                        "the body declares a name that its address uses");
    else
      Found.Unmovable = checkType(Load);
    Found.Unfetchable = Found.Unmovable;
    if (!Found.Unmovable)
      describe(Load, Conditions, std::move(From), Named, Found);
    Drafted.Streams.push_back(std::move(Found));
  }

  static const Expr *accessOf(const Expr *Load) {
    const Expr *Whole = wholeObject(Load);
    if (accessedPointer(Whole))
      return Whole;
    return findFirst<ArraySubscriptExpr>(
        Load, [&](const ArraySubscriptExpr *Element) {
          return Element->getBase()->IgnoreParenImpCasts() == Whole;
        });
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
    if (!Ahead)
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
          !runsInEveryIteration(Values.declarationOf(Local),
                                Context.Counted.Node, Code))
        Found.Unmovable = Source.reason(
            Local->getLocation(),
            "'" + Local->getName() + "' is computed only under a condition");
    for (const VarDecl *Walking : From.Walkers)
      addNames(Values.walkOf(Walking)->Update, {}, Named);
    // `skipped()` converts to anything, and so may the class from anything.
    if (const auto *Class = Load->getType()->getAsCXXRecordDecl();
        !Found.Unmovable && Found.Guarded && Class && !Class->isAggregate() &&
        !Source.isPlatform(*Class))
      Found.Unmovable = Because(
          "it is loaded under a condition, and its class has constructors");
    Found.Type = spellType(Source, Load);
    Named.insert_range(Hoisted);
    if (!Found.Unmovable && namesClash(Named))
      Found.Unmovable =
          Because("the body declares a name that its address uses");
    if (!Found.Unmovable)
      Hoisted = Named;
    if (!Found.Unmovable && Found.Type == "auto" &&
        !Source.Context.getLangOpts().CPlusPlus14)
      Found.Unmovable = Because("naming its type needs C++14");
    Found.Variable = nameValue(Context, Load, Drafted, GivenNames);
    Found.Inputs = From.Inputs;
    for (const VarDecl *Local : From.Locals)
      Found.Locals.insert(indexOfLocal(Local));
    for (const VarDecl *Walking : From.Walkers)
      Found.Walkers.insert(indexOfWalker(Walking));

    constexpr int64_t LineBytes = 128;
    const CountedLoop &Counted = Context.Counted;
    Access Made = Context.Formulas.describe(Load);
    Polynomial Address = Polynomial::variable(Made.Base) + Made.Offset.Value;
    Found.Broadcast = !Address.hasFactor([](const Factor &Each) {
      return Each.AcrossWarp &&
             !(Each.Is == Factor::Kind::Counter && Each.Varies);
    });
    // The helper tests for an index that wraps, which a narrow one often does.
    Found.Contiguous =
        !Found.Guarded && !mayIndexOtherwise() && From.Walkers.empty() &&
        Found.Size <= 8 && llvm::isPowerOf2_64(Found.Size) &&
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
  LoopDraft &Drafted;
  /// The body declares something that is no variable.
  const bool DeclaresOtherNames;
  struct FirstUse {
    size_t Stream;
    const Expr *Load;
    std::optional<Guard> Conditions;
  };
  /// By the hash of their structure.
  std::map<unsigned, std::vector<FirstUse>> FirstUses;
  std::vector<const VarDecl *> Locals, Walkers;
  /// What the load function would name, for the streams so far.
  Declarations Hoisted;
  ValueNames GivenNames;
};

} // namespace

void findStreams(const LoopContext &Context, LoopDraft &Drafted) {
  StreamFinder(Context, Drafted).run();
}

} // namespace cuahead
