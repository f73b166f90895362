#include "Proof/Interpreter.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cuahead {

/// Past the first limit, callees are analysed once, apart from their callers.
static constexpr uint64_t FollowedSteps = 3'000'000, MaxSteps = 12'000'000;
/// So is one that is not essential, once its costly calls have taken this many.
static constexpr uint64_t CostlyCall = 2'000, CalleeSteps = 40'000;
static constexpr size_t MaxCallDepth = 64;

struct Interpreter::Layout {
  std::vector<size_t> Labels;
  /// The positions that a later instruction can go back to.
  llvm::DenseSet<size_t> LoopHeads;
  bool Catches = false;
};

Interpreter::Interpreter(const Linker &Links, const Function *Main,
                         bool OnDevice)
    : Links(Links), Main(Main), OnDevice(OnDevice) {
  Objects.OnEscape = [this](ObjectId Id) { escaped(Id); };
  Objects.IsContended = [this](ObjectId Id) { return isContended(Id); };
}

/// In a parallel region, a thread owns only the locals of what it has called.
bool Interpreter::isContended(ObjectId Id) const {
  for (const Activation &Frame : llvm::reverse(Stack)) {
    if (llvm::any_of(Frame.Code->Parallel, [&](const CodeRange &Region) {
          return Region.contains(Frame.Position);
        }))
      return true;
    if (Objects[Id].Kind == ObjectKind::Local &&
        Objects[Id].Owner == Frame.Context)
      break;
  }
  return false;
}

void Interpreter::exhaust() {
  auto Own = llvm::find_if(llvm::reverse(Stack), [](const Activation &Frame) {
    return !Frame.Code->System;
  });
  const Function &Code = Own == Stack.rend() ? *Stack.front().Code : *Own->Code;
  if (!Exhausted)
    Exhausted = {here(), "the proof reached its limit on work in '" +
                             Code.Spelling.str() + "'"};
}

/// Whether states may split at it, or leave the block.
static bool transfersControl(Op Kind) {
  return llvm::is_contained({Op::Distinguish, Op::Call, Op::Launch, Op::Label,
                             Op::Catch, Op::Jump, Op::Branch, Op::Return,
                             Op::Throw, Op::Halt},
                            Kind);
}

const Interpreter::Layout &Interpreter::layoutOf(const Function &Code) {
  std::shared_ptr<Layout> &Found = Layouts[&Code];
  if (Found)
    return *Found;
  Found = std::make_shared<Layout>();
  Found->Labels.assign(Code.Labels, Code.Body.size());
  for (auto [Position, Step] : llvm::enumerate(Code.Body)) {
    Found->Catches |= Step.Kind == Op::Catch;
    int64_t Goal = Step.Kind == Op::Throw ? Step.Unwind : -1;
    if (Step.Kind == Op::Label || Step.Kind == Op::Catch)
      Found->Labels[Step.Label] = Position;
    else if (Step.Kind == Op::Jump || Step.Kind == Op::Branch)
      Goal = Step.Label;
    if (Goal >= 0 && Found->Labels[Goal] < Position)
      Found->LoopHeads.insert(Found->Labels[Goal]);
  }
  return *Found;
}

/// One activation's control flow. Blocks run in the order of the code, so that
/// the paths into a label have met before it runs.
class Interpreter::Flow {
public:
  Flow(Interpreter &Machine, const Function &Code)
      : Machine(Machine), Code(Code), Blocks(Machine.layoutOf(Code)) {}

  Exits run(States Entering) {
    llvm::SaveAndRestore Catching(Machine.Handlers,
                                  Machine.Handlers + Blocks.Catches);
    runBlock(0, std::move(Entering));
    while (!Waiting.empty() && !Machine.Exhausted) {
      auto Next = Waiting.extract(Waiting.begin());
      runBlock(Next.key() + 1, admit(Next.key(), std::move(Next.mapped())));
    }
    return std::move(Result);
  }

private:
  void go(size_t Position, State Now) {
    if (Position >= Code.Body.size())
      return;
    auto Live = static_cast<size_t>(Code.Body[Position].Live);
    if (llvm::any_of(llvm::drop_begin(Now.frame(), Live),
                     [](const Value &Held) { return Held != Value(); }))
      std::fill(Now.mutableFrame().begin() + Code.Body[Position].Live,
                Now.mutableFrame().end(), Value());
    Now.Returned = {};
    absorb(Waiting[Position], std::move(Now));
  }

  /// At the head of a loop, only the states that are new there go on.
  States admit(size_t Position, States Arrived) {
    if (!Blocks.LoopHeads.contains(Position))
      return Arrived;
    States Fresh;
    for (State &Now : Arrived)
      if (const State *Grown = absorb(Seen[Position], std::move(Now)))
        Fresh.push_back(*Grown);
    return Fresh;
  }

  void exit(States &Out, State Now) {
    Now.leave(Machine.Objects.localsOf(Machine.Stack.back().Context));
    absorb(Out, std::move(Now));
  }

  void raise(const Instruction &Step, State Now) {
    if (Machine.Handlers == 0)
      return;
    if (Step.Unwind >= 0)
      go(Blocks.Labels[Step.Unwind], std::move(Now));
    else
      exit(Result.Thrown, std::move(Now));
  }

  void runBlock(size_t Position, States Current) {
    for (; !Current.empty() && Position < Code.Body.size(); ++Position) {
      const Instruction &Step = Code.Body[Position];
      Machine.Stack.back().Position = Position;
      Machine.Steps += Current.size();
      if (Machine.Steps > MaxSteps) {
        Machine.exhaust();
        return;
      }
      if (!transfersControl(Step.Kind)) {
        for (State &Now : Current)
          Machine.execute(Step, Now);
        continue;
      }
      States Next;
      for (State &Now : Current)
        transfer(Position, std::move(Now), Next);
      Current = std::move(Next);
    }
  }

  void transfer(size_t Position, State Now, States &Next) {
    const Instruction &Step = Code.Body[Position];
    switch (Step.Kind) {
    case Op::Distinguish:
      return Machine.distinguish(Step, std::move(Now), Next);
    case Op::Call: {
      Exits Called = Machine.dispatch(Step, std::move(Now));
      for (State &After : Called.Returned) {
        After.mutableFrame()[Step.Result] = std::exchange(After.Returned, {});
        absorb(Next, std::move(After));
      }
      for (State &After : Called.Thrown)
        raise(Step, std::move(After));
      return;
    }
    case Op::Launch:
      Machine.startKernels(Step, Now);
      return Next.push_back(std::move(Now));
    case Op::Label:
    case Op::Catch:
      return go(Position, std::move(Now));
    case Op::Jump:
      return go(Blocks.Labels[Step.Label], std::move(Now));
    case Op::Branch: {
      Value Test = Machine.operand(Now, Step, 0);
      std::optional<int64_t> Known =
          Step.Advisory ? std::nullopt : Test.asConstant();
      std::optional<int64_t> Expected = Test.usualValue();
      if (Known == 0)
        return go(Blocks.Labels[Step.Label], std::move(Now));
      if (!Known) {
        State Taken = Now;
        Taken.Unexpected |= Expected.value_or(0) != 0;
        go(Blocks.Labels[Step.Label], std::move(Taken));
      }
      Now.Unexpected |= Expected == 0;
      return Next.push_back(std::move(Now));
    }
    case Op::Return:
      Now.Returned =
          Step.Operands.empty() ? Value() : Machine.operand(Now, Step, 0);
      return exit(Result.Returned, std::move(Now));
    case Op::Throw:
      return raise(Step, std::move(Now));
    default:
      return;
    }
  }

  Interpreter &Machine;
  const Function &Code;
  const Layout &Blocks;
  std::map<size_t, States> Waiting, Seen;
  Exits Result;
};

Interpreter::Exits Interpreter::run(const Function &Code, unsigned Context,
                                    States Entering) {
  Stack.push_back({&Code, Context});
  entered(Code);
  Exits Result = Flow(*this, Code).run(std::move(Entering));
  Stack.pop_back();
  return Result;
}

unsigned Interpreter::contextFor(const void *Callee) {
  std::tuple Key(Stack.empty() ? 0 : Stack.back().Context,
                 Stack.empty() ? 0 : Stack.back().Position, Callee);
  return Contexts.try_emplace(Key, Contexts.size() + 1).first->second;
}

Interpreter::Exits Interpreter::call(const Function &Callee, State Now,
                                     State::Frame Arguments) {
  Arguments.resize(FirstParameterRegister + Callee.Parameters.size(),
                   Value::any());
  Arguments.resize(std::max<size_t>(Callee.Registers, Arguments.size()));
  Now.enter(std::move(Arguments));
  States Entering;
  Entering.push_back(std::move(Now));
  uint64_t Before = Steps;
  Exits Result = run(Callee, contextFor(&Callee), std::move(Entering));
  if (Steps - Before > CostlyCall)
    Spent[&Callee] += Steps - Before;
  return Result;
}

Location Interpreter::here() const {
  for (const Activation &Frame : llvm::reverse(Stack))
    if (Location Where = Frame.Code->Body[Frame.Position].Where)
      return Where;
  return Stack.empty() ? Location() : Stack.front().Code->Where;
}

Value Interpreter::operand(const State &Now, const Instruction &Step,
                           size_t Index) const {
  return Index >= Step.Operands.size() || Step.Operands[Index] == NoRegister
             ? Value::any()
             : Now.frame()[Step.Operands[Index]];
}

const Function *Interpreter::functionAt(const Target &Place) const {
  const Object &Held = Objects[Place.Object];
  return Held.Kind == ObjectKind::Function && !Held.Symbol
             ? static_cast<const Function *>(Held.Identity)
             : nullptr;
}

Value Interpreter::addressOf(const Function &Code) {
  return Value::address(Objects.intern({ObjectKind::Function, 0, 0, &Code}));
}

Value Interpreter::functionValue(const Instruction &Step) {
  Value Result;
  for (const Function *Code :
       Links.meaningsOf(Step, *Stack.back().Code, Main, OnDevice))
    Result.join(Code
                    ? addressOf(*Code)
                    : Value::address(Objects.intern({ObjectKind::Function, 0, 0,
                                                     Step.Symbol.text().data()},
                                                    {}, Step.Symbol)));
  return Result;
}

Value Interpreter::evaluate(const Instruction &Step, State &Now) {
  auto Operand = [&](size_t Index) { return operand(Now, Step, Index); };
  switch (Step.Kind) {
  case Op::Constant:
    return Value::constant(Step.Literal);
  case Op::Vary:
    return holdsEverywhere(Step.Holds, InstancesKnown) ? Operand(0)
                                                       : Operand(0).varied();
  case Op::Copy:
    return Operand(0);
  case Op::Local:
    return Value::address(
        Objects.intern({ObjectKind::Local, Stack.back().Context, Step.Local}));
  case Op::Global:
    return global(Step, Now);
  case Op::Function:
  case Op::LookUp:
    return functionValue(Step);
  case Op::Allocate:
    return allocate(Step, Now);
  case Op::Offset:
    return Operand(0).indexed(Step.Operands.size() > 1 ? Operand(1)
                                                       : Value::constant(1),
                              Step.Scale, Step.Extent);
  case Op::Member:
    return Step.Scale ? Operand(0).indexed(Value::constant(1), Step.Scale, 0)
                      : Operand(0);
  case Op::Compute:
    return compute(Step.Operation, Operand(0), Operand(1), Step.Bytes * 8,
                   Step.Signed);
  case Op::Load: {
    accessed(Access::Read, Operand(0), Step, Now);
    Value Loaded = Objects.load(Now, Operand(0), Step.Bytes,
                                Step.YieldsAddress && !OnDevice);
    // What was never written could be any number, but is no usable address.
    if (Step.Volatile || (Loaded == Value() && !Step.YieldsAddress))
      Loaded.join(Value::any());
    return Loaded;
  }
  default:
    Value Mixed;
    for (size_t Index = 0; Index < Step.Operands.size(); ++Index)
      Mixed.join(Operand(Index));
    return Step.Kind == Op::Either   ? Mixed
           : Step.Kind == Op::Derive ? Mixed.blurred()
                                     : Mixed.scrambled();
  }
}

int64_t Interpreter::bytesOf(const Instruction &Step, const State &Now) const {
  if (Step.ByteCount == NoRegister)
    return Step.Bytes;
  constexpr int64_t Largest = int64_t(1) << 39;
  int64_t Count = Now.frame()[Step.ByteCount].asConstant().value_or(0);
  return Count > 0 && Count < Largest ? Count : 0;
}

void Interpreter::execute(const Instruction &Step, State &Now) {
  if (Step.Result != NoRegister) {
    Value Result = evaluate(Step, Now);
    Now.mutableFrame()[Step.Result] = std::move(Result);
    return;
  }
  Value First = operand(Now, Step, 0), Second = operand(Now, Step, 1);
  switch (Step.Kind) {
  case Op::Store:
    accessed(Access::Write, First, Step, Now);
    return Objects.store(Now, First, Step.Bytes, Second);
  case Op::Fill:
    accessed(Access::Write, First, Step, Now);
    return Objects.fill(Now, First, bytesOf(Step, Now), Second);
  case Op::CopyMemory:
    accessed(Access::Read, Second, Step, Now);
    accessed(Access::Write, First, Step, Now);
    return Objects.copy(Now, First, Second, bytesOf(Step, Now));
  case Op::Swap: {
    Value Left = Objects.load(Now, First, PointerSize, true),
          Right = Objects.load(Now, Second, PointerSize, true);
    for (const Value &Address : {First, Second}) {
      accessed(Access::Read, Address, Step, Now);
      accessed(Access::Write, Address, Step, Now);
    }
    Objects.store(Now, First, PointerSize, Right);
    return Objects.store(Now, Second, PointerSize, Left);
  }
  case Op::Escape:
    return Objects.escape(Now, First);
  case Op::Lend:
    if (Step.OnlyIfCaptured && !Captures)
      return;
    llvm::erase_if(First.Targets, [&](const Target &Place) {
      return !hasTrackedContents(Objects[Place.Object].Kind);
    });
    return Objects.escape(Now, First);
  case Op::Stray:
    if (First.isWild())
      accessed(Access::Write, Value::any(), Step, Now);
    return;
  case Op::Leak:
    accessed(Access::Read, First, Step, Now);
    return Objects.escape(Now, Objects.gather(Now, First, bytesOf(Step, Now)));
  case Op::Probe:
    return probed(Step, First);
  default:
    return happened(Step.What, Step.Spelling);
  }
}

void Interpreter::distinguish(const Instruction &Step, State Now, States &Out) {
  Value Address = operand(Now, Step, 0);
  const Target *Place = Objects.certainTarget(Now, Address);
  if (!Place || OnDevice)
    return Out.push_back(std::move(Now));
  Value Held = Objects.load(Now, Address, Step.Bytes);
  std::vector<Value> Cases = {Held};
  bool Unknown = Held == Value::any() || Held.Kind == Value::Number::Usual;
  if (Unknown && Step.Boolean)
    Cases = {Value::constant(0), Value::constant(1)};
  else if (Unknown)
    Cases = {{{}, Value::Number::Even}, {{}, Value::Number::Odd}};
  for (const Value &Case : Cases) {
    State Narrowed = Now;
    Objects.store(Narrowed, Address, Step.Bytes, Case);
    Narrowed.modify(Place->Object).markSelector(Place->At.Base);
    absorb(Out, std::move(Narrowed));
  }
}

bool Interpreter::isRunning(const Function &Callee) const {
  return llvm::any_of(
      Stack, [&](const Activation &Frame) { return Frame.Code == &Callee; });
}

bool Interpreter::shouldFollow(const Function &Callee) const {
  // It costs little, and a launch's size is lost without it.
  if (Callee.System && Callee.Identifier.text() == "dim3")
    return true;
  return Steps < FollowedSteps && Stack.size() < MaxCallDepth &&
         !isRunning(Callee) &&
         (Spent.lookup(&Callee) < CalleeSteps || isEssential(Callee));
}

Interpreter::Exits Interpreter::dispatch(const Instruction &Step, State Now) {
  Value Callee = operand(Now, Step, 0);
  if (OnDevice && Step.Slot && Callee.isWild())
    for (const Function *Method : Links.deviceOverridersOf(Step.Slot, Main)) {
      Callee.Kind = Value::Number::None;
      Callee.join(addressOf(*Method));
    }
  State::Frame Arguments;
  for (size_t Index = 1; Index < Step.Operands.size(); ++Index)
    Arguments.push_back(operand(Now, Step, Index));

  Exits Result;
  Value Unseen = Callee.isWild() || Callee == Value() ? Value::any() : Value();
  for (const Target &Place : Callee.Targets) {
    const Function *Code = functionAt(Place);
    if (Code && Step.Slot && Code->Slot != Step.Slot)
      continue;
    if (!Code || !shouldFollow(*Code)) {
      Unseen.join(Value::address(Place.Object));
      continue;
    }
    // The only callee may have the state itself, which spares copying its
    // parts.
    if (Callee.Targets.size() == 1 && Unseen == Value())
      return call(*Code, std::move(Now), std::move(Arguments));
    Exits Called = call(*Code, Now, Arguments);
    for (State &After : Called.Returned)
      absorb(Result.Returned, std::move(After));
    for (State &After : Called.Thrown)
      absorb(Result.Thrown, std::move(After));
  }
  // A callee that is still null or unwritten must not hide the code after it.
  if (Unseen == Value() &&
      llvm::any_of(Callee.Targets, [&](const Target &Place) {
        const Function *Code = functionAt(Place);
        return !Step.Slot || Code->Slot == Step.Slot;
      }))
    return Result;

  const Function *Only = Unseen.Targets.size() == 1 && !Unseen.isWild()
                             ? functionAt(Unseen.Targets.front())
                             : nullptr;
  if (!Only || !isRunning(*Only) || !detach(*Only, Arguments)) {
    for (const Target &Place : Unseen.Targets) {
      llvm::SaveAndRestore Skipped(Unfollowed, functionAt(Place));
      Objects.escape(Now, Value::address(Place.Object));
    }
    for (const Value &Argument : Arguments)
      Objects.escape(Now, Argument);
  }
  if (Handlers > 0)
    absorb(Result.Thrown, Now);
  Now.Returned = callUnseen(Step, Unseen, Now);
  absorb(Result.Returned, std::move(Now));
  return Result;
}

/// The operands of a launch, after the kernel, the grid and the block.
static constexpr size_t FirstLaunchArgument = 3;

std::vector<Value> Interpreter::launchArguments(const State &Now,
                                                const Instruction &Launch,
                                                const Function &Kernel) {
  std::vector<Value> Addresses;
  Value Array = operand(Now, Launch, FirstLaunchArgument);
  for (size_t Index = 0; Index < Kernel.Parameters.size(); ++Index)
    Addresses.push_back(
        Launch.ArgumentsInArray
            ? Objects.load(
                  Now,
                  Array.indexed(Value::constant(static_cast<int64_t>(Index)),
                                PointerSize, 0),
                  PointerSize)
            : operand(Now, Launch, FirstLaunchArgument + Index));
  return Addresses;
}

std::vector<Value> Interpreter::rootValues(const State &Now,
                                           const Function &Kernel,
                                           llvm::ArrayRef<Value> Arguments) {
  std::vector<Value> Values;
  for (const Root &Pointer : Kernel.Roots)
    Values.push_back(Objects.load(
        Now,
        Arguments[Pointer.Argument - FirstParameterRegister]
            .indexed(Value::constant(Pointer.Offset), 1, 0)
            .indexed(Pointer.Count > 1 ? Value::any() : Value::constant(0),
                     PointerSize, Pointer.Count),
        PointerSize, !OnDevice));
  return Values;
}

Value Interpreter::smuggled(const Function &Kernel, const State &Now,
                            llvm::ArrayRef<Value> Arguments) const {
  Value Hidden;
  for (auto [Index, Declared] : llvm::enumerate(Kernel.Parameters)) {
    int64_t From = 0;
    auto GatherUpTo = [&](int64_t To) {
      if (From < To)
        Hidden.join(Objects.gather(
            Now, Arguments[Index].indexed(Value::constant(From), 1, 0),
            To - From));
    };
    for (const Root &Pointer : Kernel.Roots)
      if (Pointer.Argument ==
          FirstParameterRegister + static_cast<int>(Index)) {
        GatherUpTo(Pointer.Offset);
        From = Pointer.Offset + Pointer.Count * PointerSize;
      }
    GatherUpTo(Declared.Size);
  }
  return Hidden;
}

void Interpreter::startKernels(const Instruction &Step, State &Now) {
  Value Kernels = operand(Now, Step, 0);
  bool Unseen = Kernels.isWild() || Kernels.Targets.empty();
  for (const Target &Place : Kernels.Targets) {
    const Function *Code = functionAt(Place);
    if (Code && Code->Kernel && !Code->System)
      launch(Step, *Code, Now);
    else
      Unseen = true;
  }
  if (!Unseen)
    return;
  // Launch arguments are copies, so only what they hold escapes.
  for (size_t Index = FirstLaunchArgument; Index < Step.Operands.size();
       ++Index) {
    Value Held = Objects.gather(Now, operand(Now, Step, Index), 0);
    Objects.escape(Now,
                   Step.ArgumentsInArray ? Objects.gather(Now, Held, 0) : Held);
  }
  if (OnDevice)
    happened(Event::Unrecognised, Name("the launch of an unknown kernel"));
}

} // namespace cuahead
