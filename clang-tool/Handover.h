// How `profile` and `tune` hand over to their runner: at once, or by a folder
// for another machine.
#ifndef CUAHEAD_TOOL_HANDOVER_H
#define CUAHEAD_TOOL_HANDOVER_H

#include "CommandLine.h"
#include "Measure/Runner.h"

namespace cuahead {

class Handover {
public:
  Handover(CommandLine &Line, Job Wanted);

  bool exports() const { return !Export.empty(); }
  /// Chooses the folder, once the options are parsed.
  llvm::Expected<BundleRequest>
  prepare(std::vector<std::string> Arguments) const;
  /// Returns only if the bundle was exported, or the runner cannot start.
  llvm::Expected<int> finish(const BundleRequest &Written) const;

private:
  llvm::StringRef subcommand() const {
    return Wanted == Job::Profiling ? "profile" : "tune";
  }

  Job Wanted;
  llvm::cl::opt<std::string> Export, Work;
};

} // namespace cuahead

#endif
