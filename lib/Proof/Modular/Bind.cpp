// What a launch gives to each of a kernel's pointers, and which may overlap.
#include "Proof/Modular/Run.h"
#include "Proof/Value.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead::modular {

using Kind = Place::Kind;

namespace {

/// Finds the pointers of one argument that is in memory.
struct Unpacker {
  const Heap &Objects;
  Sets &Values;
  /// Those of the argument, and what each is given.
  SmallVector<std::pair<const Root *, SetId *>> Roots;
  SetId &Hidden;

  static Offsets wordsOf(const Root &Pointer) {
    return {Pointer.Offset, Pointer.Count > 1 ? PointerSize : 0, Pointer.Count};
  }

  /// `At` are the starts of its elements, which have `Size` bytes.
  void visit(PlaceId Id, const Offsets &At, int64_t Size) {
    const Place &Object = Objects[Id];
    bool Whole = Object.Blend || Object.Parts.empty() || Object.Accessed;
    SetId Held = Object.Blend ? Objects[Object.Blend].Gathered : Object.Held;
    int64_t Covered = 0;
    for (auto [Pointer, Given] : Roots) {
      if (!At.overlaps(Size, wordsOf(*Pointer), PointerSize))
        continue;
      Covered += Pointer->Count * PointerSize;
      // What it holds itself also stands for the parts that no host code names.
      if (Whole || none_of(Object.Parts, [&](PlaceId Inner) {
            return holds(Inner, At, *Pointer);
          }))
        Values.add(*Given, Held);
    }
    if (Covered < Size * At.Count)
      Values.add(Hidden, Held);
    if (!Object.Blend)
      for (PlaceId Inner : Object.Parts)
        if (int64_t Each = Objects[Inner].Layout->ElementSize)
          visit(Inner, placesOf(Inner, At), Each);
  }

  Offsets placesOf(PlaceId Inner, const Offsets &Whole) const {
    const Part &Layout = *Objects[Inner].Layout;
    int64_t Count = Layout.ElementSize ? Layout.Size / Layout.ElementSize : 1;
    return Whole +
           Offsets{Layout.Offset, Count > 1 ? Layout.ElementSize : 0, Count};
  }

  bool holds(PlaceId Inner, const Offsets &Whole, const Root &Pointer) const {
    int64_t Size = Objects[Inner].Layout->ElementSize;
    return Size &&
           placesOf(Inner, Whole).overlaps(Size, wordsOf(Pointer), PointerSize);
  }
};

/// A buffer or a host object that a pointer may lead to.
struct Pointee {
  PlaceId Memory;
  /// The pointer that alone has it now, if any.
  PlaceId Owner = Unknown;
  /// The address is that of its start.
  bool AtStart = true;
};

std::vector<Pointee> pointeesOf(SetId Addresses, const Heap &Objects,
                                const Sets &Values) {
  std::vector<Pointee> Found;
  auto Add = [&](PlaceId Id, PlaceId Owner, bool AtStart) {
    for (; Objects[Id].Is == Kind::Within || Objects[Id].Layout;
         Id = Objects[Id].Whole)
      AtStart = false;
    Found.push_back({Id, Owner, AtStart});
  };
  for (PlaceId Id : Values[Addresses]) {
    bool Within = Objects[Id].Is == Kind::Within;
    const Place &Named = Objects[Objects.containerOf(Id)];
    if (Named.Is != Kind::Owned) {
      Add(Id, Unknown, true);
      continue;
    }
    const Place &Owner = Objects[Named.Whole];
    for (PlaceId Held :
         Values[Owner.Blend ? Objects[Owner.Blend].Gathered : Owner.Held])
      Add(Held, Owner.Shares ? Unknown : Named.Whole, !Within);
  }
  // One entry for each, with no owner if it has several.
  std::ranges::sort(Found, {}, &Pointee::Memory);
  std::vector<Pointee> Distinct;
  for (const Pointee &Each : Found)
    if (Distinct.empty() || Distinct.back().Memory != Each.Memory) {
      Distinct.push_back(Each);
    } else {
      Distinct.back().AtStart &= Each.AtStart;
      if (Distinct.back().Owner != Each.Owner)
        Distinct.back().Owner = Unknown;
    }
  return Distinct;
}

/// Why the task's arguments may be less exact than its callers'.
std::optional<Reason> imprecisionOf(const Task &Launcher) {
  for (const Task *Each = &Launcher; Each; Each = Each->Creator)
    if (Each->Merged)
      return Reason{Each->Code->Where,
                    formatv("the proof reached its limit on work in '{0}', and "
                            "does not tell its calls apart",
                            Each->Code->Spelling.text())};
    else if (Each->Origin)
      return Each->Origin;
  return std::nullopt;
}

} // namespace

Binding Run::bindArguments(const Function &Kernel,
                           ArrayRef<Argument> Arguments) {
  Binding Made{&Kernel, here(), Stack.back().second,
               std::vector<SetId>(Kernel.Roots.size())};
  SetId Hidden = Nothing;
  for (auto [Index, Each, Declared] : enumerate(Arguments, Kernel.Parameters)) {
    Unpacker Reader{Objects, Values, {}, Hidden};
    for (auto [Pointer, Given] : zip(Kernel.Roots, Made.Pointers))
      if (std::cmp_equal(Pointer.Argument - FirstParameterRegister, Index))
        Reader.Roots.emplace_back(&Pointer, &Given);
    auto GiveAll = [&](SetId Held) {
      for (SetId *Given : make_second_range(Reader.Roots))
        Values.add(*Given, Held);
      if (!Declared.Pointer)
        Values.add(Hidden, Held);
    };
    if (Each.IsValue || !Declared.ByAddress) {
      GiveAll(Each.IsValue ? Each.Given
                           : Objects.load(Each.Given, Declared.Size));
      continue;
    }
    // Gathering also has this task told of any change.
    for (PlaceId Id : Values[Each.Given])
      if (SetId All = Objects.gather(Values.of(Id), Declared.Size);
          Objects[Id].Is == Kind::Object)
        Reader.visit(Id, {}, Declared.Size);
      else
        GiveAll(All);
  }
  Hidden = Objects.settled(Hidden);
  Objects.escape(Hidden);
  DenseSet<PlaceId> Smuggled;
  for (const Pointee &Each : pointeesOf(Hidden, Objects, Values))
    Smuggled.insert(Each.Memory);
  const Entry &Launched = Kernels[Kernel];
  for (auto [Index, Pointer] : enumerate(Made.Pointers)) {
    // An owner's buffers matter here only beside smuggled ones.
    SmallVector<PlaceId> Named(Values[Smuggled.size() > Smuggled.count(Unknown)
                                          ? Objects.settled(Pointer)
                                          : Pointer]);
    erase_if(Named, [&](PlaceId Id) {
      return Objects[Objects.containerOf(Id)].Is == Kind::Owned;
    });
    std::vector<Pointee> Given =
        pointeesOf(Values.from(Named), Objects, Values);
    // The kernel may add a distance between two buffers to either.
    if (any_of(Given, [&](const Pointee &Each) {
          return Each.Memory != Unknown && Smuggled.contains(Each.Memory);
        }))
      Values.add(Pointer, Objects.blurred(Hidden));
    auto Used = Launched.Touches.Whole.Uses.find(Region::root(Index));
    // A kernel may read and write the pointers in host memory at any time.
    if (any_of(Given,
               [&](const Pointee &Each) {
                 return is_contained({Kind::Object, Kind::Function},
                                     Objects[Each.Memory].Is);
               }) ||
        (Used != Launched.Touches.Whole.Uses.end() && Used->second.Escape))
      Objects.escape(Pointer, Exposure::Replaced);
  }
  return Made;
}

SetId Run::valueOf(Region Place, ArrayRef<SetId> Pointers) {
  if (Place.Where == Region::Kind::Root)
    return Pointers[Place.Index];
  return Place.Where == Region::Kind::Variable
             ? global(Place.Symbol, Storage::Device)
             : OnlyUnknown;
}

void Run::judge(const Task &Launcher, const Binding &Launch) {
  const Entry &Kernel = Kernels[*Launch.Kernel];
  judgePairs(Launcher, Kernel, Launch.Pointers, Launch.Where, &Launch);
  for (const ChildLaunch &Child : Kernel.Touches.Children) {
    std::vector<SetId> Passed;
    for (const Regions &Argument : Child.Arguments) {
      SetId &Pointer = Passed.emplace_back();
      for (Region Place : Argument)
        Values.add(Pointer, Objects.blurred(valueOf(Place, Launch.Pointers)));
    }
    judgePairs(Launcher, Kernels[*Child.Kernel], Passed, Child.Where, nullptr);
  }
}

void Run::judgePairs(const Task &Launcher, const Entry &Kernel,
                     ArrayRef<SetId> Pointers, Location Where,
                     const Binding *Direct) {
  Launches &Known = Found[&Kernel];
  Known.Places.insert(Where);
  Known.Live |= !Launcher.Dead;
  std::map<Region, std::vector<Pointee>> Given;
  for (Region Place : make_first_range(Kernel.Touches.Whole.Uses))
    if (Place.isGlobal())
      Given[Place] = pointeesOf(valueOf(Place, Pointers), Objects, Values);
  auto IsUnknown = [](const Pointee &Each) { return Each.Memory == Unknown; };
  auto HasUnknown = [&](ArrayRef<Pointee> All) {
    return !All.empty() && IsUnknown(All.front());
  };
  auto IsReachable = [&](const Pointee &Each) {
    return IsUnknown(Each) || Objects[Each.Memory].hasEscaped() ||
           Objects[Each.Memory].Is == Kind::Object;
  };
  std::optional<Reason> Imprecise = imprecisionOf(Launcher);

  for (auto [First, Second] : Kernel.contestedPairs()) {
    if (Direct && areApartSlices(*Launcher.Code, Direct->Position, Kernel,
                                 {First, Second}))
      continue;
    ArrayRef<Pointee> Left = Given[First], Right = Given[Second];
    Verdict Result;
    for (const Pointee &Mine : Left.size() < Right.size() ? Left : Right) {
      ArrayRef<Pointee> Others = Left.size() < Right.size() ? Right : Left;
      const Pointee *Theirs = std::to_address(
          std::ranges::lower_bound(Others, Mine.Memory, {}, &Pointee::Memory));
      if (Theirs == Others.end() || Theirs->Memory != Mine.Memory ||
          IsUnknown(Mine) ||
          (Mine.Owner && Theirs->Owner && Mine.Owner != Theirs->Owner))
        continue;
      const Place &Memory = Objects[Mine.Memory];
      // One owner has one buffer, whichever allocation that came from.
      auto IsSame = [&](const Pointee &Each) {
        return Each.AtStart && !Objects[Each.Memory].Many &&
               (Mine.Owner ? Each.Owner == Mine.Owner
                           : Each.Memory == Mine.Memory);
      };
      bool Certain = all_of(Left, IsSame) && all_of(Right, IsSame) &&
                     !Imprecise && !Launcher.Code->ComparesPointers;
      Result = Kernel.sameBuffer({First, Second}, Where, Memory.Where, Certain);
      break;
    }
    if (Result.holds() && HasUnknown(Left) && any_of(Right, IsReachable))
      Result = Kernel.untraced(First, Second, Where);
    else if (Result.holds() && HasUnknown(Right) && any_of(Left, IsReachable))
      Result = Kernel.untraced(Second, First, Where);
    if (Result.holds() && Launcher.Dead)
      Known.DeadOverlaps[{First, Second}] &= {Standing::Unknown, {*Imprecise}};
    if (Result.holds())
      continue;
    if (Imprecise)
      Result.Reasons.push_back(*Imprecise);
    else if (!Earlier.Costly.empty() && (HasUnknown(Left) || HasUnknown(Right)))
      Result.Reasons.push_back(setApart(*Earlier.Costly.front()));
    Known.Overlaps[{First, Second}] &= Result;
  }
}

} // namespace cuahead::modular
