#include "Analysis/Body.h"
#include "Analysis/Bindings.h"
#include "Analysis/Constants.h"
#include "Analysis/Functions.h"
#include "Analysis/Instances.h"
#include "Analysis/Unsettled.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace cuahead {

Body::Body(const FunctionDecl &Function, Bodies &Others)
    : Function(Function), Others(Others), Source(Others.Source),
      Context(Source.Context),
      InstancesKnown(Others.InstancesKnown &&
                     !Others.Varying.contains(Function)),
      Parents(Function.getBody()) {
  bool Trusted = Source.isPlatform(Function);
  if (!Trusted) {
    Extent = Source.extent(writtenFunction(Function).getSourceRange());
    Uncompiled = Source.Inactive.mentionsIn(Extent);
  }
  if (isUnsettled(Function, Source))
    Unsettled = Function.getLocation();
  auto Index = [&](const Stmt *Node) {
    if (!Trusted && Unsettled.isInvalid() && isUnsettled(Node, Source))
      Unsettled = Node->getBeginLoc();
    Continues |= isa<ContinueStmt>(Node);
    if (const auto *Use = dyn_cast<DeclRefExpr>(Node)) {
      if (const VarDecl *Variable = namedVariable(Use))
        References[Variable].push_back(Use);
    } else if (const auto *This = dyn_cast<CXXThisExpr>(Node)) {
      References[nullptr].push_back(This);
    } else if (const auto *Group = dyn_cast<DeclStmt>(Node)) {
      for (const Write &Declared : writesOf(Group))
        Declarations[Declared.Variable] = Group;
    } else if (const auto *If = dyn_cast<IfStmt>(Node); If && !Trusted) {
      if (std::optional<Span> Left = discardedBranch(*If, Source);
          Left && !fixedConstant(If->getCond()))
        llvm::append_range(Uncompiled, Source.Inactive.asIfSkipped(*Left));
    }
  };
  forEach(Function.getBody(), Index);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Initializer : Constructor->inits()) {
      Parents.addStmt(Initializer->getInit());
      forEach(Initializer->getInit(), Index);
    }
  llvm::sort(Uncompiled, actsEarlier);
  if (!Trusted)
    findContested();
  if (!InstancesKnown) {
    OpenCalls = findOpenCalls(Function, Source);
    OpenText = findOpenText(Function, Source);
  }
}

const Stmt *Body::parent(const Stmt *Node) const {
  do
    Node = Parents.getParent(Node);
  while (isa_and_nonnull<ParenExpr, FullExpr>(Node));
  return Node;
}

const Expr *Body::withParentheses(const Expr *Value) const {
  while (const auto *Outer =
             dyn_cast_or_null<ParenExpr>(Parents.getParent(Value)))
    Value = Outer;
  return Value;
}

bool Body::encloses(const Stmt *Outer, const Stmt *Inner) const {
  for (; Inner; Inner = Parents.getParent(Inner))
    if (Inner == Outer)
      return true;
  return false;
}

bool Body::inLambda(const Stmt *Node) const {
  while (Node && !isa<LambdaExpr>(Node))
    Node = parent(Node);
  return Node;
}

bool Body::isDiscarded(const Stmt *Node) const {
  const Stmt *Parent = parent(Node);
  Node = bare(Node);
  if (!Parent)
    return false;
  if (const auto *Block = dyn_cast<CompoundStmt>(Parent))
    return !isa_and_nonnull<StmtExpr>(parent(Block)) ||
           bare(Block->body_back()) != Node;
  if (const auto *Comma = dyn_cast<BinaryOperator>(Parent))
    return Comma->isCommaOp() &&
           (bare(Comma->getLHS()) == Node || isDiscarded(Comma));
  if (const auto *Cast = dyn_cast<CastExpr>(Parent))
    return Cast->getCastKind() == CK_ToVoid;
  if (const auto *If = dyn_cast<IfStmt>(Parent))
    return bare(If->getCond()) != Node;
  if (const auto *Switch = dyn_cast<SwitchStmt>(Parent))
    return bare(Switch->getCond()) != Node;
  if (loopBody(Parent))
    return bare(loopCondition(Parent)) != Node;
  return isa<SwitchCase, LabelStmt, AttributedStmt>(Parent);
}

const Expr *Body::outermostPart(const Expr *Object) const {
  for (;;) {
    const Stmt *Outer = parent(Object);
    while (isa_and_nonnull<ImplicitCastExpr>(Outer))
      Outer = parent(Outer);
    const auto *Part = dyn_cast_or_null<Expr>(Outer);
    if (!Part || enclosingObject(Part) != Object->IgnoreParens())
      return Object;
    Object = Part;
  }
}

const Expressions &Body::references(const VarDecl *Variable) const {
  static const Expressions None;
  const auto *Found = References.find(Variable);
  return Found == References.end() ? None : Found->second;
}

bool Body::mayBeHidden(const NamedDecl *Named) const {
  const auto *Variable = dyn_cast<VarDecl>(Named);
  const DeclStmt *Group = Variable ? declaration(Variable) : nullptr;
  return findFirst<DeclStmt>(
      Group ? parent(Group) : Function.getBody(), [&](const DeclStmt *Other) {
        return llvm::any_of(Other->decls(), [&](const Decl *Each) {
          const auto *Rival = dyn_cast<NamedDecl>(Each);
          // Enumerators and bindings bring names that are not the
          // declaration's.
          return Each != Named &&
                 (!Rival || isa<EnumDecl, DecompositionDecl>(Rival)
                      ? !isa<StaticAssertDecl>(Each)
                      : Rival->getDeclName() == Named->getDeclName());
        });
      });
}

std::optional<int64_t> Body::fixedConstant(const Expr *Value) const {
  std::optional<int64_t> Known = constantValue(Value, Context);
  return Known && holdsEverywhere(certaintyOf(Value, Source), InstancesKnown)
             ? Known
             : std::nullopt;
}

bool Body::mayRunAtCompileTime() const {
  const FunctionDecl *Own = &Function;
  while (Own && isLambdaCallOperator(Own))
    Own = dyn_cast_or_null<FunctionDecl>(Own->getParentFunctionOrMethod());
  if (!Own)
    return false;
  const FunctionDecl &Written = writtenFunction(*Own);
  Span Specifiers =
      Source.extent({Written.getBeginLoc(), Written.getLocation()});
  return Written.isConstexpr() ||
         llvm::any_of(Source.words(Specifiers), [&](StringRef Macro) {
           return Source.Inactive.macros().mayExpandTo(
               Macro,
               [](const Word &Token) { return Token.Spelling == "constexpr"; });
         });
}

bool Body::mayBeIterator(const Expr *Pointer) const {
  return !InstancesKnown && findFirst<Expr>(Pointer, [](const Expr *Part) {
    return Part->getType()->isPointerType() &&
           Part->getType()->getAs<SubstTemplateTypeParmType>();
  });
}

bool Body::mayBePacked(const Expr *Object) const {
  for (const Expr *Part = Object; Part && !InstancesKnown;
       Part = enclosingObject(Part))
    if (const auto *Member = dyn_cast<MemberExpr>(Part->IgnoreParens()))
      if (QualType Whole = Member->getBase()->IgnoreImpCasts()->getType();
          (Member->isArrow() ? Whole->getPointeeOrArrayElementType()
                             : Whole.getTypePtr())
              ->getAs<SubstTemplateTypeParmType>())
        return true;
  return isPackedMember(Object);
}

bool Body::mayBindOtherwise(const Expr *Call) const {
  return OpenCalls.contains(Call) ||
         (isa<CallExpr>(Call)
              ? isOpenByBuild(*cast<CallExpr>(Call), Source)
              : isOpenByBuild(*cast<CXXConstructExpr>(Call), Source));
}

bool Body::isOpen(const Expr *Call, const FunctionDecl &Callee) const {
  const FunctionDecl *Definition = Callee.getDefinition();
  return mayBindOtherwise(Call) ||
         comesFromConfigurableMacro(Call->getBeginLoc(), Source) ||
         (Definition &&
          (Source.hasAlternative(writtenFunction(*Definition)) ||
           (Definition->getBody() && !Source.isPlatform(*Definition) &&
            Others.of(*Definition).findUnsettled())));
}

ArrayRef<Mention> Body::uncompiledIn(const Span &Range) const {
  if (Range.File != Extent.File)
    return {};
  return ArrayRef(Uncompiled)
      .drop_while(
          [&](const Mention &Each) { return Each.ActsAt < Range.Begin; })
      .take_while([&](const Mention &Each) { return Each.ActsAt < Range.End; });
}

ArrayRef<Mention> Body::uncompiledIn(const Stmt *Node) const {
  if (Uncompiled.empty() || !Node || Node->getSourceRange().isInvalid())
    return {};
  return uncompiledIn(Source.extent(Node->getSourceRange()));
}

std::optional<Reason> Body::findFragment(const Stmt *Node,
                                         SourceLocation From) const {
  Span Range =
      Source.statement(Node).value_or(Source.extent(Node->getSourceRange()));
  Range.Begin = From.isValid() ? Source.extent(From).Begin
                               : Range.Begin + isa<CompoundStmt>(Node);
  for (const Fragment &Each : Source.Inactive.fragmentsIn(Range))
    return Reason{Each.Where, "the preprocessor puts a statement together "
                              "here, and another build may read it otherwise"};
  return std::nullopt;
}

std::optional<Reason> Body::findUnsettled() const {
  if (OpenText)
    return Source.reason(OpenText->getBeginLoc(),
                         "the function has an expression that may reach other "
                         "memory in an instance that was not seen");
  if (Unsettled.isInvalid())
    return std::nullopt;
  return Source.reason(Unsettled, "the function uses a name or a type that "
                                  "another build may declare otherwise");
}

Span Body::scopeOf(const VarDecl *Variable) const {
  const DeclStmt *Group = declaration(Variable);
  const Stmt *Scope = Group ? parent(Group) : nullptr;
  while (isa_and_nonnull<SwitchCase, LabelStmt>(Scope))
    Scope = parent(Scope);
  return Scope ? Source.extent(Scope->getSourceRange()) : Extent;
}

Mentions Body::uncompiledMentionsOf(const VarDecl *Variable) const {
  Mentions Found;
  if (!Uncompiled.empty() && Variable->getIdentifier())
    llvm::copy_if(uncompiledIn(scopeOf(Variable)), std::back_inserter(Found),
                  [&](const Mention &Each) {
                    return Each.Identifier.text() == Variable->getName();
                  });
  return Found;
}

bool Body::mayNameOtherVariable(const Stmt *Node) const {
  return llvm::any_of(uncompiledIn(Node), [&](const Mention &Named) {
    return !variablesMeantBy(Named).empty();
  });
}

Variables Body::variablesMeantBy(const Mention &Named) const {
  Variables Found;
  auto Consider = [&](const Decl *Each) {
    const auto *Variable = dyn_cast_or_null<VarDecl>(Each);
    if (Variable && Variable->getIdentifier() &&
        Variable->getName() == Named.Identifier.text())
      Found.insert(Variable);
    if (const auto *Tuple = dyn_cast_or_null<DecompositionDecl>(Each))
      for (const BindingDecl *Binding : Tuple->bindings())
        if (Binding->getName() == Named.Identifier.text())
          Found.insert(Tuple);
  };
  for (const VarDecl *Local : llvm::make_first_range(Declarations))
    Consider(Local);
  for (const DeclContext *Scope = &Function; Scope; Scope = Scope->getParent())
    if (Scope->isFunctionOrMethod())
      llvm::for_each(Scope->decls(), Consider);
    else if (!Scope->isTransparentContext())
      llvm::for_each(
          Scope->lookup(&Context.Idents.get(Named.Identifier.text())),
          Consider);
  llvm::for_each(Function.parameters(), Consider);
  return Found;
}

bool Body::mayMeanMember(const Mention &Named) const {
  StringRef Word = Named.Identifier.text();
  for (const DeclContext *Scope = &Function; Scope; Scope = Scope->getParent())
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
        Class && !Class->isLambda() &&
        (Word == "this" || Class->hasMemberName(&Context.Idents.get(Word))))
      return true;
  return false;
}

} // namespace cuahead
