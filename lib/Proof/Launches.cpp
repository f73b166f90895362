#include "Proof/Launches.h"

namespace cuahead {

std::string Entry::describe(Region Place) const {
  switch (Place.Where) {
  case Region::Kind::Root:
    return "'" + Code->Roots[Place.Index].Spelling.str() + "'";
  case Region::Kind::Variable:
    return "'" + Place.Spelling.str() + "'";
  case Region::Kind::Shared:
    return "shared memory";
  case Region::Kind::Exposed:
    return "a local variable whose address is stored";
  default:
    return "a pointer of unknown origin";
  }
}

Entry &Entries::operator[](const Function &Code) {
  std::vector<Entry *> &Alike = Known[{&Links.unitOf(Code), Code.Instance}];
  // Distinct instances can share a name, but one has a twin in each pass.
  for (Entry *Candidate : Alike)
    if (Candidate->Code == &Code ||
        (&Links.moduleOf(*Candidate->Code) != &Links.moduleOf(Code) &&
         Candidate->Code->Where == Code.Where &&
         Candidate->Code->Roots.size() == Code.Roots.size()))
      return *Candidate;
  Alike.push_back(&All.emplace_back(Entry{&Code, effectsOf(Code, Links), {}}));
  return *Alike.back();
}

} // namespace cuahead
