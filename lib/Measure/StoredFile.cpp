#include "Measure/StoredFile.h"
#include "Support/Disk.h"
#include "Support/Inputs.h"
#include "Support/Path.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

static Error parse(StringRef Contents, StringRef Kind, int Wanted,
                   function_ref<bool(json::ObjectMapper &, json::Path)> Read) {
  Contents.consume_front("\xEF\xBB\xBF");
  Expected<json::Value> Value = json::parse(Contents);
  if (!Value)
    return Value.takeError();
  json::Path::Root Root(Kind);
  json::ObjectMapper Fields(*Value, Root);
  int Version = 0;
  if (!Fields || !Fields.map("version", Version))
    return Root.getError();
  if (Version != Wanted)
    return createStringError(
        formatv("it has version {0}, and this cuahead reads version {1}",
                Version, Wanted));
  return Read(Fields, Root) ? Error::success() : Root.getError();
}

Error readStoredFile(
    StringRef Path, StringRef Kind, int Version,
    function_ref<bool(json::ObjectMapper &, json::Path)> Read) {
  if (!pathExists(Path))
    return Error::success();
  Expected<std::string> Contents = readFile(Path);
  if (!Contents)
    return Contents.takeError();
  if (Error Failure = parse(*Contents, Kind, Version, Read))
    return createFileError(displayPath(Path), std::move(Failure));
  return Error::success();
}

bool readLaunchedName(json::ObjectMapper &Fields, LaunchedName &Named) {
  std::string Kernel;
  if (!Fields || !Fields.map("name", Kernel) ||
      !Fields.mapOptional("instance", Named.Instance) ||
      !Fields.map("parameters", Named.Parameters))
    return false;
  Named.Kernel = Name(Kernel);
  if (Named.Instance.empty())
    Named.Instance = Kernel;
  return true;
}

} // namespace cuahead
