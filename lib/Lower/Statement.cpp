// Control flow, scopes and destructors.
#include "Analysis/Constants.h"
#include "Analysis/Instances.h"
#include "Lower/Lowering.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using llvm::SaveAndRestore;

namespace cuahead {

int Lowering::labelOf(const void *Target) {
  auto [Entry, New] = NamedLabels.try_emplace(Target);
  if (New)
    Entry->second = newLabel();
  return Entry->second;
}

void Lowering::destroyLater(int Local, QualType Type, bool Temporary) {
  if (Type.isDestructedType() != QualType::DK_cxx_destructor)
    return;
  Cleanups.push_back({Local, Type, Temporary, newLabel(), Unwind});
  Pads.push_back(Cleanups.back());
  Unwind = Cleanups.back().Pad;
}

void Lowering::runCleanups(size_t Depth, bool Certain) {
  SaveAndRestore Restore(Unwind);
  for (size_t Index = Cleanups.size(); Index-- > Depth;) {
    Cleanup Due = Cleanups[Index];
    Unwind = Due.OuterUnwind;
    if (Due.Type.isNull())
      continue;
    auto Destroy = [&] { destroy(localAddress(Due.Local), Due.Type); };
    // A temporary may belong to a branch that was not taken.
    if (Certain && !Due.Temporary && !Due.Optional)
      Destroy();
    else
      perhaps(Destroy);
  }
}

void Lowering::leaveScope(size_t Depth) {
  if (Cleanups.size() <= Depth)
    return;
  runCleanups(Depth);
  Unwind = Cleanups[Depth].OuterUnwind;
  Cleanups.resize(Depth);
}

void Lowering::endFullExpression(size_t Depth) {
  for (size_t Index = Cleanups.size(); Index-- > Depth;) {
    Cleanup Due = Cleanups[Index];
    if (!Due.Temporary || Due.Type.isNull())
      continue;
    SaveAndRestore Outer(Unwind, Due.OuterUnwind);
    perhaps([&] { destroy(localAddress(Due.Local), Due.Type); });
    Cleanups[Index].Type = {};
  }
}

/// Any number of threads run it, each perhaps on private copies that are lost
/// when it ends. The interpreter lets no write in it replace another.
void Lowering::lowerParallel(const Stmt *Node) {
  SaveAndRestore Inside(InParallelRegion, true);
  unsigned Begin = Output.Body.size();
  repeatedly([&] { lowerStatement(Node); });
  Output.Parallel.push_back({Source.locate(Node->getBeginLoc()), Begin,
                             static_cast<unsigned>(Output.Body.size())});
}

void Lowering::statement(const Stmt *Node) {
  if (!Node)
    return;
  SaveAndRestore Live(NextRegister);
  SaveAndRestore Place(Here, Node->getBeginLoc());
  lowerMentions(Node->getBeginLoc());
  if (isa<Expr, DeclStmt, ReturnStmt, AsmStmt>(Node) &&
      (lowerMentions(Node->getEndLoc()) || mayOperateOtherwise(Node)))
    distrustVariablesOf(Node);
  size_t Depth = Cleanups.size();
  bool Optional = isOptional(Node);
  SaveAndRestore Around(Enclosing, Node->getBeginLoc().isValid()
                                       ? Node->getBeginLoc()
                                       : Enclosing);
  if (startsParallelRegion(Node) && Output.OnHost)
    lowerParallel(Node);
  else if (isGoverned(Node))
    repeatedly([&] { lowerStatement(Node); });
  else if (Optional)
    perhaps([&] { lowerStatement(Node); });
  else
    lowerStatement(Node);
  for (Cleanup &Added : llvm::drop_begin(Cleanups, Depth))
    Added.Optional |= Optional;
  if (!isa<Expr>(Node))
    lowerMentions(Node->getEndLoc());
  if (!isa<DeclStmt, LabelStmt, SwitchCase>(Node))
    leaveScope(Depth);
}

static bool loopsByGoto(const CompoundStmt &Block) {
  llvm::DenseSet<const Stmt *> Passed;
  return llvm::any_of(Block.body(), [&](const Stmt *Child) {
    if (isa<LabelStmt>(Child))
      Passed.insert(Child);
    return !Passed.empty() && findFirst<GotoStmt>(Child, [&](auto *Goto) {
      return Passed.contains(Goto->getLabel()->getStmt());
    });
  });
}

void Lowering::lowerBlock(ArrayRef<const Stmt *> Children) {
  // A loop that only another build opens may hold several statements.
  bool Opens = llvm::any_of(Fragments, [](const Fragment &Each) {
    return Each.Governs && Each.Unbalanced;
  });
  while (!Children.empty() && !(Opens && isGoverned(Children.front())))
    if (lowerSwap(Children))
      Children = Children.drop_front(3);
    else
      statement(Children.consume_front());
  if (!Children.empty())
    repeatedly([&] {
      for (const Stmt *Child : Children)
        statement(Child);
    });
}

void Lowering::lowerStatement(const Stmt *Node) {
  if (const auto *Value = dyn_cast<Expr>(Node)) {
    discard(Value);
  } else if (const auto *Block = dyn_cast<CompoundStmt>(Node)) {
    if (FromDevice && !Output.System && loopsByGoto(*Block))
      Polled.insert_range(polledExpressions(Block));
    lowerBlock({Block->body_begin(), Block->body_end()});
  } else if (const auto *Declaration = dyn_cast<DeclStmt>(Node)) {
    for (const Decl *Declared : Declaration->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared))
        declare(*Variable);
  } else if (const auto *If = dyn_cast<IfStmt>(Node)) {
    lowerIf(*If);
  } else if (const auto *For = dyn_cast<ForStmt>(Node)) {
    statement(For->getInit());
    lowerLoop(*For, For->getInc(), For->getConditionVariableDeclStmt());
  } else if (const auto *While = dyn_cast<WhileStmt>(Node)) {
    lowerLoop(*While, nullptr, While->getConditionVariableDeclStmt());
  } else if (isa<DoStmt>(Node)) {
    lowerLoop(*Node, nullptr, nullptr);
  } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(Node)) {
    for (const Stmt *Part : std::initializer_list<const Stmt *>{
             Range->getInit(), Range->getRangeStmt(), Range->getBeginStmt(),
             Range->getEndStmt()})
      statement(Part);
    lowerLoop(*Range, Range->getInc(), nullptr);
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(Node)) {
    lowerSwitch(*Switch);
  } else if (const auto *Case = dyn_cast<SwitchCase>(Node)) {
    place(labelOf(Case));
    statement(Case->getSubStmt());
  } else if (const auto *Label = dyn_cast<LabelStmt>(Node)) {
    place(labelOf(Label->getDecl()));
    statement(Label->getSubStmt());
  } else if (const auto *Goto = dyn_cast<GotoStmt>(Node)) {
    runCleanups(0, /*Certain=*/false);
    branchToSkipped(std::mem_fn(&Mention::IsLabel));
    jump(labelOf(Goto->getLabel()));
  } else if (isa<BreakStmt, ContinueStmt>(Node)) {
    Exit Target = isa<BreakStmt>(Node) ? Break : Continue;
    runCleanups(Target.Depth);
    jump(Target.Label);
  } else if (const auto *Return = dyn_cast<ReturnStmt>(Node)) {
    lowerElidedReturn(*Return);
    lowerReturn(Return->getRetValue());
  } else if (const auto *Try = dyn_cast<CXXTryStmt>(Node)) {
    lowerTry(*Try);
  } else if (const auto *Attributed = dyn_cast<AttributedStmt>(Node)) {
    statement(Attributed->getSubStmt());
  } else if (const auto *Asm = dyn_cast<GCCAsmStmt>(Node)) {
    lowerAsm(*Asm);
  } else if (!isa<NullStmt>(Node)) {
    cause(Event::Untraceable, "an unusual statement");
  }
}

/// No build runs the initialiser of such a number, however much that calls.
std::optional<Register> Lowering::compileTimeValue(const VarDecl &Variable) {
  if (!Variable.isConstexpr() ||
      !Variable.getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  Span Head = Source.extent({Variable.getBeginLoc(), Variable.getLocation()});
  if (!Trusted && (Source.mayDiffer(Head) || Source.holdsDirective(Head)))
    return std::nullopt;
  return constantOf(Variable.getInit());
}

void Lowering::declare(const VarDecl &Variable) {
  const Expr *Value = Variable.getInit();
  QualType Type = Variable.getType();
  if (Variable.hasAttr<CUDASharedAttr>() || Variable.hasExternalStorage())
    return;
  if (Variable.isStaticLocal()) {
    if (Value && !Variable.hasConstantInitialization())
      perhaps([&] {
        size_t Depth = Cleanups.size();
        initialize(globalAddress(Variable), Value, Type);
        leaveScope(Depth);
      });
    return distrustIfMentioned(Variable);
  }
  int Local = Slots[&Variable] = Locals;
  Register Address = newLocal();
  if (const auto *Array = Context.getAsVariableArrayType(Type))
    discard(Array->getSizeExpr());
  if (Value && Type->isFloatingType() && !isAddressTaken(&Variable)) {
    evaluate(Value);
  } else if (std::optional<Register> Known = compileTimeValue(Variable)) {
    emit(Op::Store, {Address, *Known}, size(Type));
  } else if (Value) {
    SaveAndRestore Select(Selecting, Selectors.contains(&Variable));
    initialize(Address, Value, Type);
  } else if (Type->isPointerType()) {
    // What an earlier iteration left in it is gone.
    emit(Op::Store, {Address, produce(Op::Either)}, PointerSize);
  }
  destroyLater(Local, Type, /*Temporary=*/false);
  if (const auto *Cleaner = Variable.getAttr<CleanupAttr>()) {
    escape(functionAddress(*Cleaner->getFunctionDecl()));
    escape(Address);
  }
  distrustIfMentioned(Variable);
  if (const auto *Tuple = dyn_cast<DecompositionDecl>(&Variable))
    for (const BindingDecl *Binding : Tuple->bindings())
      if (const VarDecl *Holder = Binding->getHoldingVar())
        declare(*Holder);
}

/// Both ways are taken, unless the condition is about a selector or is the
/// literal of `while (true)` or `do {} while (0)`.
void Lowering::branchUnless(const Expr *Condition, int Label) {
  if (!Condition)
    return;
  Register Value = evaluate(Condition);
  bool Decides =
      isa<IntegerLiteral, CXXBoolLiteralExpr>(
          Condition->IgnoreParenImpCasts()) ||
      Selecting ||
      (!Selectors.empty() &&
       llvm::any_of(namedVariables(Condition), [&](const VarDecl *Variable) {
         return Selectors.contains(Variable);
       }));
  bool Advisory = !Decides && !FromDevice && Value != NoRegister;
  branch(Label, Decides || Advisory ? Registers{Value} : Registers{});
  last().Advisory = Advisory;
}

void Lowering::lowerIf(const IfStmt &If) {
  statement(If.getInit());
  statement(If.getConditionVariableDeclStmt());
  // A library's constants do not change with the user's next edit.
  std::optional<int64_t> Known = If.isConstexpr() || Output.System
                                     ? constantValue(If.getCond(), Context)
                                     : std::nullopt;
  Certainty Holds =
      Known && !Trusted ? certaintyOf(If.getCond(), Source) : Certainty::Fixed;
  if (Known && Holds == Certainty::Fixed)
    return statement(*Known ? If.getThen() : If.getElse());
  std::optional<Span> Left = discardedBranch(If, Source);
  auto Branch = [&](bool Taken) {
    if (Left && Taken != (*Known != 0))
      lowerDiscarded(*Left, Holds);
    else
      statement(Taken ? If.getThen() : If.getElse());
  };
  int Else = newLabel(), End = newLabel();
  Register Live = NextRegister;
  if (Known)
    branch(Else, {vary(constant(*Known), Holds)});
  else if (If.getCond())
    branchUnless(If.getCond(), Else);
  else
    branch(Else);
  NextRegister = Live;
  Branch(true);
  if (If.getElse())
    jump(End);
  place(Else);
  if (If.getElse()) {
    Branch(false);
    place(End);
  }
}

void Lowering::lowerLoop(const Stmt &Loop, const Expr *Step,
                         const Stmt *EachIteration) {
  if (FromDevice && !Output.System)
    Polled.insert_range(polledExpressions(&Loop));
  size_t Depth = Cleanups.size();
  SaveAndRestore Out(Break, Exit{newLabel(), Depth});
  SaveAndRestore Next(Continue, Exit{newLabel(), Depth});
  int Head = newLabel();
  unsigned Begin = Output.Body.size();
  auto Test = [&] {
    SaveAndRestore Live(NextRegister);
    branchUnless(loopCondition(&Loop), Break.Label);
  };

  place(Head);
  statement(EachIteration);
  if (!isa<DoStmt>(Loop))
    Test();
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(&Loop))
    statement(Range->getLoopVarStmt());
  statement(loopBody(&Loop));
  leaveScope(Depth);
  place(Continue.Label);
  statement(Step);
  if (isa<DoStmt>(Loop))
    Test();
  jump(Head);
  if (FromDevice && !Output.System)
    Output.Loops.push_back({Source.locate(Loop.getBeginLoc()), Begin,
                            static_cast<unsigned>(Output.Body.size())});
  place(Break.Label);
}

void Lowering::lowerSwitch(const SwitchStmt &Switch) {
  statement(Switch.getInit());
  statement(Switch.getConditionVariableDeclStmt());
  evaluate(Switch.getCond());
  SaveAndRestore Out(Break, Exit{newLabel(), Cleanups.size()});
  int Default = Break.Label;
  for (const SwitchCase *Case = Switch.getSwitchCaseList(); Case;
       Case = Case->getNextSwitchCase())
    if (isa<DefaultStmt>(Case))
      Default = labelOf(Case);
    else
      branch(labelOf(Case));
  Span Text = Trusted ? Span() : Source.extent(Switch.getSourceRange());
  branchToSkipped([&](const Mention &Found) {
    return llvm::is_contained({"case", "default"}, Found.Identifier.text()) &&
           Text.Begin <= Found.ActsAt && Found.ActsAt < Text.End;
  });
  // Another build may lack the `default`.
  if (!Trusted && Default != Break.Label && Source.holdsDirective(Text))
    branch(Break.Label);
  jump(Default);
  statement(Switch.getBody());
  place(Break.Label);
}

void Lowering::lowerTry(const CXXTryStmt &Try) {
  int Handlers = newLabel(), End = newLabel();
  {
    SaveAndRestore Catching(Unwind, Handlers);
    if (const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(Current);
        Constructor && &Try == Current->getBody())
      lowerInitializers(*Constructor);
    statement(Try.getTryBlock());
  }
  jump(End);
  place(Handlers);
  last().Kind = Op::Catch;
  for (unsigned Index = 0; Index < Try.getNumHandlers(); ++Index) {
    // Skipped text between two handlers can only be another.
    if (!Pending.empty())
      perhaps([&] {
        size_t Before = Pending.size();
        lowerMentions(Try.getHandler(Index)->getBeginLoc());
        if (Pending.size() < Before)
          jump(End);
      });
    perhaps([&] {
      const CXXCatchStmt *Handler = Try.getHandler(Index);
      if (const VarDecl *Caught = Handler->getExceptionDecl()) {
        Slots[Caught] = Locals;
        escape(newLocal());
        if (const auto *Copy =
                dyn_cast_or_null<CXXConstructExpr>(bare(Caught->getInit())))
          Builder.exposeCallbacks(*Copy->getConstructor());
      }
      statement(Handler->getHandlerBlock());
      jump(End);
    });
  }
  if (!Pending.empty() && Pending.front().Identifier.text() == "catch")
    branch(labelOf(&Pending.front()));
  emit(Op::Throw);
  place(End);
}

void Lowering::lowerElidedReturn(const ReturnStmt &Return) {
  const VarDecl *Named = Return.getNRVOCandidate();
  if (!Named || Trusted || Named->getType().isTriviallyCopyableType(Context) ||
      Source.isPlatform(*Named->getType()->getAsCXXRecordDecl()))
    return;
  perhaps([&] {
    copyObject(ResultRegister, variableAddress(*Named), Return.getRetValue(),
               Named->getType());
    runCleanups(0, /*Certain=*/false);
    emit(Op::Return);
  });
}

/// Whether a caller through a base gets the result moved to one of its bases.
static bool hasCovariantResult(const CXXMethodDecl &Method) {
  return llvm::any_of(
      Method.overridden_methods(), [&](const CXXMethodDecl *Base) {
        return !ASTContext::hasSameType(Base->getReturnType(),
                                        Method.getReturnType()) ||
               hasCovariantResult(*Base);
      });
}

void Lowering::lowerReturn(const Expr *Value) {
  Registers Result;
  if (Value && Value->isPRValue() && isAggregate(Value->getType()))
    initializeAggregate(ResultRegister, Value);
  else if (Value)
    Result.push_back(evaluate(Value));
  if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Current);
      Method && !Result.empty() && hasCovariantResult(*Method))
    Result = {recast(Result.front())};
  runCleanups(0);
  if (const auto *Destructor = dyn_cast_or_null<CXXDestructorDecl>(Current))
    destroyMembers(*Destructor->getParent());
  emit(Op::Return, Result);
}

} // namespace cuahead
