#include "Proof/Modular/Privacy.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace cuahead::modular {

Privacy::Privacy(const Program &Linked, const Linker &Links) : Links(Links) {
  DenseSet<const char *> Compiled;
  for (const Summary *Unit : Linked.Units)
    for (const Function &Code : Linker::hostModule(*Unit).Functions) {
      if (!Compiled.insert(Code.Instance.text().data()).second || !Code.Class)
        continue;
      if (Code.Serves == Role::Constructor ||
          (Code.Serves == Role::CopyConstructor && !Code.Defaulted))
        Classes[Code.Class.text().data()].Constructors.push_back(&Code);
      else if (Code.Serves == Role::Destructor)
        Classes[Code.Class.text().data()].Destructor = &Code;
    }
  auto IsMissing = [&](Name Symbol) {
    return !Compiled.contains(Symbol.text().data());
  };

  std::vector<std::pair<Name, bool Facts::*>> Marks;
  for (const Summary *Unit : Linked.Units)
    for (const Class &Each : Linker::hostModule(*Unit).Classes) {
      Facts &Known = Classes[Each.Key.text().data()];
      if (Each.Disowned || Links.isVisible(Each.Visibility, *Unit) ||
          any_of(Each.KnownTo, IsMissing))
        Marks.insert(Marks.end(), {{Each.Key, &Facts::Shared},
                                   {Each.Key, &Facts::MadeOutside}});
      if (!Known.Unit && Links.mentionBeside(Each.Identifier, *Unit))
        Marks.emplace_back(Each.Key, &Facts::MadeOutside);
      if (!Known.Unit &&
          Links.isUsedBeside(Each.Identifier, &Usage::ReplacesVariable, *Unit))
        Marks.emplace_back(Each.Key, &Facts::Replaced);
      Known.Owner = Each.Owns && (Known.Owner || !Known.Unit);
      Known.CopiesPointers |= Each.CopiesPointers;
      Known.Unit = Unit;
      Known.Parts.insert(Each.Parts.begin(), Each.Parts.end());
      Known.MissingMethods.insert(Each.MissingMethods.begin(),
                                  Each.MissingMethods.end());
    }
  for (auto [Key, Flag] : Marks)
    mark(Key, Flag);

  for (Facts &Known : make_second_range(Classes))
    Known.Owner &=
        !Known.Replaced && !Known.Shared &&
        !mayBeSharedByCopy(Known, Linked.Main) &&
        none_of(Known.MissingMethods, [&](const auto &Method) {
          return IsMissing(Method.first) &&
                 (isOperator(Method.second)
                      ? Links.hasSkippedText()
                      : Links.mentionBeside(Method.second, *Known.Unit));
        });
  for (bool Grew = true; std::exchange(Grew, false);)
    for (Facts &Known : make_second_range(Classes))
      if (!Known.LeadsToShared &&
          (Known.Shared ||
           any_of(Known.Parts, [&](Name Each) { return leadsToShared(Each); })))
        Grew = Known.LeadsToShared = true;
}

/// A copy of an object that frees its memory would free that twice.
bool Privacy::mayBeSharedByCopy(const Facts &Class,
                                const Function *Main) const {
  if (!Class.Owner || !Class.CopiesPointers || !Links.hasSkippedText())
    return false;
  SetVector<const Function *> Reached;
  if (Class.Destructor)
    Reached.insert(Class.Destructor);
  for (size_t Index = 0; Index < Reached.size(); ++Index) {
    if (Reached[Index]->Frees)
      return false;
    for (const Function *Callee : Links.referencedBy(*Reached[Index], Main))
      // A member that copies itself has memory of its own to free.
      if (!Callee->System && (Callee->Serves == Role::Destructor
                                  ? factsOf(Callee->Class).CopiesPointers
                                  : !Callee->Slot))
        Reached.insert(Callee);
  }
  return true;
}

void Privacy::mark(Name Class, bool Facts::*Flag) {
  Facts &Whole = Classes.find(Class.text().data())->second;
  if (!std::exchange(Whole.*Flag, true))
    for (Name Key : Whole.Parts)
      mark(Key, Flag);
}

const Privacy::Facts &Privacy::factsOf(Name Class) const {
  static const Facts Unknown;
  auto Found = Classes.find(Class.text().data());
  return Found == Classes.end() ? Unknown : Found->second;
}

Exposure Privacy::exposureOf(const Part &Member) const {
  if (Member.Is == Part::Kind::Vtable)
    return Exposure::Read;
  const Facts &Known = factsOf(Member.Class);
  if (!Known.Unit)
    return Exposure::Named;
  auto [Found, New] = Exposures.try_emplace(&Member, Exposure::Read);
  if (!New)
    return Found->second;
  auto IsUsed = [&](bool Usage::*How) {
    return Links.isUsedBeside(Member.Spelling, How, *Known.Unit);
  };
  bool IsReached = Member.PointsToNumbers
                       ? IsUsed(&Usage::ReachesPointer)
                       : Links.mentionBeside(Member.Spelling, *Known.Unit);
  if (IsReached && Member.HoldsPointers && IsUsed(&Usage::ReplacesMember))
    Found->second = Exposure::Replaced;
  else if (IsReached || !Known.Owner || !Member.Spelling)
    Found->second = Exposure::Named;
  return Found->second;
}

} // namespace cuahead::modular
