#include "Proof/Proof.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

static Answer unknown(Reason Why) {
  return {{Standing::Unknown, {std::move(Why)}}};
}

static ArrayRef<const Entry *>
lookup(const std::map<Location, std::vector<const Entry *>> &Index,
       Location Key) {
  auto Found = Index.find(Key);
  return Found == Index.end() ? ArrayRef<const Entry *>()
                              : ArrayRef(Found->second);
}

Proof::Proof(ArrayRef<const Summary *> Units, Outsiders Beyond,
             function_ref<bool(const Function &)> IsPromised, unsigned Jobs)
    : OwnLinks(std::make_shared<Linker>(Units, Beyond)),
      OwnKernels(std::make_shared<Entries>(*OwnLinks, Units, Jobs)),
      Links(*OwnLinks), Kernels(*OwnKernels) {
  for (const Program &Linked : Links.programs())
    findLaunches(Linked, Links, Kernels);
  addDeviceEntries(Units);
  for (Entry &Kernel : Kernels.All) {
    if (!Kernel.Launched.Live)
      for (const auto &[Pair, Doubt] : Kernel.Launched.DeadOverlaps)
        Kernel.Launched.Overlaps[Pair] &= Doubt;
    if (Kernel.Code->Kernel && IsPromised(*Kernel.Code))
      Promised.insert(&Kernel);
    for (Location Where : Kernel.Touches.Functions)
      ByFunction[Where].push_back(&Kernel);
    for (Location Where : make_first_range(Kernel.Touches.Loops))
      ByLoop[Where].push_back(&Kernel);
    for (Location Where : make_first_range(Kernel.Touches.Sites))
      BySite[Where].push_back(&Kernel);
  }
}

void Proof::promiseAll() {
  for (const Entry &Kernel : Kernels.All)
    if (Kernel.Code->Kernel)
      Promised.insert(&Kernel);
}

/// The device functions that `Reached` call or take the address of, directly or
/// not, short of kernels.
static std::vector<const Function *>
deviceFunctionsFrom(SetVector<const Function *> Reached, const Linker &Links) {
  std::vector<const Function *> Found;
  for (size_t Index = 0; Index < Reached.size(); ++Index) {
    const Function &Code = *Reached[Index];
    for (const Function *Next :
         Links.referencedBy(Code, Links.mainOf(Links.unitOf(Code))))
      if (!Next->Kernel && Reached.insert(Next) && Next->OnDevice &&
          !Next->System)
        Found.push_back(Next);
  }
  return Found;
}

void Proof::addDeviceEntries(ArrayRef<const Summary *> Units) {
  auto Distrust = [&](const Function &Code, const Reason &Why,
                      bool OnlyOnHost = false) {
    Launches &Known = Kernels.queue(Code).Launched;
    Known.UnseenOnlyOnHost =
        OnlyOnHost && (Known.UnseenOnlyOnHost || !Known.Unseen);
    if (!Known.Unseen)
      Known.Unseen = Why;
  };
  SetVector<const Function *> Initializers, HostCode;
  for (const Summary *Unit : Units)
    for (const Module &Pass : Unit->Modules) {
      Initializers.insert(&Pass.constantInitializer());
      Initializers.insert(&Pass.dynamicInitializer());
      for (const Function &Code : Pass.Functions) {
        if (!Code.OnDevice && &Pass == &Linker::hostModule(*Unit))
          HostCode.insert(&Code);
        if (!Code.OnDevice || Code.System)
          continue;
        if (std::optional<Reason> Open = Links.openness(Code))
          Distrust(Code, *Open);
        else if (Code.Kernel)
          Kernels.queue(Code);
      }
    }
  for (const Function *Code : deviceFunctionsFrom(Initializers, Links))
    Distrust(*Code,
             {Code->Where,
              formatv("a variable's initialiser may hold the address of '{0}'",
                      Code->Spelling.text())});
  for (const Function *Code : deviceFunctionsFrom(HostCode, Links))
    Distrust(*Code,
             {Code->Where,
              formatv("the host may call '{0}' too", Code->Spelling.text())},
             Code->OnHost);
  for (size_t Index = 0; Index < Kernels.All.size();) {
    Kernels.runQueued();
    for (size_t End = Kernels.All.size(); Index < End; ++Index)
      for (const Function *Code : Kernels.All[Index].Touches.Escaped)
        if (Code->OnDevice && !Code->System)
          Distrust(*Code,
                   {Code->Where,
                    formatv("'{0}' is used through a pointer, or recursively",
                            Code->Spelling.text())});
  }
  // What a kernel with unseen launches passes to its children is unknown too.
  for (size_t Index = 0; Index < Kernels.All.size(); ++Index) {
    const Entry &Parent = Kernels.All[Index];
    if (!Parent.Launched.Unseen)
      continue;
    for (const ChildLaunch &Child : Parent.Touches.Children) {
      Distrust(*Child.Kernel, *Parent.Launched.Unseen);
      Kernels.runQueued();
      for (auto [First, Left] : enumerate(Child.Arguments))
        for (auto [Second, Right] : enumerate(Child.Arguments))
          if (First < Second &&
              any_of(Left, [&](Region Place) { return Right.contains(Place); }))
            Kernels[*Child.Kernel].Launched.Overlaps[{Region::root(First),
                                                      Region::root(Second)}] &=
                refuted({Child.Where,
                         "this launch may pass the same buffer twice"});
    }
  }
}

Answer Proof::disjoint(const Entry &Kernel, Region First, Region Second) const {
  if (Second < First)
    std::swap(First, Second);
  auto Either = [&](Region::Kind Sought) {
    return First.Where == Sought || Second.Where == Sought;
  };
  bool Opaque = Either(Region::Kind::Elsewhere);
  if (!First.isGlobal() || !Second.isGlobal()) {
    auto [Pointer, Own] =
        First.isGlobal() ? std::pair(First, Second) : std::pair(Second, First);
    // A kernel's own pointers are global; any other may be to shared memory.
    bool Reaches =
        Opaque || (Pointer.Where == Region::Kind::Root &&
                   !Kernel.Code->Kernel && Own.Where == Region::Kind::Shared);
    return Reaches
               ? unknown({Kernel.Code->Where, formatv("{0} may point to {1}",
                                                      Kernel.describe(Pointer),
                                                      Kernel.describe(Own))})
               : Answer();
  }
  if (!Opaque && !Either(Region::Kind::Root))
    return {};

  Answer Result;
  if (auto Seen = Kernel.Launched.Overlaps.find({First, Second});
      Seen != Kernel.Launched.Overlaps.end())
    Result = {Seen->second};
  if (Kernel.Launched.Unseen && Result.holds())
    Result = unknown(*Kernel.Launched.Unseen);
  // Each file has a copy of a header's static kernel, and need not launch it.
  if (Result.holds() && Kernel.Launched.Places.empty() &&
      none_of(reaching(Kernel.Code->Where), [&](const Entry *Copy) {
        return Copy->Code->Where == Kernel.Code->Where && !Copy->Code->Symbol &&
               !Copy->Launched.Places.empty();
      }))
    Result =
        unknown({Kernel.Code->Where, formatv("no launch of '{0}' is visible",
                                             Kernel.Code->Spelling.text())});
  // The promise is about parameters, not about pointers found in memory.
  if (Result.Result != Standing::Unknown || Opaque || !Kernel.Code->Kernel)
    return Result;
  std::string Promise =
      formatv("{0} never overlaps {1}", Kernel.describe(First),
              Kernel.describe(Second));
  if (Promised.contains(&Kernel))
    return {{Standing::Assumed, {{Kernel.Code->Where, "assumed: " + Promise}}}};
  Result.WantsPromise = true;
  Result.Reasons.push_back(
      {Kernel.Code->Where,
       formatv("if {0}, say so with --assume-no-alias={1} or '// cuahead: "
               "assume-no-alias' above the kernel",
               Promise, Kernel.Code->Spelling.text()),
       /*IsRemedy=*/true});
  return Result;
}

/// Whether the program seems to break the parameter's `__restrict__`. That only
/// withholds trust, so it need not be as certain as a warning.
static bool isDoubtful(const Entry &Kernel, Region Parameter, const Use &Used) {
  const Activity &Whole = Kernel.Touches.Whole;
  for (const auto &[Pair, Doubt] : Kernel.Launched.Overlaps)
    if (Doubt.Result == Standing::Refuted &&
        (Pair.first == Parameter || Pair.second == Parameter))
      return true;
  return Used.Sent || (!Used.Write &&
                       (Used.Polled ||
                        (Used.Read && Whole.first({Event::DependentLaunch}))));
}

Answer Proof::separate(const Entry &Kernel, Region First, Region Second) const {
  Answer Result = disjoint(Kernel, First, Second);
  if (Result.Result != Standing::Unknown)
    return Result;
  for (Region Place : {First, Second}) {
    auto Used = Kernel.Touches.Whole.Uses.find(Place);
    if (Place.Where == Region::Kind::Root &&
        Kernel.Code->Roots[Place.Index].Promised &&
        Used != Kernel.Touches.Whole.Uses.end() && !Used->second.Escape &&
        !isDoubtful(Kernel, Place, Used->second))
      return {{Standing::Assumed,
               {{Kernel.Code->Roots[Place.Index].Where,
                 formatv("assumed: {0} keeps the promise of its __restrict__",
                         Kernel.describe(Place))}}}};
  }
  return Result;
}

Answer Proof::apart(const Entry &Kernel, const Claim &Asked) const {
  Answer Result;
  auto Others = Kernel.Touches.Sites.find(Asked.Owner);
  if (Others == Kernel.Touches.Sites.end())
    return unknown({Asked.Owner, "no kernel reaches it"});
  for (Region Place : Kernel.Touches.Sites.at(Asked.Subject))
    for (Region Other : Others->second)
      if (Place == Other)
        Result &= refuted({Asked.Owner, formatv("{0} is written here",
                                                Kernel.describe(Other))});
      else
        Result &= separate(Kernel, Place, Other);
  return Result;
}

Answer Proof::unwritten(const Entry &Kernel, Region Place,
                        const Activity &During, const Claim *Stable) const {
  Answer Result;
  for (const auto &[Other, Used] : During.Uses) {
    if (Stable && !Used.Escape && !Used.Writers.empty() &&
        includes(Stable->Excused, Used.Writers))
      continue;
    // Shared memory that escapes is written only through unknown pointers.
    if (!Used.written() || (!Other.isGlobal() && !Used.Write))
      continue;
    Reason Write{Used.written(),
                 formatv(Used.Write
                             ? "{0} is written here"
                             : "{0} is used in a way that may write to it",
                         Kernel.describe(Other))};
    if (Other == Place)
      return refuted(Write);
    Answer Apart = Stable ? separate(Kernel, Place, Other)
                          : disjoint(Kernel, Place, Other);
    if (!Apart.holds())
      Apart.Reasons.push_back(Write);
    Result &= Apart;
  }
  return Result;
}

Answer Proof::unaliased(const Entry &Kernel, Region Parameter) const {
  const Activity &Whole = Kernel.Touches.Whole;
  if (const Reason *Hazard = Whole.communication())
    return refuted(*Hazard);
  auto Own = Whole.Uses.find(Parameter);
  if (Own == Whole.Uses.end())
    return {};
  if (!Own->second.written() || Own->second.Escape) {
    if (Own->second.Escape)
      return refuted(
          {Own->second.Escape,
           formatv(
               "{0} is stored, or used in a way that cuahead does not follow",
               Kernel.describe(Parameter))});
    return unwritten(Kernel, Parameter, Whole);
  }
  if (const Reason *Meeting = Whole.synchronisation())
    return {
        {Standing::Refuted,
         {{Meeting->Where, formatv("it is written, and {0}", Meeting->Text)},
          {Own->second.Write, "it is written here"}}}};
  Answer Result;
  for (Region Other : make_first_range(Whole.Uses))
    if (Other != Parameter)
      Result &= disjoint(Kernel, Parameter, Other);
  return Result;
}

Answer Proof::decideSite(const Entry &Kernel, const Claim &Asked) const {
  const Activity *During = &Kernel.Touches.Whole;
  bool InLoop = Asked.Kind == ClaimKind::Stable ||
                Asked.Kind == ClaimKind::StableOrPrivate;
  if (InLoop) {
    auto Loop = Kernel.Touches.Loops.find(Asked.Owner);
    // After a barrier, what other threads wrote anywhere may be visible.
    if (Loop != Kernel.Touches.Loops.end() &&
        !(Asked.AfterBarrier ? Loop->second.first({Event::Exchange})
                             : Loop->second.synchronisation()))
      During = &Loop->second;
  }
  if (Asked.Kind != ClaimKind::Global)
    if (const Reason *Hazard = During->communication())
      return refuted(*Hazard);
  Answer Result;
  for (Region Place : Kernel.Touches.Sites.at(Asked.Subject)) {
    if (Place.Where == Region::Kind::Private &&
        Asked.Kind == ClaimKind::StableOrPrivate)
      continue;
    if (!Place.isGlobal())
      return refuted({Asked.Subject, "it may not be global memory"});
    // Instructions for global memory need more than a pointer that may be to
    // it.
    if (!InLoop && Place.Where != Region::Kind::Variable &&
        (Place.Where == Region::Kind::Elsewhere || !Kernel.Code->Kernel) &&
        (Asked.Kind == ClaimKind::ReadOnly ||
         !Kernel.Launched.UnseenOnlyOnHost))
      Result &= unknown(
          Kernel.Code->Kernel
              ? Reason{Asked.Subject, "its pointer is of unknown origin"}
              : *Kernel.Launched.Unseen);
    else if (Asked.Kind != ClaimKind::Global)
      Result &= unwritten(Kernel, Place, *During, InLoop ? &Asked : nullptr);
  }
  return Result;
}

Answer Proof::decide(const Claim &Asked) const {
  Answer Result;
  bool Reached = false;
  if (Asked.Kind == ClaimKind::Unaliased) {
    for (const Entry *Kernel : reaching(Asked.Owner))
      for (auto [Index, Pointer] : enumerate(Kernel->Code->Roots))
        if (Kernel->Code->Where == Asked.Owner &&
            Pointer.Where == Asked.Subject) {
          Reached = true;
          Result &= unaliased(*Kernel, Region::root(Index));
        }
  } else {
    for (const Entry *Kernel : lookup(BySite, Asked.Subject)) {
      Reached = true;
      Result &= Asked.Kind == ClaimKind::Apart ? apart(*Kernel, Asked)
                                               : decideSite(*Kernel, Asked);
    }
  }
  return Reached ? Result : unknown({Asked.Subject, "no kernel reaches it"});
}

ParameterUse Proof::useOf(Location Kernel, Location Parameter) const {
  ParameterUse Most = ParameterUse::Unused;
  for (const Entry *Instance : reaching(Kernel))
    for (const auto &[Place, Used] : Instance->Touches.Whole.Uses)
      if (Instance->Code->Where == Kernel &&
          Place.Where == Region::Kind::Root &&
          Instance->Code->Roots[Place.Index].Where == Parameter)
        Most = Used.written() || Most == ParameterUse::Written
                   ? ParameterUse::Written
                   : ParameterUse::Read;
  return Most;
}

ArrayRef<const Entry *> Proof::reaching(Location Where) const {
  return lookup(ByFunction, Where);
}

const Reason *Proof::eventInLoop(Location Loop,
                                 std::initializer_list<Event> Kinds) const {
  for (const Entry *Kernel : lookup(ByLoop, Loop))
    if (const Reason *Found = Kernel->Touches.Loops.at(Loop).first(Kinds))
      return Found;
  return nullptr;
}

std::optional<Reason>
Proof::otherWriteIn(Location Loop, const std::set<Location> &Known) const {
  for (const Entry *Kernel : lookup(ByLoop, Loop))
    for (const auto &[Place, Used] : Kernel->Touches.Loops.at(Loop).Uses) {
      auto Other = find_if(
          Used.Writers, [&](Location Each) { return !Known.contains(Each); });
      if (Used.Escape || Other != Used.Writers.end())
        return Reason{
            Used.Escape ? Used.Escape : *Other,
            formatv("{0} may be written here", Kernel->describe(Place))};
    }
  return std::nullopt;
}

Answer Proof::missesOwnMemory(Location Loop, Location Site) const {
  Answer Result;
  for (const Entry *Kernel : lookup(ByLoop, Loop)) {
    auto Places = Kernel->Touches.Sites.find(Site);
    if (Places == Kernel->Touches.Sites.end())
      continue;
    for (const auto &[Own, Used] : Kernel->Touches.Loops.at(Loop).Uses)
      if (Used.Read && !Own.isGlobal())
        for (Region Place : Places->second)
          Result &= separate(*Kernel, Place, Own);
  }
  return Result;
}

bool Proof::meetsOnlyAsBlock(Location Loop) const {
  return none_of(lookup(ByLoop, Loop), [&](const Entry *Kernel) {
    return Kernel->Touches.Loops.at(Loop).HasOtherBarrier;
  });
}

std::optional<Reason> Proof::contactAround(Location Loop) const {
  for (const Entry *Kernel : lookup(ByLoop, Loop)) {
    const Activity &Whole = Kernel->Touches.Whole,
                   &Own = Kernel->Touches.Loops.at(Loop);
    if (const Reason *Meeting = Whole.communication())
      return *Meeting;
    for (const auto &[Other, All] : Whole.Uses) {
      auto Found = Own.Uses.find(Other);
      Use Inside = Found == Own.Uses.end() ? Use() : Found->second;
      bool Read = All.Reads > Inside.Reads,
           Written = All.Writes > Inside.Writes;
      for (const auto &[Place, Used] : Own.Uses)
        if ((Written || (Read && Used.Writes)) &&
            (Place == Other || !separate(*Kernel, Place, Other).holds()))
          return Reason{Written ? All.written() : All.Read,
                        formatv("the thread may touch the same memory outside "
                                "the loop, through {0}",
                                Kernel->describe(Other))};
    }
  }
  return std::nullopt;
}

std::optional<Reason> Proof::restrictAround(Location Loop) const {
  auto Because = [](Location Where, StringRef Pointer) {
    return Reason{Where,
                  formatv("its threads would hand elements over at a barrier, "
                          "which nvcc may ignore if {0} is __restrict__",
                          Pointer)};
  };
  for (const Entry *Kernel : lookup(ByLoop, Loop)) {
    const Effects &Touches = Kernel->Touches;
    if (Touches.OtherRestrict)
      return Because(Touches.OtherRestrict, "a pointer of this function");
    // The restrict rule may qualify it in this same run.
    for (Region Place : make_first_range(Touches.Loops.at(Loop).Uses))
      if (Place.Where == Region::Kind::Root &&
          Touches.Whole.Uses.at(Place).written())
        if (const Root &Pointer = Kernel->Code->Roots[Place.Index];
            Pointer.Restrict || unaliased(*Kernel, Place).holds())
          return Because(Pointer.Where, Kernel->describe(Place));
  }
  return std::nullopt;
}

} // namespace cuahead
