// The options that every subcommand shares.
#ifndef CUAHEAD_DRIVER_OPTIONS_H
#define CUAHEAD_DRIVER_OPTIONS_H

#include "Model/Policy.h"

namespace cuahead {

/// Parts of a Policy, from the command line or from `.cuahead.yaml`.
struct PolicySettings {
  std::optional<std::set<RuleId>> Rules;
  std::optional<unsigned> Distance;
  std::optional<PrefetchInto> Into;
  std::optional<bool> AllLoops, AssumeNoAlias;
};

/// What is left unset comes from `.cuahead.yaml`, or else is the default.
struct Options {
  std::vector<std::string> Paths, NvccFlags;
  /// The folder of `compile_commands.json`.
  std::string Database;
  /// A folder under `Paths` that holds output rather than sources.
  std::string OutputFolder;
  /// Files outside `Paths` are rewritten too, as a build's copies are.
  bool EditsEverything = false;
  /// 0 for all cores.
  unsigned Jobs = 0;
  std::optional<bool> WholeProgram, Verify;
  bool UsesProfile = true;
  /// As `UnitContext::Guarded`.
  bool Guarded = true;
  PolicySettings Settings;
  /// The kernels that `--assume-no-alias=` names.
  std::set<std::string> PromisedKernels;
};

} // namespace cuahead

#endif
