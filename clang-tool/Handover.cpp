#include "Handover.h"
#include "Support/Path.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

using namespace llvm;

namespace cuahead {

Handover::Handover(CommandLine &Line, Job Wanted)
    : Wanted(Wanted),
      Export("export",
             cl::desc("Only write a folder that measures without cuahead"),
             cl::value_desc("DIR"), Line.own()),
      Work("work", cl::desc("Where its files go (default: the cache folder)"),
           cl::value_desc("DIR"), Line.own()) {}

Expected<BundleRequest>
Handover::prepare(std::vector<std::string> Arguments) const {
  if (exports() && !Work.empty())
    return createStringError("give --export or --work, not both");
  BundleRequest Bundle{exports() ? Export : Work, realPath("."),
                       std::move(Arguments)};
  if (Bundle.Folder.empty()) {
    SmallString<128> Cache;
    if (!sys::path::cache_directory(Cache))
      return createStringError("there is no cache folder: pass --work DIR");
    // The same for each run in this folder, so that an interrupted one is
    // found.
    Bundle.Folder = joinPath(Cache, "cuahead/" + subcommand() + "-" +
                                        digest(Bundle.Root.text()));
  } else if (Error Failure = checkBundleFolder(Bundle.Folder, Wanted)) {
    return Failure;
  }
  return Bundle;
}

Expected<int> Handover::finish(const BundleRequest &Written) const {
  if (exports()) {
    errs() << "cuahead: to measure, run 'python3 " << Export
           << "' in this folder, on the machine with the GPU\n";
    return Done;
  }
  // In this process's stead, so that signals and the exit status are its own.
  outs().flush();
  execlp("python3", "python3", "-I", "-B", absolutePath(Written.Folder).c_str(),
         nullptr);
  return createStringError(subcommand() +
                           " needs python3 on PATH: " + sys::StrError());
}

} // namespace cuahead
