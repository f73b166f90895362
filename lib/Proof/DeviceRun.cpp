// Runs device code with a separate, opaque buffer behind each pointer it gets.
#include "Proof/Effects.h"
#include "Proof/Interpreter.h"
#include "Proof/Launches.h"
#include "llvm/Support/FormatVariadic.h"

namespace cuahead {
namespace {

std::string describe(Event What, llvm::StringRef Cause) {
  switch (What) {
  case Event::Barrier:
  case Event::GridBarrier:
  case Event::Exchange:
    return llvm::formatv("threads synchronise through {0}", Cause);
  case Event::Fence:
    return llvm::formatv("threads may exchange data through {0}", Cause);
  case Event::Wait:
  case Event::DependentLaunch:
    return llvm::formatv("threads wait for others' writes through {0}", Cause);
  case Event::Exit:
    return llvm::formatv("the thread may stop at {0}", Cause);
  default:
    return llvm::formatv("cuahead cannot tell the effects of {0}", Cause);
  }
}

/// A read that a loop repeats until its value changes.
struct Poll {
  Region Place;
  Location Where;
  /// As `Instruction::AddressText`, but 0 for a volatile read.
  unsigned AddressText;
  /// The whole run, and the loops around it.
  std::vector<Activity *> UnderWay;

  bool operator==(const Poll &) const = default;
};

class DeviceRun : public Interpreter {
public:
  DeviceRun(const Linker &Links, const Function &Entry, Effects &Found)
      : Interpreter(Links, Links.mainOf(Links.unitOf(Entry)),
                    /*OnDevice=*/true),
        Entry(Entry), Found(Found) {
    InstancesKnown = Links.knowsInstances(Entry);
  }

  void start() {
    State Now;
    State::Frame Arguments(FirstParameterRegister + Entry.Parameters.size(),
                           Value::any());
    auto Private = [&](int64_t Index) {
      return Value::address(Objects.intern({ObjectKind::Local, 0, Index}));
    };
    Arguments[ResultRegister] = Private(ResultRegister);
    for (auto [Index, Declared] : llvm::enumerate(Entry.Parameters))
      if (Declared.ByAddress) {
        Value &Copy = Arguments[FirstParameterRegister + Index];
        Copy = Private(FirstParameterRegister + static_cast<int64_t>(Index));
        Objects.fill(Now, Copy, Declared.Size, Value::any());
      }
    for (auto [Index, Pointer] : llvm::enumerate(Entry.Roots)) {
      Value Buffer = Value::address(
          Objects.intern({ObjectKind::Buffer, 0, static_cast<int64_t>(Index)}));
      Value &Argument = Arguments[Pointer.Argument];
      if (Argument.Targets.empty())
        Argument = Buffer;
      else
        for (int64_t Word = 0; Word < Pointer.Count; ++Word)
          Objects.store(
              Now,
              Argument.indexed(
                  Value::constant(Pointer.Offset + Word * PointerSize), 1, 0),
              PointerSize, Buffer);
    }
    call(Entry, std::move(Now), std::move(Arguments));
    for (const Poll &Each : Polls)
      if (!testsOwnResult(Each))
        for (Activity *During : Each.UnderWay)
          During->Events.emplace(
              Event::Wait,
              Reason{Each.Where,
                     describe(Event::Wait, "a loop that polls memory")});
    if (Exhausted)
      Found.Whole.Events.emplace(Event::Unrecognised, *Exhausted);
  }

private:
  /// As a solver's loop does, whose grid meets in each round. It waits for no
  /// one else.
  bool testsOwnResult(const Poll &Read) const {
    return Read.AddressText && Read.UnderWay.size() > 1 &&
           llvm::all_of(Read.UnderWay, [&](Activity *During) {
             return During->first({Event::GridBarrier}) &&
                    Stores.contains({During, Read.Place, Read.AddressText});
           });
  }

  Region regionOf(ObjectId Id) const {
    const Object &Held = Objects[Id];
    switch (Held.Kind) {
    case ObjectKind::Buffer:
      return Region::root(Held.Index);
    case ObjectKind::DeviceVariable:
      return {Region::Kind::Variable, 0, Held.Symbol, Held.Spelling};
    case ObjectKind::SharedMemory:
      return {Region::Kind::Shared};
    default:
      return {Region::Kind::Private};
    }
  }

  Regions regionsOf(const Value &Address) const {
    Regions All;
    if (Address.isWild())
      All.insert({Region::Kind::Elsewhere});
    for (const Target &Place : Address.Targets)
      All.insert(regionOf(Place.Object));
    return All;
  }

  /// Applies `Note` to the whole run and to each loop that is under way.
  void record(llvm::function_ref<void(Activity &)> Note) {
    Note(Found.Whole);
    for (const Activation &Frame : Stack)
      for (const CodeRange &Loop : Frame.Code->Loops)
        if (Loop.contains(Frame.Position))
          Note(Found.Loops[Loop.Where]);
  }

  void mark(Region Place, Location Use::*Kind) {
    record([&](Activity &During) {
      Location &First = During.Uses[Place].*Kind;
      if (!First)
        First = here();
      Use &Used = During.Uses[Place];
      ++(Kind == &Use::Read ? Used.Reads : Used.Writes);
      if (Kind == &Use::Write && &During != &Found.Whole)
        Used.Writers.insert(here());
    });
  }

  void accessed(Access Kind, const Value &Address, const Instruction &Step,
                const State &Now) override {
    // A pointer of unknown origin may lead to the same memory.
    if (llvm::any_of(Address.Targets, [&](const Target &Place) {
          return Objects[Place.Object].Kind == ObjectKind::Local &&
                 Objects.hasEscaped(Now, Place.Object);
        }))
      mark({Region::Kind::Exposed},
           Kind == Access::Read ? &Use::Read : &Use::Write);
    for (Region Place : regionsOf(Address)) {
      if (Place.Where == Region::Kind::Private)
        continue;
      mark(Place, Kind == Access::Read ? &Use::Read : &Use::Write);
      if (!Place.isGlobal()) {
        if (Kind == Access::Read && Step.Volatile)
          happened(Event::Exchange, Name("volatile shared memory"));
        continue;
      }
      Found.Whole.Uses[Place].Indexed |= llvm::any_of(
          Address.Targets, [](const Target &Each) { return !Each.At.exact(); });
      if (Kind == Access::Read && Step.Polled) {
        Poll Made{Place, here(), Step.Volatile ? 0 : Step.AddressText};
        record([&](Activity &During) { Made.UnderWay.push_back(&During); });
        if (!llvm::is_contained(Polls, Made))
          Polls.push_back(std::move(Made));
        ++Meetings;
        if (!Step.Volatile && Step.AddressText)
          mark(Place, &Use::Polled);
      } else if (Step.Volatile) {
        happened(Kind == Access::Read ? Event::Fence : Event::Exchange,
                 Name("a volatile or atomic access"));
      } else if (Step.AddressText) {
        traceExchange(Kind, Place, Step.AddressText);
      }
    }
  }

  /// Looks for a write, then a meeting, then a read of another element.
  void traceExchange(Access Kind, Region Place, unsigned Text) {
    auto &Earlier = Writes[Place];
    if (Kind == Access::Write) {
      Earlier.try_emplace(Text, Meetings, here());
      record([&](Activity &During) { Stores.emplace(&During, Place, Text); });
      return;
    }
    Use &Seen = Found.Whole.Uses[Place];
    for (const auto &[WrittenText, When] : Earlier)
      if (!Seen.Sent && WrittenText != Text && When.first < Meetings)
        Seen.Sent = When.second;
  }

  void probed(const Instruction &Step, const Value &Address) override {
    Found.Sites[Step.Where].merge(regionsOf(Address));
  }

  void happened(Event What, Name Cause) override {
    if (whyUnfollowable(What, Cause, {}))
      What = Event::Unrecognised;
    Meetings += llvm::is_contained(
        {Event::Barrier, Event::Fence, Event::Wait, Event::DependentLaunch},
        What);
    record([&](Activity &During) {
      During.HasOtherBarrier |=
          What == Event::Barrier && Cause.text() != "__syncthreads";
      if (!During.Events.contains(What))
        During.Events[What] = {here(), describe(What, Cause.text())};
    });
  }

  void escaped(ObjectId Id) override {
    if (const Function *Code = functionAt({Id, {}}))
      Found.Escaped.insert(Code);
    else if (Region Place = regionOf(Id); Place.Where != Region::Kind::Private)
      mark(Place, &Use::Escape);
  }

  void entered(const Function &Code) override {
    if (Code.System)
      return;
    Found.Functions.insert(Code.Where);
    if (Code.HasOtherRestrict && !Found.OtherRestrict)
      Found.OtherRestrict = Code.Where;
    for (const CodeRange &Loop : Code.Loops)
      Found.Loops[Loop.Where];
  }

  Value global(const Instruction &Step, State &) override {
    Storage Where = Step.Space;
    ObjectKind Kind = Where == Storage::Device   ? ObjectKind::DeviceVariable
                      : Where == Storage::Shared ? ObjectKind::SharedMemory
                                                 : ObjectKind::Constant;
    return Value::address(
        Objects.intern({Kind, 0, 0, Step.Symbol.text().data()}, {}, Step.Symbol,
                       Step.Spelling));
  }

  /// The device's heap is global memory, which other threads may reach.
  Value allocate(const Instruction &, State &) override { return Value::any(); }

  /// A function of numbers alone runs once more, with any, for all deeper
  /// calls.
  bool detach(const Function &Code, State::Frame Arguments) override {
    if (Code.Kernel ||
        llvm::any_of(Code.Parameters, std::mem_fn(&Parameter::Pointer)) ||
        llvm::any_of(Arguments,
                     [](const Value &Each) { return !Each.Targets.empty(); }))
      return false;
    if (Generalised.insert(&Code).second) {
      llvm::fill(Arguments, Value::any());
      for (State &After : call(Code, State(), std::move(Arguments)).Returned)
        Objects.escape(After, After.Returned);
      Generalised.erase(&Code);
    }
    return Detached = true;
  }

  Value callUnseen(const Instruction &, const Value &Callee,
                   const State &) override {
    if (std::exchange(Detached, false))
      return Value::any();
    bool Recursive = llvm::any_of(
        Callee.Targets, [&](const Target &Place) { return functionAt(Place); });
    happened(Event::Unrecognised,
             Name(Recursive ? "a recursive call" : "a call of unseen code"));
    return Value::any();
  }

  void launch(const Instruction &Step, const Function &Kernel,
              State &Now) override {
    happened(Event::Exchange, Name("a launch from the device"));
    std::vector<Value> Addresses = launchArguments(Now, Step, Kernel);
    Objects.escape(Now, smuggled(Kernel, Now, Addresses));
    ChildLaunch Child{&Kernel, here(), {}};
    for (const Value &Pointer : rootValues(Now, Kernel, Addresses))
      Child.Arguments.push_back(regionsOf(Pointer));
    Found.Children.insert(std::move(Child));

    // The child runs while its parent does, so its effects are the parent's.
    State::Frame Arguments(FirstParameterRegister);
    for (auto [Declared, Address] : llvm::zip(Kernel.Parameters, Addresses))
      Arguments.push_back(Declared.ByAddress
                              ? Address
                              : Objects.load(Now, Address, Declared.Size));
    if (shouldFollow(Kernel)) {
      for (const State &After : call(Kernel, Now, Arguments).Returned)
        Now.join(After);
      return;
    }
    Found.Escaped.insert(&Kernel);
    happened(Event::Unrecognised, Name("a recursive launch"));
    for (const Value &Argument : Arguments)
      Objects.escape(Now, Argument);
  }

  const Function &Entry;
  Effects &Found;
  unsigned Meetings = 0;
  std::vector<Poll> Polls;
  /// The spelling of each address that the run, or a loop, writes.
  std::set<std::tuple<Activity *, Region, unsigned>> Stores;
  std::set<const Function *> Generalised;
  /// The call under way is accounted for, though it is not followed.
  bool Detached = false;
  /// For each address's spelling, the meetings before its first write.
  std::map<Region, std::map<unsigned, std::pair<unsigned, Location>>> Writes;
};

} // namespace

Effects effectsOf(const Function &Entry, const Linker &Links) {
  Effects Found;
  for (const Function *Version : Links.versionsOf(Entry))
    if (Version->Roots.size() == Entry.Roots.size())
      DeviceRun(Links, *Version, Found).start();
    else
      Found.Whole.Events[Event::Unrecognised] = {
          Entry.Where, "its parameters differ between the host and the device"};
  return Found;
}

} // namespace cuahead
