#include "Rules/Advice/Holding.h"
#include "Rules/Outlook.h"

using namespace llvm;

namespace cuahead {

/// Whether each expected launch has its threads close together after all.
static bool coalesces(const Advice &Given, const Outlook &Expected) {
  return !Expected.Blind && !Expected.Launches.empty() &&
         all_of(Expected.Launches, [&](const Outlook::Launch &Each) {
           std::optional<int64_t> Bytes =
               Given.Stride.evaluate([&](const Factor &Unknown) {
                 return valueAt(Each.Shape, Unknown);
               });
           return Each.Shape.Block[0] == 1 ||
                  (Bytes >= -SectorBytes && Bytes <= SectorBytes);
         });
}

static bool reachesGlobalMemory(Location Site,
                                ArrayRef<const Entry *> Runners) {
  return any_of(Runners, [&](const Entry *Each) {
    auto Places = Each->Touches.Sites.find(Site);
    return Places != Each->Touches.Sites.end() &&
           any_of(Places->second, std::mem_fn(&Region::isGlobal));
  });
}

std::vector<Advice> adviceThatHolds(const Evidence &Known,
                                    const Observations &Observed) {
  std::map<std::pair<Location, Advice::Kind>, Advice> Kept;
  for (const Summary *Unit : Known.Units)
    for (const Advice &Each : Unit->Advised) {
      ArrayRef<const Entry *> Runners = Known.Prover.reaching(Each.Function);
      if ((!Each.Site || reachesGlobalMemory(Each.Site, Runners)) &&
          (Each.About != Advice::Kind::Uncoalesced ||
           !coalesces(Each, outlookFor(Runners, Observed))))
        Kept.try_emplace({Each.Where, Each.About}, Each);
    }
  auto InOrder = make_second_range(Kept);
  return {InOrder.begin(), InOrder.end()};
}

} // namespace cuahead
