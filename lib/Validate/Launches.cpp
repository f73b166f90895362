// A launch that now chooses between its kernel and that one's twin. Each part
// of it must still be evaluated once.
#include "Analysis/Coarsened.h"
#include "Validate/Comparison.h"

using namespace clang;
using namespace llvm;

namespace cuahead {

const IfStmt *Comparison::choiceOfLaunch(const Stmt *After) const {
  std::vector<const Stmt *> Inner = statementsOf(After);
  const auto *If = Inner.size() == 1 && New.isAdded(After->getBeginLoc())
                       ? dyn_cast<IfStmt>(Inner.front())
                       : nullptr;
  return If && If->getConditionVariable() && If->getElse() &&
                 isa<CUDAKernelCallExpr>(bare(If->getElse()))
             ? If
             : nullptr;
}

bool Comparison::sameLaunches(const Stmt *Before, const IfStmt &After) {
  const auto *Was = dyn_cast<CUDAKernelCallExpr>(bare(Before)),
             *Coarse = dyn_cast<CUDAKernelCallExpr>(bare(After.getThen())),
             *Plain = cast<CUDAKernelCallExpr>(bare(After.getElse()));
  const VarDecl *Sizes = After.getConditionVariable();
  const auto *Made = dyn_cast<CXXTemporaryObjectExpr>(initialValueOf(Sizes));
  if (!Was || !Coarse || !Made || Made->getNumArgs() != 2 ||
      !SourceText::isHelper(*Made->getConstructor()) ||
      Plain->getNumArgs() != Was->getNumArgs() ||
      Coarse->getNumArgs() != Was->getNumArgs() + 1 ||
      namedVariable(essenceOf(Coarse->getArg(0))) != Sizes)
    return differ(Before, "would become another statement");
  if (!Coarse->getDirectCallee() || !Plain->getDirectCallee() ||
      !isTwinOf(*Coarse->getDirectCallee(), *Plain->getDirectCallee()))
    return differ(Before, "would launch another kernel");

  auto IsMember = [&](const Expr *Value, StringRef Identifier) {
    Value = essenceOf(Value);
    const auto *Call = dyn_cast<CXXMemberCallExpr>(Value);
    const auto *Member = dyn_cast<MemberExpr>(Call ? Call->getCallee() : Value);
    return Member && namedVariable(Member->getBase()) == Sizes &&
           Member->getMemberDecl()->getName() == Identifier;
  };
  ArrayRef<const Expr *> Configured = configurationOf(*Was);
  for (auto [Launch, Grid] :
       {std::pair(Coarse, "fewer"), std::pair(Plain, "grid")}) {
    ArrayRef<const Expr *> Now = configurationOf(*Launch);
    if (!IsMember(Now[0], Grid) || !IsMember(Now[1], "block"))
      return differ(Before, "would launch other threads");
    for (auto [First, Second] : drop_begin(zip(Configured, Now), 2))
      if (!sameValue(First, Second))
        return false;
    for (auto [First, Second] :
         zip(Was->arguments(),
             drop_begin(Launch->arguments(), Launch == Coarse)))
      if (!sameValue(First, Second))
        return false;
  }
  return sameValue(Was->getCallee(), Plain->getCallee()) &&
         sameValue(Configured[0], Made->getArg(0)) &&
         sameValue(Configured[1], Made->getArg(1));
}

} // namespace cuahead
