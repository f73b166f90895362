// Finds the kernels in which thread i touches element i of each array, so that
// a thread can take neighbours with one access.
#include "Analysis/Control.h"
#include "Analysis/TypeQuery.h"
#include "Analysis/Uniformity.h"
#include "Rules/Coarsen/Read.h"
#include "Rules/Loops/Elements.h"
#include "Rules/Loops/Names.h"

using namespace clang;

namespace cuahead {
namespace {

bool isIndexOfBlockOrThread(const Stmt *Node) {
  const VarDecl *Variable =
      isa<DeclRefExpr>(Node) ? namedVariable(cast<Expr>(Node)) : nullptr;
  return Variable && llvm::is_contained({"threadIdx", "blockIdx", "gridDim"},
                                        Variable->getName());
}

class PackFinder {
public:
  explicit PackFinder(const RuleContext &Context)
      : Context(Context), Code(Context.Code), Source(Code.Source),
        Whole(Code.Function.getBody()) {}

  std::variant<Reason, PackPlan> run() {
    std::vector<const Stmt *> Statements = statementsOf(Whole);
    ArrayRef<const Stmt *> Rest = Statements;
    while (!Rest.empty() && isa<DeclStmt>(Rest.front()) &&
           touchesIn(Rest.front(), Code).empty())
      takeIndex(cast<DeclStmt>(Rest.consume_front()));
    if (!Index)
      return because(Whole, "it does not start by declaring an index "
                            "'blockIdx.x * blockDim.x + threadIdx.x'");
    if (const Stmt *Other = findFirst(Whole, [&](const Stmt *Node) {
          return isIndexOfBlockOrThread(Node) &&
                 !Code.encloses(Index->getInit(), Node);
        }))
      return because(Other,
                     "it uses '" + Source.quote(Other) + "' besides its index");
    takeGuard(Rest);
    if (const Stmt *Jump = findFirst(Whole, [&](const Stmt *Node) {
          return (isa<ReturnStmt>(Node) && Node != GuardsReturn) ||
                 loopBody(Node);
        }))
      return because(Jump, "it has a loop, or may return early");
    if (std::optional<Reason> Why = findHiddenWork(Whole, Code))
      return *Why;
    if (std::optional<Reason> Why = findArrays())
      return *Why;
    return Plan;
  }

private:
  Reason because(const Stmt *Node, const Twine &Text) const {
    return Source.reason(Node->getBeginLoc(), Text);
  }

  bool isThreadNumber(const Expr *Value) const {
    using enum Factor::Kind;
    std::set<std::vector<Factor::Kind>> Terms;
    Formula Sum = Indices(Code, nullptr).valueOf(Value);
    for (const auto &[Factors, Coefficient] : Sum.Value.Terms) {
      std::vector<Factor::Kind> Kinds;
      for (const Factor &Each : Factors)
        Kinds.push_back(Each.Axis == 0 && Coefficient == 1 ? Each.Is : Opaque);
      Terms.insert(Kinds);
    }
    return Terms == decltype(Terms){{ThreadIndex}, {BlockIndex, BlockSize}} &&
           Sum.Holds == Certainty::Fixed &&
           llvm::none_of(namedVariables(Value),
                         std::mem_fn(&VarDecl::hasLocalStorage));
  }

  /// With the blank line after it, if that would separate nothing.
  Span withSpareLine(Span Lines) const {
    StringRef File = Source.contents(Lines.File);
    StringRef Before = File.take_front(Lines.Begin),
              After = File.drop_front(Lines.End).ltrim(" \t\r");
    if (!Before.consume_back("\n") || !After.consume_front("\n"))
      return Lines;
    Before = Before.rtrim(" \t\r");
    if (Before.ends_with("{") || Before.ends_with("\n"))
      Lines.End = File.size() - After.size();
    return Lines;
  }

  void takeIndex(const DeclStmt *Group) {
    const auto *Variable = Group->isSingleDecl()
                               ? dyn_cast<VarDecl>(Group->getSingleDecl())
                               : nullptr;
    if (Index || !Variable || !Code.fixedValue(Variable) ||
        Variable->getInitStyle() != VarDecl::CInit ||
        isa<InitListExpr>(Variable->getInit()) ||
        !Variable->getType()->isIntegerType() ||
        sizeOf(Variable->getType(), Code.Context) < 4 ||
        Variable->getLocation().isMacroID() ||
        !isThreadNumber(Variable->getInit()))
      return;
    std::optional<Span> Statement = Source.statement(Group),
                        Value = Source.span(Variable->getInit());
    if (!Statement || !Value || Source.mayDiffer(*Value))
      return;
    Index = Variable;
    Plan.Index = Variable->getName();
    Plan.IndexValue = *Value;
    Plan.IndexStatement = withSpareLine(Source.withLines(*Statement));
    Span Declarator{Statement->File, Statement->Begin,
                    Source.extent(Variable->getLocation()).End};
    Plan.IndexDeclaration = Declarator;
    if (Variable->getType()->getContainedAutoType())
      Plan.IndexDeclaration =
          Variable->getType().getCanonicalType().getAsString() + " " +
          Plan.Index;
  }

  /// Whether the twin can work it out too, before any thread runs.
  bool isFixedBound(const Expr *Bound) const {
    // A name in it may mean something else there.
    if (declaresNonVariable(Whole) &&
        !isa_and_nonnull<ParmVarDecl>(namedVariable(Bound)))
      return false;
    return Bound->IgnoreImpCasts()->getType()->isIntegerType() &&
           Source.span(Bound) && !mayPromoteAsBitField(Bound) &&
           touchesIn(Bound, Code).empty() &&
           !Code.mayNameOtherVariable(Bound) &&
           !findFirst<Expr>(Bound, [&](const Expr *Part) {
             const auto *Named = dyn_cast<DeclRefExpr>(Part);
             if (!Named)
               return isa<CallExpr, StmtExpr, UnaryExprOrTypeTraitExpr>(Part) ||
                      accessedPointer(Part);
             const auto *Parameter = dyn_cast<ParmVarDecl>(Named->getDecl());
             return Parameter ? !Code.neverChanges(Parameter)
                              : Named->getDecl()->getParentFunctionOrMethod() !=
                                    nullptr;
           });
  }

  /// The `n` of `i < n` for `BO_LT`, and of `i >= n` for `BO_GE`.
  const Expr *boundIn(const IfStmt *If, BinaryOperatorKind Wanted) const {
    const auto *Test =
        If && If->getCond() && !If->getInit() && !If->getElse() &&
                !If->getConditionVariable()
            ? dyn_cast<BinaryOperator>(If->getCond()->IgnoreParens())
            : nullptr;
    if (!Test || !Test->isRelationalOp() || Test->getOperatorLoc().isMacroID())
      return nullptr;
    bool OnLeft = namedVariable(Test->getLHS()) == Index;
    const Expr *Bound = OnLeft ? Test->getRHS() : Test->getLHS();
    return (OnLeft || namedVariable(Test->getRHS()) == Index) &&
                   Test->getOpcode() ==
                       (OnLeft ? Wanted
                               : BinaryOperator::reverseComparisonOp(Wanted)) &&
                   isFixedBound(Bound)
               ? Bound
               : nullptr;
  }

  void takeGuard(ArrayRef<const Stmt *> Rest) {
    Guarded = Whole;
    const auto *If = Rest.empty() ? nullptr : dyn_cast<IfStmt>(Rest.front());
    if (const Expr *Bound = boundIn(If, BO_LT); Bound && Rest.size() == 1) {
      Guarded = If->getThen();
      Plan.Bound = Source.span(Bound);
    } else if (const Expr *Limit = boundIn(If, BO_GE)) {
      std::vector<const Stmt *> Branch = statementsOf(If->getThen());
      if (Branch.size() != 1 || !isa<ReturnStmt>(Branch.front()) ||
          cast<ReturnStmt>(Branch.front())->getRetValue())
        return;
      GuardsReturn = Branch.front();
      Plan.Bound = Source.span(Limit);
    }
  }

  const ParmVarDecl *arrayOf(const Touch &Made) const {
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Made.Element);
    return Element && namedVariable(Element->getRHS()) == Index &&
                   !Element->getExprLoc().isMacroID() &&
                   !Element->getRHS()->getExprLoc().isMacroID()
               ? dyn_cast_or_null<ParmVarDecl>(namedVariable(Element->getLHS()))
               : nullptr;
  }

  unsigned beginOf(const Stmt *Node) const {
    return Source.extent(Node->getSourceRange()).Begin;
  }

  std::optional<Reason> findArrays() {
    llvm::MapVector<const ParmVarDecl *, std::vector<Touch>> Groups;
    std::vector<Touch> Touches = touchesIn(Whole, Code);
    unsigned FirstStoreEnd = UINT_MAX;
    for (const Touch &Each : Touches)
      if (Each.Assignment)
        FirstStoreEnd =
            std::min(FirstStoreEnd,
                     Source.extent(Each.Assignment->getSourceRange()).End);
    for (const Touch &Each : Touches)
      if (const ParmVarDecl *Array = arrayOf(Each))
        Groups[Array].push_back(Each);
      else if (Each.Assignment || coordinatesOf(Each.Part, Code) != 0)
        return because(
            Each.Part,
            "'" + Source.quote(Each.Part) +
                "' is not plainly the index's element of a parameter");
      else if (beginOf(Each.Part) >= FirstStoreEnd)
        return because(Each.Part, "'" + Source.quote(Each.Part) +
                                      "' may read what the thread has stored");
    if (Groups.empty())
      return because(Whole, "it touches no array");

    std::vector<OwnElements> Early, Written, Late;
    for (const auto &[Parameter, Group] : Groups) {
      OwnElements Array;
      if (std::optional<Reason> Why = describe(*Parameter, Group, Array))
        return Reason{Why->Where, "'" + Source.quote(Group.front().Part) +
                                      "' cannot be packed: " + Why->Text};
      (Array.Writes                                  ? Written
       : beginOf(Group.back().Part) >= FirstStoreEnd ? Late
                                                     : Early)
          .push_back(Array);
    }
    llvm::append_range(Plan.Arrays,
                       llvm::concat<OwnElements>(Early, Written, Late));
    return std::nullopt;
  }

  std::optional<Reason> describe(const ParmVarDecl &Parameter,
                                 ArrayRef<Touch> Group,
                                 OwnElements &Array) const {
    const Expr *First = Group.front().Element;
    if (std::optional<Reason> Why = checkType(First, Code))
      return Why;
    if (Code.references(&Parameter).size() != Group.size() ||
        !Code.uncompiledMentionsOf(&Parameter).empty() ||
        Code.mayBeIterator(First) || First->getType()->isArrayType() ||
        findTypeQuery(Parameter, Source))
      return because(First, "its pointer has other uses");
    Expressions Assignments;
    for (const Touch &Each : Group) {
      // Another thread may own the other members.
      if (Each.Assignment && Each.Part != Each.Element)
        return because(Each.Part, "only a part of it is stored");
      if (Each.Assignment)
        Assignments.push_back(Each.Assignment);
      Array.Reads |= Each.Loads;
      Array.Uses.push_back(Source.extent(Each.Element->getSourceRange()));
    }
    Array.Writes = !Assignments.empty();
    if (Array.Writes ? !makesOneOf(Guarded, Assignments)
                     : llvm::none_of(Group, [&](const Touch &Each) {
                         return runsWith(Guarded, Each.Part, Code);
                       }))
      return because(First, "not every thread touches it");
    std::optional<Span> Declaration = Source.span(Parameter.getSourceRange());
    Array.ElementType = spellType(Source, First);
    if (!Declaration || Array.ElementType == "auto" ||
        Parameter.hasDefaultArg() || Parameter.isParameterPack())
      return because(First, "its type has no plain name");
    Array.Declaration = *Declaration;
    Array.Parameter = Parameter.getName();
    Array.View = Context.unusedName(Array.Parameter + "_pack");
    if (Parameter.getType()->getPointeeType().isConstQualified() ||
        !Array.Writes)
      Array.ElementType.insert(0, "const ");
    return std::nullopt;
  }

  const RuleContext &Context;
  const Body &Code;
  const SourceText &Source;
  const Stmt *const Whole;
  const VarDecl *Index = nullptr;
  /// What runs for every index below the bound, and what ends the others.
  const Stmt *Guarded = nullptr, *GuardsReturn = nullptr;
  PackPlan Plan;
};

} // namespace

std::variant<Reason, PackPlan> planPacks(const RuleContext &Context) {
  return PackFinder(Context).run();
}

} // namespace cuahead
