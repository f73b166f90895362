// What the pipeline concludes, for reporters, editors and the tuner.
#ifndef CUAHEAD_MODEL_FINDING_H
#define CUAHEAD_MODEL_FINDING_H

#include "Model/Proposal.h"
#include <array>
#include <map>

namespace cuahead {

/// A batch is in registers too, but as plain loops rather than through the
/// helper.
enum class PrefetchInto : uint8_t { Auto, Registers, L2, L1, Batch };

inline llvm::StringRef spelling(PrefetchInto Into) {
  static constexpr std::array Names = {"auto", "registers", "l2", "l1",
                                       "batch"};
  return Names[static_cast<size_t>(Into)];
}

/// How one loop is prefetched.
struct Prefetching {
  PrefetchInto Into = PrefetchInto::Registers;
  unsigned Distance = 0;
  /// Contiguous streams load 16 bytes at a time.
  bool Wide = false;
  auto operator<=>(const Prefetching &) const = default;
};

/// How a thread does the work of several.
enum class CoarseForm : uint8_t { Packs, LoadsFirst, InTurn };

inline llvm::StringRef spelling(CoarseForm Form) {
  static constexpr std::array Names = {"packs", "loads-first", "in-turn"};
  return Names[static_cast<size_t>(Form)];
}

/// How one kernel is coarsened.
struct Coarsening {
  static constexpr unsigned MaxFactor = 64;

  CoarseForm Form = CoarseForm::InTurn;
  unsigned Factor = 0;
  auto operator<=>(const Coarsening &) const = default;
};

/// The most registers that ptxas may give each thread of a kernel.
struct RegisterBudget {
  static constexpr unsigned Least = 24, Most = 255;

  unsigned Registers = 0;
  auto operator<=>(const RegisterBudget &) const = default;
};

/// One of the ways in which a rule can make its rewrite.
using Tactic = std::variant<Prefetching, Coarsening, RegisterBudget>;

template <class Kind>
std::optional<Kind> tacticAs(const std::optional<Tactic> &Any) {
  const Kind *Held = Any ? std::get_if<Kind>(&*Any) : nullptr;
  return Held ? std::optional(*Held) : std::nullopt;
}

/// Names a proposal across runs and unrelated edits.
struct ProposalKey {
  Name File, Function;
  RuleId Origin{};
  std::string Subject;
  /// As `DeviceFunction::Signature`.
  Name Signature;
  auto operator<=>(const ProposalKey &) const = default;
};

inline ProposalKey keyOf(const Proposal &Offer) {
  return {Offer.Where.File, Offer.Function, Offer.Origin, Offer.Subject,
          Offer.Signature};
}

/// A decision taken outside the pipeline, by the tuner or in an editor. It
/// replaces the guess at what pays, never a proof or a check by nvcc.
struct Choice {
  bool Apply = true;
  /// The pipeline chooses if this is empty.
  std::optional<Tactic> Strategy;
  /// If not empty, the choice is stale unless this is the proposal's.
  std::string Fingerprint;
  auto operator<=>(const Choice &) const = default;
};

using Choices = std::map<ProposalKey, Choice>;

enum class Outcome : uint8_t {
  Rewrite,   ///< `fix` changes this.
  Fault,     ///< The source is wrong as it stands.
  LeftAlone, ///< Shown by `--explain`.
  Warning,   ///< About the set-up, such as a stale tuning result.
};

/// The kind of reason for which code is left alone.
enum class Ground : uint8_t {
  Obstacle,
  NoGain, ///< None is expected, was measured or is wanted.
  Rival,  ///< Another rewrite has its text.
};

/// Of the finding that explains a kernel's stack frame.
inline constexpr llvm::StringLiteral FrameSubject = "frame";

struct Finding {
  ProposalKey Key;
  Outcome Result = Outcome::LeftAlone;
  Location Where;
  Span Range;
  /// Where the enclosing function's definition starts.
  Location FunctionStart;
  std::string Message, Fingerprint;
  /// What the proof said, if it was asked.
  std::optional<Standing> Proof;
  /// `--assume-no-alias` would let it through.
  bool WantsPromise = false;
  std::vector<Reason> Notes;
  /// The kernels that run this code.
  std::set<Name> Kernels;
  std::set<Location> KernelPlaces;
  /// Why it was last left alone.
  Reason Cause;
  Edits Changes;
  /// What an editor calls the rewrite, where the message will not do.
  std::string Title;
  /// What was done, if the rule has several strategies.
  std::optional<Tactic> Strategy;
  /// A Choice could ask for one of them, or for an edit that is not expected to
  /// pay.
  bool Tunable = false;
  /// One has.
  bool Tuned = false;
  /// A profile shows that its kernels take next to no time.
  bool Negligible = false;
  /// It affects the function's other such findings, so they are tuned as one.
  bool TunedTogether = false;
  /// It is left alone only until nvcc has shown that it helps.
  bool AwaitsNvcc = false;
  Ground LeftFor = Ground::Obstacle;
};

/// What nvcc made of one instance of a kernel, for one architecture.
struct Resources {
  unsigned Registers = 0, Stack = 0, Spills = 0;
  unsigned ReadOnlyLoads = 0, Prefetches = 0, LocalAccesses = 0;
  unsigned Instructions = 0;
  /// The block size that `__launch_bounds__` allows, or 0.
  unsigned MaxThreads = 0;
  /// Bytes of static shared memory.
  unsigned Shared = 0;
  /// A digest of which products are rounded before they are added.
  uint64_t Roundings = 0;
  auto operator<=>(const Resources &) const = default;
  CUAHEAD_FIELDS(Registers, Stack, Spills, ReadOnlyLoads, Prefetches,
                 LocalAccesses, Instructions, MaxThreads, Shared, Roundings)
};

/// The lines at which a kernel's PTX uses its stack frame, or may.
struct FrameUses {
  /// Loads and stores of local memory, and calls that are not inlined.
  SourceLines Accesses, Calls;
  /// Some load has no line, or may go through a pointer to any memory.
  bool Untraced = false;
  CUAHEAD_FIELDS(Accesses, Calls, Untraced)
};

struct KernelReport {
  Name Kernel;
  /// With its template arguments.
  std::string Instance;
  unsigned Architecture = 0;
  Location Where;
  Resources Before, After;
  /// After the edits, by the original's lines. Only if frames are explained.
  std::optional<FrameUses> Frame;
};

/// File contents, by real path.
using Files = std::map<Name, std::string>;

} // namespace cuahead

#endif
