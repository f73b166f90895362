#include "Analysis/TypeQuery.h"
#include "Analysis/Functions.h"
#include "Analysis/Syntax.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

using namespace clang;

namespace cuahead {

namespace {

class Finder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit Finder(const VarDecl &Variable) : Variable(Variable) {}

  bool VisitDecltypeTypeLoc(DecltypeTypeLoc Type) override {
    return inspect(Type.getUnderlyingExpr());
  }
  bool VisitTypeOfExprTypeLoc(TypeOfExprTypeLoc Type) override {
    return inspect(Type.getUnderlyingExpr());
  }

  const DeclRefExpr *Found = nullptr;

private:
  /// An instance's variable stands where the template's does.
  bool inspect(const Expr *Operand) {
    Found = findFirst<DeclRefExpr>(Operand, [&](const DeclRefExpr *Named) {
      return Named->getDecl()->getLocation() == Variable.getLocation();
    });
    return !Found;
  }

  const VarDecl &Variable;
};

} // namespace

std::optional<Reason> findTypeQuery(const VarDecl &Variable,
                                    const SourceText &Source) {
  Finder Search(Variable);
  Search.TraverseDecl(&writtenFunction(
      *cast<FunctionDecl>(Variable.getParentFunctionOrMethod())));
  if (!Search.Found)
    return std::nullopt;
  return Source.reason(Search.Found->getLocation(),
                       "'decltype' reads the type of '" + Variable.getName() +
                           "'");
}

} // namespace cuahead
