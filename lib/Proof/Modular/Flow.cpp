// One pass over a task's instructions.
#include "Proof/Modular/Run.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cuahead::modular {

using Kind = Place::Kind;

/// Runs are kept apart by whether each swap of variables has run an odd number
/// of times. More swaps than this share their bits.
static constexpr unsigned SwapBits = 3;

class Run::Flow {
public:
  Flow(Run &Machine, Task &Own)
      : Machine(Machine), Own(Own), Code(*Own.Code),
        Pass(Machine.Links.moduleOf(Code)), Shape(Machine.sketchOf(Code)),
        Values(Machine.Values), Objects(Machine.Objects) {}

  Outcome run() && {
    Now = Own.Arguments;
    Now.resize(Shape.FrameSize);
    runBlock(0);
    while (!Waiting.empty()) {
      auto Next = Waiting.extract(Waiting.begin()).value();
      Now = Seen[Next];
      Parity = Next.second;
      runBlock(Next.first + 1);
    }
    return Made;
  }

private:
  SetId operand(size_t Index) const {
    const std::vector<Register> &All = Step->Operands;
    return Index >= All.size() || All[Index] == NoRegister ? OnlyUnknown
                                                           : Now[All[Index]];
  }

  std::optional<int64_t> constant() const {
    auto Known = Shape.Constants.find(Position);
    return Known != Shape.Constants.end() &&
                   holdsEverywhere(Known->second.Holds, Own.InstancesKnown)
               ? std::optional(Known->second.Number)
               : std::nullopt;
  }

  int64_t bytes() const {
    if (Step->ByteCount == NoRegister)
      return Step->Bytes;
    if (std::optional<int64_t> Known = constant())
      return std::max<int64_t>(*Known, 0);
    // The size of a type that another build may change.
    auto Usual = Shape.Constants.find(Position);
    return Usual != Shape.Constants.end() && Usual->second.Number <= PointerSize
               ? 0
               : Counted;
  }

  void go(size_t Goal) {
    if (Goal >= Code.Body.size())
      return;
    auto [Known, Grew] = Seen.try_emplace({Goal, Parity}, Now.size());
    for (auto [Index, Before, Each] : enumerate(Known->second, Now))
      if (std::cmp_less(Index, Code.Body[Goal].Live) ||
          std::cmp_greater_equal(Index, Code.Registers))
        Grew |= Values.add(Before, Each);
    if (Grew)
      Waiting.emplace(Goal, Parity);
  }

  void unwind() {
    if (Step->Unwind >= 0)
      go(Shape.Labels[Step->Unwind]);
  }

  /// What was read from an owner may now be another's.
  void noteSwap() {
    Made.Swaps = true;
    if (!Objects.hasSwappedPointers())
      return;
    for (SetId &Each : Now)
      if (!Sets::isNumber(Each))
        Each = Objects.settled(Each, /*OnlySwapped=*/true);
  }

  void runBlock(size_t Start) {
    for (Position = Start; Position < Code.Body.size(); ++Position) {
      Step = &Code.Body[Position];
      Machine.Stack.back().second = Position;
      if (Machine.spend())
        return;
      switch (Step->Kind) {
      case Op::Label:
      case Op::Catch:
        return go(Position);
      case Op::Jump:
        return go(Shape.Labels[Step->Label]);
      case Op::Branch: {
        std::optional<int64_t> Known =
            Step->Advisory ? std::nullopt : constant();
        if (Known.value_or(0) == 0)
          go(Shape.Labels[Step->Label]);
        if (Known == 0)
          return;
        break;
      }
      case Op::Return:
        Made.Results.push_back(Step->Operands.empty() ? Nothing : operand(0));
        return;
      case Op::Throw:
        return unwind();
      case Op::Halt:
        return;
      default:
        if (Step->Result == NoRegister)
          execute();
        else
          Now[Step->Result] = evaluate();
      }
    }
  }

  SetId allOperands() const {
    SetId All = Nothing;
    for (size_t Index = 0; Index < Step->Operands.size(); ++Index)
      Values.add(All, operand(Index));
    return All;
  }

  SetId scrambled(SetId Mixed) const {
    return Values.join(Objects.blurred(Mixed), OnlyUnknown);
  }

  SetId offset() const {
    if (Step->Operands.size() == 1)
      return Objects.shifted(operand(0), Step->Scale);
    // A distance between two objects leads from one to the other.
    if (!Sets::isNumber(operand(1)))
      return scrambled(allOperands());
    if (constant() == 0)
      return operand(0);
    return Objects.element(operand(0), std::abs(Step->Scale));
  }

  SetId compute() const {
    constexpr int64_t LargestAlignment = 4096;
    SetId Left = operand(0), Right = operand(1);
    std::optional<int64_t> Known = constant();
    if (is_contained({Operator::And, Operator::Remainder}, Step->Operation) &&
        Known && *Known >= 0 && *Known <= LargestAlignment)
      return OnlyUnknown;
    switch (Step->Operation) {
    case Operator::Equal:
    case Operator::NotEqual:
    case Operator::Less:
    case Operator::LessEqual:
      return OnlyUnknown;
    case Operator::Convert:
      if (Step->Bytes == PointerSize || Left == Nothing)
        return Left;
      // A part of an address is not tracked, or every size would carry one.
      Objects.escape(Left);
      return OnlyUnknown;
    case Operator::Difference:
      // A library subtracts only the ends of one range.
      if (Code.System || (Values[Objects.blurred(Left)].size() <= 1 &&
                          Objects.blurred(Left) == Objects.blurred(Right)))
        return OnlyUnknown;
      [[fallthrough]];
    default:
      return scrambled(Values.join(Left, Right));
    }
  }

  SetId call() {
    Frame Arguments;
    for (size_t Index = 1; Index < Step->Operands.size(); ++Index)
      Arguments.push_back(operand(Index));
    Outcome Called = Machine.dispatch(*Step, operand(0), std::move(Arguments));
    if (Called.Swaps)
      noteSwap();
    unwind();
    return Values.join(Called.Results);
  }

  SetId evaluate() {
    switch (Step->Kind) {
    case Op::Constant:
      return Step->Literal ? OnlyUnknown : Nothing;
    case Op::Vary:
      return Values.join(operand(0), OnlyUnknown);
    case Op::Copy:
      return Step->Class ? Objects.untyped(operand(0), Step->Class)
                         : operand(0);
    case Op::Either:
      return allOperands();
    case Op::Derive:
      return Step->KeepsObject ? Objects.recast(operand(0))
                               : Objects.blurred(allOperands());
    case Op::Local:
      return Shape.IsVariable[Step->Local]
                 ? Nothing
                 : Machine.placeFor(&Own, Step->Local, [&] {
                     return Objects.make(Kind::Object, {}, Own.Merged);
                   });
    case Op::Allocate:
      if (Step->Space == Storage::Reserved && Machine.Outline.Remaps)
        return OnlyUnknown;
      return Machine.placeFor(&Own, Shape.IsVariable.size() + Position, [&] {
        bool OnHost = Step->Space == Storage::Host;
        return Objects.make(OnHost ? Kind::Object : Kind::Buffer,
                            Machine.here(), OnHost || Own.Merged);
      });
    case Op::Global:
      return Machine.global(Step->Symbol, Step->Space);
    case Op::Function:
    case Op::LookUp:
      return Machine.functionValue(*Step, Code);
    case Op::Member:
      // A destructor only puts back methods that a constructor put there.
      if (Code.Serves == Role::Destructor &&
          Pass.Parts[Step->Part].Is == Part::Kind::Vtable)
        return Nothing;
      return Objects.member(operand(0), Pass.Parts[Step->Part], Code.System);
    case Op::Offset:
      return offset();
    case Op::Compute:
      return compute();
    case Op::Load: {
      if (Step->Volatile)
        noteSwap();
      Register Variable = Shape.variableAt(Position, 0);
      SetId Loaded = Variable == NoRegister
                         ? Objects.load(operand(0), Step->Bytes)
                         : Now[Variable];
      return Step->Volatile ? Values.join(Loaded, OnlyUnknown) : Loaded;
    }
    case Op::Call:
      return call();
    default:
      // A library's result, such as that of `strchr`, stays in what it was
      // given.
      return Values.join(Objects.blurred(allOperands(), /*InWhole=*/false),
                         OnlyUnknown);
    }
  }

  void store() {
    if (Register Variable = Shape.variableAt(Position, 0);
        Variable != NoRegister)
      Now[Variable] = operand(1);
    else if (auto Fresh = Shape.FreshBuffers.find(Position);
             Fresh != Shape.FreshBuffers.end())
      Objects.store(operand(0), Step->Bytes, Now[Fresh->second],
                    /*Fresh=*/true);
    else
      Objects.store(operand(0), Step->Bytes, operand(1));
  }

  void swap() {
    if (Register Variable = Shape.variableAt(Position, 0);
        Variable != NoRegister) {
      std::swap(Now[Variable], Now[Shape.variableAt(Position, 1)]);
      Parity ^= 1U << (Swaps.try_emplace(Position, Swaps.size()).first->second %
                       SwapBits);
      return;
    }
    Objects.swap(operand(0), operand(1));
    noteSwap();
  }

  void escape() {
    Objects.escape(operand(0),
                   Step->ByName ? Exposure::Named : Exposure::Replaced);
  }

  void lend() {
    if (Step->OnlyIfCaptured && !Machine.Outline.Captures)
      return;
    for (PlaceId Id : Values[operand(0)])
      if (Objects[Objects.containerOf(Id)].Is == Kind::Object)
        Objects.escape(Values.of(Id), Exposure::Replaced);
  }

  void launch() {
    constexpr size_t FirstArgument = 3;
    SmallVector<Argument> Arguments;
    for (size_t Index = FirstArgument; Index < Step->Operands.size(); ++Index) {
      Register Variable = Shape.variableAt(Position, Index);
      Arguments.push_back(
          {Variable == NoRegister ? operand(Index) : Now[Variable],
           Variable != NoRegister});
    }
    for (PlaceId Id : Values[operand(0)]) {
      const Function *Kernel = Objects[Id].Code;
      SmallVector<Argument> Given = Arguments;
      // The elements of an array are not told apart.
      if (Step->ArgumentsInArray)
        Given.assign(Kernel ? Kernel->Parameters.size() : 1,
                     {Objects.gather(operand(FirstArgument), 0), false});
      if (Kernel && Kernel->Kernel && !Kernel->System) {
        Given.resize(Kernel->Parameters.size(), {OnlyUnknown, true});
        Own.Launches.insert_or_assign({Position, Id, Parity},
                                      Machine.bindArguments(*Kernel, Given));
        continue;
      }
      // Launch arguments are copies, so only what they hold escapes.
      for (const Argument &Each : Given)
        Objects.escape(Each.IsValue ? Each.Given
                                    : Objects.gather(Each.Given, 0));
    }
  }

  void happen() {
    // A function that can be resumed has no variables, so order is no matter in
    // it.
    std::optional<Reason> Why = whyUnfollowable(Step->What, Step->Spelling, {});
    if (Why && Step->What != Event::Resumption)
      Machine.giveUp({Machine.here(), Why->Text});
    // Skipped text, a callback, or another thread that this one meets, may
    // swap.
    else
      noteSwap();
  }

  void execute() {
    switch (Step->Kind) {
    case Op::Store:
      return store();
    case Op::Fill:
      return Objects.fill(operand(0), bytes(), operand(1));
    case Op::CopyMemory:
      return Objects.copy(operand(0), operand(1), bytes(), Step->Class);
    case Op::Swap:
      return swap();
    case Op::Escape:
      return escape();
    case Op::Lend:
      return lend();
    case Op::Leak:
      return Objects.escape(Objects.gather(operand(0), bytes()));
    case Op::Launch:
      return launch();
    case Op::Effect:
      return happen();
    default:
      return;
    }
  }

  Run &Machine;
  Task &Own;
  const Function &Code;
  const Module &Pass;
  const Sketch &Shape;
  Sets &Values;
  Heap &Objects;

  Frame Now;
  unsigned Parity = 0;
  size_t Position = 0;
  const Instruction *Step = nullptr;
  /// By the position of a label, and the parity.
  std::map<std::pair<size_t, unsigned>, Frame> Seen;
  std::set<std::pair<size_t, unsigned>> Waiting;
  /// By position, the number of each swap of variables.
  SmallDenseMap<size_t, unsigned> Swaps;
  Outcome Made;
};

void Run::perform(ReaderId Id) {
  Task &Own = Tasks[Id];
  Own.Queued = false;
  SaveAndRestore Running(Own.Running, true);
  SaveAndRestore Reading(Objects.Reader, Id);
  if (!Stack.empty())
    charge(*Tasks[Stack.back().first].Owner);
  Stack.emplace_back(Id, 0);
  Outcome Made;
  if (Own.Enters)
    performEntry(Id);
  else
    Made = Flow(*this, Own).run();
  spend();
  charge(*Own.Owner);
  Stack.pop_back();
  bool Grew = Values.add(Own.Result, Values.join(Made.Results)) ||
              (Made.Swaps && !Own.Swaps);
  Own.Swaps |= Made.Swaps;
  if (Grew)
    for (ReaderId Caller : std::exchange(Own.Callers, {}))
      wake(Caller);
}

SetId Run::placeFor(const void *Identity, uint64_t Index,
                    function_ref<PlaceId()> Make) {
  SetId &Known = Named[{Identity, Index}];
  if (Known == Nothing)
    Known = Values.of(Make());
  return Known;
}

SetId Run::global(Name Symbol, Storage Space) {
  return placeFor(Symbol.text().data(), 1 + (Space != Storage::Host), [&] {
    PlaceId Id =
        Objects.make(Space == Storage::Host ? Kind::Object : Kind::Buffer);
    if (Space == Storage::Host && Outline.ReadGlobals.contains(Symbol))
      Objects.escape(Values.of(Id), Exposure::Read);
    else if (Outline.ReplacedGlobals.contains(Symbol) ||
             (Space == Storage::Host &&
              !Outline.DefinedGlobals.contains(Symbol)))
      Objects.escape(Values.of(Id), Exposure::Replaced);
    else if (Space == Storage::Device || Outline.OpenGlobals.contains(Symbol))
      Objects.escape(Values.of(Id));
    return Id;
  });
}

SetId Run::functionValue(const Instruction &Step, const Function &Within) {
  if (SetId Known = Named.lookup({&Step, 0}))
    return Known;
  SetId Result = Nothing;
  for (const Function *Code :
       Links.meaningsOf(Step, Within, Outline.Linked.Main, /*OnDevice=*/false))
    Values.add(Result,
               placeFor(Code, 0, [&] { return Objects.makeFunction(Code); }));
  return Named[{&Step, 0}] = Result;
}

} // namespace cuahead::modular
