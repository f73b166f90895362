// Two threads of one launch that update one element, with no atomic:
//   sum[blockIdx.x] += x[i];
#include "Rules/Warnings/Kernels.h"
#include "Rules/Warnings/Warnings.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead::warnings {

static bool clash(const Step &Update, const Thread &First,
                  const Thread &Second) {
  if (First[Update.Address].key() != Second[Update.Address].key() ||
      First[Update.Guard].key() != Second[Update.Guard].key() ||
      !First[Update.Guard].canHold())
    return false;
  if (!Update.Mask)
    return true;
  const Number &Mine = First[*Update.Mask], &Theirs = Second[*Update.Mask];
  return !Mine.Symbol && !Theirs.Symbol && Mine.Known != Theirs.Known;
}

static std::optional<Reason> findClash(const Step &Update,
                                       ArrayRef<Thread> Threads) {
  for (auto [Position, Second] : enumerate(Threads))
    for (const Thread &First : Threads.take_front(Position))
      if (clash(Update, First, Second))
        return Reason{Update.Where,
                      formatv("{0} and {1} both do", First.describe(),
                              Second.describe())};
  return std::nullopt;
}

/// Threads that pass different barriers on their way to it may take turns.
static bool arriveTogether(const Step &Update, const Trace &Traced,
                           ArrayRef<Thread> Threads) {
  return none_of(ArrayRef(Traced.Steps.data(), &Update), [&](const Step &Each) {
    auto Some = [&](bool (Number::*Is)() const) {
      return any_of(Threads, [&](const Thread &One) {
        return !One[Update.Guard].isZero() && (One[Each.Guard].*Is)();
      });
    };
    return Each.Does == Step::Kind::Barrier && Some(&Number::isTrue) &&
           Some(&Number::isZero);
  });
}

static std::vector<Warning> findRaces(const TracedKernel &Each) {
  const Trace &Traced = Each.Traced;
  // After a wait, threads may hold a lock.
  ArrayRef<Step> Free = ArrayRef(Traced.Steps).take_until([](const Step &Made) {
    return Made.Does == Step::Kind::Ordering;
  });
  std::vector<Warning> Found;
  if (none_of(Free, std::mem_fn(&Step::Updates)))
    return Found;
  const std::set<Location> &Places = Each.Kernel.Launched.Places;
  for (const Setting &Launch : Each.launches()) {
    std::vector<Thread> Threads = firstThreads(Launch, /*Width=*/1);
    for (const Step &Update : Free) {
      std::optional<Reason> Pair =
          Update.Updates ? findClash(Update, Threads) : std::nullopt;
      if (!Pair || !arriveTogether(Update, Traced, Threads))
        continue;
      Name Element = Traced.Sites[Update.Named].Spelling;
      Found.push_back(
          {Update.Named,
           "update " + Element.str(),
           formatv("several threads update the same '{0}' without an atomic",
                   Element.text()),
           {*Pair}});
      if (Places.size() == 1)
        Found.back().Notes.push_back(
            {*Places.begin(), "the kernel is launched here"});
    }
  }
  return Found;
}

void warnOfRaces(const Conclusion &Settled) { report(Settled, findRaces); }

Unmovable kernelsWithRaces(const Evidence &Known) {
  Unmovable Found;
  forEachTracedKernel(Known, [&](const TracedKernel &Each) {
    for (const Warning &Race : findRaces(Each))
      Found.try_emplace(&Each.Kernel, Each.Traced.Sites[Race.About].Where,
                        Race.Message + ", so moving an access could change the "
                                       "result");
  });
  return Found;
}

} // namespace cuahead::warnings
