// Reduces the many spellings of nvcc's options to one.
#ifndef CUAHEAD_NVCC_ARGUMENTS_H
#define CUAHEAD_NVCC_ARGUMENTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cuahead {

/// One option with at most one value, or an input file.
struct Argument {
  /// The short spelling, such as `-I`. Empty for an input.
  std::string Option;
  /// Without nvcc's escapes. A path is absolute.
  std::optional<std::string> Value;
  /// The host compiler understands it, and nvcc does not.
  bool ForHost = false;

  bool isInput() const { return Option.empty(); }
  bool isPath() const;
  /// Names an output or a phase, or matters to the linker alone.
  bool isAboutOutput() const;
  /// Spelled for GCC or Clang.
  std::vector<std::string> hostSpelling() const;
  /// Appends the words that nvcc takes.
  void spell(std::vector<std::string> &Words) const;
};

using Arguments = std::vector<Argument>;

/// Expands options files, comma lists and `-Xcompiler`.
llvm::Expected<Arguments> readNvccArguments(llvm::ArrayRef<std::string> Words,
                                            llvm::StringRef Directory);
/// Reads GCC's or Clang's. Here and in `-Xcompiler`, options that cannot change
/// what the source means are left out.
llvm::Expected<Arguments> readHostArguments(llvm::ArrayRef<std::string> Words,
                                            llvm::StringRef Directory);

/// Splits as a shell does, without expanding anything.
std::vector<std::string> splitWords(llvm::StringRef Line);

} // namespace cuahead

#endif
