#include "Proof/Modular/Run.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace modular {

/// The limit on work grows with the program, so that the time does too.
static constexpr uint64_t BaseSteps = 10'000'000, StepsPerInstruction = 200;

Run::Run(const ProgramOutline &Outline, const Linker &Links, Entries &Kernels)
    : Outline(Outline), Links(Links), Kernels(Kernels),
      Guarded(Outline.Linked, Links), Objects(Values, Guarded) {
  Objects.OnChange = [this](ReaderId Id) { wake(Id); };
  Objects.OnEscape = [this](const Function &Code) { escaped(Code); };
  Objects.OnOutsider = [this](PlaceId Object, Name Class) {
    for (const Function *Code : Guarded.constructorsOf(Class))
      enter(*Code, OnlyExposed,
            Reason{Code->Where,
                   formatv("code that was not compiled may call '{0}'",
                           Code->Spelling.text())},
            Values.of(Object));
  };

  std::set<Name> Listed;
  for (const Function *Code : Outline.Functions)
    if (Code->Slot && Code->Class && Listed.insert(Code->Instance).second)
      Overriders.emplace(Code->Slot, Code);
}

LaunchesByKernel Run::start() && {
  const Function *Main = Outline.Linked.Main;
  for (const Function *Code : Outline.Functions)
    if (Code == Main || Code->AtExit || (!Code->Where && !Code->System))
      enter(*Code, OnlyUnknown, std::nullopt);
  // A library knows only addresses that have escaped, but it also stands for
  // the destruction of an object that is half made.
  std::set<std::tuple<Name, Location, size_t>> Inline;
  for (const auto &[Code, Why] : Outline.Open) {
    // The linker keeps one copy of a header's function.
    if (Code->Symbol && !Code->Exposed &&
        !Inline.emplace(Code->Symbol, Code->Where, Code->Body.size()).second)
      continue;
    if (Code->Exposed)
      enter(*Code, OnlyUnknown, Why);
    if (!Code->Exposed || Code->Serves == Role::Destructor ||
        Links.mentionOf(*Code) ||
        Links.isVisible(Code->Visibility, Links.unitOf(*Code)))
      enter(*Code, OnlyExposed, Why);
  }

  for (const auto &[Code, Why] : Outline.Uncalled)
    if (Main)
      enterDead(*Code, Why);
    else
      enter(*Code, OnlyExposed, Why);

  while (!Queue.empty() && !Distrusted) {
    ReaderId Next = Queue.front();
    Queue.pop_front();
    if (Tasks[Next].Queued)
      perform(Next);
    if (const Function &Last = *Tasks[Next].Code;
        Steps > BaseSteps + StepsPerInstruction * Outline.Size)
      distrustAll(
          {Last.Where, formatv("the proof reached its limit on work in '{0}'",
                               Last.Spelling.text())});
  }
  for (const Task &Each : Tasks)
    if (Each.CallSites)
      for (const Binding &Launch : make_second_range(Each.Launches))
        judge(Each, Launch);
  return std::move(Found);
}

ReaderId Run::addTask(Task New) {
  Tasks.push_back(std::move(New));
  wake(Tasks.size() - 1);
  return Tasks.size() - 1;
}

void Run::wake(ReaderId Id) {
  if (Id < Tasks.size() && !std::exchange(Tasks[Id].Queued, true))
    Queue.push_back(Id);
}

void Run::enter(const Function &Code, SetId Given, std::optional<Reason> Origin,
                SetId This) {
  if (!Entered.emplace(&Code, Given, This).second)
    return;
  Frame Arguments(FirstParameterRegister + Code.Parameters.size(), Given);
  if (This != Nothing)
    Arguments[ThisRegister] = This;
  addTask({.Code = &Code,
           .Arguments = std::move(Arguments),
           .InstancesKnown = !Origin || Links.knowsInstances(Code),
           .Enters = true,
           .Origin = std::move(Origin)});
}

/// Each pointer is to an object of its own, so only what the function itself
/// does can contradict a claim.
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
  bool ForSkippedText = Arguments[ResultRegister] == OnlyExposed;
  if (Arguments[ThisRegister] == OnlyExposed && Code.Class &&
      is_contained({Role::Constructor, Role::CopyOrMoveConstructor},
                   Code.Serves))
    Arguments[ThisRegister] = Values.of(Objects.outsider(Code.Class));
  Outcome Made;
  callEach(Code, std::move(Arguments), /*OwnTask=*/false, Made);
  if (ForSkippedText)
    Objects.expose(Made.Result);
  else if (!Entry.Dead)
    Objects.escape(Made.Result);
}

void Run::escaped(const Function &Code) {
  Reason Why{here(),
             formatv("'{0}' may be {1} through a pointer that escapes here",
                     Code.Spelling.text(),
                     Code.Kernel ? "launched" : "called")};
  if (Code.Kernel && !Code.System)
    Found[&Kernels[Code]].distrust(Why);
  if (Code.Kernel || !Code.OnHost)
    return;
  // Who has the pointer is not on record, so it may be either kind of caller.
  enter(Code, OnlyUnknown, Why);
  enter(Code, OnlyExposed, Why);
}

void Run::distrustAll(const Reason &Why) {
  if (!std::exchange(Distrusted, true))
    for (const Function *Code : Outline.Functions)
      if (Code->Kernel && !Code->System)
        Found[&Kernels[*Code]].distrust(Why);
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
  return modular::Run(Outline, Links, Kernels).start();
}

} // namespace cuahead
