// The one pipeline, in steps that the command line, the build plugin, the
// language server and the tuner combine.
#ifndef CUAHEAD_DRIVER_PIPELINE_H
#define CUAHEAD_DRIVER_PIPELINE_H

#include "Driver/Options.h"
#include "Plan/Plan.h"
#include "Rules/Summarize.h"
#include "llvm/Support/Error.h"

namespace cuahead {

/// A larger source file is refused.
inline constexpr uint64_t MaxSourceBytes = 32 << 20;

/// The translation units that the options select, or that could call into them.
llvm::Expected<std::vector<Command>> findCommands(const Options &Given);

/// The configuration's share of how `Compile` is read.
llvm::Expected<Reading> readingFor(const Command &Compile);

/// `summarize`, on a large stack of its own. A crash is an error of the unit.
Summary summarizeIsolated(const Command &Compile, const Reading &How);

/// In parallel and through the cache. A unit that crashes the parser comes back
/// as failed.
llvm::Expected<std::vector<Summary>>
summarizeAll(llvm::ArrayRef<Command> Commands, const Options &Given,
             const Progress &Report = {});

/// The same, of those outside the selection only as far as claims need them.
llvm::Expected<std::vector<Summary>>
summarizeNeeded(llvm::ArrayRef<Command> Commands, const Options &Given,
                const Progress &Report);

/// Patterns and kernel names that match nothing, and files that are named
/// almost as a configuration is.
llvm::Expected<std::vector<Reason>>
findUnmatchedSettings(llvm::ArrayRef<const Summary *> Units,
                      const Options &Given);

/// Applies the options, the configuration and the stored tuning results,
/// reads the sources, and builds the proof. Fails if one has changed since it
/// was summarised. Callers may adjust the request before they pass it to
/// `makePlan`. `Linked` are read for the proof, and compiled without the edits.
llvm::Expected<PlanRequest>
requestPlan(std::vector<const Summary *> Units, const Options &Given,
            const Files &Unsaved = {},
            llvm::ArrayRef<const Summary *> Linked = {});

} // namespace cuahead

#endif
