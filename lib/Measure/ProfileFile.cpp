#include "Measure/ProfileFile.h"
#include "Measure/StoredFile.h"
#include "Rules/Occupancy.h"
#include "Support/Path.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {

static constexpr int FormatVersion = 1;
/// Far above any real figure, and so low that sums cannot overflow.
static constexpr int64_t LargestFigure = int64_t(1) << 53;

static bool require(bool Holds, json::Path Where, StringLiteral Wanted) {
  if (!Holds)
    Where.report(Wanted);
  return Holds;
}

static bool readFigure(json::ObjectMapper &Fields, json::Path Where,
                       StringLiteral Field, int64_t &Figure) {
  return Fields.map(Field, Figure) &&
         require(Figure > 0 && Figure < LargestFigure, Where.field(Field),
                 "expected a positive number");
}

static bool readSizes(json::ObjectMapper &Fields, json::Path Where,
                      StringLiteral Field, int64_t Most,
                      std::array<int64_t, 3> &Sizes) {
  std::vector<int64_t> Given;
  if (!Fields.map(Field, Given) ||
      !require(Given.size() == Sizes.size() && *min_element(Given) > 0 &&
                   *max_element(Given) <= Most,
               Where.field(Field), "expected three sizes that CUDA allows"))
    return false;
  copy(Given, Sizes.begin());
  return true;
}

static bool fromJSON(const json::Value &Value, TimedLaunches &Shape,
                     json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  std::map<std::string, int64_t> Arguments;
  if (!Fields || !readSizes(Fields, Where, "grid", INT32_MAX, Shape.Grid) ||
      !readSizes(Fields, Where, "block", LargestBlock, Shape.Block) ||
      !readFigure(Fields, Where, "launches", Shape.Count) ||
      !readFigure(Fields, Where, "nanoseconds", Shape.Nanoseconds) ||
      !Fields.mapOptional("shared_bytes", Shape.SharedBytes) ||
      !Fields.mapOptional("arguments", Arguments) ||
      !require(Shape.threadsPerBlock() <= LargestBlock, Where.field("block"),
               "expected at most 1024 threads") ||
      !require(isUInt<24>(Shape.SharedBytes), Where.field("shared_bytes"),
               "expected a size that CUDA allows"))
    return false;
  for (const auto &[Key, Number] : Arguments) {
    size_t Position = 0;
    if (!require(to_integer(Key, Position, 10), Where.field("arguments"),
                 "expected the positions of parameters"))
      return false;
    Shape.Arguments[Position] = Number;
  }
  return true;
}

static bool fromJSON(const json::Value &Value, TimedKernel &Kernel,
                     json::Path Where) {
  json::ObjectMapper Fields(Value, Where);
  return readLaunchedName(Fields, Kernel) &&
         readFigure(Fields, Where, "launches", Kernel.Launches) &&
         readFigure(Fields, Where, "nanoseconds", Kernel.Nanoseconds) &&
         Fields.mapOptional("registers", Kernel.Registers) &&
         require(isUInt<8>(Kernel.Registers), Where.field("registers"),
                 "expected 0 to 255") &&
         Fields.map("shapes", Kernel.Shapes) &&
         require(!Kernel.Shapes.empty(), Where.field("shapes"),
                 "expected at least one");
}

static bool readProfile(json::ObjectMapper &Fields, json::Path Where,
                        Profile &Read) {
  std::string Architecture;
  if (!Fields.mapOptional("gpu", Read.Gpu) ||
      !Fields.map("architecture", Architecture) ||
      !Fields.mapOptional("multiprocessors", Read.Multiprocessors) ||
      !Fields.map("stopped_after_seconds", Read.StoppedAfterSeconds) ||
      !Fields.map("kernels", Read.Kernels) ||
      !Fields.mapOptional("sources", Read.Sources))
    return false;
  for (const TimedKernel &Each : Read.Kernels) {
    Read.Nanoseconds =
        std::min(Read.Nanoseconds + Each.Nanoseconds, INT64_MAX / 2);
    Read.Longest = std::max(Read.Longest, Each.Nanoseconds);
  }
  StringRef Number = Architecture;
  return require(Number.consume_front("sm_") &&
                     to_integer(Number, Read.Architecture, 10),
                 Where.field("architecture"), "expected one such as sm_90") &&
         require(isUInt<16>(Read.Multiprocessors),
                 Where.field("multiprocessors"), "expected a GPU's count") &&
         require(!Read.Kernels.empty(), Where.field("kernels"),
                 "expected at least one");
}

Expected<std::shared_ptr<const Profile>> Profiles::governing(Name Source) {
  for (StringRef Folder = sys::path::parent_path(Source.text());
       !Folder.empty(); Folder = sys::path::parent_path(Folder)) {
    auto [Known, New] = ByFolder.try_emplace(Folder);
    if (New) {
      Profile Read{joinPath(Folder, ProfileFileName)};
      if (Error Failure =
              readStoredFile(Read.Path, "profile", FormatVersion,
                             [&](json::ObjectMapper &Fields, json::Path Where) {
                               return readProfile(Fields, Where, Read);
                             }))
        return Failure;
      if (!Read.Kernels.empty())
        Known->second = std::make_shared<Profile>(std::move(Read));
    }
    if (Known->second)
      return Known->second;
  }
  return nullptr;
}

} // namespace cuahead
