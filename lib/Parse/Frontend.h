// Runs Clang over a translation unit, once.
#ifndef CUAHEAD_PARSE_FRONTEND_H
#define CUAHEAD_PARSE_FRONTEND_H

#include "Model/Finding.h"
#include "Model/Summary.h"
#include "Nvcc/Toolkit.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace clang {
class ASTContext;
class CompilerInvocation;
} // namespace clang

namespace cuahead {

class Preambles;
struct Preamble;

struct SourceFile {
  std::string Contents;
  std::set<std::string> Spellings;
  /// For each time that it was included, the ranges that `#if` skipped.
  std::vector<std::vector<Span>> Skipped;
  CUAHEAD_FIELDS(Contents, Spellings, Skipped)
};

using SourceFiles = std::map<Name, SourceFile>;

/// Adds the inclusions of `More`.
void mergeFiles(SourceFiles &Into, const SourceFiles &More);

struct PassRecord {
  /// Other than system headers.
  SourceFiles UserFiles;
  /// The system headers that are not the platform's.
  SourceFiles Libraries;
  std::set<Name> SystemHeaders;
  Probes Tried;
  /// The headers asked for, as `#include` spells them.
  std::set<std::string> Requested;
  std::vector<Reason> Errors;
  /// How the first of them was reached.
  std::vector<Reason> ErrorNotes;
};

struct PassInput {
  std::vector<std::string> Arguments;
  std::string Directory;
  const Toolkit &Cuda;
  const Files &Unsaved;
  Preambles *Reused = nullptr;
};

using AstUser =
    llvm::function_ref<void(clang::ASTContext &, const PassRecord &)>;

/// Calls `Use` if there was no error. Without `Use`, it only preprocesses.
/// Text that Clang alone rejects is respelled, with every offset kept.
PassRecord runPass(const PassInput &Input, AstUser Use = {});

/// Completes one that has its base and its source.
Preamble precompile(const clang::CompilerInvocation &Invocation, Preamble Built,
                    const Toolkit &Cuda);

} // namespace cuahead

#endif
