//   for (int i = t; i < n; i += s)     for (int i = t, pass = 1; ...; ...)
//     BODY                               a loop that goes on from `i`
// Each pass may stop early, but the last one must run the loop to its end.
#include "Analysis/Sameness.h"
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

const ForStmt *Comparison::passesIn(const Stmt *After) const {
  if (const auto *Block = dyn_cast<CompoundStmt>(After);
      Block && is_contained({1U, 2U}, Block->size()) &&
      New.isAdded(Block->getLBracLoc()))
    After = Block->body_back();
  if (const auto *Marked = dyn_cast<AttributedStmt>(After))
    After = Marked->getSubStmt();
  const auto *For = dyn_cast<ForStmt>(After);
  return OldFunction && For && New.isAdded(For->getForLoc()) &&
                 isa_and_nonnull<DeclStmt>(For->getInit()) &&
                 isa_and_nonnull<BinaryOperator>(For->getCond())
             ? For
             : nullptr;
}

/// `joined = 1; joined >= 0; --joined`
static bool countsDownToZero(const ForStmt &Passes, const VarDecl &Number,
                             const ASTContext &Context) {
  const auto *Test = cast<BinaryOperator>(Passes.getCond());
  std::optional<Advance> Step = advanceOf(Passes.getInc());
  return Number.hasInit() && constantValue(Number.getInit(), Context) == 1 &&
         Test->getOpcode() == BO_GE &&
         namedVariable(Test->getLHS()) == &Number &&
         constantValue(Test->getRHS(), Context) == 0 && Step &&
         Step->Variable == &Number && Step->constantStep(Context) == -1;
}

/// It may name only what the loop names, and call only the helpers and what the
/// loop calls.
bool Comparison::mayBeTested(const Stmt *Loop, const Expr *Added) {
  DenseSet<Identity> Named;
  for (const NamedDecl *Each : declarationsNamedIn(Loop))
    Named.insert(Old.identify(Each));
  return (!findFirst(Added, assignedBy) &&
          all_of(declarationsNamedIn(Added),
                 [&](const NamedDecl *Each) {
                   return SourceText::isHelper(*Each) ||
                          Named.contains(New.identify(Each));
                 })) ||
         differ(Loop, "would gain a test that names another declaration");
}

bool Comparison::sameLoopInPasses(const Stmt *Before, const Stmt *After) {
  auto Fail = [&] { return differ(Before, "would become another statement"); };
  const ForStmt &Passes = *passesIn(After);
  if (!isa<ForStmt, WhileStmt>(Before))
    return Fail();
  if (findExit(Before, oldCode()))
    return differ(Before, "would go on after it has ended");
  const Stmt *Init =
      isa<ForStmt>(Before) ? cast<ForStmt>(Before)->getInit() : nullptr;
  SmallVector<const Decl *, 2> Declared(
      cast<DeclStmt>(Passes.getInit())->decls());
  const auto *Block = dyn_cast<CompoundStmt>(After);
  const Stmt *Preamble =
      Block && Block->size() == 2 ? Block->body_front() : nullptr;
  if (Declared.size() == 2 ? Preamble || !Init || !declaredBy(Init) ||
                                 !sameVariable(*declaredBy(Init),
                                               *cast<VarDecl>(Declared.front()))
                           : Declared.size() != 1 || !sameBlock(Init, Preamble))
    return Fail();
  const auto &Number = *cast<VarDecl>(Declared.back());
  std::vector<const Stmt *> Inner = statementsOf(Passes.getBody());
  return countsDownToZero(Passes, Number, New.Context) && Inner.size() == 1
             ? sameJoinedLoop(Before, Inner.front(), Number)
             : Fail();
}

} // namespace cuahead
