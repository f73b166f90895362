// The other targets that end up in one program with a target of the CMake
// plugin: a library's callers, or an executable's libraries.
#ifndef CUAHEAD_BUILD_LINKEDTARGETS_H
#define CUAHEAD_BUILD_LINKEDTARGETS_H

#include "Build/BuildTarget.h"
#include "Driver/Options.h"

namespace cuahead {

struct LinkedCode {
  std::vector<Summary> Units;
  /// Whether these and the target's own are a whole program.
  bool Whole = false;
  /// Why not, if they were to be.
  std::vector<std::string> Obstacles;
};

/// Reads them if a whole program or a promise is to be checked, as
/// cuahead-links.cmake lists them in the target's folder. Writes the planning
/// step's dependency file. `Closed`: CMake found no other code that could call
/// into an executable.
llvm::Expected<LinkedCode> readLinkedCode(const BuildTarget &Target,
                                          const BuildTarget::Summaries &Own,
                                          const Options &Given, bool Closed,
                                          const Progress &Report);

} // namespace cuahead

#endif
