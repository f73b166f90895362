// Statements. A loop makes its first trips, then one that stands for the rest.
#include "Analysis/Callees.h"
#include "Rules/Warnings/Tracer.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuahead::warnings {

static constexpr unsigned MaxWork = 100'000, MaxSteps = 4096;
/// A loop that lies deeper, and holds another, makes only one first trip.
static constexpr unsigned MaxUnrolledDepth = 2;

bool Tracer::isRunning() {
  Stopped |= ++Work > MaxWork || Made.Steps.size() > MaxSteps;
  if (Stopped)
    Memory.leave();
  return Memory.Now.Reached;
}

Trace Tracer::run() && {
  Made.Buffers.emplace_back();
  Made.Promises.emplace_back();
  Made.Sites.emplace_back();
  Frames.push_back({&Kernel, /*IsUsers=*/true});
  bindParameters();
  execute(Kernel.getBody());
  release(0);
  for (auto [Each, Count] : llvm::zip(Made.Buffers, Writes))
    Each.MayBeWritten = Stopped || Count > 0;
  Made.Buffers.front().MayBeWritten = true;
  for (TermId Id = 0; Id < Numbers.size(); ++Id)
    Made.Numbers.push_back(Numbers[Id]);
  return std::move(Made);
}

void Tracer::bind(const VarDecl &Variable, const Held &Value) {
  QualType Type = Variable.getType();
  // An object is made in a temporary, which then is the variable.
  if (Type->isReferenceType() || isObject(Type)) {
    frame().Variables[&Variable] = Value;
    return;
  }
  Held Address = frame().Variables[&Variable] = Memory.allocate();
  initialize(Address, Type, Value, &Variable, nullptr);
}

void Tracer::declare(const VarDecl &Variable) {
  if (!Variable.hasLocalStorage())
    return;
  if (!Variable.getInit()) {
    frame().Variables[&Variable] = Memory.allocate();
    return;
  }
  Held Value = evaluate(Variable.getInit());
  bind(Variable, Value);
  // Its destructor is not run.
  if (Variable.getType().isDestructedType())
    for (const Cell &Each : Memory.cellsOf(Value))
      Memory.escape(Each.Value);
  if (const auto *Whole = dyn_cast<DecompositionDecl>(&Variable))
    for (const BindingDecl *Part : Whole->flat_bindings())
      if (const VarDecl *Holder = Part->getHoldingVar())
        declare(*Holder);
}

size_t Tracer::pendingJumps() const {
  size_t Count = Exits + Frames.back().Returns.size();
  for (const Jumps &Outer : Frames.back().Around)
    Count += Outer.Breaks.size() + Outer.Continues.size();
  return Count;
}

void Tracer::rejoin(std::vector<Path> Others, std::vector<TermId> Tests,
                    size_t Pending) {
  for (Path &Each : llvm::reverse(Others))
    Memory.join(std::move(Each));
  if (Memory.Now.Reached && Pending == pendingJumps())
    Memory.Now.Tests = std::move(Tests);
}

void Tracer::execute(const Stmt *Node) {
  if (!Node || !isRunning())
    return;
  llvm::SaveAndRestore Current(frame().Statement, Node);
  if (const auto *Group = dyn_cast<DeclStmt>(Node)) {
    for (const Decl *Each : Group->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each))
        declare(*Variable);
    return;
  }
  const LocalId First = Memory.next();
  if (const auto *Value = dyn_cast<Expr>(Node)) {
    discard(Value);
  } else if (isa<CompoundStmt, AttributedStmt, NullStmt>(Node)) {
    for (const Stmt *Each : Node->children())
      execute(Each);
  } else if (const auto *If = dyn_cast<IfStmt>(Node); If && If->getCond()) {
    execute(If->getInit());
    execute(If->getConditionVariableDeclStmt());
    TermId Test = test(If->getCond());
    std::vector<TermId> Tests = Memory.Now.Tests;
    size_t Pending = pendingJumps();
    Path Other = Memory.split(Test);
    execute(If->getThen());
    std::swap(Memory.Now, Other);
    execute(If->getElse());
    rejoin({std::move(Other)}, std::move(Tests), Pending);
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(Node)) {
    executeSwitch(*Switch);
  } else if (loopBody(Node)) {
    executeLoop(*Node);
  } else if (isa<BreakStmt>(Node)) {
    frame().Around.back().Breaks.push_back(Memory.leave());
  } else if (isa<ContinueStmt>(Node)) {
    llvm::find_if(llvm::reverse(frame().Around), [](const Jumps &Outer) {
      return loopBody(Outer.Of);
    })->Continues.push_back(Memory.leave());
  } else if (const auto *Return = dyn_cast<ReturnStmt>(Node)) {
    if (const Expr *Value = Return->getRetValue()) {
      Held Returned = evaluate(Value);
      if (QualType Type = frame().Function->getReturnType();
          !Type->isVoidType())
        initialize(frame().Result, Type, Returned, nullptr, Value);
    }
    frame().Returns.push_back(Memory.leave());
  } else if (const auto *Asm = dyn_cast<GCCAsmStmt>(Node)) {
    executeAsm(*Asm);
  } else {
    // A label or a `goto`. The trace so far is still true.
    Stopped = true;
  }
  release(First);
}

void Tracer::executeSwitch(const SwitchStmt &Switch) {
  execute(Switch.getInit());
  execute(Switch.getConditionVariableDeclStmt());
  const Held Chosen = evaluate(Switch.getCond());
  auto Matches = [&](const CaseStmt &Case) {
    return Case.getRHS() ? Numbers.unknown()
                         : compare(BO_EQ, Chosen, evaluate(Case.getLHS()),
                                   Switch.getCond()->getType());
  };
  llvm::DenseMap<const SwitchCase *, TermId> Taken;
  const SwitchCase *Default = nullptr;
  TermId None = One;
  for (const SwitchCase *Label = Switch.getSwitchCaseList(); Label;
       Label = Label->getNextSwitchCase())
    if (const auto *Case = dyn_cast<CaseStmt>(Label))
      None = Numbers.select(Taken[Case] = Matches(*Case), Zero, None);
    else
      Default = Label;
  Taken[Default] = None;

  const size_t Pending = pendingJumps();
  const Path Entry = Memory.leave();
  auto Enter = [&](const SwitchCase *Label) {
    Path Before = std::exchange(Memory.Now, Entry);
    Memory.assume(Taken[Label]);
    Memory.join(std::move(Before));
    Taken.erase(Label);
  };
  frame().Around.push_back({&Switch});
  for (const Stmt *Each : statementsOf(Switch.getBody())) {
    for (; isa<SwitchCase>(Each); Each = cast<SwitchCase>(Each)->getSubStmt())
      Enter(cast<SwitchCase>(Each));
    execute(Each);
  }
  if (!Default)
    Enter(nullptr);
  // A label inside another statement was missed.
  Stopped |= !Taken.empty();
  std::vector<Path> Breaks = std::move(frame().Around.back().Breaks);
  frame().Around.pop_back();
  rejoin(std::move(Breaks), Entry.Tests, Pending);
}

void Tracer::testLoop(const Stmt &Loop) {
  if (const auto *For = dyn_cast<ForStmt>(&Loop))
    execute(For->getConditionVariableDeclStmt());
  else if (const auto *While = dyn_cast<WhileStmt>(&Loop))
    execute(While->getConditionVariableDeclStmt());
  if (!loopCondition(&Loop))
    return;
  llvm::SaveAndRestore Testing(InLoopTest, true);
  const LocalId First = Memory.next();
  TermId Test = test(loopCondition(&Loop));
  release(First);
  frame().Around.back().Breaks.push_back(Memory.split(Test));
}

Tracer::Trip Tracer::makeTrip(const Stmt &Loop) {
  const size_t FirstStep = Made.Steps.size(), Known = Memory.Now.Tests.size();
  const LocalId First = Memory.next();
  const auto *Range = dyn_cast<CXXForRangeStmt>(&Loop);
  if (Range)
    execute(Range->getLoopVarStmt());
  std::vector<TermId> Tests = Memory.Now.Tests;
  size_t Pending = pendingJumps();
  execute(loopBody(&Loop));
  rejoin(std::exchange(frame().Around.back().Continues, {}), std::move(Tests),
         Pending);
  release(First);
  if (const auto *For = dyn_cast<ForStmt>(&Loop))
    execute(For->getInc());
  else if (Range)
    execute(Range->getInc());
  testLoop(Loop);
  if (!Memory.Now.Reached)
    return {FirstStep};
  return {FirstStep, ArrayRef(Memory.Now.Tests).drop_front(Known),
          Memory.Now.Cells};
}

/// Forgets variables until a trip changes none of those that are left.
void Tracer::makeLaterTrips(const Stmt &Loop) {
  llvm::SaveAndRestore Later(InLaterTrip, true);
  forEach(&Loop, [&](const Stmt *Node) {
    if (const VarDecl *Assigned = namedVariable(assignedBy(Node));
        frame().Variables.contains(Assigned) &&
        !Assigned->getType()->isReferenceType())
      Memory.forget(frame().Variables.at(Assigned));
  });
  const size_t Left = frame().Around.back().Breaks.size();
  for (bool Changed = true; Changed && isRunning();) {
    frame().Around.back().Breaks.resize(Left);
    Path Before = Memory.Now;
    Memory.assume(Numbers.unknown());
    makeTrip(Loop);
    Path After = std::exchange(Memory.Now, std::move(Before));
    Changed = Memory.forgetChanges(After);
  }
  Memory.leave();
}

void Tracer::executeLoop(const Stmt &Loop) {
  if (const auto *For = dyn_cast<ForStmt>(&Loop))
    execute(For->getInit());
  else if (const auto *Range = dyn_cast<CXXForRangeStmt>(&Loop))
    for (const Stmt *Each : std::initializer_list<const Stmt *>{
             Range->getInit(), Range->getRangeStmt(), Range->getBeginStmt(),
             Range->getEndStmt()})
      execute(Each);
  std::vector<TermId> Tests = Memory.Now.Tests;
  const size_t Pending = pendingJumps(), FirstStep = Made.Steps.size();
  const std::vector<int64_t> WritesBefore = Writes;
  llvm::SaveAndRestore Deeper(LoopDepth, LoopDepth + 1);
  frame().Around.push_back({&Loop});
  if (!isa<DoStmt>(Loop))
    testLoop(Loop);

  std::optional<size_t> Poll;
  if (!InLaterTrip) {
    Trip First = makeTrip(Loop);
    if (LoopDepth <= MaxUnrolledDepth || !findFirst(loopBody(&Loop), loopBody))
      Poll = findPoll(Loop, First, makeTrip(Loop));
  }
  if (Memory.Now.Reached)
    makeLaterTrips(Loop);
  if (BufferId Polled = Poll ? Made.Steps[*Poll].Into : 0;
      Polled && Polled < WritesBefore.size() && !Stopped)
    Made.Steps[*Poll].Polls = WritesBefore[Polled] == Writes[Polled];

  std::vector<Path> Breaks = std::move(frame().Around.back().Breaks);
  frame().Around.pop_back();
  rejoin(std::move(Breaks), std::move(Tests), Pending);
  if (Poll || llvm::any_of(llvm::drop_begin(Made.Steps, FirstStep),
                           [](const Step &Each) {
                             return Each.Does == Step::Kind::Observe;
                           }))
    emit(Step::Kind::Ordering, &Loop);
}

void Tracer::executeAsm(const GCCAsmStmt &Asm) {
  const std::string Ptx = Asm.getAsmString();
  const AsmModel Model = asmModel(Ptx);
  for (const Expr *Input : Asm.inputs()) {
    Held Value = evaluate(Input);
    Memory.escape(Value);
    if (Model.Writes || Model.Causes == Event::Unrecognised)
      clobber(Value);
  }
  for (const Expr *Output : Asm.outputs())
    store(evaluate(Output), Output->getType(), unknown(), Output);
  auto Has = [&](StringRef Opcode) { return StringRef(Ptx).contains(Opcode); };
  if (Model.Causes == Event::DependentLaunch) {
    emit(Step::Kind::AwaitGrid, &Asm);
  } else if (Model.Causes == Event::Barrier) {
    if (Has("bar.") || Has("barrier."))
      emit(Step::Kind::Barrier, &Asm);
    // Warps can pass a turn along by numbered barriers.
    if (Has("arrive"))
      emit(Step::Kind::Ordering, &Asm);
  } else if (Model.Causes == Event::Exit) {
    ++Exits;
    Memory.assume(Numbers.unknown());
  } else if (Model.Causes || Model.Volatile) {
    if (Model.Causes == Event::Fence)
      emit(Step::Kind::Fence, &Asm);
    if (Has("st.") || Has("red.") || Has("atom."))
      emit(Step::Kind::Signal, &Asm);
    emit(Model.Reads && Asm.getNumOutputs() ? Step::Kind::Observe
                                            : Step::Kind::Ordering,
         &Asm);
  }
}

} // namespace cuahead::warnings
