// Text in `#if` branches that a pass skipped. Another build may take them, so
// what they mention cannot be trusted.
#ifndef CUAHEAD_ANALYSIS_INACTIVE_H
#define CUAHEAD_ANALYSIS_INACTIVE_H

#include "Model/Location.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>

namespace cuahead {

struct Mention {
  Name Identifier;
  /// The skipped token itself.
  Location Where;
  bool Called = false;
  /// It is passed by value to a function that keeps and changes nothing.
  bool Harmless = false;
};

struct InactiveText {
  /// By the file and offset at which they would act: their own, or a use of
  /// the macro that they would define.
  std::multimap<std::pair<Name, unsigned>, Mention> Mentions;
  /// The bodies of skipped function definitions, by the function's identifier.
  std::multimap<Name, Mention> Definitions;
};

/// `Sources` holds the text of each user file.
InactiveText
findInactiveText(const std::map<Name, llvm::StringRef> &Sources,
                 llvm::function_ref<bool(const Location &)> IsSkipped);

/// Every identifier of a file, and where it first stands.
void collectIdentifiers(Name File, llvm::StringRef Source,
                        std::map<Name, Location> &Identifiers);

} // namespace cuahead

#endif
