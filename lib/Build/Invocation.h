// A run of nvcc that a build asked for.
#ifndef CUAHEAD_BUILD_INVOCATION_H
#define CUAHEAD_BUILD_INVOCATION_H

#include "Build/Overlay.h"

namespace cuahead {

struct Invocation {
  /// As given, with any launcher such as ccache in front.
  std::vector<std::string> Words;
  /// Empty if it compiles no CUDA source, as a link or `--version` does not.
  std::vector<Command> Sources;
  /// Absolute, or empty if it has none by name.
  std::string Output, DependencyFile;
};

/// A command line that makes no sense has no sources: nvcc will say why.
Invocation readInvocation(llvm::ArrayRef<std::string> Words);

struct CompileOptions {
  /// Being unable to compile the rewritten sources is an error.
  bool Strict = false;
  /// The rewritten sources go here, and stay. If it is empty they go beside the
  /// output for the time of the compile.
  std::string Folder;
  /// Added to the compiler's dependency file.
  std::vector<std::string> Inputs;
};

/// Runs the compiler on the overlay, or on the originals with a warning if that
/// fails. Returns its exit status.
llvm::Expected<int> compileWith(const Invocation &Run, const Overlay &Changes,
                                const CompileOptions &How);

} // namespace cuahead

#endif
