// The parts of objects, and the arithmetic that leads to them.
#include "Proof/Modular/Heap.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

using namespace llvm;

namespace cuahead::modular {

using Kind = Place::Kind;

/// Only confused types nest deeper.
static constexpr unsigned MaxNesting = 24;

PlaceId Heap::rootOf(PlaceId Object) const {
  while (Places[Object].Layout)
    Object = Places[Object].Whole;
  return Object;
}

PlaceId Heap::within(PlaceId Id) {
  Place &Known = Places[Id];
  if (Known.Is == Kind::Number || Known.Is == Kind::Within ||
      Known.Is == Kind::Function)
    return Id;
  if (!Known.Within) {
    Known.Within = make(Kind::Within);
    Places[Known.Within].Whole = Id;
  }
  return Known.Within;
}

void Heap::blend(PlaceId Object, PlaceId Into) {
  Place &Known = Places[Object];
  if (Known.Blend && Object == Into)
    return;
  Known.Blend = Into;
  share(Object);
  notify(Known.OfHeld);
  notifyAround(Object);
  escape(Values.of(Into),
         Known.hasEscaped() ? Exposure::Replaced : Known.Exposed);
  for (size_t Index = 0; Index < Known.Parts.size(); ++Index)
    blend(Known.Parts[Index], Into);
}

void Heap::noteUse(PlaceId Object, int64_t Stride, int64_t Accessed) {
  Place &Known = Places[Object];
  int64_t Step = std::gcd(Known.Stride, Stride);
  if (Step != Known.Stride || Accessed > Known.Accessed)
    notifyAround(Object);
  Known.Stride = Step;
  Known.Accessed = std::max(Known.Accessed, Accessed);
  if (Known.PartsBegin < Known.Accessed || (Step && Known.PartsEnd > Step))
    blend(Object, Object);
}

PlaceId Heap::partOf(PlaceId Object, const Part &Layout) {
  Place &Whole = Places[Object];
  ++Work;
  classify(Object,
           Layout.Is == Part::Kind::Vtable ? Polymorphic : Layout.Class);
  bool Clashes = false;
  for (PlaceId Id : Whole.Parts) {
    const Part &Other = *Places[Id].Layout;
    if (Other.Offset == Layout.Offset && Other.Size == Layout.Size &&
        Other.Is == Layout.Is && Other.Class == Layout.Class &&
        Other.Spelling == Layout.Spelling)
      return Id;
    Clashes |= Other.Size && Layout.Size &&
               Other.Offset < Layout.Offset + Layout.Size &&
               Layout.Offset < Other.Offset + Other.Size;
  }
  unsigned Depth = 0;
  for (PlaceId Outer = Object; Places[Outer].Layout;
       Outer = Places[Outer].Whole)
    ++Depth;
  // A cast has led from a part to something larger.
  if (Depth > MaxNesting ||
      (Whole.Layout && Layout.Size &&
       Layout.Offset + Layout.Size > Whole.Layout->ElementSize)) {
    blend(rootOf(Object), rootOf(Object));
    return Object;
  }

  PlaceId Id =
      make(Kind::Object, {}, Whole.Many || Layout.Is == Part::Kind::Array);
  Place &Made = Places[Id];
  Made.Whole = Object;
  Made.Layout = &Layout;
  Made.Outside = Whole.Outside;
  Made.Untyped = Whole.Untyped && Layout.LeadsToWhole;
  Made.Stride = Layout.Is == Part::Kind::Array ? Layout.ElementSize : 0;
  Whole.Parts.push_back(Id);
  if (Layout.Size) {
    Whole.PartsBegin = std::min(Whole.PartsBegin, Layout.Offset);
    Whole.PartsEnd = std::max(Whole.PartsEnd, Layout.Offset + Layout.Size);
  }
  notifyAround(Object);
  if (Whole.Blend)
    blend(Id, Whole.Blend);
  else if (Clashes)
    blend(Object, Object);
  noteUse(Object, 0, 0);
  fillObject(Id, Whole.Filled);
  escape(Values.of(Id), inheritedBy(Id));
  return Id;
}

SetId Heap::withInstances(SetId Addresses, Name Class) {
  if (!Guarded.isOwner(Class))
    return Addresses;
  SmallVector<PlaceId> Found;
  for (PlaceId Id : Values[Addresses]) {
    if (Id == Unknown) {
      append_range(Found, Values[instancesOf(Class)]);
      continue;
    }
    Found.push_back(Id);
    // `Unknown` may lead to it later, and must find what is stored now.
    if (Places[Id].Is != Kind::Object)
      Found.push_back(outsider(Class));
    // A kernel may change it there.
    if (is_contained({Kind::Buffer, Kind::Owned}, Places[containerOf(Id)].Is))
      escape(Values.of(outsider(Class)), Exposure::Replaced);
  }
  return Values.from(Found);
}

SetId Heap::member(SetId Objects, const Part &Layout, bool Careful) {
  auto Exceeds = [&](PlaceId Id) {
    const Part *Own = Places[Id].Layout;
    return Own && Layout.Size && Layout.Offset + Layout.Size > Own->ElementSize;
  };
  SmallVector<PlaceId> Found;
  for (PlaceId Id : Values[withInstances(Objects, Layout.Class)]) {
    // As the end of a list is, which its code tests for.
    if (const Part *Own = Places[Id].Layout;
        Careful && Exceeds(Id) && !Own->Class && Own->HoldsPointers &&
        Own->Is != Part::Kind::Array)
      continue;
    if (const Part *Own = Places[Id].Layout;
        Own && Own->Listed == Part::InList::Head &&
        Layout.Listed == Part::InList::Element)
      continue;
    while (Exceeds(Id) && Places[Id].Layout->LeadsToWhole)
      Id = Places[Id].Whole;
    Found.push_back(Places[Id].Is == Kind::Object ? partOf(Id, Layout)
                    : Layout.Offset               ? within(Id)
                                                  : Id);
  }
  return Values.from(Found);
}

SetId Heap::element(SetId Arrays, int64_t Stride) {
  SmallVector<PlaceId> Found;
  for (PlaceId Id : Values[Arrays]) {
    const Place &Known = Places[Id];
    if (Known.Is != Kind::Object) {
      Found.push_back(within(Id));
    } else if (const Part *Layout = Known.Layout;
               Layout && Layout->Is != Part::Kind::Array &&
               (Layout->HoldsPointers || Stride != Layout->Size)) {
      // It steps through the members of a struct, or through the bytes of one.
      Found.push_back(
          within(Stride == Layout->Size ? Known.Whole : rootOf(Id)));
    } else {
      noteUse(Id, Stride, 0);
      Found.push_back(Id);
    }
  }
  return Values.from(Found);
}

SetId Heap::shifted(SetId Addresses, int64_t Bytes) {
  SmallVector<PlaceId> Found;
  for (PlaceId Id : Values[Addresses]) {
    const Part *Layout = Places[Id].Layout;
    Found.push_back(Layout && Layout->Is == Part::Kind::Base &&
                            Layout->Offset == -Bytes
                        ? Places[Id].Whole
                        : within(rootOf(Id)));
  }
  return Values.from(Found);
}

SetId Heap::recast(SetId Objects) {
  auto IsBase = [&](PlaceId Id) {
    return Places[Id].Layout && Places[Id].Layout->Is == Part::Kind::Base;
  };
  SmallVector<PlaceId> Found;
  for (PlaceId Id : Values[Objects]) {
    watch(Places[Id].OfParts);
    Found.push_back(IsBase(Id) || any_of(Places[Id].Parts, IsBase)
                        ? within(rootOf(Id))
                        : Id);
  }
  return Values.from(Found);
}

void Heap::forgetClass(PlaceId Object) {
  if (std::exchange(Places[Object].Untyped, true))
    return;
  for (size_t Index = 0; Index < Places[Object].Parts.size(); ++Index)
    if (PlaceId Inner = Places[Object].Parts[Index];
        Places[Inner].Layout->LeadsToWhole) {
      forgetClass(Inner);
      escape(Values.of(Inner), inheritedBy(Inner));
    }
}

SetId Heap::untyped(SetId Objects, Name Class) {
  Values.add(Objects, withInstances(Objects, Class));
  for (PlaceId Id : Values[Objects])
    forgetClass(Id);
  return Objects;
}

SetId Heap::blurred(SetId Addresses, bool InWhole) {
  if (Sets::isNumber(Addresses))
    return Addresses;
  SmallVector<PlaceId> Found;
  for (PlaceId Id : Values[Addresses])
    Found.push_back(within(InWhole ? rootOf(containerOf(Id)) : Id));
  return Values.from(Found);
}

void Heap::classify(PlaceId Object, Name Class) {
  Place &Known = Places[Object];
  if (!Class || Known.Is != Kind::Object || is_contained(Known.Classes, Class))
    return;
  Known.Classes.push_back(Class);
  if (Known.hasEscaped())
    enlist(Object, Class);
  if (Known.Outside && Guarded.isMadeOutside(Class))
    OnOutsider(Object, Class);
}

void Heap::enlist(PlaceId Object, Name Class) {
  Instances &Known = ByClass[Class];
  Known.All.push_back(Object);
  for_each(std::exchange(Known.Waiting, {}), OnInstance);
}

PlaceId Heap::outsider(Name Class) {
  PlaceId &Id = ByClass[Class].Outsider;
  if (!Id) {
    Id = make(Kind::Object, {}, /*Many=*/true);
    Places[Id].Outside = true;
    escape(Values.of(Id));
    classify(Id, Class);
  }
  return Id;
}

SetId Heap::instancesOf(Name Class) {
  if (Class != Polymorphic)
    outsider(Class);
  Instances &Known = ByClass[Class];
  watch(Known.Waiting);
  if (Values[Known.AsSet].size() != Known.All.size())
    Known.AsSet = Values.from(Known.All);
  return Known.AsSet;
}

} // namespace cuahead::modular
