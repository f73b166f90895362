// The files that the CMake plugin's steps share for one target.
//
// Each source has a summary step. One planning step reads all the summaries
// and writes each CUDA source's overlay, only if it differs, so that the
// compiles that depend on the other overlays are not run again.
#ifndef CUAHEAD_BUILD_BUILDTARGET_H
#define CUAHEAD_BUILD_BUILDTARGET_H

#include "Build/Overlay.h"

namespace cuahead {

struct BuildTarget {
  /// Holds its summaries, overlays and rewritten sources.
  std::string Folder;
  /// The build's `compile_commands.json`.
  std::string Database;
  /// Part of the path of each of its objects, and of no other target's.
  std::string Objects;

  /// cuahead-optimize.cmake names the files in the same way.
  std::string fileFor(llvm::StringRef Source, llvm::StringRef Extension) const;

  /// Writes the summary of `Source`, and the dependency file for that.
  llvm::Error writeSummary(llvm::StringRef Source) const;

  struct Summaries {
    std::vector<Summary> Units;
    /// The target compiles nothing else.
    bool Complete = true;
  };
  /// The sources that the plugin knows of are listed in `Folder/sources`.
  llvm::Expected<Summaries> readSummaries() const;

  llvm::Error writeOverlays(llvm::ArrayRef<Summary> Units,
                            const Files &Rewritten) const;
};

/// Whether a command line makes one of a target's `Objects`.
bool writesTo(llvm::ArrayRef<std::string> Words, llvm::StringRef Objects);

/// The files that it read, and the settings that may govern them.
std::set<std::string> inputsOf(const Summary &Unit);

} // namespace cuahead

#endif
