#include "Proof/Modular/Privacy.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace cuahead::modular {

Privacy::Privacy(const Program &Linked, const Linker &Links) : Links(Links) {
  DenseSet<const char *> Compiled;
  for (const Summary *Unit : Linked.Units)
    for (const Function &Code : Linker::hostModule(*Unit).Functions)
      if (Compiled.insert(Code.Instance.text().data()).second && Code.Class &&
          Code.Serves == Role::Constructor)
        Classes[Code.Class.text().data()].Constructors.push_back(&Code);
  auto IsMissing = [&](Name Symbol) {
    return !Compiled.contains(Symbol.text().data());
  };

  Skips = Links.hasSkippedText();
  std::vector<std::pair<Name, bool Facts::*>> Marks;
  for (const Summary *Unit : Linked.Units)
    for (const Class &Each : Linker::hostModule(*Unit).Classes) {
      Facts &Known = Classes[Each.Key.text().data()];
      if (Links.isVisible(Each.Visibility, *Unit) ||
          any_of(Each.KnownTo, IsMissing))
        Marks.insert(Marks.end(), {{Each.Key, &Facts::Shared},
                                   {Each.Key, &Facts::MadeOutside}});
      if (!Known.Unit && Links.mentionBeside(Each.Identifier, *Unit))
        Marks.emplace_back(Each.Key, &Facts::MadeOutside);
      if (!Known.Unit &&
          Links.isUsedBeside(Each.Identifier, &Usage::ReplacesVariable, *Unit))
        Marks.emplace_back(Each.Key, &Facts::Replaced);
      Known.Owner = Each.Owns && (Known.Owner || !Known.Unit);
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
        none_of(Known.MissingMethods, [&](const auto &Method) {
          return IsMissing(Method.first) &&
                 (isOperator(Method.second)
                      ? Skips
                      : Links.mentionBeside(Method.second, *Known.Unit));
        });
  for (bool Grew = true; std::exchange(Grew, false);)
    for (Facts &Known : make_second_range(Classes))
      if (!Known.LeadsToShared &&
          (Known.Shared ||
           any_of(Known.Parts, [&](Name Each) { return leadsToShared(Each); })))
        Grew = Known.LeadsToShared = true;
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
  if (New && Member.HoldsPointers &&
      Links.isUsedBeside(Member.Spelling, &Usage::ReplacesMember, *Known.Unit))
    Found->second = Exposure::Replaced;
  else if (New && (!Known.Owner || !Member.Spelling ||
                   Links.mentionBeside(Member.Spelling, *Known.Unit)))
    Found->second = Exposure::Named;
  return Found->second;
}

} // namespace cuahead::modular
