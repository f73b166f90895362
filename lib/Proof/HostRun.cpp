// Runs a program from `main` and from every other place that it can be entered.
#include "Proof/Interpreter.h"
#include "Proof/Launches.h"
#include "Proof/Outline.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cuahead {
namespace {

/// Objects that one allocating call keeps apart, in a loop that is unrolled.
constexpr int64_t MaxInstances = 9;
constexpr size_t MaxDetachedCalls = 64;
constexpr int64_t WarpSize = 32;
constexpr int64_t AllocationAlignment = 256;
/// A function that runs alone follows only accessors and the like.
constexpr size_t SmallCallee = 64, AloneDepth = 6;

class HostRun : public Interpreter {
public:
  HostRun(const ProgramOutline &Outline, const Linker &Links, Entries &Kernels,
          LaunchesByKernel &Found)
      : Interpreter(Links, Outline.Linked.Main, /*OnDevice=*/false),
        Outline(Outline), Linked(Outline.Linked), Launching(Outline.Launching),
        Kernels(Kernels), Found(Found) {
    Captures = Outline.Captures;
  }

  void start() {
    EntryPoints = Outline.Open;
    for (const auto &Each : Outline.Uncalled)
      EntryPoints.insert(Each);
    if (any_of(Launching, std::mem_fn(&Function::AtExit)))
      enterDestructors();
    // Published memory only grows, and so does what is known of the launches.
    do {
      Objects.Changed = false;
      Steps = 0;
      if (Main)
        runMain();
      for (size_t Index = 0; Index < EntryPoints.size(); ++Index)
        runEntryPoint(*EntryPoints.begin()[Index].first);
      for (size_t Index = 0; Index < Detached.size(); ++Index)
        enter(*Detached[Index].first, Detached[Index].second);
    } while (Objects.Changed && !Exhausted);
    if (!Exhausted)
      return;
    distrustAll(Outline, Kernels, Found, *Exhausted);
    for (Launches &Each : make_second_range(Found))
      Each.Limited = true;
  }

  /// Knows nothing of its callers, of globals, or of its larger callees.
  void runAlone(const Function &Code) {
    Alone = true;
    runEntryPoint(Code);
    if (Exhausted)
      distrustAll(Outline, Kernels, Found, *Exhausted);
  }

private:
  bool shouldFollow(const Function &Callee) const override {
    return Interpreter::shouldFollow(Callee) &&
           (!Alone ||
            (Callee.Body.size() < SmallCallee && Stack.size() < AloneDepth &&
             !Launching.contains(&Callee)));
  }

  /// They matter only to a launch that may come after them.
  void enterDestructors() {
    if (Alone || std::exchange(DestructorsEntered, true))
      return;
    for (const Function *Code : Outline.Functions)
      if (Code->AtExit)
        Objects.Changed |=
            EntryPoints
                .insert(
                    {Code,
                     {Code->Where, "this is destroyed when the program ends"}})
                .second;
  }

  ObjectId globalObject(Name Symbol, ObjectKind Kind) {
    return Objects.intern({Kind, 0, 0, Symbol.text().data()}, {}, Symbol);
  }

  void runMain() {
    Entered = nullptr;
    InstancesKnown = true;
    States Current(1);
    for (Name Symbol : Outline.DefinedGlobals)
      Current.front()
          .modify(globalObject(Symbol, ObjectKind::Global))
          .fill(Offsets::anywhere(), Value::constant(0), false);
    auto Run = [&](const Function &Code, States Before) {
      States Next;
      for (State &Now : Before)
        for (State &After : call(Code, std::move(Now), {}).Returned)
          absorb(Next, std::move(After));
      return Next;
    };
    for (const Summary *Unit : Linked.Units)
      Current = Run(Linker::hostModule(*Unit).constantInitializer(),
                    std::move(Current));
    // The link decides which unit comes first, so each is run before and after
    // each other.
    States Reversed = Current;
    for (auto [First, Last] : zip(Linked.Units, reverse(Linked.Units))) {
      Current = Run(Linker::hostModule(*First).dynamicInitializer(),
                    std::move(Current));
      Reversed = Run(Linker::hostModule(*Last).dynamicInitializer(),
                     std::move(Reversed));
    }
    for (State &Now : Reversed)
      absorb(Current, std::move(Now));
    Run(*Main, std::move(Current));
  }

  Value foreign(unsigned Context, int64_t Index, Location Where) {
    return Value::address(
        Objects.intern({ObjectKind::Foreign, Context, Index}, Where));
  }

  void enter(const Function &Code, State::Frame Arguments) {
    Entered = &Code;
    InstancesKnown = Links.knowsInstances(Code);
    SaveAndRestore CallerMayCatch(Handlers, 1u);
    for (State &After : call(Code, State(), std::move(Arguments)).Returned)
      Objects.escape(After, After.Returned);
  }

  /// What the two activations share is published, so their order is no matter.
  bool detach(const Function &Code, State::Frame Arguments) override {
    if (Alone)
      return false;
    for (Value &Argument : Arguments) {
      // Publishing host memory would blend everything ever stored in it.
      if (any_of(Argument.Targets, [&](const Target &Place) {
            return hasTrackedContents(Objects[Place.Object].Kind);
          }))
        return false;
      Argument = Argument.Targets.empty() ? Value::any() : Argument.blurred();
    }
    std::pair Call(&Code, Arguments);
    if (is_contained(Detached, Call))
      return true;
    if (Detached.size() == MaxDetachedCalls)
      return false;
    for (const Value &Argument : Arguments)
      for (const Target &Place : Argument.Targets)
        Objects.publish(Place.Object);
    Detached.push_back(std::move(Call));
    Objects.Changed = true;
    return true;
  }

  void runEntryPoint(const Function &Code) {
    unsigned Context = contextFor(&Code);
    State::Frame Arguments = {Value::any(), foreign(Context, -1, Code.Where)};
    for (const Parameter &Declared : Code.Parameters)
      Arguments.push_back(Declared.Pointer || Declared.ByAddress
                              ? foreign(Context,
                                        -static_cast<int64_t>(Arguments.size()),
                                        Code.Where)
                              : Value::any());
    enter(Code, std::move(Arguments));
  }

  Value global(const Instruction &Step, State &Now) override {
    Storage Where = Step.Space;
    if (Where != Storage::Host)
      return Value::address(globalObject(
          Step.Symbol, Where == Storage::Device ? ObjectKind::DeviceVariable
                                                : ObjectKind::Constant));
    ObjectId Id = globalObject(Step.Symbol, ObjectKind::Global);
    bool Open = Alone || Outline.OpenGlobals.contains(Step.Symbol) ||
                !Outline.DefinedGlobals.contains(Step.Symbol);
    if (Entered || Open)
      Objects.publish(Id);
    if (Open)
      Objects.escape(Now, Value::address(Id));
    return Value::address(Id);
  }

  Value allocate(const Instruction &Step, State &Now) override {
    if (Step.Space == Storage::Reserved && Outline.Remaps)
      return Value::any();
    ObjectKind Kind =
        Step.Space == Storage::Host ? ObjectKind::Heap : ObjectKind::Buffer;
    bool Unrolled = any_of(Stack, [&](const Activation &Frame) {
      auto [Known, New] = Selects.try_emplace(Frame.Code);
      if (New)
        Known->second = any_of(Frame.Code->Body, [](const Instruction &Other) {
          return Other.Kind == Op::Distinguish;
        });
      return Known->second;
    });
    for (int64_t Instance = 0;; ++Instance) {
      ObjectId Id =
          Objects.intern({Kind, Stack.back().Context, Instance, &Step}, here());
      bool Exists = Now.find(Id);
      if (Exists && Unrolled && Instance < MaxInstances)
        continue;
      Now.modify(Id).Many = Exists;
      return Value::address(Id);
    }
  }

  Value callUnseen(const Instruction &Step, const Value &Callee,
                   const State &Now) override {
    if (!Step.YieldsAddress)
      return Value::any();
    Value This = operand(Now, Step, 1 + ThisRegister);
    if (!Step.Getter || This.Targets.size() != 1 ||
        Callee.Targets.size() != 1 || !This.Targets.front().At.exact())
      return foreign(Stack.back().Context,
                     static_cast<int64_t>(Stack.back().Position), here());
    return Value::address(Objects.intern(
        {ObjectKind::Foreign, This.Targets.front().Object,
         This.Targets.front().At.Base, &Objects[Callee.Targets.front().Object]},
        here()));
  }

  bool isEssential(const Function &Code) const override {
    return Launching.contains(&Code);
  }

  void escaped(ObjectId Id) override {
    Objects.Changed |= EverEscaped.insert(Id).second && Trusted.contains(Id);
    const Function *Code = functionAt({Id, {}});
    if (!Code)
      return;
    Reason Why{here(),
               formatv("'{0}' may be {1} through a pointer that escapes here",
                       Code->Spelling.text(),
                       Code->Kernel ? "launched" : "called")};
    if (Code == Unfollowed)
      Why.Text =
          formatv(isRunning(*Code)
                      ? "the proof does not follow this recursive call of '{0}'"
                      : "the proof reached its limit on work, and does not "
                        "follow this call of '{0}'",
                  Code->Spelling.text());
    if (Alone)
      return;
    if (Code->Kernel && !Code->System)
      Found[&Kernels[*Code]].distrust(Why);
    else if (Code->OnHost)
      Objects.Changed |= EntryPoints.insert({Code, Why}).second;
    Limited |= Code == Unfollowed && !isRunning(*Code);
    if (!Code->Kernel && Launching.contains(Code))
      enterDestructors();
  }

  void happened(Event What, Name Cause) override {
    if (std::optional<Reason> Why = whyUnfollowable(What, Cause, here()))
      distrustAll(Outline, Kernels, Found, *Why);
  }

  LaunchShape shapeOf(const Instruction &Step, const Function &Kernel,
                      const State &Now, ArrayRef<Value> Arguments) {
    LaunchShape Shape{.Cooperative = Step.Cooperative,
                      .OfOtherBuild = Step.OfOtherBuild};
    for (int64_t Axis = 0; Axis < 3; ++Axis) {
      auto Dimension = [&](size_t Index) {
        return Objects.load(
            Now,
            operand(Now, Step, Index)
                .indexed(Value::constant(Axis), DimensionSize, 0),
            DimensionSize);
      };
      Value Threads = Dimension(2);
      Shape.Grid[Axis] = Dimension(1).usualValue();
      Shape.Block[Axis] = Threads.usualValue();
      Shape.BlockMayVary |= !Threads.asConstant();
    }
    for (auto [Declared, Address] : zip(Kernel.Parameters, Arguments))
      if (auto Known = Objects.load(Now, Address, Declared.Size).usualValue())
        Shape.Arguments[Declared.Spelling] = *Known;
    return Shape;
  }

  void launch(const Instruction &Step, const Function &Code,
              State &Now) override {
    Entry &Kernel = Kernels[Code];
    std::vector<Value> Arguments = launchArguments(Now, Step, Code);
    std::vector<Value> Pointers = rootValues(Now, Code, Arguments);
    Value Hidden = smuggled(Code, Now, Arguments);
    Objects.escape(Now, Hidden);
    // The kernel may add a distance between two buffers to either.
    for (Value &Pointer : Pointers)
      if (Pointer.sharesObjectWith(Hidden))
        Pointer.join(Hidden.blurred());
    for (auto [Index, Pointer] : enumerate(Pointers)) {
      auto Used = Kernel.Touches.Whole.Uses.find(Region::root(Index));
      bool OnHost = any_of(Pointer.Targets, [&](const Target &Place) {
        return hasTrackedContents(Objects[Place.Object].Kind) ||
               functionAt(Place);
      });
      // A kernel may read and write the pointers in host memory at any time.
      if (OnHost ||
          (Used != Kernel.Touches.Whole.Uses.end() && Used->second.Escape))
        Objects.escape(Now, Pointer);
    }
    LaunchShape Shape = shapeOf(Step, Code, Now, Arguments);
    for (auto [Index, Pointer] : enumerate(Pointers))
      if (Pointer.Targets.size() == 1 && !Pointer.isWild())
        if (const Target &Place = Pointer.Targets.front();
            Place.At.exact() &&
            Objects[Place.Object].Kind == ObjectKind::Buffer)
          Shape.Offsets[Index] = Place.At.Base & (AllocationAlignment - 1);
    bind(Kernel, Pointers, Now, here(), &Shape);

    for (const ChildLaunch &Child : Kernel.Touches.Children) {
      std::vector<Value> Passed;
      for (const Regions &Argument : Child.Arguments) {
        Value &Pointer = Passed.emplace_back(Value::constant(0));
        for (Region Place : Argument)
          Pointer.join(valueOf(Place, Pointers).blurred());
      }
      bind(Kernels[*Child.Kernel], Passed, Now, Child.Where, nullptr);
    }
  }

  Value valueOf(Region Place, ArrayRef<Value> Pointers) {
    if (Place.Where == Region::Kind::Root)
      return Pointers[Place.Index];
    if (Place.Where == Region::Kind::Variable)
      return Value::address(
          globalObject(Place.Symbol, ObjectKind::DeviceVariable));
    return Value::any();
  }

  /// `Shape` is null for a launch from the device.
  void bind(const Entry &Kernel, ArrayRef<Value> Pointers, const State &Now,
            Location Where, const LaunchShape *Shape) {
    Launches &Known = Found[&Kernel];
    Known.Places.insert(Where);
    Known.Live |= !Main || !Outline.Uncalled.contains(Entered);
    Known.Shapes.insert(Shape ? *Shape : LaunchShape());
    Known.Limited |= Limited;
    const auto &Uses = Kernel.Touches.Whole.Uses;
    for (const RegionPair &Pair : Kernel.contestedPairs()) {
      auto [First, Second] = Pair;
      if (Shape && areApartSlices(*Stack.back().Code, Stack.back().Position,
                                  Kernel, Pair))
        continue;
      Value Left = valueOf(First, Pointers), Right = valueOf(Second, Pointers);
      // A captured launch runs later, and finds the pointers stored by then.
      for (auto [Given, Other] :
           {std::pair(&Left, Second), std::pair(&Right, First)})
        if (Other.Where == Region::Kind::Elsewhere)
          for (const Target &Place : Value(*Given).Targets)
            if (Trusted.insert(Place.Object);
                EverEscaped.contains(Place.Object))
              Given->join(Value::any());
      std::optional<int64_t> Distance = collide(
          Now, Left, Right, Uses.at(First).Indexed && Uses.at(Second).Indexed);
      if (Verdict Doubt = overlap(Now, Where, Kernel, Pair, Left, Right,
                                  Distance.has_value());
          !Doubt.holds())
        Known.Overlaps[Pair] &= Doubt;
      if (!Distance || Left.Targets.size() > 1 || Right.Targets.size() > 1)
        continue;
      Collision Met{Where, *Distance, Shape ? *Shape : LaunchShape()};
      if (!is_contained(
              make_second_range(make_range(Known.Collisions.equal_range(Pair))),
              Met))
        Known.Collisions.emplace(Pair, Met);
    }
  }

  Verdict overlap(const State &Now, Location Where, const Entry &Kernel,
                  const RegionPair &Pair, const Value &Left, const Value &Right,
                  bool Collides) {
    for (const Target &Place : Left.Targets)
      if (Right.sharesObjectWith(Value::address(Place.Object))) {
        const Object &Buffer = Objects[Place.Object];
        return Kernel.sameBuffer(
            Pair, Where,
            Buffer.Kind == ObjectKind::Foreign ? Location() : Buffer.Where,
            Collides);
      }
    for (auto [Loose, LoosePlace, Other, OtherPlace] :
         {std::tie(Left, Pair.first, Right, Pair.second),
          std::tie(Right, Pair.second, Left, Pair.first)}) {
      bool Reachable =
          Other.isWild() || any_of(Other.Targets, [&](const Target &Place) {
            return Objects.hasEscaped(Now, Place.Object);
          });
      if (!Objects.isUnknown(Loose) || !Reachable)
        continue;
      Verdict Unknown = Kernel.untraced(LoosePlace, OtherPlace, Where);
      if (auto *Open = EntryPoints.find(Entered); Open != EntryPoints.end())
        Unknown.Reasons.push_back(Open->second);
      return Unknown;
    }
    return {};
  }

  /// Their distance, if the two pointers are the same, or so close that the
  /// threads of one warp cover both. Distant parts of one buffer may well be
  /// disjoint.
  std::optional<int64_t> collide(const State &Now, const Value &Left,
                                 const Value &Right, bool Indexed) const {
    // Code that compares pointers most likely keeps them from such a launch.
    if (Left.Targets.size() + Right.Targets.size() > 3 || Now.Unexpected ||
        any_of(Stack, [](const Activation &Frame) {
          return Frame.Code->ComparesPointers && !Frame.Code->System;
        }))
      return std::nullopt;
    for (const Target &First : Left.Targets)
      for (const Target &Second : Right.Targets) {
        const Contents *Held = Now.find(First.Object);
        if (First.Object == Second.Object && !(Held && Held->Many) &&
            First.At.exact() && Second.At.exact() &&
            std::abs(First.At.Base - Second.At.Base) < (Indexed ? WarpSize : 1))
          return Second.At.Base - First.At.Base;
      }
    return std::nullopt;
  }

  const ProgramOutline &Outline;
  const Program &Linked;
  const SetVector<const Function *> &Launching;
  Entries &Kernels;
  LaunchesByKernel &Found;
  MapVector<const Function *, Reason> EntryPoints;
  bool Alone = false;
  /// A limit on work kept it from following some call.
  bool Limited = false;
  std::vector<std::pair<const Function *, State::Frame>> Detached;
  /// The entry point under way; null for `main`.
  const Function *Entered = nullptr;
  bool DestructorsEntered = false;

  /// Buffers that escape at any time, and those on which a launch has asked.
  std::set<ObjectId> EverEscaped, Trusted;
  DenseMap<const Function *, bool> Selects;
};

} // namespace

LaunchesByKernel runLaunches(const ProgramOutline &Outline, const Linker &Links,
                             Entries &Kernels) {
  LaunchesByKernel Found;
  HostRun(Outline, Links, Kernels, Found).start();
  return Found;
}

LaunchesByKernel runLaunchersAlone(const ProgramOutline &Outline,
                                   const Linker &Links, Entries &Kernels) {
  LaunchesByKernel Found;
  for (const Function *Code : Outline.Functions)
    if (Code->OnHost &&
        is_contained(map_range(Code->Body, std::mem_fn(&Instruction::Kind)),
                     Op::Launch))
      HostRun(Outline, Links, Kernels, Found).runAlone(*Code);
  return Found;
}

} // namespace cuahead
