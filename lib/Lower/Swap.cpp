// `T *kept = a; a = b; b = kept;`, which leaves two pointers as far apart as
// they were.
#include "Analysis/Sameness.h"
#include "Lower/Lowering.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuahead {

/// Whether the swap cannot change which object it names.
static bool staysPut(const Expr *Object, QualType Swapped,
                     const ASTContext &Context) {
  return !Object->HasSideEffects(Context) && !findFirst<CallExpr>(Object) &&
         !findFirst<CastExpr>(Object, [&](const CastExpr *Read) {
           return Read->getCastKind() == CK_LValueToRValue &&
                  Context.hasSameUnqualifiedType(Read->getType(), Swapped);
         });
}

bool Lowering::lowerSwap(ArrayRef<const Stmt *> Statements) {
  if (FromDevice || Statements.size() < 3 || !Fragments.empty() ||
      !Marks.empty())
    return false;
  Write Made[3];
  for (auto [Each, Node] : llvm::zip(Made, Statements)) {
    auto Writes = writesOf(Node);
    const auto *Assignment = dyn_cast<BinaryOperator>(Node);
    if (Writes.size() != 1 || !Writes.front().Source ||
        !(Assignment ? Assignment->getOpcode() == BO_Assign
                     : isa<DeclStmt>(Node) && Node == Statements.front()))
      return false;
    Each = Writes.front();
  }
  const VarDecl *Kept = Made[0].Variable;
  const Expr *First = Made[1].Target, *Second = Made[2].Target;
  if (!Kept || !Kept->hasLocalStorage() || !Kept->getType()->isPointerType() ||
      isAddressTaken(Kept) || namedVariable(Made[2].Source) != Kept)
    return false;
  for (const Expr *Object : {First, Second})
    if (!Object->getType()->isPointerType() ||
        namedVariables(Object).contains(Kept) ||
        !staysPut(Object, Object->getType(), Context))
      return false;
  SourceRange Whole(Statements[0]->getBeginLoc(), Statements[2]->getEndLoc());
  if (!areSame(Made[0].Source->IgnoreParenImpCasts(), First->IgnoreParens(),
               Source) ||
      !areSame(Made[1].Source->IgnoreParenImpCasts(), Second->IgnoreParens(),
               Source) ||
      (!Trusted && (Source.mayDiffer(Source.extent(Whole)) ||
                    Source.holdsDirective(Source.extent(Whole)) ||
                    isOptional(Statements[0]) || isOptional(Statements[1]))))
    return false;
  statement(Statements.front());
  llvm::SaveAndRestore Live(NextRegister);
  llvm::SaveAndRestore Place(Here, First->getBeginLoc());
  Register Left = evaluate(First);
  emit(Op::Swap, {Left, evaluate(Second)});
  return true;
}

} // namespace cuahead
