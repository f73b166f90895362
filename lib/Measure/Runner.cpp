#include "Measure/Runner.h"
#include "Support/Disk.h"
#include "Support/Path.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include <filesystem>

using namespace llvm;

namespace cuahead {

/// The files of Measure/runner, by name.
std::map<std::string_view, std::string_view> runnerFiles();

/// The runner tells its job by which of these it finds.
static StringRef descriptionFile(Job Wanted) {
  return Wanted == Job::Profiling ? "profile.json" : "candidates.json";
}

Error checkBundleFolder(StringRef Folder, Job Wanted) {
  std::error_code Ignored;
  if (!sys::fs::exists(Folder) ||
      std::filesystem::is_empty(Folder.str(), Ignored) ||
      (sys::fs::exists(joinPath(Folder, descriptionFile(Wanted))) &&
       sys::fs::exists(joinPath(Folder, "kernel_timer.cpp"))))
    return Error::success();
  return createStringError(Folder + " holds other files: name a new folder");
}

Error writeRunner(const BundleRequest &Bundle, Job Wanted,
                  json::Object Description) {
  auto Write = [&](StringRef Entry, StringRef Contents) {
    return writeFile(joinPath(Bundle.Folder, Entry), Contents);
  };
  if (Error Failure =
          Write(descriptionFile(Wanted),
                formatv("{0}", json::Value(std::move(Description))).str()))
    return Failure;
  for (auto [Entry, Contents] : runnerFiles())
    if (Error Failure = Write(Entry, Contents))
      return Failure;
  return Write("arguments", join(Bundle.Arguments, StringRef("\0", 1)));
}

} // namespace cuahead
