#include "Analysis/Uniformity.h"
#include "Analysis/Callees.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {

namespace {

class Search {
public:
  explicit Search(const Body &Code) : Code(Code) {}

  bool isUniform(const VarDecl *Variable, const Stmt *At) {
    if (--Budget < 0)
      return false;
    if (!Variable->hasLocalStorage())
      return Variable->getName() != "threadIdx" &&
             (Variable->getType().isConstQualified() ||
              Variable->hasAttr<CUDAConstantAttr>());
    if (isa<ParmVarDecl>(Variable))
      return Code.Function.hasAttr<CUDAGlobalAttr>() &&
             Code.neverChanges(Variable);
    if (const Expr *Fixed = Code.fixedValue(Variable))
      return isUniform(Fixed);
    for (const Stmt *Outer = At; Outer; Outer = Code.parent(Outer))
      if (loopBody(Outer) && Code.encloses(loopBody(Outer), At))
        if (auto Counted = asCountedLoop(Outer, Code);
            Counted && Counted->Counter.Variable == Variable)
          return isUniform(*Counted);
    return false;
  }

  bool isUniform(const CountedLoop &Loop) {
    return Loop.Counter.Start && isUniform(Loop.Counter.Start) &&
           isUniform(Loop.Bound) && isUniform(Loop.Counter.Amount);
  }

private:
  bool isUniform(const Expr *Value) {
    return llvm::all_of(Code.uncompiledIn(Value),
                        [&](const Mention &Named) {
                          return !Named.Acts &&
                                 llvm::all_of(Code.variablesMeantBy(Named),
                                              [&](const VarDecl *Variable) {
                                                return isUniform(Variable,
                                                                 Value);
                                              });
                        }) &&
           !findFirst<Expr>(Value, [&](const Expr *Part) {
             if (const auto *Call = dyn_cast<CallExpr>(Part))
               return !isPureCall(*Call, Code) ||
                      isa<CXXMemberCallExpr>(Call) ||
                      !Code.Source.isPlatform(*Call->getDirectCallee()) ||
                      Call->getNumArgs() == 0;
             const VarDecl *Variable =
                 isa<DeclRefExpr>(Part) ? namedVariable(Part) : nullptr;
             return isa<CXXThisExpr, CXXDefaultArgExpr, StmtExpr,
                        CXXConstructExpr>(Part) ||
                    (isa<DeclRefExpr>(Part) &&
                     isa<BindingDecl>(cast<DeclRefExpr>(Part)->getDecl())) ||
                    (Variable && !isUniform(Variable, Part));
           });
  }

  const Body &Code;
  /// Bounds the expansion of variables that are defined by each other.
  int Budget = 4096;
};

} // namespace

bool isUniform(const VarDecl *Variable, const Stmt *At, const Body &Code) {
  return Search(Code).isUniform(Variable, At);
}

bool isUniform(const CountedLoop &Loop, const Body &Code) {
  return Search(Code).isUniform(Loop);
}

} // namespace cuahead
