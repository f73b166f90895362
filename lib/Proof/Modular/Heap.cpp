#include "Proof/Modular/Heap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuahead::modular {

using Kind = Place::Kind;

Heap::Heap(Sets &Values, const Privacy &Guarded)
    : Values(Values), Guarded(Guarded), Places(1) {}

PlaceId Heap::make(Kind Is, Location Where, bool Many) {
  Places.push_back({.Is = Is, .Many = Many, .Where = Where});
  return Places.size() - 1;
}

PlaceId Heap::makeFunction(const Function *Code) {
  Places.push_back({.Is = Kind::Function, .Code = Code});
  return Places.size() - 1;
}

void Heap::watch(Readers &List) const {
  if (List.empty() || List.back() != Reader)
    List.push_back(Reader);
}

void Heap::notify(Readers &List) const {
  for_each(List, OnChange);
  List.clear();
}

void Heap::notifyAround(PlaceId Object) {
  for (;; Object = Places[Object].Whole) {
    notify(Places[Object].OfParts);
    if (!Places[Object].Layout)
      return;
  }
}

SetId Heap::gatherFrom(PlaceId Object) {
  Place &Known = Places[Places[Object].Blend ? Places[Object].Blend : Object];
  watch(Known.OfParts);
  return Known.Gathered;
}

SetId Heap::heldBy(PlaceId Object) {
  Place &Known = Places[Object];
  watch(Known.OfHeld);
  return Known.Blend ? gatherFrom(Object) : Known.Held;
}

void Heap::share(PlaceId Object) {
  if (std::exchange(Places[Object].Shares, true))
    return;
  notify(Places[Object].OfHeld);
  notify(Places[Object].OfSharing);
}

void Heap::hold(PlaceId Object, SetId Stored, bool Shared) {
  Place &Known = Places[Object];
  // Only a constructor or a destructor changes an object's class.
  if (Stored == Nothing ||
      (Known.Layout && Known.Layout->Is == Part::Kind::Vtable &&
       Sets::isNumber(Stored) && Known.Held != Nothing &&
       Known.Exposed != Exposure::Replaced))
    return;
  ++Work;
  if (Shared)
    share(Object);
  if (!Values.add(Known.Held, Stored))
    return;
  Work += Values[Known.Held].size();
  notify(Known.OfHeld);
  for (PlaceId Outer = Object;; Outer = Places[Outer].Whole) {
    Values.add(Places[Outer].Gathered, Stored);
    notify(Places[Outer].OfParts);
    if (!Places[Outer].Layout)
      break;
  }
  if (Known.Many || Known.Stride)
    for (PlaceId Id : Values[Stored])
      Places[Id].Many |= Places[Id].Is == Kind::Buffer;
  escapeContents(Object, Stored);
}

PlaceId Heap::reachOf(PlaceId Object, int64_t Size) const {
  const Part *Layout = Places[Object].Layout;
  if (!Layout)
    return Object;
  if (Size == Counted)
    return Layout->Is == Part::Kind::Array
               ? Object
               : reachOf(Places[Object].Whole, Size);
  // An access of unknown size is taken to stay in an array, a struct or a
  // number.
  bool Overruns = Size ? Size > Layout->Size && Layout->Is != Part::Kind::Array
                       : Layout->Is == Part::Kind::Member &&
                             Layout->HoldsPointers &&
                             Layout->Size == PointerSize;
  if (!Overruns && (Size <= Layout->Size || !Layout->HoldsPointers))
    return Object;
  return Size ? reachOf(Places[Object].Whole, Layout->Offset + Size)
              : rootOf(Object);
}

SetId Heap::load(SetId Addresses, int64_t Size) {
  Work += Values[Addresses].size();
  SmallVector<SetId, 4> Results;
  for (PlaceId Id : Values[Addresses]) {
    Place &Known = Places[Id];
    if (Known.Is != Kind::Object || reachOf(Id, Size) != Id) {
      Results.push_back(gather(Values.of(Id), Size));
      continue;
    }
    noteUse(Id, 0, Size);
    if (Known.Held == Nothing || Known.Shares) {
      Results.push_back(heldBy(Id));
      continue;
    }
    // The answer is the same however many more buffers it is given.
    watch(Known.OfSharing);
    if (!Known.Owned) {
      Known.Owned = make(Kind::Owned);
      Places[Known.Owned].Whole = Id;
    }
    Results.push_back(Values.of(Known.Owned));
  }
  return Values.join(Results);
}

SetId Heap::gather(SetId Addresses, int64_t Size) {
  SmallVector<SetId, 4> Results;
  for (PlaceId Id : Values[Addresses]) {
    const Place &Known = Places[Id];
    PlaceId Object = Known.Is == Kind::Within ? Known.Whole : reachOf(Id, Size);
    Results.push_back(Places[Object].Is == Kind::Object ? gatherFrom(Object)
                                                        : OnlyUnknown);
  }
  return Values.join(Results);
}

SetId Heap::settled(SetId Addresses, bool OnlySwapped) {
  auto OwnerOf = [&](PlaceId Id) {
    const Place &Named = Places[containerOf(Id)];
    return Named.Is == Kind::Owned &&
                   (!OnlySwapped || Places[Named.Whole].Swapped)
               ? Named.Whole
               : Unknown;
  };
  if (none_of(Values[Addresses], OwnerOf))
    return Addresses;
  SmallVector<SetId, 4> Results;
  for (PlaceId Id : Values[Addresses])
    if (PlaceId Owner = OwnerOf(Id))
      Results.push_back(Places[Id].Is == Kind::Within ? blurred(heldBy(Owner))
                                                      : heldBy(Owner));
    else
      Results.push_back(Values.of(Id));
  return Values.join(Results);
}

void Heap::storeAstray(PlaceId Address, SetId Stored) {
  const Place &Known = Places[Address];
  if (Known.Is == Kind::Within && Places[Known.Whole].Is == Kind::Object)
    fillObject(Known.Whole, Stored);
  else
    escape(Stored);
}

void Heap::store(SetId Addresses, int64_t Size, SetId Stored, bool Fresh) {
  Stored = settled(Stored);
  for (PlaceId Id : Values[Addresses])
    if (Places[Id].Is != Kind::Object) {
      // By the aliasing rules, an int or a float leaves pointers alone.
      if (!Sets::isNumber(Stored) || (Size != 2 && Size != 4))
        storeAstray(Id, Stored);
    } else if (PlaceId Reach = reachOf(Id, Size); Reach != Id) {
      fillObject(Reach, Stored);
    } else {
      noteUse(Id, 0, Size);
      hold(Id, Stored, !Fresh);
    }
}

void Heap::fillObject(PlaceId Object, SetId Filler) {
  Place &Known = Places[Object];
  if (!Values.add(Known.Filled, Filler))
    return;
  hold(Object, Filler);
  for (size_t Index = 0; Index < Known.Parts.size(); ++Index)
    fillObject(Known.Parts[Index], Filler);
}

void Heap::fill(SetId Addresses, int64_t Size, SetId Filler) {
  Filler = settled(Filler);
  for (PlaceId Id : Values[Addresses])
    if (Places[Id].Is == Kind::Object)
      fillObject(reachOf(Id, Size), Filler);
    else
      storeAstray(Id, Filler);
}

/// Each is given the other's parts, so that they agree or both are blended. One
/// place may stand for both.
void Heap::copyObject(PlaceId To, PlaceId From, int64_t Size) {
  if (++Work > Limit)
    return;
  Place &Target = Places[To], &Source = Places[From];
  watch(Target.OfParts);
  watch(Source.OfParts);
  // Only confused types copy an object to or from a part of itself.
  for (auto [Inner, Outer] : {std::pair(To, From), std::pair(From, To)})
    while (Places[Inner].Layout)
      if (Inner = Places[Inner].Whole; Inner == Outer)
        blend(Outer, Outer);
  if (Source.Blend || Target.Blend)
    return fillObject(To, gatherFrom(From));
  // One element of an array says nothing of the others.
  if (Source.Stride && (!Size || Size > Source.Stride))
    noteUse(To, Source.Stride, 0);
  if (Target.Stride && (!Size || Size > Target.Stride))
    noteUse(From, Target.Stride, 0);
  noteUse(To, 0, Source.Accessed);
  noteUse(From, 0, Target.Accessed);
  hold(To, Source.Held);
  for (const Place *Side : {&Target, &Source})
    for (size_t Index = 0; Index < Side->Parts.size(); ++Index) {
      const Part &Layout = *Places[Side->Parts[Index]].Layout;
      if (Size && Layout.Offset >= Size)
        continue;
      PlaceId Inner = partOf(To, Layout), Original = partOf(From, Layout);
      if (Inner != To && Original != From && Side == &Source)
        copyObject(Inner, Original, 0);
    }
}

void Heap::copy(SetId To, SetId From, int64_t Size, Name Class) {
  To = withInstances(To, Class);
  From = withInstances(From, Class);
  auto IsWhole = [&](PlaceId Id) {
    return Places[Id].Is == Kind::Object && reachOf(Id, Size) == Id;
  };
  SetId FromAnywhere = Nothing;
  for (PlaceId Source : Values[From])
    if (!IsWhole(Source))
      Values.add(FromAnywhere, gather(Values.of(Source), Size));
  Work += Values[To].size() * Values[From].size();
  for (PlaceId Target : Values[To]) {
    classify(Target, Class);
    SetId Loose = FromAnywhere;
    for (PlaceId Source : Values[From])
      if (IsWhole(Target) && IsWhole(Source))
        copyObject(Target, Source, std::max<int64_t>(Size, 0));
      else if (IsWhole(Source))
        Values.add(Loose, gather(Values.of(Source), Size));
    fill(Values.of(Target), Size, Loose);
  }
}

void Heap::swap(SetId First, SetId Second) {
  for (auto [Mine, Theirs] :
       {std::pair(First, Second), std::pair(Second, First)})
    for (PlaceId To : Values[Mine])
      for (PlaceId From : Values[Theirs]) {
        if (Places[To].Is != Kind::Object || Places[From].Is != Kind::Object) {
          store(Values.of(To), PointerSize, load(Values.of(From), PointerSize));
          continue;
        }
        noteUse(To, 0, PointerSize);
        if (!std::exchange(Places[To].Swapped, true)) {
          HasSwaps = true;
          for_each(WatchesSwaps.set_bits(), OnInstance);
          WatchesSwaps.reset();
        }
        hold(To, heldBy(From), Places[From].Shares);
      }
}

} // namespace cuahead::modular
