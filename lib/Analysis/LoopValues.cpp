#include "Analysis/LoopValues.h"
#include "Analysis/Api.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {

Needs &Needs::operator|=(const Needs &Other) {
  if (!Obstacle)
    Obstacle = Other.Obstacle;
  Counter |= Other.Counter;
  MayFault |= Other.MayFault;
  Advances |= Other.Advances;
  Locals.insert_range(Other.Locals);
  Walkers.insert_range(Other.Walkers);
  Inputs.insert(Other.Inputs.begin(), Other.Inputs.end());
  return *this;
}

/// The object that `Part` is directly a part of, or null.
static const Expr *enclosingObject(const Expr *Part) {
  if (const auto *Member = dyn_cast<MemberExpr>(Part))
    return !Member->isArrow() && isa<FieldDecl>(Member->getMemberDecl()) &&
                   !Member->getMemberDecl()->getType()->isReferenceType()
               ? Member->getBase()->IgnoreParenImpCasts()
               : nullptr;
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Part);
  const Expr *Array =
      Element ? Element->getBase()->IgnoreParenImpCasts() : nullptr;
  return Array && Array->getType()->isArrayType() ? Array : nullptr;
}

const Expr *wholeObject(const Expr *Object) {
  Object = Object->IgnoreParens();
  while (const Expr *Outer = enclosingObject(Object))
    Object = Outer;
  return Object;
}

static bool isIndexFormula(const FunctionDecl &Function,
                           const SourceText &Source) {
  const auto *Body = dyn_cast_or_null<CompoundStmt>(Function.getBody());
  if (!Body || Body->size() != 1 || isa<CXXMethodDecl>(Function) ||
      !llvm::all_of(Function.parameters(),
                    [](const ParmVarDecl *Each) {
                      return Each->getType()->isIntegerType();
                    }) ||
      Source.holdsDirective(Source.extent(Body->getSourceRange())))
    return false;
  return isa<ReturnStmt>(Body->body_front()) &&
         !findFirst<Expr>(Body, [](const Expr *Part) {
           const VarDecl *Variable = namedVariable(Part);
           return isa<CallExpr, CXXConstructExpr, StmtExpr>(Part) ||
                  accessedPointer(Part) || Part->getType()->isFloatingType() ||
                  assignedBy(Part) ||
                  (Variable && !isa<ParmVarDecl>(Variable) &&
                   (!Variable->getType().isConstQualified() ||
                    Variable->getType().isVolatileQualified()));
         });
}

bool isPureCall(const CallExpr &Call, const SourceText &Source) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Callee->getIdentifier() || !Call.getType()->isIntegerType())
    return false;
  if (!Source.isSystem(*Callee))
    return isIndexFormula(*Callee, Source);
  if (StringRef(plainName(*Callee)).starts_with("cooperative_groups::"))
    return llvm::is_contained({"size", "num_threads", "thread_rank"},
                              Callee->getName());
  return Call.isPRValue() &&
         llvm::is_contained({"min", "max", "abs", "umin", "umax", "__mul24",
                             "__umul24", "__popc", "__clz", "__ffs", "__brev"},
                            Callee->getName());
}

LoopValues::LoopValues(const SourceText &Source, const VariableUses &Uses,
                       const CountedLoop &Loop)
    : Source(Source), Uses(Uses), Loop(Loop), Continues(continuesOf(Loop.Body)),
      Quiet(changesOnlyOwnVariables()) {
  forEach<DeclStmt>(Loop.Body, [&](const DeclStmt *Statement) {
    for (const Decl *Declared : Statement->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared))
        Declarations[Variable] = Statement;
  });
}

bool LoopValues::changesOnlyOwnVariables() const {
  return !findFirst(Loop.Node, [&](const Stmt *Node) {
    if (const Expr *Target = assignedBy(Node))
      return !Uses.isPlain(namedVariable(wholeObject(Target)));
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node))
      return !Construct->getConstructor()->isTrivial() ||
             Construct->getType().isDestructedType();
    const auto *Call = dyn_cast<CallExpr>(Node);
    if (!Call)
      return isa<AsmStmt, AtomicExpr, CXXNewExpr, CXXDeleteExpr,
                 CXXBindTemporaryExpr>(Node);
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (!Callee || !Source.isSystem(*Callee))
      return !isPureCall(*Call, Source);
    std::optional<ApiModel> Model = apiModel(plainName(*Callee));
    return !isPureCall(*Call, Source) &&
           (isa<CXXMethodDecl>(Callee) ||
            Callee->getReturnType()->isVoidType() || (Model && Model->Causes) ||
            llvm::any_of(Callee->parameters(), [](const ParmVarDecl *Each) {
              return !Each->getType()->isArithmeticType();
            }));
  });
}

bool LoopValues::isCertain(const Stmt *Node) const {
  for (const Stmt *Inner = Node; Inner != Loop.Body;) {
    const Stmt *Outer = Uses.Parents.getParent(Inner);
    const auto *Binary = dyn_cast_or_null<BinaryOperator>(Outer);
    if (!Outer || !isa<Expr, DeclStmt, CompoundStmt>(Outer) ||
        isa<AbstractConditionalOperator, LambdaExpr, StmtExpr,
            UnaryExprOrTypeTraitExpr>(Outer) ||
        (Binary && Binary->isLogicalOp()))
      return false;
    Inner = Outer;
  }
  return Continues.empty() ||
         Source.Sources.isBeforeInTranslationUnit(
             Node->getEndLoc(), Continues.front()->getBeginLoc());
}

std::vector<const Expr *> LoopValues::changesOf(const VarDecl *Variable) const {
  std::vector<const Expr *> Changes = Uses.changesIn(Variable, Loop.Node);
  llvm::erase_if(Changes, [&](const Expr *Change) {
    return Loop.Init && Uses.isInside(Change, Loop.Init);
  });
  return Changes;
}

std::optional<Advance> LoopValues::walkOf(const VarDecl *Variable) const {
  std::vector<const Expr *> Changes = changesOf(Variable);
  if (!Uses.isPlain(Variable) || Uses[Variable].Captured || Changes.size() != 1)
    return std::nullopt;
  std::optional<Advance> Walk = advanceOf(Changes.front());
  if (!Walk || Walk->Variable != Variable)
    return std::nullopt;
  bool InHeader = llvm::any_of(Loop.Walkers, [&](const Advance &Each) {
    return Each.Update == Walk->Update;
  });
  bool Statement = llvm::is_contained(Loop.statements(), Walk->Update);
  if (!InHeader &&
      !(isCertain(Walk->Update) &&
        (Statement || (!Walk->Amount && Walk->Update->isPRValue()))))
    return std::nullopt;
  if (Walk->Amount &&
      (llvm::any_of(namedVariables(Walk->Amount),
                    [&](const VarDecl *Each) {
                      return !changesOf(Each).empty() || declarationOf(Each);
                    }) ||
       !ofValue(Walk->Amount).invariant() || ofValue(Walk->Amount).MayFault))
    return std::nullopt;
  return Walk;
}

Needs LoopValues::ofVariable(const DeclRefExpr *Mention) const {
  const auto *Variable = dyn_cast<VarDecl>(Mention->getDecl());
  if (!Variable ||
      Variable->getType().getNonReferenceType().isVolatileQualified())
    return {Mention};
  if (Variable == Loop.Counter.Variable)
    return {nullptr, true};
  if (const DeclStmt *Statement = declarationOf(Variable)) {
    if (auto [Entry, New] = Known.try_emplace(Variable, Needs{Mention}); !New)
      return Entry->second;
    const Expr *Value = Uses.fixedValue(Variable);
    if (!Value || !Statement->isSingleDecl() || !Source.statement(Statement) ||
        !isa<CompoundStmt>(Uses.Parents.getParent(Statement)))
      return {Mention};
    Needs Local = ofValue(Value);
    if (Local.Advances || (Local.MayFault && !isCertain(Statement)))
      return {Mention};
    Local.Locals.insert(Variable);
    return Known[Variable] = Local;
  }
  if ((Mention->getType().isConstant(Source.Context) &&
       !Variable->getType()->isReferenceType()) ||
      Variable->hasAttr<CUDAConstantAttr>())
    return {};
  if (!Uses.isPlain(Variable)) {
    Needs Memory{Quiet ? nullptr : Mention};
    Memory.MayFault = Variable->getType()->isReferenceType();
    return Memory;
  }
  if (changesOf(Variable).empty())
    return {};
  Needs Walking{walkOf(Variable) ? nullptr : Mention};
  Walking.Walkers.insert(Variable);
  return Walking;
}

Needs LoopValues::ofAddress(const Expr *Object) const {
  Object = Object->IgnoreParens();
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Object);
  Needs All = Element ? ofValue(Element->getIdx()) : Needs();
  if (const Expr *Outer = enclosingObject(Object))
    return All |= ofAddress(Outer);
  const auto *Member = dyn_cast<MemberExpr>(Object);
  if (const Expr *Pointer = accessedPointer(Object);
      Pointer &&
      !(Member && Member->getMemberDecl()->getType()->isReferenceType()))
    return All |= ofValue(Pointer);
  const VarDecl *Variable =
      isa<DeclRefExpr>(Object) ? namedVariable(Object) : nullptr;
  return {Variable && !declarationOf(Variable) &&
                  Variable != Loop.Counter.Variable
              ? nullptr
              : Object};
}

Needs LoopValues::ofRead(const Expr *Object) const {
  Object = Object->IgnoreParenNoopCasts(Source.Context);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Object)) {
    Needs All = ofValue(Choice->getCond());
    All |= ofRead(Choice->getTrueExpr());
    return All |= ofRead(Choice->getFalseExpr());
  }
  if (const auto *Mention = dyn_cast<DeclRefExpr>(Object))
    return ofVariable(Mention);
  if (Object->getType().isVolatileQualified())
    return {Object};
  Needs All = ofAddress(Object);
  const Expr *Whole = wholeObject(Object);
  const Expr *Pointer = accessedPointer(Whole);
  All.MayFault |= Pointer || findFirst<ArraySubscriptExpr>(
                                 Object, [](auto *) { return true; });
  if (const auto *Mention = dyn_cast<DeclRefExpr>(Whole))
    return All |= ofVariable(Mention);
  if (!Pointer || (isa<CXXThisExpr>(Pointer->IgnoreParenImpCasts()) && !Quiet))
    return {Object};
  if (All.varies() || !Quiet)
    All.Inputs.insert(Source.locate(accessSite(Whole)));
  return All;
}

Needs LoopValues::ofOperands(const Expr *Value) const {
  Needs All;
  for (const Stmt *Operand : Value->children())
    All |= ofValue(cast<Expr>(Operand));
  return All;
}

Needs LoopValues::ofValue(const Expr *Value) const {
  Value = Value->IgnoreParens();
  if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr,
          CXXNullPtrLiteralExpr, GNUNullExpr, SubstNonTypeTemplateParmExpr,
          CXXThisExpr>(Value) ||
      (isa<DeclRefExpr>(Value) && Value->isPRValue()) ||
      (isa<UnaryExprOrTypeTraitExpr>(Value) &&
       llvm::none_of(namedVariables(Value),
                     [&](const VarDecl *Each) { return declarationOf(Each); })))
    return {};
  if (const auto *Cast = dyn_cast<CastExpr>(Value)) {
    if (Cast->getCastKind() == CK_LValueToRValue)
      return ofRead(Cast->getSubExpr());
    if (Cast->getCastKind() == CK_ArrayToPointerDecay)
      return ofAddress(Cast->getSubExpr());
    return Cast->isPRValue() && !Cast->getConversionFunction()
               ? ofOperands(Cast)
               : Needs{Value};
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(Value)) {
    if (Unary->getOpcode() == UO_AddrOf)
      return ofAddress(Unary->getSubExpr());
    if (!Unary->isPostfix())
      return Unary->isArithmeticOp() ? ofOperands(Unary) : Needs{Value};
    const auto *Mention =
        dyn_cast<DeclRefExpr>(Unary->getSubExpr()->IgnoreParens());
    Needs Walking = Mention ? ofVariable(Mention) : Needs{Value};
    Walking.Advances = true;
    return Walking.Walkers.size() == 1 && Walking.Locals.empty() ? Walking
                                                                 : Needs{Value};
  }
  // nvcc may round a second copy of a floating-point formula differently.
  if (const auto *Binary = dyn_cast<BinaryOperator>(Value);
      Binary && !Binary->isAssignmentOp() && !Binary->isCommaOp() &&
      !Binary->isPtrMemOp() && !Binary->getType()->isFloatingType()) {
    Needs All = ofOperands(Binary);
    if (Binary->getOpcode() == BO_Div || Binary->getOpcode() == BO_Rem)
      All.MayFault |=
          constantValue(Binary->getRHS(), Source.Context).value_or(0) <= 0;
    return All;
  }
  if (Value->isPRValue() &&
      (isa<ConditionalOperator, FullExpr>(Value) ||
       (isa<InitListExpr>(Value) && Value->getType()->isScalarType())))
    return ofOperands(Value);
  const auto *Call = dyn_cast<CallExpr>(Value);
  if (!Call || !isPureCall(*Call, Source))
    return {Value};
  Needs All;
  All.MayFault = !Source.isSystem(*Call->getDirectCallee());
  for (const VarDecl *Group : namedVariables(Call->getCallee()))
    if (declarationOf(Group) || !changesOf(Group).empty() ||
        plainName(*Call->getDirectCallee()).find("coalesced") !=
            std::string::npos)
      return {Value};
  for (const Expr *Argument : Call->arguments())
    All |= ofValue(Argument);
  return All;
}

} // namespace cuahead
