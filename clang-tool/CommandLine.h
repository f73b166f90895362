// Parses a subcommand's arguments, with the options that all of them share.
#ifndef CUAHEAD_TOOL_COMMANDLINE_H
#define CUAHEAD_TOOL_COMMANDLINE_H

#include "Driver/Options.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace cuahead {

enum ExitStatus : int { Done = 0, FoundSomething = 1, Failed = 2 };

/// A subcommand declares its own options as local variables, and then parses:
///
///   cl::opt<bool> Diff("diff", cl::desc("Print a patch"), Line.own());
///   Expected<Options> Given = Line.parse();
class CommandLine {
public:
  /// `Words` is all of argv, and its second word names the subcommand.
  CommandLine(llvm::ArrayRef<const char *> Words, llvm::StringRef Summary)
      : Words(Words), Subcommand(Words[1], Summary) {}

  llvm::cl::sub own() { return llvm::cl::sub(Subcommand); }

  /// For `[PATH...] [options] [-- NVCC_FLAGS...]`. `--help` exits.
  llvm::Expected<Options> parse();
  /// For `[options] PROGRAM ARGS...`, which it leaves in `Program`.
  llvm::Expected<Options> parseBefore(std::vector<std::string> &Program);
  /// For a subcommand that takes none of the shared options.
  llvm::Error parseOwn() { return parseDeclared(Words); }
  /// Every argument, with those of each `@FILE` in its place.
  std::vector<std::string> expandedWords() const;

private:
  llvm::Error parseDeclared(llvm::ArrayRef<const char *> Own);
  llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Own);

  llvm::ArrayRef<const char *> Words;
  llvm::cl::SubCommand Subcommand;
};

} // namespace cuahead

#endif
