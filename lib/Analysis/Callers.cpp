#include "Analysis/Callers.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace cuahead {

const Expr *CallSite::argument(std::optional<unsigned> Position) const {
  if (const auto *Named = dyn_cast<CXXMemberCallExpr>(Call); Named && !Position)
    return Named->getImplicitObjectArgument();
  bool HasObject = isa<CXXOperatorCallExpr>(Call) &&
                   isa<CXXMethodDecl>(Call->getDirectCallee());
  return Call->getArg(Position ? *Position + HasObject : 0);
}

static SourceLocation keyOf(const FunctionDecl &Function) {
  const FunctionDecl &Written = writtenFunction(Function);
  const FunctionDecl *Definition = Written.getDefinition();
  return (Definition ? *Definition : Written).getLocation();
}

/// Walks the user's code, and the libraries' templates that it instantiates.
class Callers::Reader {
public:
  Reader(Index &Found, const SourceText &Source)
      : Found(Found), Source(Source) {}

  void run(const UserDeclarations &Declared) {
    Waiting.insert_range(Declared.Functions);
    for (const VarDecl *Global : Declared.Globals)
      if (!Global->isStaticLocal())
        read(Global->getInit(), nullptr);
    for (size_t Next = 0; Next < Waiting.size(); ++Next)
      read(*Waiting[Next]);
  }

private:
  void read(const FunctionDecl &Function) {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
      for (const CXXCtorInitializer *Each : Constructor->inits())
        read(Each->getInit(), &Function);
    read(Function.getBody(), &Function);
  }

  void read(const Stmt *Node, const FunctionDecl *Within) {
    if (!Node)
      return;
    if (const auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
      for (const Expr *Captured : Lambda->capture_inits())
        read(Captured, Within);
      return reach(Lambda->getCallOperator());
    }
    if (const auto *Call = dyn_cast<CallExpr>(Node);
        Call && Call->getDirectCallee() && Within &&
        !Source.isSystem(*Within) &&
        !Source.isSystem(*Call->getDirectCallee())) {
      Called.insert(Call->getCallee()->IgnoreParenImpCasts());
      Found[keyOf(*Call->getDirectCallee())].Sites.push_back({Call, Within});
    } else if (const auto *Use = dyn_cast<DeclRefExpr>(Node)) {
      refer(Use, *Use->getDecl(), Use->getLocation());
    } else if (const auto *Member = dyn_cast<MemberExpr>(Node)) {
      refer(Member, *Member->getMemberDecl(), Member->getMemberLoc());
    } else if (const auto *Made = dyn_cast<CXXConstructExpr>(Node)) {
      reach(Made->getConstructor());
      for (const CXXMethodDecl *Each :
           Made->getConstructor()->getParent()->methods())
        if (Each->isVirtual() || isa<CXXDestructorDecl>(Each))
          reach(Each);
    }
    for (const Stmt *Child : Node->children())
      read(Child, Within);
    // A default argument is no part of the function that it runs in.
    for (const Stmt *Hidden : hiddenPartsOf(Node))
      read(Hidden, nullptr);
  }

  void refer(const Expr *Use, const ValueDecl &Named, SourceLocation Place) {

    const auto *Function = dyn_cast<FunctionDecl>(&Named);
    if (!Function)
      return;
    reach(Function);
    if (Called.contains(Use) || Source.isSystem(*Function))
      return;
    if (std::optional<Reason> &Other = Found[keyOf(*Function)].Other; !Other)
      Other = Source.reason(Place, "'" + Function->getNameAsString() +
                                       "' is used here other than by a call "
                                       "that can be checked");
  }

  /// Only a template of a library's can name what the user declares.
  void reach(const FunctionDecl *Function) {
    Function = Function->getDefinition();
    if (Function && !Function->isDependentContext() &&
        (Function->isTemplateInstantiation() || Function->isDefaulted() ||
         isLambdaCallOperator(Function)))
      Waiting.insert(Function);
  }

  Index &Found;
  const SourceText &Source;
  llvm::SetVector<const FunctionDecl *> Waiting;
  llvm::DenseSet<const Expr *> Called;
};

const Callers::Index &Callers::index() const {
  if (Read)
    return *Read;
  Index &Found = Read.emplace();
  Reader(Found, Source).run(Declared);
  for (const FunctionDecl *Each : Declared.Functions)
    if (isLambdaCallOperator(Each))
      for (const NamedDecl *Conversion : cast<CXXMethodDecl>(Each)
                                             ->getParent()
                                             ->getVisibleConversionFunctions())
        if (const auto *Generic = dyn_cast<FunctionTemplateDecl>(Conversion);
            Generic ? !Generic->specializations().empty()
                    : Conversion->isReferenced())
          Found[keyOf(*Each)].Other =
              Source.reason(Each->getLocation(),
                            "the lambda becomes a pointer to a function");
  return Found;
}

const Calls &Callers::of(const FunctionDecl &Definition) const {
  static const Calls None;
  auto Found = index().find(keyOf(Definition));
  return Found == index().end() ? None : Found->second;
}

} // namespace cuahead
