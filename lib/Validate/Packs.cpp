//   for (int i = t; i < n; i += s)     auto a_pack = cuahead::reads(a, at);
//     sum += a[at + i];                for (auto pass : packs(range, a_pack))
//                                        for (auto pack : pass) {
//                                          pack.load();
//                                          for (int i : pack)
//                                            sum += a_pack[at + i];
//                                        }
// That another thread could run an iteration is the rule's own argument.
#include "Analysis/Access.h"
#include "Analysis/Use.h"
#include "Validate/Comparison.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

const CallExpr *Comparison::viewDeclaredBy(const VarDecl *After) const {
  const Expr *Value = initialValueOf(After);
  if (Value && addedCallee(Value) == "unaligned")
    Value =
        essenceOf(cast<CXXMemberCallExpr>(Value)->getImplicitObjectArgument());
  return Value && is_contained({"reads", "reads_cached", "writes", "updates"},
                               addedCallee(Value))
             ? cast<CallExpr>(Value)
             : nullptr;
}

const CXXForRangeStmt *Comparison::packedLoop(const Stmt *After) const {
  // New braces hold the views, and then the loop.
  if (const auto *Block = dyn_cast<CompoundStmt>(After);
      Block && Block->size() > 1 && New.isAdded(Block->getLBracLoc())) {
    if (!all_of(drop_end(Block->body()), [&](const Stmt *Each) {
          return viewDeclaredBy(declaredBy(Each));
        }))
      return nullptr;
    After = Block->body_back();
    if (const auto *Marked = dyn_cast<AttributedStmt>(After))
      After = Marked->getSubStmt();
  }
  const auto *Passes = dyn_cast<CXXForRangeStmt>(After);
  return Passes && addedCallee(essenceOf(Passes->getRangeInit()))
                       .ends_with("_packs")
             ? Passes
             : nullptr;
}

bool Comparison::samePackedLoop(const Stmt *Before,
                                const CXXForRangeStmt &Passes) {
  auto Fail = [&] { return differ(Before, "would become another statement"); };
  auto Over = [&](const Stmt *Node, const CXXForRangeStmt &Around) {
    const auto *Inner = dyn_cast<CXXForRangeStmt>(Node);
    return Inner && namedVariable(Inner->getRangeInit()) ==
                        Around.getLoopVariable()
               ? Inner
               : nullptr;
  };
  std::optional<CountedLoop> Counted = asCountedLoop(Before, oldCode());
  const CXXForRangeStmt *Packs = Over(Passes.getBody(), Passes);
  if (!Counted || !Packs || Packed || !Counted->Walkers.empty() ||
      !Counted->Counter.InHeader || !isa_and_nonnull<DeclStmt>(Counted->Init))
    return Fail();
  if (findExit(Before, oldCode()))
    return differ(Before, "would load for iterations that it may not reach");
  const auto *Call = cast<CallExpr>(essenceOf(Passes.getRangeInit()));
  const CallExpr *Start = sameRange(*Counted, Call->getArg(0));
  if (!Start || !sameStart(*Counted, nullptr, *Start))
    return false;

  bool Loads = false, Stores = false;
  for (const Expr *Argument : drop_begin(Call->arguments())) {
    const CallExpr *View = viewDeclaredBy(namedVariable(Argument));
    if (!View)
      return Fail();
    Views[namedVariable(Argument)] = View;
    Loads |= addedCallee(View) != "writes";
    Stores |= !addedCallee(View).starts_with("reads");
  }
  std::vector<const Stmt *> Turn = listOf(Packs->getBody(), New);
  const CXXForRangeStmt *Lanes =
      Turn.size() == 1U + Loads + Stores ? Over(Turn[Loads], *Packs) : nullptr;
  if (!Lanes || (Loads && addedCallee(bare(Turn.front())) != "load") ||
      (Stores && addedCallee(bare(Turn.back())) != "store") ||
      !sameType(assignedBy(Counted->Counter.Update),
                Lanes->getLoopVariable()->getType()))
    return Fail();
  Counters[Lanes->getLoopVariable()] = Counted->Counter.Variable;
  Packed = Counted;
  bool Same = sameBlock(Counted->Body, Lanes->getBody());
  Packed.reset();
  Views.clear();
  return Same;
}

/// Whether the index is the counter plus the view's terms.
bool Comparison::hasOffsetOf(const Expr *Index, const CallExpr &View) {
  LoopValues Values(oldCode(), Packed->Node, Packed->Counter.Variable);
  Indices Formulas(oldCode(), &Values);
  Polynomial Rest = Formulas.valueOf(Index).Value;
  for (const Expr *Term : drop_begin(View.arguments())) {
    Term = essenceOf(Term);
    const auto *Minus = dyn_cast<UnaryOperator>(Term);
    bool Negated = addedCallee(Term) == "minus" ||
                   (Minus && New.isAdded(Minus->getOperatorLoc()));
    if (Negated)
      Term = essenceOf(Minus ? Minus->getSubExpr()
                             : cast<CallExpr>(Term)->getArg(0));
    const Expr *Original = originalIn(Packed->Body, Term);
    if (!Original || !sameValue(Original, Term) ||
        !Values.ofValue(Original).invariant())
      return false;
    Polynomial Own = Formulas.valueOf(Original).Value;
    Rest = Negated ? Rest + Own : Rest - Own;
  }
  if (Rest.Terms.size() != 1)
    return false;
  const auto &[Factors, Coefficient] = *Rest.Terms.begin();
  return Coefficient == 1 && Factors.size() == 1 &&
         Factors.front().Is == Factor::Kind::Counter &&
         Factors.front().Identity ==
             static_cast<uint64_t>(Packed->Counter.Update->getID(Old.Context));
}

std::optional<bool> Comparison::sameViewElement(const Expr *Before,
                                                const Expr *After) {
  const auto *Element = dyn_cast<CXXOperatorCallExpr>(After);
  const CallExpr *View = Element && Element->getOperator() == OO_Subscript
                             ? Views.lookup(namedVariable(Element->getArg(0)))
                             : nullptr;
  if (!View)
    return std::nullopt;
  const Expr *Pointer = pointerLoadedBy(Before, Old.Source),
             *Object = objectLoadedBy(Before, Old.Source);
  if ((Pointer != nullptr) != (addedCallee(View) == "reads_cached") ||
      (addedCallee(View) == "reads" && !mayBeCopied(Before)))
    return differ(Before, "would be accessed in another way");
  const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Object);
  if (!Pointer)
    Pointer = accessedPointer(Object);
  PointerStep Sum = Subscript
                        ? PointerStep{PointerStep::Sum, nullptr,
                                      Subscript->getBase(), Subscript->getIdx()}
                    : Pointer ? stepBack(Pointer)
                              : PointerStep();
  return (Sum.Is == PointerStep::Sum && !Sum.Subtracted &&
          sameValue(Sum.From, View->getArg(0)) &&
          sameValue(Sum.Offset, Element->getArg(1)) &&
          sameType(Before, After->getType()) &&
          hasOffsetOf(Sum.Offset, *View)) ||
         differ(Before, "would be another element");
}

} // namespace cuahead
