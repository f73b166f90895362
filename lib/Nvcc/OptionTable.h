// What is known of the options of nvcc and of its host compilers.
#ifndef CUAHEAD_NVCC_OPTIONTABLE_H
#define CUAHEAD_NVCC_OPTIONTABLE_H

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace cuahead {

enum OptionTrait : unsigned {
  Valued = 1,    ///< Takes a value, after `=` or as the next word.
  Listed = 2,    ///< nvcc splits the value at commas.
  Path = 4,      ///< The value is a file or a folder.
  Output = 8,    ///< Names an output or a phase, or is for the linker.
  Shared = 16,   ///< GCC and Clang have it too.
  HostOnly = 32, ///< nvcc does not have it.
  Ignored = 64,  ///< Listed so that its value is not taken for an input.
};

struct KnownOption {
  llvm::StringRef Short, Long;
  unsigned Traits = 0;
  bool has(OptionTrait Trait) const { return Traits & Trait; }
};

struct MatchedOption {
  const KnownOption *Known = nullptr;
  /// If the word holds the value too.
  std::optional<llvm::StringRef> Value;
};

/// `Host` reads the word as GCC or Clang would.
MatchedOption matchOption(llvm::StringRef Word, bool Host);

/// Whether this flag of GCC's changes the language or the predefined macros.
bool changesMeaningOnHost(llvm::StringRef Flag);
/// Whether it changes those macros alone, so that Clang need not know it.
bool onlySetsMacrosOnHost(llvm::StringRef Flag);

/// Whether this option of nvcc's, spelled short, changes what it or the host
/// compiler predefines.
bool changesNvccMacros(llvm::StringRef Option);

} // namespace cuahead

#endif
