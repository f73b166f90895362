#include "Proof/Modular/Run.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace modular {

/// The limit on work grows with the program, so that the time does too.
static constexpr uint64_t BaseSteps = 5'000'000, StepsPerInstruction = 120;
/// Once a function takes the first share of the limit, those that took the
/// second are costly.
static constexpr uint64_t AlarmingShare = 8, CostlyShare = 64;

static Reason calledUnseen(const Function &Code) {
  return {Code.Where, formatv("code that was not compiled may call '{0}'",
                              Code.Spelling.text())};
}

Run::Run(const ProgramOutline &Outline, const Linker &Links, Entries &Kernels,
         Attempts &Earlier)
    : Outline(Outline), Links(Links), Kernels(Kernels),
      Guarded(Outline.Linked, Links), Objects(Values, Guarded),
      Earlier(Earlier) {
  Objects.Work = Earlier.Work;
  Objects.Limit = BaseSteps + StepsPerInstruction * Outline.Size;
  Objects.OnChange = [this](ReaderId Id) { wake(Id); };
  Objects.OnInstance = [this](ReaderId Id) { Later.insert(Id); };
  Objects.OnEscape = [this](const Function &Code) { escaped(Code); };
  Objects.OnOutsider = [this](PlaceId Object, Name Class) {
    for (const Function *Code : Guarded.constructorsOf(Class))
      enter(*Code, calledUnseen(*Code), Values.of(Object));
  };

  std::set<Name> Listed;
  for (const Function *Code : Outline.Functions)
    if (Code->Slot && Code->Class && Listed.insert(Code->Instance).second)
      Overriders.emplace(Code->Slot, Code);
}

std::optional<LaunchesByKernel> Run::start() && {
  const Function *Main = Outline.Linked.Main;
  for (const Function *Code : Outline.Functions)
    if (Code == Main || Code->AtExit || (!Code->Where && !Code->System))
      enter(*Code, std::nullopt);
  // The linker keeps one copy of a header's function.
  std::set<std::tuple<Name, Location, size_t>> Copies;
  auto IsFirstCopy = [&](const Function &Code) {
    return !Code.Symbol ||
           Copies.emplace(Code.Symbol, Code.Where, Code.Body.size()).second;
  };
  for (const auto &[Code, Why] : Outline.Open)
    if (IsFirstCopy(*Code))
      enter(*Code, Why);
  // Skipped text calls these without their names. A move shows in its
  // tokens.
  for (const Function *Code : Outline.Functions)
    if (Links.hasSkippedText() && Code->Class && Code->OnHost &&
        (Code->Serves == Role::Destructor ||
         (isOperator(Code->Identifier) && !Code->Defaulted &&
          Code->Serves != Role::MoveAssignment)) &&
        IsFirstCopy(*Code))
      addTask(
          {.Code = Code,
           .Arguments = Frame(FirstParameterRegister + Code->Parameters.size(),
                              OnlyUnknown),
           .InstancesKnown = Links.knowsInstances(*Code),
           .Enters = true,
           .OnEscaped = true,
           .Origin = calledUnseen(*Code)});
  for (const auto &[Code, Why] : Outline.Uncalled)
    if (Main)
      enterDead(*Code, Why);
    else
      enter(*Code, Why);

  while (!Queue.empty() && !Distrusted) {
    ReaderId Next = Queue.front();
    Queue.pop_front();
    if (Tasks[Next].Queued)
      perform(Next);
    if (Queue.empty())
      for (ReaderId Id : std::exchange(Later, {}))
        wake(Id);
  }
  for (const Task &Each : Tasks)
    if (Each.CallSites && !Distrusted)
      for (const Binding &Launch : make_second_range(Each.Launches))
        judge(Each, Launch);
  return Retries ? std::nullopt : std::optional(std::move(Found));
}

ReaderId Run::addTask(Task New) {
  New.Owner = New.Code->System && New.Creator ? New.Creator->Owner : New.Code;
  Tasks.push_back(std::move(New));
  wake(Tasks.size() - 1);
  return Tasks.size() - 1;
}

void Run::wake(ReaderId Id) {
  if (Id < Tasks.size() && !std::exchange(Tasks[Id].Queued, true))
    Queue.push_back(Id);
}

void Run::enter(const Function &Code, std::optional<Reason> Origin,
                SetId This) {
  if (!Entered.insert({&Code, This}).second)
    return;
  Frame Arguments(FirstParameterRegister + Code.Parameters.size(), OnlyUnknown);
  Arguments[ThisRegister] = This;
  addTask({.Code = &Code,
           .Arguments = std::move(Arguments),
           .InstancesKnown = !Origin || Links.knowsInstances(Code),
           .Enters = true,
           .Origin = std::move(Origin)});
}

/// Each pointer is to an empty object of its own, as nothing calls it.
void Run::enterDead(const Function &Code, const Reason &Origin) {
  Frame Arguments(FirstParameterRegister + Code.Parameters.size());
  for (SetId &Each : Arguments)
    Each = Values.of(Objects.make(Place::Kind::Object));
  for (auto [Declared, Each] :
       zip(Code.Parameters, drop_begin(Arguments, FirstParameterRegister)))
    if (!Declared.Pointer && !Declared.ByAddress)
      Each = OnlyUnknown;
  addTask({.Code = &Code,
           .Arguments = std::move(Arguments),
           .InstancesKnown = Links.knowsInstances(Code),
           .Enters = true,
           .Dead = true,
           .Origin = Origin});
}

void Run::performEntry(ReaderId Id) {
  const Task &Entry = Tasks[Id];
  const Function &Code = *Entry.Code;
  Frame Arguments = Entry.Arguments;
  if (Arguments[ThisRegister] == OnlyUnknown && Code.Class &&
      is_contained(
          {Role::Constructor, Role::CopyConstructor, Role::MoveConstructor},
          Code.Serves))
    Arguments[ThisRegister] = Values.of(Objects.outsider(Code.Class));
  if (Entry.OnEscaped)
    Arguments[ThisRegister] = Objects.instancesOf(Code.Class);
  Outcome Made;
  callEach(Code, std::move(Arguments), /*OwnTask=*/false, Made);
  if (!Entry.Dead)
    Objects.escape(Values.join(Made.Results));
}

void Run::escaped(const Function &Code) {
  Reason Why{here(),
             formatv("'{0}' may be {1} through a pointer that escapes here",
                     Code.Spelling.text(),
                     Code.Kernel ? "launched" : "called")};
  if (Code.Kernel && !Code.System)
    Found[&Kernels[Code]].distrust(Why);
  else if (!Code.Kernel && Code.OnHost)
    enter(Code, Why);
}

void Run::giveUp(const Reason &Why) {
  if (!std::exchange(Distrusted, true))
    distrustAll(Outline, Kernels, Found, Why);
}

void Run::charge(const Function &Owner) {
  // What makes or destroys an object must be run on that object.
  auto MayBeSetApart = [&](const Function *Code) {
    return !Code->System && Code->Serves == Role::Plain &&
           !Outline.Launching.contains(Code) && !Earlier.Costly.contains(Code);
  };
  uint64_t &Spent = Charges[&Owner];
  Spent += Objects.Work - std::exchange(Earlier.Work, Objects.Work);
  if (Distrusted || Spent < Objects.Limit / AlarmingShare ||
      !MayBeSetApart(&Owner))
    return;
  for (auto [Code, Charge] : Charges)
    if (Charge > Objects.Limit / CostlyShare && MayBeSetApart(Code))
      Earlier.Costly.insert(Code);
  Retries = Distrusted = true;
}

bool Run::spend() {
  if (++Objects.Work > Objects.Limit && !Distrusted)
    giveUp({here(), formatv("the proof reached its limit on work in '{0}'",
                            Tasks[Stack.back().first].Owner->Spelling.text())});
  return Distrusted;
}

const Sketch &Run::sketchOf(const Function &Code) {
  std::unique_ptr<Sketch> &Known = Sketches[&Code];
  if (!Known)
    Known = std::make_unique<Sketch>(Code);
  return *Known;
}

Location Run::here() const {
  for (auto [Id, Position] : reverse(Stack))
    if (const Task &Each = Tasks[Id];
        !Each.Enters && Each.Code->Body[Position].Where)
      return Each.Code->Body[Position].Where;
  for (const Task *Each = Stack.empty() ? nullptr : &Tasks[Stack.back().first];
       Each; Each = Each->Creator)
    if (!Each->Code->System)
      return Each->Code->Where;
  return {};
}

} // namespace modular

LaunchesByKernel summarizeLaunches(const ProgramOutline &Outline,
                                   const Linker &Links, Entries &Kernels) {
  for (modular::Attempts Earlier;;)
    if (auto Found = modular::Run(Outline, Links, Kernels, Earlier).start())
      return std::move(*Found);
}

} // namespace cuahead
