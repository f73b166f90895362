#include "Analysis/Mappings.h"
#include "Analysis/Api.h"

using namespace clang;

namespace cuahead {

/// The toolkit's function that takes the value as it is.
static StringRef receiverOf(const Stmt *Value, const Body &Code) {
  do
    Value = Code.parent(Value);
  while (isa_and_nonnull<ImplicitCastExpr>(Value));
  const auto *Call = dyn_cast_or_null<CallExpr>(Value);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getIdentifier() && Code.Source.isPlatform(*Callee)
             ? Callee->getName()
             : "";
}

/// Whether the call may run twice while the variable lives.
static bool mayRepeat(const Expr &Call, const DeclStmt &Declaration,
                      const Body &Code) {
  for (const Stmt *Outer = &Call; Outer; Outer = Code.parent(Outer))
    if (loopBody(Outer) && !Code.encloses(loopBody(Outer), &Declaration))
      return true;
  const SourceText &Source = Code.Source;
  Span Between = Source.extent({Declaration.getBeginLoc(), Call.getEndLoc()});
  return Code.inLambda(&Call) || Source.holdsDirective(Between) ||
         findFirst<LabelStmt>(
             Code.Function.getBody(), [&](const LabelStmt *Label) {
               return Between.contains(Source.locate(Label->getBeginLoc()));
             });
}

bool isOnlyMapping(const Expr &Map, const Expr &Handle, const Body &Code) {
  const Expr *Mapped = Handle.IgnoreParenImpCasts();
  const VarDecl *Variable = namedVariable(Mapped);
  const DeclStmt *Declaration = Code.declaration(Variable);
  if (!Declaration || !Variable->hasLocalStorage() ||
      !Variable->getType()->isIntegerType() || !startsBlank(*Variable) ||
      !Code.uncompiledMentionsOf(Variable).empty() ||
      mayRepeat(Map, *Declaration, Code))
    return false;
  return llvm::all_of(Code.references(Variable), [&](const Expr *Use) {
    const auto *Address = dyn_cast<UnaryOperator>(Code.parent(Use));
    return Use == Mapped || onlyUsesHandle(receiverOf(Use, Code)) ||
           (Address && receiverOf(Address, Code) == "cuMemCreate");
  });
}

} // namespace cuahead
