// An element that is written, and is reached both through a restrict pointer
// and through one that was not made from it:
//   scale<<<1, 32>>>(a, a);      add(values, values, n);
#include "Rules/Warnings/Promises.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead::warnings {

/// The promises of `Own` that `Other` breaks, if the two touch one element.
static SmallVector<PromiseId, 4> brokenBy(const Trace &Traced, unsigned Own,
                                          unsigned Other) {
  const Step &Mine = Traced.Steps[Own], &Theirs = Traced.Steps[Other];
  if (Mine.Through == Theirs.Through || (!Mine.writes() && !Theirs.writes()))
    return {};
  SmallVector<PromiseId, 4> Broken = Traced.promisesOf(Mine),
                            Shared = Traced.promisesOf(Theirs);
  erase_if(Broken, [&](PromiseId Id) {
    const Promise &Made = Traced.Promises[Id];
    return Made.ByLoad || !Made.covers(Own) || !Made.covers(Other) ||
           is_contained(Shared, Id);
  });
  return Broken;
}

static std::string describe(const Trace &Traced, const Step &Access) {
  for (PromiseId Id : Traced.promisesOf(Access))
    if (const Promise &Made = Traced.Promises[Id]; !Made.ByLoad)
      return "'" + Traced.Sites[Made.Made].Spelling.str() + "'";
  return "'" + Traced.Buffers[Access.Into].Spelling.str() + "'";
}

/// `Passed` says how `First` and `Second` come to be one, if they are two.
static void findBetween(const Setting &Launch, BufferId First, BufferId Second,
                        std::optional<Reason> Passed, Breaches &Found) {
  const Trace &Traced = Launch.Traced;
  std::vector<std::tuple<unsigned, unsigned, PromiseId>> Suspects;
  for (auto [Own, Mine] : enumerate(Traced.Steps))
    if (Mine.Through && (Mine.Into == First || Mine.Into == Second))
      for (auto [Other, Theirs] : enumerate(Traced.Steps))
        if (Theirs.Into == (Mine.Into == First ? Second : First))
          for (PromiseId Id : brokenBy(Traced, Own, Other))
            Suspects.emplace_back(Own, Other, Id);
  if (Suspects.empty())
    return;

  const std::vector<Thread> Threads = firstThreads(Launch, AssumedExtent);
  for (auto [Own, Other, Id] : Suspects) {
    const Step &Mine = Traced.Steps[Own], &Theirs = Traced.Steps[Other];
    auto Meets = [&](const Thread &One) {
      return One[Mine.Guard].canHold() &&
             any_of(Threads, [&](const Thread &Two) {
               return One[Mine.Address].key() == Two[Theirs.Address].key() &&
                      Two[Theirs.Guard].canHold() &&
                      holdTogether(One[Mine.Guard], Two[Theirs.Guard]);
             });
    };
    if (Found.contains(Id) || none_of(Threads, Meets))
      continue;
    const Step &Write = Mine.writes() ? Mine : Theirs,
               &Rest = Mine.writes() ? Theirs : Mine;
    std::vector<Reason> &Reasons = Found[Id];
    if (Passed)
      Reasons.push_back(*Passed);
    Reasons.push_back(
        {Write.Where, describe(Traced, Write) + " is written here"});
    Reasons.push_back(
        {Rest.Where,
         formatv("the same element is {0} here, through {1}",
                 Rest.writes() ? "written" : "read", describe(Traced, Rest))});
  }
}

void findAliases(const TracedKernel &Each, Breaches &Found) {
  for (const auto &[Pair, Met] : Each.Kernel.Launched.Collisions) {
    Setting Launch = Each.setting(Met.Shape);
    BufferId First = Launch.bufferOf(Pair.first),
             Second = Launch.bufferOf(Pair.second);
    if (!First || !Second)
      continue;
    Launch.overlay(First, Second, Met.Distance);
    findBetween(
        Launch, First, Second,
        Reason{Met.Where,
               formatv("this launch passes the same memory as {0} and {1}",
                       Each.Kernel.describe(Pair.first),
                       Each.Kernel.describe(Pair.second))},
        Found);
  }
  for (const Setting &Launch : Each.launches())
    for (auto [Id, Into] : drop_begin(enumerate(Each.Traced.Buffers)))
      if (Into.MayBeWritten)
        findBetween(Launch, Id, Id, std::nullopt, Found);
}

} // namespace cuahead::warnings
