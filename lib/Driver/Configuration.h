// Finds and reads `.cuahead.yaml`.
#ifndef CUAHEAD_DRIVER_CONFIGURATION_H
#define CUAHEAD_DRIVER_CONFIGURATION_H

#include "Driver/Exclusion.h"
#include "Driver/Options.h"
#include "llvm/Support/Error.h"
#include <memory>

namespace cuahead {

inline constexpr llvm::StringLiteral ConfigurationName = ".cuahead.yaml";

struct Configuration {
  /// Where the file is; empty if there is none.
  std::string Folder;
  /// Its share of the command line's options. Paths are absolute.
  Options Defaults;
  std::vector<std::pair<std::string, PolicySettings>> Kernels;
  Allocators UserAllocators;
  /// What is never rewritten.
  std::vector<Exclusion> Excluded;
  /// Each kernel's name, wherever the file has one.
  std::vector<Reason> NamedKernels;

  /// A kernel's own settings override `Given`, which overrides the defaults.
  Policy policyFor(llvm::StringRef Function, const Options &Given) const;
};

/// `scale` and `image::scale` both name `image::scale`.
bool namesFunction(llvm::StringRef Given, llvm::StringRef Function);

/// Reads each file once. Not thread-safe.
class Configurations {
public:
  /// The nearest one at or above `Path`, an absolute file or folder.
  llvm::Expected<std::shared_ptr<const Configuration>>
  governing(llvm::StringRef Path);
  /// The files on the way whose names are nearly right.
  const std::set<std::string> &misnamed() const { return Misnamed; }

private:
  std::set<std::string> Misnamed;
  std::map<std::string, std::shared_ptr<const Configuration>> ByPath;
};

} // namespace cuahead

#endif
