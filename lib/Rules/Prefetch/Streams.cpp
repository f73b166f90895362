#include "Rules/Prefetch/Streams.h"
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
  for (const DeclRefExpr *Mention : Uses[Variable].Mentions)
    if (Uses.isInside(Mention, Counted.Body))
      Found.insert(Source.extent(Mention->getSourceRange()));
  return {Found.begin(), Found.end()};
}

/// The load that `Access` starts, unless its memory is plainly not global.
static const Expr *loadOf(const Expr *Access, const VariableUses &Uses) {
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
  const Expr *Load = outermostPart(Access, Uses.Parents);
  return !isa<CXXThisExpr>(Pointer) && isOnlyRead(Load, Uses.Parents) &&
                 !Load->getType()->isArrayType()
             ? Load
             : nullptr;
}

/// Those that this loop repeats, rather than a loop inside it.
static void collectLoads(const Stmt *Node, const VariableUses &Uses,
                         std::vector<const Expr *> &Loads) {
  if (!Node || loopBody(Node) ||
      isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(Node))
    return;
  if (const auto *Access = dyn_cast<Expr>(Node))
    if (const Expr *Load = loadOf(Access, Uses))
      Loads.push_back(Load);
  for (const Stmt *Child : Node->children())
    collectLoads(Child, Uses, Loads);
}

bool loadsThroughPointer(const Stmt *Body, const VariableUses &Uses) {
  std::vector<const Expr *> Loads;
  collectLoads(Body, Uses, Loads);
  return !Loads.empty();
}

namespace {

struct Condition {
  const Expr *Test;
  bool Holds;
  auto operator<=>(const Condition &) const = default;
};

using Guard = std::vector<Condition>;

class StreamFinder {
public:
  StreamFinder(const LoopContext &Context, Loop &Shape)
      : Context(Context), Source(Context.Rule.Source), Values(Context.Values),
        Shape(Shape) {}

  void run() {
    std::vector<const Expr *> Loads;
    collectLoads(Context.Counted.Body, Context.Uses, Loads);
    // A load that is certain to happen stands for its guarded repeats.
    for (bool Certain : {true, false})
      for (const Expr *Load : Loads)
        if ((guardOf(Load) == Guard()) == Certain)
          add(Load);
    llvm::sort(Shape.Streams, [](const Stream &Left, const Stream &Right) {
      return Left.Uses < Right.Uses;
    });
    for (const Advance &Walk : Context.Counted.Walkers)
      indexOfWalker(Walk.Variable);
  }

private:
  /// `if (test) continue;`
  static const Expr *skipTest(const Stmt *Node) {
    const auto *If = dyn_cast<IfStmt>(Node);
    if (!If || If->getElse() || If->getInit() || If->getConditionVariable())
      return nullptr;
    const Stmt *Then = If->getThen();
    if (const auto *Block = dyn_cast<CompoundStmt>(Then);
        Block && !Block->body_empty())
      Then = Block->body_back();
    return isa<ContinueStmt>(Then) && continuesOf(If).size() == 1
               ? If->getCond()
               : nullptr;
  }

  /// Outermost first. Nothing, if what decides is more than conditions.
  std::optional<Guard> guardOf(const Stmt *Inner) const {
    Guard Found;
    for (const Stmt *Outer; Inner != Context.Counted.Body; Inner = Outer) {
      Outer = Context.Uses.Parents.getParent(Inner);
      if (const auto *If = dyn_cast<IfStmt>(Outer)) {
        if (If->getInit() || If->getConditionVariable())
          return std::nullopt;
        if (Inner != If->getCond())
          Found.push_back({If->getCond(), Inner == If->getThen()});
      } else if (const auto *Choice = dyn_cast<ConditionalOperator>(Outer)) {
        if (Inner != Choice->getCond())
          Found.push_back({Choice->getCond(), Inner == Choice->getTrueExpr()});
      } else if (const auto *Logic = dyn_cast<BinaryOperator>(Outer)) {
        if (Logic->isLogicalOp() && Inner == Logic->getRHS())
          Found.push_back({Logic->getLHS(), Logic->getOpcode() == BO_LAnd});
      } else if (const auto *Block = dyn_cast<CompoundStmt>(Outer)) {
        auto Before = llvm::make_range(Block->body_begin(),
                                       llvm::find(Block->body(), Inner));
        for (const Stmt *Earlier : llvm::reverse(Before))
          if (const Expr *Test = skipTest(Earlier))
            Found.push_back({Test, false});
          else if (!continuesOf(Earlier).empty())
            return std::nullopt;
      } else if (!isa<Expr, DeclStmt>(Outer) ||
                 isa<StmtExpr, BinaryConditionalOperator, CXXNoexceptExpr,
                     ChooseExpr>(Outer)) {
        return std::nullopt;
      } else if (const auto *Statement = dyn_cast<DeclStmt>(Outer);
                 Statement &&
                 llvm::any_of(Statement->decls(), [](const Decl *Each) {
                   return !isa<VarDecl>(Each) ||
                          !cast<VarDecl>(Each)->hasLocalStorage();
                 })) {
        return std::nullopt;
      }
    }
    std::reverse(Found.begin(), Found.end());
    return Found;
  }

  /// Moved to the top of the body, each name must still mean the same.
  bool namesClash(const Variables &Named) const {
    return findFirst<DeclStmt>(
        Context.Counted.Body, [&](const DeclStmt *Statement) {
          return llvm::any_of(Statement->decls(), [&](const Decl *Declared) {
            const auto *Variable = dyn_cast<VarDecl>(Declared);
            return !Variable || llvm::any_of(Named, [&](const VarDecl *Other) {
              return Other != Variable &&
                     Other->getDeclName() == Variable->getDeclName() &&
                     (!Values.declarationOf(Other) || Named.contains(Variable));
            });
          });
        });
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
    Shape.Locals.push_back(std::move(Local));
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
      Spelled.Ahead = declareAhead(Context, *Walk, Shape);
      if (llvm::is_contained(Context.Counted.statements(), Walk->Update))
        Spelled.Removal =
            Source.withLines(Source.statement(Walk->Update).value_or(*Update));
    } else {
      Shape.Unbatchable = Source.reason(Variable->getLocation(),
                                        "'" + Variable->getName() +
                                            "' does not advance evenly");
    }
    Shape.Walkers.push_back(std::move(Spelled));
    Walkers.push_back(Variable);
    return Walkers.size() - 1;
  }

  std::optional<Reason> checkType(const Expr *Load) const {
    constexpr int64_t Largest = 32;
    QualType Type = Load->getType();
    const auto *Class = Type->getAsCXXRecordDecl();
    if (Type.isVolatileQualified())
      return Source.reason(Load->getBeginLoc(), "it is volatile");
    if (Load->refersToBitField() || isPackedMember(Load) ||
        (Class &&
         (!Class->hasDefaultConstructor() || Class->hasMutableFields() ||
          Type->castAs<RecordType>()->hasConstFields() ||
          (!Class->isTriviallyCopyable() && !Source.isSystem(*Class)))))
      return Source.reason(Load->getBeginLoc(),
                           "its type cannot be copied plainly");
    if (sizeOf(Type, Source.Context) > Largest)
      return Source.reason(Load->getBeginLoc(),
                           "it is larger than " + Twine(Largest) + " bytes");
    return std::nullopt;
  }

  /// Sets `Load`, and adds what the guard needs.
  std::optional<Reason> spellGuard(const Guard &Conditions, Stream &Found,
                                   Needs &From, Variables &Named) const {
    Text Test;
    for (auto [Part, Holds] : Conditions) {
      Needs Deciding = Values.ofValue(Part);
      std::optional<Span> Written = Source.span(Part);
      if (Deciding.Obstacle || Deciding.Advances || !Written)
        return Source.reason(Part->getBeginLoc(),
                             "whether it is loaded is not known ahead");
      From |= Deciding;
      Named.insert_range(namedVariables(Part));
      const Expr *Bare = Part->IgnoreImpCasts();
      const auto *Binary = dyn_cast<BinaryOperator>(Bare);
      bool Tight = !isa<ConditionalOperator>(Bare) &&
                   (!Binary || (Holds && (Binary->getOpcode() != BO_LOr ||
                                          Conditions.size() == 1)));
      Test += Text(Test.empty() ? "" : " && ") + (Holds ? "" : "!") +
              (Tight ? "" : "(") + *Written + (Tight ? "" : ")");
    }
    Found.Guarded = !Conditions.empty();
    Found.Load = Found.Guarded ? Test + " ? " + Found.Uses.front() +
                                     " : cuahead::skipped()"
                               : Found.Uses.front();
    return std::nullopt;
  }

  void add(const Expr *Load) {
    Needs From = Values.ofAddress(Load);
    if (!From.Obstacle && !From.varies())
      return;
    // Parentheses matter only where they complete a macro.
    std::optional<Span> Written = Source.span(Load->IgnoreParens());
    if (!Written)
      Written = Source.span(Load);
    std::optional<Guard> Conditions = guardOf(Load);
    llvm::FoldingSetNodeID Identity;
    Load->IgnoreParens()->Profile(Identity, Source.Context, /*Canonical=*/true);
    for (auto [Other, Key] : llvm::zip(Shape.Streams, Keys))
      if (Written && !Other.Unmovable && From.Walkers.empty() &&
          Key.first == Identity &&
          (!Other.Guarded || Key.second == Conditions)) {
        Other.Uses.push_back(*Written);
        return;
      }
    Keys.emplace_back(Identity, Conditions);

    Stream Found{Source.quote(Load->IgnoreParens()),
                 Source.locate(accessSite(accessOf(Load)))};
    Found.Uses = {Written.value_or(Source.extent(Load->getSourceRange()))};
    Found.Size = sizeOf(Load->getType(), Source.Context);
    Variables Named = namedVariables(Load);
    for (const VarDecl *Local : From.Locals)
      Named.insert_range(namedVariables(Local->getInit()));
    if (From.Obstacle)
      Found.Unmovable = Source.reason(From.Obstacle->getBeginLoc(),
                                      "its address depends on '" +
                                          Source.quote(From.Obstacle) +
                                          "', which is not known ahead");
    else if (!Written ||
             (Load->getBeginLoc().isMacroID() &&
              Source.Sources.isMacroArgExpansion(Load->getBeginLoc())))
      Found.Unmovable =
          Source.reason(Load->getBeginLoc(), "it is written inside a macro");
    else if (namesClash(Named))
      Found.Unmovable =
          Source.reason(Load->getBeginLoc(),
                        "the body declares a name that its address uses");
    else
      Found.Unmovable = checkType(Load);
    Found.Unfetchable = Found.Unmovable;
    if (!Found.Unmovable)
      describe(Load, Conditions, std::move(From), Named, Found);
    Shape.Streams.push_back(std::move(Found));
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
                Needs From, Variables Named, Stream &Found) {
    auto Because = [&](StringRef Text) {
      return Source.reason(Load->getBeginLoc(), Text);
    };
    Found.Gather = !From.Inputs.empty();
    std::optional<std::string> Ahead =
        spellAhead(Context, Load, Found.Uses.front(), Shape, From.MayFault);
    Found.AddressAhead = Ahead.value_or("");
    if (!Ahead)
      Found.Unfetchable =
          Because("its address cannot be spelled for a later iteration");
    else if (From.MayFault &&
             (Conditions != Guard() || findJump(Context.Counted.Body) ||
              !From.Walkers.empty()))
      Found.Unfetchable = Because("its address needs a load or a division that "
                                  "a later iteration may not make");

    Found.Unmovable = Conditions
                          ? spellGuard(*Conditions, Found, From, Named)
                          : Because("whether it is loaded is not known ahead");
    for (const VarDecl *Local : From.Locals)
      Named.insert_range(namedVariables(Local->getInit()));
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
    Found.Variable = nameValue(Context, Load, Shape);
    Found.Inputs = From.Inputs;
    for (const VarDecl *Local : From.Locals)
      Found.Locals.insert(indexOfLocal(Local));
    for (const VarDecl *Walking : From.Walkers)
      Found.Walkers.insert(indexOfWalker(Walking));

    constexpr int64_t LineBytes = 128;
    Polynomial Address = Context.Shapes.ofAddress(Load);
    Found.Broadcast = !Address.mentions("threadIdx.x");
    Found.Contiguous =
        !Found.Guarded && From.Walkers.empty() && Found.Size <= 8 &&
        llvm::isPowerOf2_64(Found.Size) &&
        Source.Context.getTypeAlignInChars(Load->getType()).getQuantity() ==
            Found.Size &&
        Context.Shapes.advancesBy(Address, Found.Size);
    auto Offset = Address.Terms.find({});
    if (Offset != Address.Terms.end() && (Offset->second /= LineBytes) == 0)
      Address.Terms.erase(Offset);
    Found.Line = std::move(Address);
  }

  const LoopContext &Context;
  const SourceText &Source;
  const LoopValues &Values;
  Loop &Shape;
  std::vector<std::pair<llvm::FoldingSetNodeID, std::optional<Guard>>> Keys;
  std::vector<const VarDecl *> Locals, Walkers;
  /// What the load function would name, for the streams so far.
  Variables Hoisted;
};

} // namespace

void findStreams(const LoopContext &Context, Loop &Shape) {
  StreamFinder(Context, Shape).run();
}

} // namespace cuahead
