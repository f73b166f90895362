// Reads nvcc's command line.
#ifndef CUAHEAD_NVCC_FLAGS_H
#define CUAHEAD_NVCC_FLAGS_H

#include "Model/Summary.h"
#include "Nvcc/Arguments.h"

namespace cuahead {

/// `compute_90a` is number 90, for that one GPU.
struct Architecture {
  enum class Features : uint8_t { Portable, OfFamily, OfOneGpu };
  unsigned Number = 0;
  Features Uses = Features::Portable;
  auto operator<=>(const Architecture &) const = default;
  CUAHEAD_FIELDS(Number, Uses)
};

/// What a command's flags mean for the text that is compiled.
struct Translation {
  /// Include folders, macros, forced includes, the language standard and the
  /// like, spelled for Clang. Nothing about CUDA itself.
  std::vector<std::string> ClangFlags;
  /// The virtual ones, ascending. Empty if none is given.
  std::vector<Architecture> Architectures;
  bool Relocatable = false;
};

/// With the flags that nvcc takes from its environment.
Arguments argumentsOf(const Command &Compile);

/// Of a `-std`, since one set of flags may serve both C and C++ files.
bool namesStandardOf(const Argument &Standard, Language Dialect);

/// The value of `-x`.
llvm::StringRef nvccSpelling(Language Dialect);

/// Also reads the host compiler's flags of a C or C++ command.
Translation translateFlags(const Command &Compile);

/// One run of ptxas: `compute_80` and `sm_86`.
struct GpuTarget {
  std::string Virtual, Real;
  /// Of the real architecture.
  unsigned number() const;
  auto operator<=>(const GpuTarget &) const = default;
};

/// Empty if none is given. A request for PTX alone gives the matching GPU.
std::vector<GpuTarget> targetsOf(const Command &Compile);

/// The command that compiles `File` with nvcc's `Flags`, whose relative paths
/// start at `Directory`. Fails if an options file cannot be read.
llvm::Expected<Command> makeCommand(llvm::StringRef File,
                                    llvm::ArrayRef<std::string> Flags,
                                    llvm::StringRef Directory);

/// Its kernels are compiled again when they are linked.
bool optimizesAtLinkTime(const Command &Compile);

bool isNvcc(llvm::StringRef Program);

/// A command for each source file that a compiler's whole command line names.
/// The compiler may be nvcc, GCC or Clang, and may follow ccache or its like.
llvm::Expected<std::vector<Command>>
readCommandLine(llvm::ArrayRef<std::string> Words, llvm::StringRef Directory);

} // namespace cuahead

#endif
