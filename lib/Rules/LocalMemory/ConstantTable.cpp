// Each thread builds its own copy of an automatic table.
//
//   const char step[4] = {3, 1, 4, 1};
//   static const char step[4] = {3, 1, 4, 1};

#include "Analysis/Constants.h"
#include "Rules/LocalMemory/Rewrites.h"

using namespace clang;

namespace cuahead::local {

static bool isTable(const VarDecl &Variable) {
  const Expr *Values = Variable.getInit();
  const ASTContext &Context = Variable.getASTContext();
  QualType Type = Variable.getType();
  return !isa<ParmVarDecl>(Variable) && Values && !Type->isScalarType() &&
         isa<InitListExpr, StringLiteral>(Values->IgnoreImplicit()) &&
         !holdsPointers(Type) && Type.isTriviallyCopyableType(Context) &&
         Values->isCXX11ConstantExpr(Context);
}

/// Whether each of the user's functions that it calls is `constexpr`
/// everywhere.
static bool callsStayConstant(const Stmt *Value, const Body &Code) {
  const SourceText &Source = Code.Source;
  return !findFirst<CallExpr>(Value, [&](const CallExpr *Call) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    return !Callee || (!Source.isPlatform(*Callee) &&
                       (!holdsEverywhere(certaintyOf(Call->getCallee(), Source),
                                         Code.InstancesKnown) ||
                        Source.Inactive.specifiersMayDiffer(
                            Source.locate(Callee->getLocation()),
                            /*IsParameter=*/false, [](const Word &Token) {
                              return Token.Spelling == "constexpr";
                            })));
  });
}

bool staysConstant(const VarDecl &Named, const Body &Code) {
  // `warpSize` is a constant to Clang alone.
  if (Code.Source.isPlatform(Named))
    return Named.getName() != "warpSize";
  if (Code.Source.hasAlternative(Named))
    return false;
  if (Named.isConstexpr())
    return true;
  const Expr *Value =
      isa<ParmVarDecl>(Named) ? nullptr : Named.getAnyInitializer();
  return Value && callsStayConstant(Value, Code) &&
         (!Named.hasLocalStorage() ||
          holdsEverywhere(certaintyOf(Value, Code.Source),
                          Code.InstancesKnown)) &&
         llvm::all_of(namedVariables(Value), [&](const VarDecl *Earlier) {
           return Earlier != &Named && staysConstant(*Earlier, Code);
         });
}

/// A lambda cannot name a static variable in its captures.
static const LambdaExpr *explicitCapture(const Suspect &Found) {
  return findFirst<LambdaExpr>(
      Found.Code.Function.getBody(), [&](auto *Lambda) {
        return llvm::any_of(
            Lambda->explicit_captures(), [&](const auto &Capture) {
              return Capture.capturesVariable() &&
                     Capture.getCapturedVar() == &Found.Variable;
            });
      });
}

static std::optional<Reason> whyNotStatic(const Suspect &Found) {
  bool Immutable = isImmutable(Found.Variable.getType(), Found.Code.Context);
  if (const LambdaExpr *Lambda = explicitCapture(Found))
    return Found.reason(Lambda, "a lambda captures it by name");
  return Immutable ? std::nullopt : whyNotConst(Found);
}

std::optional<Remedy> makeTableStatic(const Suspect &Found) {
  const DeclStmt *Group = Found.Code.declaration(&Found.Variable);
  bool IsConst = Found.Variable.getType().isConstant(Found.Code.Context);
  if (!Group || !isTable(Found.Variable) || (Found.Uses.Write && !IsConst))
    return std::nullopt;
  if (Found.Code.mayRunAtCompileTime())
    return Found.reason("a constexpr function cannot hold a static table");
  // `static` goes to the whole declaration.
  for (const Decl *Sibling : Group->decls()) {
    const auto *Table = dyn_cast<VarDecl>(Sibling);
    if (!Table || !isTable(*Table) || Table->getStorageClass() != SC_None)
      return Found.reason("its declaration cannot be made static as a whole");
    if (auto Why = whyNotStatic({Found.Context, Found.Own, *Table}))
      return *Why;
  }
  std::optional<Span> First = Found.Source.firstToken(Group->getBeginLoc());
  if (!First || !Found.Source.span(Group))
    return Found.reason("its declaration comes from a macro");
  if (Found.Source.holdsDirective(*Found.Source.span(Group)) ||
      llvm::any_of(Found.Code.uncompiledIn(Group), [&](const Mention &Named) {
        StringRef Word = Named.Identifier.text();
        return Named.Acts || Named.Called ||
               !(Found.Source.Inactive.macros().isDefined(Word) ||
                 Found.Source.Context.Idents.get(Word).isKeyword(
                     Found.Code.Context.getLangOpts())) ||
               !Found.Source.Inactive.declaratorsOf(Named.Identifier).empty();
      }))
    return Found.reason("its values depend on the preprocessor");
  if (!callsStayConstant(Group, Found.Code) ||
      !llvm::all_of(namedVariables(Group), [&](const VarDecl *Named) {
        return staysConstant(*Named, Found.Code);
      }))
    return Found.reason(
        "its values may not be constants to nvcc, in this build or another");
  auto MayVary = [&](QualType Type) {
    return !holdsEverywhere(certaintyOf(Type, Found.Source),
                            Found.Code.InstancesKnown);
  };
  if (QualType Element =
          Found.Code.Context.getBaseElementType(Found.Variable.getType());
      MayVary(Element) ||
      findFirst<ExplicitCastExpr>(Group, [&](const auto *Cast) {
        return MayVary(Cast->getTypeAsWritten());
      }))
    return Found.reason(
        "its type may need a constructor in another build or instance");

  Remedy Result;
  Result.Message = "make table '" + Found.Variable.getNameAsString() +
                   "' static, so that threads share one copy";
  Result.Changes = {
      {*First, (IsConst ? "static " : "static const ") + Text(*First)}};
  return Result;
}

} // namespace cuahead::local
