#include "Analysis/Extents.h"
#include "Analysis/Access.h"
#include "Analysis/Callees.h"
#include "Analysis/Use.h"

using namespace clang;

namespace cuahead {
namespace {

/// 0 <= Index < Limit
struct Bound {
  Polynomial Index, Limit;
};

class BoundSearch {
public:
  explicit BoundSearch(const Body &Code) : Code(Code) {}

  std::optional<Polynomial> valueOf(const Expr *Value) const {
    Formula Found = Indices(Code, nullptr).valueOf(Value);
    return Found.Holds == Certainty::Fixed && Found.ExactBits >= 32
               ? std::optional(Found.Value)
               : std::nullopt;
  }

  /// Those that hold where the node runs.
  std::vector<Bound> around(const Stmt *Node) && {
    for (const Stmt *Parent; (Parent = Code.parent(Node)); Node = Parent) {
      if (const auto *If = dyn_cast<IfStmt>(Parent);
          If && If->getCond() && bare(If->getThen()) == Node)
        noteAll(If->getCond(), BO_LAnd, BO_LT, BO_GT);
      else if (isa<CompoundStmt>(Parent))
        noteExitsBefore(Node, Parent);
      else if (loopBody(Parent) && bare(loopBody(Parent)) == Node)
        noteLoop(Parent);
    }
    return std::move(Found);
  }

private:
  /// A sum of products of thread indices and sizes.
  static bool isNatural(const std::optional<Polynomial> &Value) {
    return Value && !Value->hasFactor([](const Factor &Each) {
      return !llvm::is_contained(
          {Factor::Kind::ThreadIndex, Factor::Kind::BlockIndex,
           Factor::Kind::BlockSize, Factor::Kind::GridSize},
          Each.Is);
    }) && llvm::all_of(llvm::make_second_range(Value->Terms), [](int64_t Each) {
             return Each > 0;
           });
  }

  /// `Rising` is the test with the index on its left.
  void noteAll(const Expr *Condition, BinaryOperatorKind Chain,
               BinaryOperatorKind Rising, BinaryOperatorKind Falling) {
    for (const Expr *Each : operandsOf(Condition, Chain)) {
      const auto *Test = dyn_cast<BinaryOperator>(Each->IgnoreParenImpCasts());
      if (!Test ||
          (Test->getOpcode() != Rising && Test->getOpcode() != Falling) ||
          !Test->getLHS()->getType()->isIntegerType())
        continue;
      std::optional<Polynomial> Index = valueOf(Test->getLHS()),
                                Limit = valueOf(Test->getRHS());
      if (Test->getOpcode() == Falling)
        std::swap(Index, Limit);
      if (isNatural(Index) && Limit)
        Found.push_back({*Index, *Limit});
    }
  }

  void noteExitsBefore(const Stmt *Node, const Stmt *Block) {
    for (const Stmt *Earlier : Block->children()) {
      if (bare(Earlier) == Node)
        return;
      if (const auto *If = dyn_cast<IfStmt>(Earlier); If && If->getCond())
        if (auto Then = statementsOf(If->getThen());
            Then.size() == 1 && isa<ReturnStmt>(Then.front()))
          noteAll(If->getCond(), BO_LOr, BO_GE, BO_LE);
    }
  }

  void noteLoop(const Stmt *Loop) {
    std::optional<CountedLoop> Counted =
        isa<ForStmt>(Loop) ? asCountedLoop(Loop, Code) : std::nullopt;
    if (!Counted || Counted->Test != BO_LT || !Counted->Bound ||
        Counted->Counter.Down || !Counted->Counter.InHeader ||
        !Counted->first() ||
        !Counted->Counter.Variable->getType()->isIntegerType() ||
        !isNatural(valueOf(Counted->first())) ||
        (Counted->Counter.Amount &&
         !isNatural(valueOf(Counted->Counter.Amount))))
      return;
    const auto *Counter =
        findFirst<DeclRefExpr>(Counted->Body, [&](const DeclRefExpr *Named) {
          return Named->getDecl() == Counted->Counter.Variable;
        });
    std::optional<Polynomial> Index = Counter ? valueOf(Counter) : std::nullopt,
                              Limit = valueOf(Counted->Bound);
    if (Index && Limit && !Index->hasFactor([](const Factor &Each) {
          return Each.Is != Factor::Kind::Counter;
        }))
      Found.push_back({*Index, *Limit});
  }

  const Body &Code;
  std::vector<Bound> Found;
};

bool isOfParameters(const Polynomial &Value) {
  return !Value.hasFactor(
      [](const Factor &Each) { return Each.Is != Factor::Kind::Parameter; });
}

/// Whether nothing but this element is reached through it.
bool isAccessedInPlace(const Expr *Element, const Body &Code) {
  const Expr *Whole = Code.outermostPart(Element);
  const Stmt *Parent = Code.parent(Whole);
  if (isRead(Whole, Code) ||
      (assignedBy(Parent) && assignedBy(Parent)->IgnoreParens() == Whole &&
       Code.isDiscarded(Parent)))
    return true;
  const auto *Address = dyn_cast_or_null<UnaryOperator>(Parent);
  const Stmt *User = Address && Address->getOpcode() == UO_AddrOf
                         ? Code.parent(Address)
                         : nullptr;
  while (isa_and_nonnull<ImplicitCastExpr>(User))
    User = Code.parent(User);
  const auto *Call = dyn_cast_or_null<CallExpr>(User);
  std::optional<ApiModel> Model =
      Call && Call->getDirectCallee()
          ? modelOf(*Call->getDirectCallee(), Code.Source)
          : std::nullopt;
  return Model &&
         (Model->Effect == Behaviour::Atomic ||
          Model->Effect == Behaviour::Read) &&
         Call->getArg(0)->IgnoreParenImpCasts() == Address;
}

} // namespace

std::optional<std::set<Extent>> extentsOf(const ParmVarDecl &Pointer,
                                          const Body &Kernel) {
  const Stmt *Whole = Kernel.Function.getBody();
  Span Text = Kernel.Source.extent(Kernel.Function.getSourceRange());
  auto IsConditional = [&](const Stmt *Node) {
    return Node->getBeginLoc().isValid() &&
           Kernel.Source.Inactive.isConditional(
               Kernel.Source.locate(Node->getBeginLoc()), Text.Begin);
  };
  // A jump may lead past a guard, and so may another build.
  if (!Kernel.neverChanges(&Pointer) || findFirst<LabelStmt>(Whole) ||
      findFirst<SwitchStmt>(Whole) || findFirst(Whole, IsConditional) ||
      Kernel.findUnsettled() || Kernel.Source.mayDiffer(Text) ||
      !Kernel.uncompiledIn(Whole).empty())
    return std::nullopt;
  std::set<Extent> Found;
  for (const Expr *Named : Kernel.references(&Pointer)) {
    const Stmt *Value = Kernel.parent(Named);
    const auto *Element =
        isa_and_nonnull<ImplicitCastExpr>(Value)
            ? dyn_cast_or_null<ArraySubscriptExpr>(Kernel.parent(Value))
            : nullptr;
    if (!Element || Kernel.inLambda(Element) ||
        !isAccessedInPlace(Element, Kernel))
      return std::nullopt;
    std::optional<Polynomial> Index =
        BoundSearch(Kernel).valueOf(Element->getIdx());
    if (!Index)
      return std::nullopt;
    std::vector<Bound> Bounds = BoundSearch(Kernel).around(Element);
    auto Fitting = llvm::find_if(Bounds, [&](const Bound &Each) {
      return isOfParameters(*Index - Each.Index) && isOfParameters(Each.Limit);
    });
    if (Fitting == Bounds.end())
      return std::nullopt;
    Found.insert({*Index - Fitting->Index, Fitting->Limit});
  }
  return Found;
}

} // namespace cuahead
