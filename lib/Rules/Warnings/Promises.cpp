// Reports broken promises, and finds those that need no particular thread.
#include "Rules/Warnings/Promises.h"
#include "Rules/Warnings/Warnings.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead::warnings {

static void findPolls(const Trace &Traced, Breaches &Found) {
  for (const Step &Read : Traced.Steps)
    if (Read.Polls)
      for (PromiseId Id : Traced.promisesOf(Read))
        Found.insert(
            {Id,
             {{Read.Where, formatv("a loop waits for it to change, and {0} "
                                   "lets nvcc read it once",
                                   wordFor(Traced.Promises[Id]))}}});
}

/// A buffer that is touched before the wait is not the previous grid's result.
static void findEarlyReads(const Trace &Traced, Breaches &Found) {
  const Step *Wait = nullptr;
  std::set<BufferId> Settled;
  for (const Step &Each : Traced.Steps) {
    if (Each.Does == Step::Kind::AwaitGrid && !Wait)
      Wait = &Each;
    if (!Wait || Each.writes())
      Settled.insert(Each.Into);
    if (Each.Does != Step::Kind::Read || Settled.contains(Each.Into) ||
        Traced.Buffers[Each.Into].Shared)
      continue;
    for (PromiseId Id : Traced.promisesOf(Each))
      Found.insert({Id,
                    {{Wait->Where, formatv("{0} lets nvcc read it before this "
                                           "wait for the previous grid",
                                           wordFor(Traced.Promises[Id]))},
                     {Each.Where, "it is read here"}}});
  }
}

static std::vector<Warning> findBrokenPromises(const TracedKernel &Each) {
  const Trace &Traced = Each.Traced;
  std::vector<Warning> All;
  if (Traced.Promises.size() == 1)
    return All;
  Breaches Found;
  findAliases(Each, Found);
  findPolls(Traced, Found);
  findEarlyReads(Traced, Found);
  findHandOffs(Each, Found);
  for (auto &[Id, Reasons] : Found) {
    const Promise &Broken = Traced.Promises[Id];
    StringRef Spelling = Traced.Sites[Broken.Made].Spelling.text();
    All.push_back(
        {Broken.Made, ("promise " + Spelling).str(),
         formatv("'{0}' {1}, but the program breaks that promise", Spelling,
                 Broken.ByLoad ? "needs memory that does not change"
                               : "is __restrict__"),
         std::move(Reasons), Standing::Refuted});
  }
  return All;
}

void warnOfBrokenPromises(const Conclusion &Settled) {
  report(Settled, findBrokenPromises);
}

} // namespace cuahead::warnings
