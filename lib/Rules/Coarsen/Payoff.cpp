// Coarsening pays where a block is over so soon that the GPU cannot start
// blocks, or keep loads in flight, fast enough. The limits come from HeCBench.
#include "Rules/Coarsen/Payoff.h"
#include "Rules/Vectorize/Vectorize.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {
namespace {

constexpr unsigned UsualFactor = 4;
/// As the helper header has them.
constexpr int64_t FewestThreads = 1000000, SmallestBlock = 64;

/// The most room that a launch takes, in threads, if all of them are known.
std::optional<int64_t> largestLaunch(const Candidate &Offered) {
  if (Offered.Expected.Blind)
    return std::nullopt;
  int64_t Largest = 0;
  for (const auto &[Kernel, Shape] : Offered.Expected.Launches) {
    if (!Shape.blocks() || !isUInt<40>(*Shape.blocks()))
      return std::nullopt;
    Largest = std::max(
        Largest, *Shape.blocks() *
                     std::clamp(Shape.threadsPerBlock().value_or(LargestBlock),
                                SmallestBlock, LargestBlock));
  }
  return Largest;
}

/// Whether each launch is known to have no larger blocks.
bool hasBlocksUpTo(int64_t Threads, const Candidate &Offered) {
  return !Offered.Expected.Blind &&
         all_of(Offered.Expected.Launches, [&](const Outlook::Launch &Each) {
           return Each.Shape.threadsPerBlock().value_or(INT64_MAX) <= Threads;
         });
}

std::optional<std::string> whyNoGain(const Candidate &Offered,
                                     const Weight &Does, bool Verified) {
  // The count from the source is rough, so it is lenient if nvcc's will follow.
  const int64_t MostOperations = Verified ? 700 : 100;
  if (largestLaunch(Offered).value_or(FewestThreads) < FewestThreads)
    return "its launches have under a million threads";
  if (Offered.Expected.hasBriefBlocks() && !Does.HasAtomics)
    return std::nullopt;
  if (const TimedLaunches *Usual = Offered.Expected.Usual;
      Usual && (Does.HasLoop || !Offered.Expected.mayGainFromFewerBlocks()))
    return formatv(
        "its blocks take {0} each, and starting one is a small part of that",
        describeTime(Usual->nanosecondsPerBlock()));
  if (Does.HasLoop)
    return "it has a loop";
  if (Does.CallsLoop)
    return "a function that it calls has a loop";
  if (Does.Operations > MostOperations)
    return "its body is too heavy to gain";
  if (Does.HasAtomics)
    return "its atomic operations would set its pace all the same";
  if (Does.Loads + Does.Stores == 0)
    return "its own text has no load or store that differs between threads";
  // The smallest blocks are over soon, even with a few wide loads.
  const int64_t MostBytes =
      PackBytes * (hasBlocksUpTo(SmallestBlock, Offered) ? 2 : 1);
  if (Does.LoadedBytes > MostBytes || Does.Widest > PackBytes)
    return formatv("a thread moves {0} bytes at once already",
                   std::max(Does.LoadedBytes, Does.Widest));
  return std::nullopt;
}

/// Blocks in turn save only the starting of blocks.
std::optional<std::string> whyNotInTurn(const Candidate &Offered,
                                        const KernelDraft &Drafted) {
  constexpr int64_t MostLoads = 6, MostDivisions = 4, SmallBlock = 128;
  const std::string Only = "it could only run blocks in turn, and ";
  if (largestLaunch(Offered).value_or(INT64_MAX) < UsualFactor * FewestThreads)
    return Only + "its launches have under four million threads";
  if (Offered.Expected.hasBriefBlocks())
    return std::nullopt;
  if (Drafted.Does.Loads > MostLoads || Drafted.Does.LoadedBytes >= PackBytes ||
      (Drafted.Axis != 'x' && Drafted.Does.Loads > 0))
    return Only + "a block's loads take longer than starting it";
  if (Drafted.Does.Divisions > MostDivisions)
    return Only + "a block's divisions take longer than starting it";
  if (Drafted.Synced && !hasBlocksUpTo(SmallBlock, Offered))
    return Only +
           "with barriers that pays only for blocks that are known to be small";
  return std::nullopt;
}

} // namespace

const Reason *obstacleTo(CoarseForm Form, const KernelDraft &Drafted) {
  return Form == CoarseForm::Packs ? std::get_if<Reason>(&Drafted.Packs)
         : Form == CoarseForm::LoadsFirst
             ? std::get_if<Reason>(&Drafted.LoadsFirst)
             : nullptr;
}

CoarsePayoff expectPayoff(const Candidate &Offered, const KernelDraft &Drafted,
                          bool Verified) {
  CoarsePayoff Expected{{}, whyNoGain(Offered, Drafted.Does, Verified)};
  if (int64_t Widest = Drafted.Does.Widest;
      !obstacleTo(CoarseForm::Packs, Drafted) && Widest < PackBytes &&
      isPowerOf2_64(Widest))
    Expected.Forms.push_back(
        {CoarseForm::Packs, static_cast<unsigned>(PackBytes / Widest)});
  if (!obstacleTo(CoarseForm::LoadsFirst, Drafted))
    Expected.Forms.push_back({CoarseForm::LoadsFirst, UsualFactor});
  std::optional<std::string> NotInTurn = whyNotInTurn(Offered, Drafted);
  if (Expected.Forms.empty() && !Expected.NoGain)
    Expected.NoGain = NotInTurn;
  if (Expected.NoGain || !NotInTurn)
    Expected.Forms.push_back({CoarseForm::InTurn, UsualFactor});
  return Expected;
}

} // namespace cuahead
