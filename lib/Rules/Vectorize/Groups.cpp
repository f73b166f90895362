#include "Rules/Vectorize/Groups.h"
#include "Analysis/Constants.h"
#include "Analysis/Control.h"
#include "Analysis/Sameness.h"

using namespace clang;

namespace cuahead {
namespace {

constexpr int64_t MostElements = 16;

/// `for (int k = 0; k < 4; ++k)`
std::optional<CountedLoop> asCarrier(const Stmt *Node, const Body &Code) {
  if (const auto *Marked = dyn_cast<AttributedStmt>(Node))
    Node = Marked->getSubStmt();
  std::optional<CountedLoop> Loop = asCountedLoop(Node, Code);
  if (!Loop || Loop->Test != BO_LT || !Loop->first() || Loop->Counter.Amount ||
      !Loop->Counter.InHeader || Code.fixedConstant(Loop->first()) != 0 ||
      !Loop->Bound->isIntegerConstantExpr(Code.Context) ||
      !holdsEverywhere(
          certaintyOf(Loop->Bound, Code.Source) |
              certaintyOfType(assignedBy(Loop->Counter.Update), Code.Source),
          Code.InstancesKnown))
    return std::nullopt;
  return Loop;
}

std::optional<Neighbour> asNeighbour(const Touch &Made, const Stmt *Statement,
                                     const std::optional<CountedLoop> &Carrier,
                                     const Body &Code) {
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Made.Part);
  if (!Element || Made.Part != Made.Element ||
      Element->getBase() != Element->getLHS())
    return std::nullopt;
  auto IsOffset = [&](const Expr *Term) {
    return (isa<IntegerLiteral>(Term) && Term->getBeginLoc().isFileID()) ||
           (Carrier && Code.encloses(Carrier->Body, Element) &&
            namedVariable(Term) == Carrier->Counter.Variable);
  };
  const Expr *Index = Element->getIdx()->IgnoreParenImpCasts();
  Neighbour Found{Made, Element->getBase(), Index, nullptr, {}, Statement};
  if (IsOffset(Index))
    std::swap(Found.First, Found.Offset);
  else if (const auto *Sum = dyn_cast<BinaryOperator>(Index);
           Sum && Sum->getOpcode() == BO_Add &&
           Sum->getOperatorLoc().isFileID())
    for (auto [Term, Rest] : {std::pair(Sum->getLHS(), Sum->getRHS()),
                              {Sum->getRHS(), Sum->getLHS()}})
      // The helper adds in the type of the first index.
      if (IsOffset(Term->IgnoreImpCasts()) &&
          Code.Context.hasSameUnqualifiedType(Rest->IgnoreImpCasts()->getType(),
                                              Sum->getType())) {
        Found.First = Rest->IgnoreParenImpCasts();
        Found.Offset = Term->IgnoreImpCasts();
      }
  if (Found.Offset && !isa<IntegerLiteral>(Found.Offset))
    Found.Carrier = Carrier;
  Found.Certain =
      runsWith(Found.Carrier ? Carrier->Body : Statement, Element, Code);
  return Found;
}

/// From the first to past the last.
std::pair<int64_t, int64_t> offsetsOf(const Neighbour &Each, const Body &Code) {
  auto ValueOf = [&](const Expr *Number) {
    return std::clamp<int64_t>(constantValue(Number, Code.Context).value_or(0),
                               0, MostElements + 1);
  };
  if (Each.Carrier)
    return {0, ValueOf(Each.Carrier->Bound)};
  int64_t Own = Each.Offset ? ValueOf(Each.Offset) : 0;
  return {Own, Own + 1};
}

/// Sets the group's length, if no element short of it can be left out.
bool isWhole(Neighbourhood &Group, const Body &Code) {
  bool Stores = llvm::any_of(Group.Members, [](const Neighbour &Each) {
    return Each.Made.Assignment;
  });
  std::set<int64_t> Covered;
  for (const Neighbour &Each : Group.Members) {
    auto [Low, High] = offsetsOf(Each, Code);
    if (High > Group.Elements) {
      Group.Elements = High;
      Group.Bound = Each.Carrier ? Each.Carrier->Bound : nullptr;
    }
    for (; Low < High && Each.Certain && (Each.Made.Assignment || !Stores);
         ++Low)
      Covered.insert(Low);
  }
  return Group.Elements > 1 && Group.Elements <= MostElements &&
         Group.Elements % 2 == 0 && std::ssize(Covered) == Group.Elements;
}

/// A guess: what differs between threads or iterations moves by whole `Width`s.
bool movesBy(const Polynomial &Bytes, int64_t Width, const Stmt *At,
             const Body &Code) {
  return llvm::all_of(Bytes.Terms, [&](const auto &Term) {
    const auto &[Factors, Coefficient] = Term;
    if (Coefficient % Width == 0 || Factors.empty())
      return Coefficient % Width == 0;
    if (Factors.size() > 1 || Factors.front().Is != Factor::Kind::Counter)
      return Factors.size() > 1 || !Factors.front().AcrossWarp;
    for (auto Loop = countedLoopAround(At, Code); Loop;
         Loop = countedLoopAround(Loop->Node, Code))
      if (static_cast<uint64_t>(Loop->Counter.Update->getID(Code.Context)) ==
          Factors.front().Identity) {
        Indices Formulas(Code, nullptr);
        Polynomial Scale = Polynomial::constant(Coefficient),
                   Step = Formulas.stepOf(*Loop) * Scale;
        return Loop->Counter.Start &&
               llvm::all_of(llvm::make_second_range(Step.Terms),
                            [&](int64_t Each) { return Each % Width == 0; }) &&
               movesBy(Formulas.valueOf(Loop->Counter.Start).Value * Scale,
                       Width, Loop->Node, Code);
      }
    return false;
  });
}

bool isLikelyAligned(const Neighbourhood &Group, const Body &Code) {
  const Neighbour &Any = Group.Members.front();
  Indices Formulas(Code, nullptr);
  Access Made = Formulas.describe(Any.Made.Part);
  Polynomial Start = Made.Offset.Value;
  if (Any.Offset)
    Start = Start - Formulas.valueOf(Any.Offset).Value *
                        Polynomial::constant(Made.Size);
  int64_t Width =
      std::min<int64_t>((Group.Elements & -Group.Elements) * Made.Size, 16);
  return Width > 0 && Start.hasFactor(std::mem_fn(&Factor::AcrossWarp)) &&
         movesBy(Start, Width, Any.Statement, Code);
}

bool areTogether(const Neighbour &One, const Neighbour &Other,
                 const Body &Code) {
  return areSame(One.Array, Other.Array, Code.Source) &&
         (One.First && Other.First
              ? areSame(One.First, Other.First, Code.Source)
              : One.First == Other.First);
}

void addGroups(const Stmt *Block, const Body &Code,
               std::vector<Neighbourhood> &Found) {
  constexpr size_t MostGroups = 64;
  std::vector<Neighbourhood> Groups;
  for (const Stmt *Statement : statementsOf(Block)) {
    std::optional<CountedLoop> Carrier = asCarrier(Statement, Code);
    for (const Touch &Made : touchesIn(Statement, Code)) {
      std::optional<Neighbour> Each =
          asNeighbour(Made, Statement, Carrier, Code);
      if (!Each)
        continue;
      auto Own = llvm::find_if(Groups, [&](const Neighbourhood &Group) {
        return areTogether(Group.Members.front(), *Each, Code);
      });
      if (Own != Groups.end())
        Own->Members.push_back(*Each);
      else if (Each->Certain && Groups.size() < MostGroups)
        Groups.push_back({Block, {*Each}});
    }
  }
  for (Neighbourhood &Group : Groups) {
    // A group of a block around this one may have them already.
    bool Taken = llvm::any_of(Found, [&](const Neighbourhood &Outer) {
      return Code.encloses(Outer.Block, Block) &&
             areTogether(Outer.Members.front(), Group.Members.front(), Code);
    });
    if (!Taken && isWhole(Group, Code) && isLikelyAligned(Group, Code))
      Found.push_back(std::move(Group));
  }
}

void search(const Stmt *Block, const Body &Code,
            std::vector<Neighbourhood> &Found) {
  if (!Block)
    return;
  addGroups(Block, Code, Found);
  for (const Stmt *Each : statementsOf(Block))
    if (const auto *If = dyn_cast<IfStmt>(Each)) {
      // The author has tested the alignment, and these may be the fallback.
      if (findFirst<CastExpr>(If->getCond(), [](const CastExpr *Cast) {
            return Cast->getCastKind() == CK_PointerToIntegral;
          }))
        continue;
      search(If->getThen(), Code, Found);
      search(If->getElse(), Code, Found);
    } else if (isa<CompoundStmt>(Each)) {
      search(Each, Code, Found);
    }
}

} // namespace

std::vector<Neighbourhood> findNeighbours(const Stmt *Root, const Body &Code) {
  std::vector<Neighbourhood> Found;
  search(Root, Code, Found);
  return Found;
}

} // namespace cuahead
