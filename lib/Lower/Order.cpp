// Operands whose order is unspecified. Clang goes from left to right, and GCC
// often from right to left.
#include "Lower/Lowering.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuahead {

using llvm::SaveAndRestore;

/// Whether the node may change which buffer some pointer points to.
static bool mayRedirect(const Expr *Node, ModuleBuilder &Builder) {
  if (assignedBy(Node))
    return !Node->getType()->isFloatingType();
  const auto *Call = dyn_cast<CallExpr>(Node);
  const auto *Construct = dyn_cast<CXXConstructExpr>(Node);
  if (!Call && !Construct)
    return false;
  const FunctionDecl *Callee =
      Call ? Call->getDirectCallee() : Construct->getConstructor();
  if (!Callee || Callee->isTrivial())
    return !Callee;
  if (Builder.Source.isPlatform(*Callee))
    return Callee->isInStdNamespace() && Callee->getIdentifier() &&
           Callee->getName() == "exchange";
  const FunctionDecl *Definition = Callee->getDefinition();
  return !Definition || !Definition->getBody() ||
         mayChangeMemory(Definition->getBody(),
                         Builder.Indexed.of(*Definition));
}

bool Lowering::orderMatters(ArrayRef<const Expr *> Operands) const {
  auto Changes = [&](const Expr *Operand) {
    return findFirst<Expr>(
        Operand, [&](const Expr *Node) { return mayRedirect(Node, Builder); });
  };
  auto Observes = [&](const Expr *Operand, const Expr *Writer) {
    return findFirst<Expr>(Operand, [&](const Expr *Node) {
      const VarDecl *Named =
          isa<DeclRefExpr>(Node) ? namedVariable(Node) : nullptr;
      if (!Named)
        return isa<CXXThisExpr>(Node) || accessedPointer(Node) ||
               (isa<CallExpr>(Node) &&
                !Builder.isModelled(*cast<CallExpr>(Node)));
      return !isImmutable(Named->getType(), Context) &&
             !Named->getType()->isFloatingType() &&
             (!Named->hasLocalStorage() ||
              Named->getType()->isReferenceType() || isAddressTaken(Named) ||
              namedVariables(Writer).contains(Named));
    });
  };
  return llvm::any_of(Operands, [&](const Expr *Writer) {
    return Changes(Writer) && llvm::any_of(Operands, [&](const Expr *Other) {
             return Other != Writer && Observes(Other, Writer);
           });
  });
}

Lowering::Registers
Lowering::evaluateUnordered(ArrayRef<const Expr *> Operands,
                            llvm::function_ref<Register(const Expr *)> Lower) {
  auto InOrder = [&] {
    Registers Values(Operands.size());
    for (size_t Step = 0; Step < Operands.size(); ++Step) {
      size_t Index = RightToLeft == true ? Operands.size() - 1 - Step : Step;
      Values[Index] = Lower(Operands[Index]);
    }
    return Values;
  };
  // Only what yields a pointer can carry the difference to a launch.
  if (RightToLeft || FromDevice || Trusted || Operands.size() < 2 ||
      llvm::none_of(
          Operands,
          [](const Expr *Each) { return holdsPointers(Each->getType()); }) ||
      !orderMatters(Operands))
    return InOrder();

  Registers Results;
  for (size_t Count = 0; Count < Operands.size(); ++Count)
    Results.push_back(produce(Op::Either));
  auto Arm = [&](bool Reversed) {
    SaveAndRestore Live(NextRegister);
    SaveAndRestore Order(RightToLeft, std::optional(Reversed));
    for (auto [Result, Value] : llvm::zip(Results, InOrder()))
      emit(Op::Copy, {Value}).Result = Result;
  };
  int Other = newLabel(), End = newLabel();
  branch(Other);
  Arm(false);
  jump(End);
  place(Other);
  Arm(true);
  place(End);
  return Results;
}

} // namespace cuahead
