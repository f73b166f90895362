// ptxas picks a kernel's registers without knowing its launch. A measurement
// may find that it runs faster with more, or with fewer.
//
//   __global__ void k(...)             __global__ void __maxnreg__(96) k(...)

#include "Nvcc/Flags.h"
#include "Rules/Candidate.h"
#include "Rules/RegisterBudget/Budget.h"
#include "Rules/RegisterBudget/RegisterBudget.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

namespace cuahead {
namespace {

/// The lowest `-maxrregcount` of the units that compile it, given to nvcc or to
/// ptxas. 0 if a file of ptxas's options may hold one.
unsigned limitOfBuild(const Candidate &Offered, const Evidence &Known) {
  static const llvm::Regex Limit("maxrregcount[=, ]+([0-9][0-9a-fA-Fx]*)");
  unsigned Lowest = RegisterBudget::Most;
  for (const Entry *Kernel : Offered.Runners) {
    std::string Options;
    for (const Argument &Flag :
         argumentsOf(Known.Prover.links().unitOf(*Kernel->Code).Compile))
      if (Flag.Option == "-maxrregcount" || Flag.Option == "-Xptxas")
        Options += (Flag.Option == "-Xptxas" ? " " : " maxrregcount=") +
                   Flag.Value.value_or("");
    llvm::StringRef Rest = Options;
    if (Rest.contains("-optf") || Rest.contains("-options-file"))
      return 0;
    for (llvm::SmallVector<llvm::StringRef> Parts; Limit.match(Rest, &Parts);
         Rest = Rest.substr(Parts[0].end() - Rest.begin()))
      if (unsigned Count = 0; !Parts[1].getAsInteger(0, Count) && Count)
        Lowest = std::min(Lowest, Count);
  }
  return Lowest;
}

/// What the launches need of a multiprocessor, in every build.
struct Needs {
  /// The largest block, if all are known.
  std::optional<int64_t> Block = Warp;
  /// All the blocks that are resident today may have to stay so.
  bool Residency = false;
};

Needs needsOf(const Candidate &Offered) {
  Needs Found;
  if (Offered.Runners.empty() || Offered.Offer->ForUnseenInstances)
    Found.Block.reset();
  for (const Entry *Kernel : Offered.Runners) {
    Found.Residency |= Kernel->Touches.Whole.communication() != nullptr;
    if (Kernel->Launched.Unseen || Kernel->Launched.Shapes.empty())
      Found.Block.reset();
    for (const LaunchShape &Shape : Kernel->Launched.Shapes) {
      Found.Residency |= Shape.Cooperative;
      if (Shape.BlockMayVary || !Shape.threadsPerBlock())
        Found.Block.reset();
      else if (Found.Block)
        Found.Block = std::max(Found.Block, Shape.threadsPerBlock());
    }
  }
  return Found;
}

/// The same budget for an older toolkit. Bounds fail any larger block.
std::optional<std::string> asLaunchBounds(unsigned Registers,
                                          const Needs &Launches) {
  int64_t Room = threadsThatFit(Registers);
  // Some GPUs hold only 16 blocks, so small ones are declared larger.
  int64_t Block =
      llvm::alignTo(Launches.Block.value_or(LargestBlock), 4 * Warp);
  if (Block > LargestBlock || Room % Block)
    return std::nullopt;
  return llvm::formatv("__launch_bounds__({0}, {1})", Block, Room / Block);
}

} // namespace

void decideBudget(Candidate &Offered, const Circumstances &Given) {
  auto Drafted = Offered.Offer->get<Draft>()->as<BudgetDraft>();
  Offered.Report.Tunable = true;
  auto Chosen = Offered.Chosen
                    ? tacticAs<RegisterBudget>(Offered.Chosen->Strategy)
                    : std::nullopt;
  if (!Chosen)
    return Offered.forgo("only a measurement by 'cuahead tune' can choose one");
  const unsigned Registers = Chosen->Registers;
  if (unsigned Limit = limitOfBuild(Offered, Given.Known); Registers > Limit)
    return Offered.leave(
        Limit ? llvm::formatv("{0} registers would override -maxrregcount={1}",
                              Registers, Limit)
                    .str()
              : "a file of ptxas's options may limit its registers");
  bool External = llvm::any_of(Offered.Runners, [](const Entry *Kernel) {
    return bool(Kernel->Code->Symbol);
  });
  const Location Loose = Given.Known.looseNaming(
      Drafted.Unqualified, External ? Name() : Offered.Offer->Where.File);
  if (Loose && Drafted.IsTemplate &&
      llvm::any_of(Offered.Runners, [&](const Entry *Kernel) {
        return Given.Known.Prover.links().mentionOf(*Kernel->Code).has_value();
      }))
    return Offered.leave(Reason{Loose, "another build may specialise it here"});

  Needs Launches = needsOf(Offered);
  if (Loose)
    Launches.Block.reset();
  constexpr int64_t FullMultiprocessor = 2048;
  if (threadsThatFit(Registers) <
      (Launches.Residency ? FullMultiprocessor
                          : Launches.Block.value_or(LargestBlock))) {
    // It is safe still if the kernel takes as many today.
    if (!Given.Verified || Offered.Offer->ForUnseenInstances ||
        Drafted.CodeMayDiffer || (Loose && Drafted.IsTemplate) ||
        Offered.Runners.empty())
      return Offered.leave(llvm::formatv(
          "a launch may have no room for {0} registers", Registers));
    Offered.UnprovedRegisters = Registers;
  }
  std::optional<std::string> Limit =
      Drafted.HasMaxnreg ? llvm::formatv("__maxnreg__({0})", Registers).str()
                         : asLaunchBounds(Registers, Launches);
  if (!Limit)
    return Offered.leave(
        llvm::formatv("this toolkit has no __maxnreg__, and no launch bounds "
                      "give {0} registers",
                      Registers));
  Offered.Report.Strategy = *Chosen;
  Offered.rewrite(
      llvm::formatv("give each thread up to {0} registers, as measured",
                    Registers),
      {{Drafted.Identifier, *Limit + " " + Text(Drafted.Identifier)}});
}

/// The most registers with which each number of warps fits.
std::vector<Tactic> budgetStrategies() {
  std::vector<Tactic> Steps;
  // With fewer, no GPU holds more threads.
  for (unsigned Count = 32; Count <= RegisterBudget::Most; ++Count)
    if (Count == RegisterBudget::Most ||
        threadsThatFit(Count + 1) < threadsThatFit(Count))
      Steps.emplace_back(RegisterBudget{Count});
  return Steps;
}

} // namespace cuahead
