#include "Proof/Modular/Privacy.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace cuahead::modular {

Privacy::Privacy(const Program &Linked, const Linker &Links) : Links(Links) {
  DenseSet<const char *> Compiled;
  for (const Summary *Unit : Linked.Units)
    for (const Function &Code : Linker::hostModule(*Unit).Functions) {
      if (!Code.Class)
        continue;
      bool New = Compiled.insert(Code.Instance.text().data()).second;
      if (New && Code.Serves == Role::Constructor)
        Classes[Code.Class.text().data()].Constructors.push_back(&Code);
    }
  std::vector<Name> Named;
  for (const Summary *Unit : Linked.Units)
    for (const Class &Each : Linker::hostModule(*Unit).Classes) {
      Facts &Known = Classes[Each.Key.text().data()];
      bool Visible = Links.isVisible(Each.Visibility, *Unit);
      if (Visible ||
          (!Known.Unit && Links.mentionBeside(Each.Identifier, *Unit)))
        Named.push_back(Each.Key);
      Known.Unit = Unit;
      Known.Visible |= Visible;
      Known.Parts.insert(Each.Parts.begin(), Each.Parts.end());
      Known.Owner &=
          Each.Owns && none_of(Each.MissingMethods, [&](const auto &Method) {
            return !Compiled.contains(Method.first.text().data()) &&
                   (Visible || Links.mentionBeside(Method.second, *Unit));
          });
    }
  for (Name Key : Named)
    markMadeOutside(Classes.find(Key.text().data())->second);
}

void Privacy::markMadeOutside(Facts &Whole) {
  if (!std::exchange(Whole.MadeOutside, true))
    for (Name Key : Whole.Parts)
      markMadeOutside(Classes.find(Key.text().data())->second);
}

const Privacy::Facts *Privacy::find(Name Class) const {
  auto Found = Classes.find(Class.text().data());
  return Found == Classes.end() ? nullptr : &Found->second;
}

bool Privacy::isOwner(Name Class) const {
  const Facts *Known = find(Class);
  return Known && Known->Owner;
}

bool Privacy::isMadeOutside(Name Class) const {
  const Facts *Known = find(Class);
  return !Known || Known->MadeOutside;
}

ArrayRef<const Function *> Privacy::constructorsOf(Name Class) const {
  const Facts *Known = find(Class);
  return Known ? ArrayRef(Known->Constructors) : ArrayRef<const Function *>();
}

Opening Privacy::openingOf(const Part &Member) const {
  if (Member.Is == Part::Kind::Vtable)
    return Opening::Closed;
  const Facts *Known = find(Member.Class);
  if (!Known)
    return Opening::Reached;
  auto [Found, New] = Openings.try_emplace(&Member, Opening::Closed);
  if (New &&
      Links.isUsedBeside(Member.Spelling, &Usage::ReplacesMember,
                         *Known->Unit) &&
      Member.HoldsPointers)
    Found->second = Opening::Replaced;
  else if (New && (!Known->Owner || !Member.Spelling ||
                   (Known->Visible && !Member.Private) ||
                   Links.mentionBeside(Member.Spelling, *Known->Unit)))
    Found->second = Opening::Reached;
  return Found->second;
}

} // namespace cuahead::modular
