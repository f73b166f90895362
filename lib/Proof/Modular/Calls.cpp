// Calls, and which of them share a summary.
#include "Proof/Modular/Run.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead::modular {

/// For one object, a function may have this many summaries, or more until they
/// have so many instructions.
static constexpr unsigned FreeTasks = 2, FreeInstructions = 20'000;
/// An accessor or an allocator's wrapper, whose calls may be as long as the
/// program.
static constexpr size_t SmallFunction = 200;
static constexpr unsigned MaxCallDepth = 64;
/// In instructions, with all of the library that it leads to. A container's
/// methods are far below it, and a regular expression's far above.
static constexpr size_t LargeLibraryFunction = 5'000;

/// Whether a summary of its own could lead to ever more of them.
static bool nestsTooDeeply(const Task &Caller, const Function &Callee) {
  unsigned Depth = 0, Repeats = 0;
  for (const Task *Each = &Caller; Each; Each = Each->Creator, ++Depth)
    Repeats += Each->Code == &Callee && !Each->Enters;
  return Depth > MaxCallDepth || Repeats > 1;
}

ReaderId Run::taskFor(const Function &Callee, const Frame &Arguments,
                      bool OwnTask) {
  const Task &Caller = Tasks[Stack.back().first];
  std::tuple Key(&Callee, Caller.InstancesKnown, Caller.Dead, Arguments);
  if (auto Known = Shared.find(Key); Known != Shared.end() && !OwnTask)
    return Known->second;
  bool Nests = nestsTooDeeply(Caller, Callee);
  // Each level of a recursion may make the next one's object.
  Budget &Spent = Budgets[{&Callee, Nests ? Nothing : Arguments[ThisRegister]}];
  bool Merges =
      Nests || (Spent.Tasks >= FreeTasks &&
                Spent.Tasks * Callee.Body.size() >
                    std::max<uint64_t>(
                        FreeInstructions,
                        Callee.Body.size() < SmallFunction ? Outline.Size : 0));
  if (Merges && Spent.Merged)
    return *Spent.Merged;
  ReaderId Id = addTask({.Code = &Callee,
                         .Arguments = Arguments,
                         .InstancesKnown = Caller.InstancesKnown,
                         .Merged = Merges,
                         .Dead = Caller.Dead && !Merges,
                         .Creator = &Caller});
  ++Spent.Tasks;
  if (Merges)
    Spent.Merged = Id;
  else if (!OwnTask)
    Shared.emplace(std::move(Key), Id);
  return Id;
}

void Run::call(const Function &Callee, Frame Arguments, bool OwnTask,
               Outcome &Made) {
  if (spend())
    return;
  auto [CallerId, Position] = Stack.back();
  bool InstancesKnown = Tasks[CallerId].InstancesKnown;
  auto [Site, New] =
      Sites.try_emplace({CallerId, Position, &Callee, Arguments[ThisRegister]});
  ReaderId Id = Site->second;
  if (!New) {
    // A call's arguments only grow, and a summary that it has to itself grows
    // with them.
    Task &Old = Tasks[Id];
    for (auto [Each, Before] : zip(Arguments, Old.Arguments))
      Values.add(Each, Before);
    if (Arguments != Old.Arguments && !Old.Merged) {
      std::tuple Key(&Callee, Old.InstancesKnown, Old.Dead, Old.Arguments);
      New = Old.CallSites > 1;
      if (New)
        --Old.CallSites;
      else if (auto Known = Shared.find(Key);
               Known != Shared.end() && Known->second == Id) {
        Shared.erase(Known);
        std::get<Frame>(Key) = Arguments;
        Shared.emplace(std::move(Key), Id);
      }
    }
  }
  if (New) {
    Site->second = Id = taskFor(Callee, Arguments, OwnTask);
    ++Tasks[Id].CallSites;
  }

  Task &Called = Tasks[Id];
  bool Grew = std::exchange(Called.InstancesKnown,
                            Called.InstancesKnown && InstancesKnown) !=
              Called.InstancesKnown;
  for (auto [Known, Each] : zip(Called.Arguments, Arguments))
    Grew |= Values.add(Known, Each);
  if (Grew)
    wake(Id);
  if (Called.Queued && !Called.Running && Stack.size() < MaxCallDepth)
    perform(Id);
  if (Called.Callers.empty() || Called.Callers.back() != CallerId)
    Called.Callers.push_back(CallerId);
  Made.Results.push_back(Called.Result);
  Made.Swaps |= Called.Swaps;
}

Reason setApart(const Function &Costly) {
  return {Costly.Where, formatv("the proof reached its limit on work in '{0}', "
                                "and lets its arguments escape",
                                Costly.Spelling.text())};
}

void Run::callEach(const Function &Callee, Frame Arguments, bool OwnTask,
                   Outcome &Made) {
  Arguments.resize(FirstParameterRegister + Callee.Parameters.size(),
                   OnlyUnknown);
  if (Earlier.Costly.contains(&Callee) && !Tasks[Stack.back().first].Enters) {
    enter(Callee, setApart(Callee));
    // Its code may go from a member to the object around it.
    for (SetId &Each : Arguments)
      Each = Objects.blurred(Each);
    return callUnseen(Arguments, Made);
  }
  // Zero and other numbers need no summaries of their own.
  for (auto [Declared, Each] :
       zip(Callee.Parameters, drop_begin(Arguments, FirstParameterRegister)))
    if (!Declared.Pointer && !Declared.ByAddress &&
        (Each == Nothing ||
         (Declared.Size < PointerSize && Sets::isNumber(Each))))
      Each = OnlyUnknown;
  SetId Receivers = Arguments[ThisRegister];
  if (Receivers == Nothing)
    return call(Callee, std::move(Arguments), OwnTask, Made);
  for (PlaceId Given : Values[Receivers])
    for (PlaceId Object :
         Values[Given == Unknown && Guarded.isOwner(Callee.Class)
                    ? Objects.instancesOf(Callee.Class)
                    : Values.of(Given)]) {
      Objects.classify(Object, Callee.Class);
      Arguments[ThisRegister] = Values.of(Object);
      call(Callee, Arguments, OwnTask, Made);
    }
}

bool Run::isLeftUnseen(const Function &Callee) {
  if (!Callee.System || Tasks[Stack.back().first].Code->System)
    return false;
  if (auto Known = LeftUnseen.find(&Callee); Known != LeftUnseen.end())
    return Known->second;
  SetVector<const Function *> Reached;
  Reached.insert(&Callee);
  size_t Size = 0;
  bool KnowsUsersClass = false;
  for (size_t Index = 0; Index < Reached.size(); ++Index)
    if (const Function &Next = *Reached[Index]; Next.System) {
      Size += Next.Body.size();
      // Unseen code is taken to name no member of an owner, as a template can.
      KnowsUsersClass |= any_of(Next.Body, [&](const Instruction &Step) {
        return Step.Class || (Step.Kind == Op::Member &&
                              Links.moduleOf(Next).Parts[Step.Part].Class);
      });
      Reached.insert_range(Links.referencedBy(Next, Outline.Linked.Main));
    } else {
      KnowsUsersClass |= Next.Class && Next.Serves != Role::Plain;
    }
  bool Large = LeftUnseen[&Callee] =
      Size > LargeLibraryFunction && !KnowsUsersClass;
  for (const Function *Each : Reached)
    if (Large && !Each->System)
      escaped(*Each);
  return Large;
}

void Run::callUnseen(ArrayRef<SetId> Arguments, Outcome &Made) {
  for (SetId Each : Arguments)
    Objects.escape(Each);
  Made.Results.push_back(OnlyUnknown);
  // It may call back, or wait for another thread.
  Made.Swaps = true;
}

void Run::dispatchVirtual(const Instruction &Step, Frame Arguments,
                          Outcome &Made) {
  const Part &Vtable =
      Links.moduleOf(*Tasks[Stack.back().first].Code).Parts.front();
  SetId Receivers = Arguments[ThisRegister];
  // What unseen code made may be of any class that derives from its own.
  for (PlaceId Id : Values[Receivers])
    if (Objects[Id].Outside && any_of(Objects[Id].Classes, [&](Name Class) {
          return Guarded.isMadeOutside(Class);
        }))
      Values.add(Receivers, OnlyUnknown);
  if (any_of(Values[Receivers], [&](PlaceId Id) {
        return Objects[Id].Is != Place::Kind::Object;
      })) {
    Values.add(Receivers, Objects.polymorphicInstances());
    for (const Function *Method :
         make_second_range(make_range(Overriders.equal_range(Step.Slot))))
      if (Guarded.isMadeOutside(Method->Class)) {
        Arguments[ThisRegister] = Values.of(Objects.outsider(Method->Class));
        callEach(*Method, Arguments, /*OwnTask=*/false, Made);
      }
  }
  for (PlaceId Object : Values[Receivers]) {
    Arguments[ThisRegister] = Values.of(Object);
    for (PlaceId Id : Values[Objects.load(
             Objects.member(Values.of(Object), Vtable), PointerSize)])
      if (const Function *Method = Objects[Id].Code;
          Method && Method->Slot == Step.Slot)
        callEach(*Method, Arguments,
                 Step.YieldsAddress && Outline.Allocating.contains(Method),
                 Made);
      else if (!Method &&
               (Id == Unknown || Objects[Id].Is == Place::Kind::Function))
        callUnseen(Arguments, Made);
  }
}

Run::Outcome Run::dispatch(const Instruction &Step, SetId Callees,
                           Frame Arguments) {
  Outcome Made;
  if (Step.Slot) {
    dispatchVirtual(Step, std::move(Arguments), Made);
    return Made;
  }
  for (PlaceId Id : Values[Callees])
    // Each call of an allocator's wrapper gets a buffer of its own.
    if (const Function *Code = Objects[Id].Code; Code && !isLeftUnseen(*Code))
      callEach(*Code, Arguments,
               Step.YieldsAddress && Outline.Allocating.contains(Code), Made);
    else
      callUnseen(Arguments, Made);
  return Made;
}

} // namespace cuahead::modular
