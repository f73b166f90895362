// What follows when unseen code gets an address.
#include "Proof/Modular/Heap.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cuahead::modular {

Exposure Heap::inheritedBy(PlaceId Object) const {
  const Place &Known = Places[Object];
  Exposure Whole = Places[Known.Whole].Exposed;
  if (Whole != Exposure::Named ||
      (Places[Known.Whole].Untyped && Known.Layout->LeadsToWhole))
    return Whole;
  Name Class = Known.Layout->Class;
  Exposure Own = Guarded.exposureOf(*Known.Layout);
  // With no constructor to run, nothing is known of how it was made.
  return Known.Outside && Guarded.isMadeOutside(Class) &&
                 Guarded.constructorsOf(Class).empty()
             ? std::max(Own, Exposure::Named)
             : Own;
}

void Heap::escapeContents(PlaceId Object, SetId Held) {
  const Place &Known = Places[Object];
  if (!Known.Layout || Known.Layout->Is != Part::Kind::Vtable ||
      Known.Exposed == Exposure::Replaced)
    return escape(Held, std::min(Known.Exposed, Exposure::Named));
  // Only code that has a class's definition can call its virtual methods.
  if (Places[Known.Whole].hasEscaped())
    for (PlaceId Id : Values[Held])
      if (const Function *Method = Places[Id].Code;
          Method &&
          (Method->OverridesLibrary || Guarded.leadsToShared(Method->Class)))
        escape(Values.of(Id));
}

void Heap::escapePlace(PlaceId Id, Exposure How) {
  Place &Known = Places[Id];
  if (Known.Is == Place::Kind::Within)
    return escapePlace(Known.Whole, How);
  // Whoever has read the address of a buffer or a function can use it.
  if (Known.Is != Place::Kind::Object)
    How = Exposure::Named;
  if (How <= Known.Exposed)
    return;
  bool Before = Known.hasEscaped();
  Known.Exposed = How;
  if (Known.Code)
    OnEscape(*Known.Code);
  if (Known.Is != Place::Kind::Object)
    return;
  if (Known.hasEscaped()) {
    for (Name Class : Before ? ArrayRef<Name>() : ArrayRef(Known.Classes))
      enlist(Id, Class);
    hold(Id, OnlyUnknown);
    if (Known.Layout && Known.Layout->LeadsToWhole)
      Leaving.emplace_back(Known.Whole, Exposure::Named);
  }
  escapeContents(Id, Known.Held);
  for (PlaceId Inner : Known.Parts) {
    Leaving.emplace_back(Inner, inheritedBy(Inner));
    if (Places[Inner].Layout->Is == Part::Kind::Vtable)
      escapeContents(Inner, Places[Inner].Held);
  }
  // Whoever has one part of a blended object may find what any other holds.
  if (Known.Blend)
    Leaving.emplace_back(Known.Blend,
                         Known.hasEscaped() ? Exposure::Replaced : How);
}

void Heap::escape(SetId Addresses, Exposure How) {
  if (How == Exposure::None || Sets::isNumber(Addresses))
    return;
  if (How <= Left.lookup(Addresses))
    return;
  Addresses = settled(Addresses);
  if (Exposure &Before = Left[Addresses];
      How <= std::exchange(Before, std::max(Before, How)))
    return;
  for (PlaceId Id : Values[Addresses])
    if (Places[Id].Exposed < How)
      Leaving.emplace_back(Id, How);
  Work += Values[Addresses].size();
  if (Draining)
    return;
  SaveAndRestore Busy(Draining, true);
  while (!Leaving.empty()) {
    auto [Id, Next] = Leaving.back();
    Leaving.pop_back();
    escapePlace(Id, Next);
  }
}

} // namespace cuahead::modular
