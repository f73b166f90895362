#include "Proof/Outline.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

ProgramOutline::ProgramOutline(const Program &Linked, const Linker &Links)
    : Linked(Linked) {
  for (const Summary *Unit : Linked.Units) {
    const Module &Host = Linker::hostModule(*Unit);
    Remaps |= Links.isVisible(Reach::Header, *Unit) ||
              Links.mentionBeside(Name("cuMemMap"), *Unit);
    append_range(Functions, make_pointer_range(Host.Functions));
    for (const Variable &Global : Host.Globals) {
      DefinedGlobals.insert(Global.Symbol);
      if (!Links.isOpen(Global, *Unit))
        continue;
      OpenGlobals.insert(Global.Symbol);
      if (Global.PointsToNumbers &&
          !Links.isVisible(Global.Visibility, *Unit) &&
          !Links.isUsedBeside(Global.Identifier, &Usage::ReachesPointer, *Unit))
        ReadGlobals.insert(Global.Symbol);
      if (Links.isUsedBeside(Global.Identifier, &Usage::ReplacesVariable,
                             *Unit))
        ReplacedGlobals.insert(Global.Symbol);
    }
  }
  DenseMap<const Function *, std::vector<const Function *>> Referrers;
  for (const Function *Code : Functions) {
    Size += Code->Body.size();
    for (const Instruction &Step : Code->Body) {
      Captures |= Step.Kind == Op::Effect && Step.What == Event::Capture;

      Remaps |= Step.Kind == Op::Effect && Step.What == Event::Remapping;
      if (Step.Kind == Op::Allocate)
        Allocating.insert(Code);
    }
    for (const Function *Callee : Links.referencedBy(*Code, Linked.Main))
      if (Callee != Code)
        Referrers[Callee].push_back(Code);
    if (Code->Kernel)
      Launching.insert(Code);
  }
  for (SetVector<const Function *> *Callers : {&Launching, &Allocating})
    for (size_t Index = 0; Index < Callers->size(); ++Index)
      Callers->insert_range(Referrers.lookup((*Callers)[Index]));

  const Function *Main = Linked.Main;
  for (const Function *Code : Functions) {
    if (!Code->OnHost || Code->System || Code == Main || (Main && !Code->Where))
      continue;
    // With a `main`, a function that nothing calls is dead, but a launch in it
    // must still not be contradicted.
    if (std::optional<Reason> Why = Links.openness(*Code))
      Open.insert({Code, *Why});
    else if (!Referrers.contains(Code) && (!Main || Launching.contains(Code)))
      Uncalled.insert({Code,
                       {Code->Where, formatv("no call of '{0}' is visible",
                                             Code->Spelling.text())}});
  }
}

} // namespace cuahead
