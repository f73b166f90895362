#include "Plan/Objections.h"
#include "Rules/Rules.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

std::optional<Reason> complaint(const Compiled &Before, const Compiled &After,
                                StringRef Compiler) {
  if (After.BrokeDown)
    return Reason{{}, "nvcc could not check the edit"};
  if (!After.Errors.empty())
    return Reason{
        {}, Compiler.str() + " rejects the edit: " + After.Errors.front().Text};
  // Types in a warning's text change with the edit, so only the count tells.
  if (After.Warnings.size() > Before.Warnings.size())
    for (const Reason &Warning : After.Warnings)
      if (auto Same =
              [&](const Reason &Other) { return Other.Text == Warning.Text; };
          count_if(After.Warnings, Same) > count_if(Before.Warnings, Same))
        return Reason{{},
                      Compiler.str() + " warns of the edit: " + Warning.Text};
  return std::nullopt;
}

std::optional<std::string> harm(const Resources &Before, const Resources &After,
                                const LaunchSize &Size) {
  if (After.Spills > Before.Spills)
    return formatv("spills would rise from {0} to {1} bytes", Before.Spills,
                   After.Spills);
  if (After.Stack > Before.Stack)
    return formatv("the stack frame would grow from {0} to {1} bytes",
                   Before.Stack, After.Stack);
  if (mayFailToLaunch(Before, After, Size))
    return formatv(
        "registers would rise from {0} to {1}, more than {2} allows",
        Before.Registers, After.Registers,
        Size.Cooperates ? "a grid whose blocks wait for each other"
        : Size.ThreadsPerBlock
            ? formatv("a block of {0} threads", *Size.ThreadsPerBlock).str()
            : "the largest block that it may be launched with");
  return std::nullopt;
}

std::optional<std::string> overrun(const Candidate &Budget,
                                   const Resources &Original) {
  if (!Budget.UnprovedRegisters || threadsThatFit(*Budget.UnprovedRegisters) >=
                                       threadsThatFit(Original.Registers))
    return std::nullopt;
  return formatv(
      "a launch that has room for {0} registers may have none for {1}",
      Original.Registers, *Budget.UnprovedRegisters);
}

std::optional<std::string> cost(const Candidate &Edit, const Resources &Before,
                                const Resources &After,
                                const LaunchSize &Size) {
  double Share = Edit.ThreadsToKeep;
  if (Edit.MostInstructions && Before.Instructions > *Edit.MostInstructions)
    return formatv("a thread has {0} instructions, too many to gain",
                   Before.Instructions);
  if (Edit.AddsTwin && After.Roundings != Before.Roundings)
    return "nvcc would fuse other multiplications and additions, which changes "
           "a result's last bits";
  if (Edit.MustShow == Benefit::LessLocalMemory) {
    constexpr unsigned Growth = 4, SmallKernel = 2000;
    if (After.Instructions >
        std::max(Before.Instructions * Growth, SmallKernel))
      return formatv("the kernel would grow from {0} to {1} instructions",
                     Before.Instructions, After.Instructions);
    Share = 0.5;
  }
  // ptxas may put read-only loads off until their use, to make room for
  // threads.
  if (rule(Edit.Offer->Origin).When == Stage::Expressions &&
      After.ReadOnlyLoads > Before.ReadOnlyLoads &&
      After.Instructions >= Before.Instructions &&
      6 * After.Registers <= 5 * Before.Registers &&
      usedThreads(After, Size) > usedThreads(Before, Size))
    return formatv("it would save no instruction, and ptxas would keep fewer "
                   "loads in flight: registers would fall from {0} to {1}",
                   Before.Registers, After.Registers);
  if (usedThreads(After, Size) >= Share * usedThreads(Before, Size))
    return std::nullopt;
  return formatv(
      "registers would rise from {0} to {1}, leaving room for fewer threads",
      Before.Registers, After.Registers);
}

bool shows(const Candidate &Edit, const Resources &Before,
           const Resources &After) {
  // One more among dozens is not worth wrapping them all, and has been slower.
  constexpr unsigned SmallestShare = 16;
  if (Edit.MustShow == Benefit::MoreReadOnlyLoads)
    return After.ReadOnlyLoads >
           Before.ReadOnlyLoads + Before.ReadOnlyLoads / SmallestShare;
  // An edit that spans functions reaches kernels that gain nothing.
  bool Alone = Edit.Offer->Partners.empty() && Edit.Offer->get<Rewrite>();
  return After.Stack < Before.Stack ||
         (Alone && Before.Stack > 0 &&
          After.LocalAccesses < Before.LocalAccesses);
}

} // namespace cuahead
