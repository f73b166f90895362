#include "Driver/Settings.h"
#include "Rules/Rules.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

Expected<size_t> chooseFrom(ArrayRef<StringRef> Known, StringRef Word,
                            StringRef Kind) {
  if (const StringRef *Found = find(Known, Word); Found != Known.end())
    return Found - Known.begin();
  auto Distance = [&](StringRef Each) {
    return Each.edit_distance_insensitive(Word);
  };
  StringRef Nearest = *min_element(Known, [&](StringRef Left, StringRef Right) {
    return Distance(Left) < Distance(Right);
  });
  bool Close = 2 * Distance(Nearest) <= std::max(Word.size(), Nearest.size());
  return createStringError(
      formatv("unknown {0} '{1}'; {2}", Kind, Word,
              Close ? "did you mean '" + Nearest.str() + "'?"
                    : "the choices are " + join(Known, ", ")));
}

static Error readRules(StringRef List, std::set<RuleId> &Rules) {
  SmallVector<StringRef> Words;
  SplitString(List, Words, ", ");
  for (StringRef Word : Words) {
    auto Index = chooseFrom(ruleNames(), Word, "rule");
    if (!Index)
      return Index.takeError();
    Rules.insert(idOf(allRules()[*Index]));
  }
  return Error::success();
}

Error readSetting(StringRef Key, StringRef Value, PolicySettings &Settings) {
  if (Key == "rules")
    return readRules(Value, Settings.Rules.emplace());
  if (Key == "prefetch-distance") {
    unsigned &Distance = Settings.Distance.emplace();
    if (!to_integer(Value, Distance, 10) || Distance < 1 ||
        Distance > MaxDistance)
      return createStringError(
          formatv("prefetch-distance is a number from 1 to {0}, not '{1}'",
                  MaxDistance, Value));
    return Error::success();
  }
  bool Into = Key == "prefetch-into";
  std::string Kind = Key.str() + " value";
  auto Index =
      Into ? chooseFrom({"auto", "registers", "l2", "l1", "batch"}, Value, Kind)
           : chooseFrom({"auto", "all"}, Value, Kind);
  if (!Index)
    return Index.takeError();
  if (Into)
    Settings.Into = static_cast<PrefetchInto>(*Index);
  else
    Settings.AllLoops = Value == "all";
  return Error::success();
}

void applySettings(const PolicySettings &Settings, Policy &Result) {
  if (Settings.Rules)
    Result.Rules = Settings.Rules;
  if (Settings.Distance)
    Result.Distance = Settings.Distance;
  Result.Into = Settings.Into.value_or(Result.Into);
  Result.AllLoops = Settings.AllLoops.value_or(Result.AllLoops);
  Result.AssumeNoAlias = Settings.AssumeNoAlias.value_or(Result.AssumeNoAlias);
}

} // namespace cuahead
