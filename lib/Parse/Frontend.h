// Runs Clang over a translation unit, once.
#ifndef CUAHEAD_PARSE_FRONTEND_H
#define CUAHEAD_PARSE_FRONTEND_H

#include "Model/Finding.h"
#include "Model/Summary.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace clang {
class ASTContext;
class CompilerInvocation;
} // namespace clang

namespace cuahead {

class Preambles;
struct Preamble;

/// A file that the pass read, other than a system header.
struct UserFile {
  std::string Contents;
  std::set<std::string> Spellings;
  /// For each time that it was included, the ranges that `#if` skipped.
  std::vector<std::vector<Span>> Skipped;
};

struct PassRecord {
  std::map<Name, UserFile> UserFiles;
  std::set<Name> SystemHeaders;
  Probes Tried;
  /// The headers asked for, as `#include` spells them.
  std::set<std::string> Requested;
  std::vector<Reason> Errors;
};

struct PassInput {
  std::vector<std::string> Arguments;
  std::string Directory;
  const Files &Unsaved;
  Preambles *Reused = nullptr;
};

using AstUser =
    llvm::function_ref<void(clang::ASTContext &, const PassRecord &)>;

/// Calls `Use` if there was no error. Without `Use`, it only preprocesses.
PassRecord runPass(const PassInput &Input, AstUser Use = {});

/// `Invocation` compiles PreambleSource, which holds `Source`.
Preamble precompile(const clang::CompilerInvocation &Invocation,
                    std::string Source);

} // namespace cuahead

#endif
