// Everything that later stages know of one translation unit.
#ifndef CUAHEAD_MODEL_SUMMARY_H
#define CUAHEAD_MODEL_SUMMARY_H

#include "Model/Code.h"
#include "Model/Proposal.h"
#include <map>

namespace cuahead {

enum class Language : uint8_t { Cuda, Cxx, C };

/// How one source file is compiled.
struct Command {
  std::string File, Directory;
  /// The nvcc that compiles it; empty for the default one.
  std::string Compiler;
  /// Without the compiler, the input and the outputs. Paths are absolute.
  std::vector<std::string> Flags;
  Language Dialect = Language::Cuda;
  auto operator<=>(const Command &) const = default;
  CUAHEAD_FIELDS(File, Directory, Compiler, Flags, Dialect)
};

/// A file that the translation unit reads, other than a system header.
struct Dependency {
  Name File;
  /// The absolute paths that it was included by, links and `..` unresolved.
  std::set<std::string> Spellings;
  std::string Digest;
  CUAHEAD_FIELDS(File, Spellings, Digest)
};

/// Paths that were looked for but not read, and whether each was there.
using Probes = std::map<Name, bool>;

/// A function that is or may be called by a kernel.
struct DeviceFunction {
  Name Spelling, Symbol;
  Location Where;
  Directives Comments;
  /// Who could make more instances of it.
  Reach Instantiators = Reach::Internal;
  /// Tells overloads apart, whatever a rewrite does to the qualifiers:
  /// `(float*, int)`.
  Name Signature;
  /// Unset if a pack lets its instances differ in that.
  std::optional<unsigned> Parameters;
  CUAHEAD_FIELDS(Spelling, Symbol, Where, Comments, Instantiators, Signature,
                 Parameters)
};

/// Where a unit names device functions, for the edits that must know each call.
struct Namings {
  /// By the function's key: in text that this unit does not compile, or that
  /// may mean another function in another build.
  std::map<Name, std::set<Location>> Loose;
  /// The others, in headers. They settle what another unit leaves loose.
  std::set<Location> Settled;
  CUAHEAD_FIELDS(Loose, Settled)
};

/// What text that was not compiled does with a name, other than declare a
/// function.
struct Usage {
  /// The calls, by how many arguments they may have. Any other use is taken for
  /// a call with any number.
  std::map<Arity, Location> Calls;
  /// It may be assigned, moved from or swapped: alone, or after `.` or `->`.
  bool ReplacesVariable = false, ReplacesMember = false;
  /// If it is a pointer, more may be done with it than to read its value.
  bool ReachesPointer = false;
  CUAHEAD_FIELDS(Calls, ReplacesVariable, ReplacesMember, ReachesPointer)
};

struct Summary {
  Command Compile;
  /// Why it did not parse. If there are any, it has no modules or proposals.
  std::vector<Reason> Errors;
  /// How the first of them was reached.
  std::vector<Reason> ErrorNotes;
  std::vector<Dependency> Dependencies;
  /// The system headers that it reads.
  std::set<Name> SystemHeaders;
  /// With a different answer for one of them, it could read other text.
  Probes Tried;
  std::vector<Module> Modules;
  /// Identifiers in text that was not analysed: inactive `#if` branches or,
  /// after an error, the whole unit.
  std::map<Name, Location> Mentions;
  /// More of the same, if it parsed.
  std::map<Name, Usage> Usages;
  Namings Names;
  /// The files that another build may include, by their last name.
  std::map<Name, Location> OtherIncludes;
  std::vector<Proposal> Proposals;
  std::vector<Remark> Remarks;
  std::set<Advice> Advised;
  std::vector<DeviceFunction> DeviceFunctions;
  /// Expressions for the addresses of the kernel instances that it launches.
  /// Unset if only its host code can bring about some device code.
  std::optional<std::set<std::string>> KernelAddresses;
  /// Device code may be called from other translation units.
  bool Relocatable = false;
  /// Its host and device passes read different text.
  bool DependsOnPass = false;
  std::vector<Reason> Warnings;
  /// Why the helper header might not compile here in another build.
  std::optional<Reason> HelperClash;

  bool failed() const { return !Errors.empty(); }
  bool reads(Name File) const {
    return llvm::is_contained(
        llvm::map_range(Dependencies, std::mem_fn(&Dependency::File)), File);
  }
  CUAHEAD_FIELDS(Compile, Errors, ErrorNotes, Dependencies, SystemHeaders,
                 Tried, Modules, Mentions, Usages, Names, OtherIncludes,
                 Proposals, Remarks, Advised, DeviceFunctions, KernelAddresses,
                 Relocatable, DependsOnPass, Warnings, HelperClash)
};

} // namespace cuahead

#endif
