// Compiles a translation unit with the user's nvcc and flags,
// with some files changed, and reads what became of each kernel.
#ifndef CUAHEAD_NVCC_TRIAL_H
#define CUAHEAD_NVCC_TRIAL_H

#include "Model/Finding.h"
#include "Model/Summary.h"

namespace cuahead {

struct CompiledKernel {
  /// As `Function::Spelling`: qualified, without template arguments or
  /// anonymous namespaces.
  Name Kernel;
  /// Tells instances and overloads apart, and is the same whatever `const` or
  /// restrict its parameters have.
  std::string Instance;
  unsigned Architecture = 0, Parameters = 0;
  /// Includes the functions that it calls without inlining them.
  Resources Uses;
  /// Only at `Depth::Lines`, by the lines of the changed text.
  FrameUses Frame;
  CUAHEAD_FIELDS(Kernel, Instance, Architecture, Parameters, Uses, Frame)
};

struct Compiled {
  /// Located by file and line in the changed text, under the user's paths.
  std::vector<Reason> Errors, Warnings;
  std::vector<CompiledKernel> Kernels;
  /// The error is not the source's: nvcc could not do its work.
  bool BrokeDown = false;
  CUAHEAD_FIELDS(Errors, Warnings, Kernels)
};

enum class Depth : uint8_t {
  Device, ///< Through ptxas, for each architecture.
  Lines,  ///< To PTX with its source lines. ptxas gives no figures.
  Host,   ///< Through the host's compiler. No kernels are read.
};

struct TrialScope {
  Depth HowFar = Depth::Device;
  /// If set, other kernels may be left out. As `Function::Identifier`.
  std::optional<std::set<Name>> Kernels;
  auto operator<=>(const TrialScope &) const = default;
  CUAHEAD_FIELDS(HowFar, Kernels)
};

/// `Changed` stands in for the files on disk, which are not touched. It may add
/// files. Thread-safe; results are cached by content.
Compiled compileTrial(const Summary &Unit, const Files &Changed,
                      const TrialScope &Scope);

} // namespace cuahead

#endif
