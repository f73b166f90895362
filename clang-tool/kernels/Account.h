// What `check` and `fix` found, told by kernel rather than by line.
#ifndef CUAHEAD_TOOL_KERNELS_ACCOUNT_H
#define CUAHEAD_TOOL_KERNELS_ACCOUNT_H

#include "Report.h"
#include "Rules/Occupancy.h"

namespace cuahead {

/// What slows a kernel or keeps a rewrite out, and what the user can do.
struct Holdback {
  Location Where;
  std::string Text, Remedy;
};

struct Occupancy {
  /// Shares of a multiprocessor's threads: what the kernel's resources leave
  /// room for, and what its launch uses.
  double Room = 0, Used = 0;
  unsigned Registers = 0;
  LaunchSize Size;
};

struct KernelAccount {
  std::string Title;
  /// Unset for one that was timed and is not in the files given, and for the
  /// entry that holds the rewrites of no kernel.
  Location Where;
  std::optional<Observation> Seen;
  /// After the changes, of the instance that ran longest.
  const KernelReport *Compiled = nullptr;
  std::optional<Occupancy> Fills;
  /// It was before this run.
  bool Coarsened = false;
  std::vector<const Finding *> Changes, Others;
  std::vector<const Advice *> Advised;
  std::vector<Gain> Gains;
  /// The two that matter most, and the advice that is not among them.
  std::vector<Holdback> Holdbacks, MoreAdvice;

  /// A change that it only shares with a hotter kernel is told there.
  bool matters() const {
    return !Seen || Seen->matters() ||
           llvm::any_of(Changes, std::mem_fn(&Finding::Negligible));
  }
  double share() const { return Seen ? Seen->share() : 0; }
  /// Labelled facts, in words: its time, occupancy, frame and measured gain.
  std::vector<std::pair<llvm::StringRef, std::string>> figures() const;
};

/// Refusals that have one cause, or causes that are worded alike.
struct RootCause {
  Holdback Example;
  size_t Refusals = 0, Kernels = 0, Causes = 0;

  /// `512 places in 40 kernels`
  std::string extent() const;
};

struct Accounts {
  /// The hottest first; without a profile, those with most changes.
  std::vector<KernelAccount> Kernels;
  /// The widest first.
  std::vector<RootCause> Causes;
  std::set<const Profile *> Sources;
};

Accounts accountFor(const Report &Found);
void findHoldbacks(KernelAccount &Kernel);
/// The refusals in kernels that matter.
std::vector<RootCause> findRootCauses(llvm::ArrayRef<Finding> Findings);

/// `1.2 ms in 3 kernels on NVIDIA H200, from .cuahead-profile.json`
std::string describeProfile(const Profile &Source);
std::string describePlace(const Location &Where);

/// `Everything`: the rarest causes too.
void printKernels(const Report &Found, bool Everything, llvm::raw_ostream &Out);
llvm::Error printHtml(const Report &Found, llvm::raw_ostream &Out);

} // namespace cuahead

#endif
