#include "Rules/Rules.h"
#include "Rules/Coarsen/Coarsen.h"
#include "Rules/LocalMemory/LocalMemory.h"
#include "Rules/PostIncrement/PostIncrement.h"
#include "Rules/Prefetch/Prefetch.h"
#include "Rules/RegisterBudget/RegisterBudget.h"
#include "Rules/Restrict/Restrict.h"
#include "Rules/Vectorize/Vectorize.h"
#include "Rules/Warnings/Warnings.h"

using namespace llvm;

namespace cuahead {

static constexpr Rule Table[] = {
    {.Spelling = "restrict",
     .Summary = "Mark kernel parameters that nothing writes as read-only",
     .When = Stage::Expressions,
     .Propose = proposeRestrict,
     .Survey = surveyDeclarations,
     .Merge = mergeParameters,
     .Decide = decideParameter,
     .Conclude = concludeRestrict,
     .ByHand = "if you know that no other pointer reaches its memory, declare "
               "it __restrict__ yourself",
     .MovesAccesses = true},
    {.Spelling = "prefetch",
     .Summary = "Start a loop's global loads iterations ahead of their use",
     .When = Stage::Loops,
     .Propose = proposePrefetch,
     .Merge = mergeLoops,
     .Decide = decideLoop,
     .Strategies = prefetchStrategies,
     .ByHand = "remove that obstacle, or make the loads of several iterations "
               "first, by hand",
     .MovesAccesses = true},
    {.Spelling = "post-increment",
     .Summary =
         "Split a post-increment from the vector load that it is part of",
     .When = Stage::Expressions,
     .Propose = proposePostIncrement},
    {.Spelling = "local-memory",
     .Summary = "Keep a small array in registers rather than in local memory",
     .When = Stage::Expressions,
     .Propose = proposeLocalMemory,
     .Merge = mergeHelpers,
     .Decide = decideHelper,
     .Conclude = explainFrames},
    {.Spelling = "vectorize",
     .Summary = "Load and store neighbouring elements 16 bytes at a time",
     .When = Stage::Loops,
     .Propose = proposeWide,
     .Merge = mergeWide,
     .Decide = decideWide,
     .MovesAccesses = true},
    {.Spelling = "coarsen",
     .Summary = "Give each thread of a short kernel the work of several",
     .When = Stage::Loops,
     .Propose = proposeCoarse,
     .Survey = surveyLaunches,
     .Merge = mergeKernels,
     .Decide = decideKernel,
     .Strategies = coarseStrategies,
     .MovesAccesses = true},
    {.Spelling = "register-budget",
     .Summary = "Limit a kernel's registers to what measured fastest",
     .When = Stage::Kernels,
     .Propose = proposeBudget,
     .Merge = mergeBudgets,
     .Decide = decideBudget,
     .Strategies = budgetStrategies,
     .OnlyMeasured = true},
    {.Spelling = "race",
     .Summary = "Warn of threads that update one element without an atomic",
     .When = Stage::Kernels,
     .Survey = warnings::surveyKernels,
     .Conclude = warnings::warnOfRaces,
     .Bar = warnings::kernelsWithRaces},
    {.Spelling = "misaligned",
     .Summary =
         "Warn of a wide access at an address that is not aligned for it",
     .When = Stage::Kernels,
     .Survey = warnings::surveyDispatch,
     .Conclude = warnings::warnOfMisalignment},
};

ArrayRef<Rule> allRules() { return Table; }

const Rule &rule(RuleId Which) { return Table[static_cast<size_t>(Which)]; }

RuleId idOf(const Rule &Row) { return static_cast<RuleId>(&Row - Table); }

std::optional<RuleId> ruleNamed(StringRef Spelling) {
  for (const Rule &Row : Table)
    if (Row.Spelling == Spelling)
      return idOf(Row);
  return std::nullopt;
}

std::vector<StringRef> ruleNames() {
  std::vector<StringRef> Names;
  for (const Rule &Row : Table)
    Names.push_back(Row.Spelling);
  return Names;
}

} // namespace cuahead
