// What a run of the program showed. It is evidence of what pays, never of what
// is safe.
#ifndef CUAHEAD_MODEL_PROFILE_H
#define CUAHEAD_MODEL_PROFILE_H

#include "Support/Name.h"
#include <array>
#include <map>
#include <optional>
#include <vector>

namespace cuahead {

/// An instance of a kernel, as its symbol names it.
struct LaunchedName {
  /// As `Function::Spelling`.
  Name Kernel;
  /// As `CompiledKernel::Instance`.
  std::string Instance;
  /// The symbol of an `extern "C"` kernel does not tell.
  std::optional<int64_t> Parameters;
};

/// The launches of one instance that had one grid and one block.
struct TimedLaunches {
  std::array<int64_t, 3> Grid{}, Block{};
  int64_t SharedBytes = 0, Count = 0, Nanoseconds = 0;
  /// The integers that all of them passed, by position.
  std::map<size_t, int64_t> Arguments;

  double blocks() const { return 1.0 * Grid[0] * Grid[1] * Grid[2]; }
  int64_t threadsPerBlock() const { return Block[0] * Block[1] * Block[2]; }
  double nanosecondsEach() const { return 1.0 * Nanoseconds / Count; }
  double nanosecondsPerBlock() const { return nanosecondsEach() / blocks(); }
};

struct TimedKernel : LaunchedName {
  int64_t Nanoseconds = 0, Launches = 0, Registers = 0;
  std::vector<TimedLaunches> Shapes;
};

/// A digest of the text of each kernel in a file, by its identifier.
using KernelDigests = std::map<std::string, std::string>;

struct Profile {
  std::string Path, Gpu;
  unsigned Architecture = 0;
  int64_t Multiprocessors = 0;
  std::optional<double> StoppedAfterSeconds;
  std::vector<TimedKernel> Kernels;
  /// By the path from the profile's folder.
  std::map<std::string, KernelDigests> Sources;
  /// Of all the kernels, and of the one that has most.
  int64_t Nanoseconds = 0, Longest = 0;
};

/// What `tune` measured for an instance whose rewrites it kept.
struct Gain : LaunchedName {
  int64_t Before = 0, After = 0;
};

} // namespace cuahead

#endif
