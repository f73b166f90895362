#include "Rules/Rules.h"
#include "Rules/Coarsen/Coarsen.h"
#include "Rules/LocalMemory/LocalMemory.h"
#include "Rules/PostIncrement/PostIncrement.h"
#include "Rules/Prefetch/Prefetch.h"
#include "Rules/RegisterBudget/RegisterBudget.h"
#include "Rules/Restrict/Restrict.h"
#include "Rules/Vectorize/Vectorize.h"

using namespace llvm;

namespace cuahead {

static constexpr Rule Table[] = {
    {"restrict", "Mark kernel parameters that nothing writes as read-only",
     Stage::Expressions, proposeRestrict, surveyDeclarations, mergeParameters,
     decideParameter, concludeRestrict, nullptr, false,
     "if you know that no other pointer reaches its memory, declare it "
     "__restrict__ yourself"},
    {"prefetch", "Start a loop's global loads iterations ahead of their use",
     Stage::Loops, proposePrefetch, nullptr, mergeLoops, decideLoop, nullptr,
     prefetchStrategies, false,
     "remove that obstacle, or make the loads of several iterations first, by "
     "hand"},
    {"post-increment",
     "Split a post-increment from the vector load that it is part of",
     Stage::Expressions, proposePostIncrement},
    {"local-memory",
     "Keep a small array in registers rather than in local memory",
     Stage::Expressions, proposeLocalMemory, nullptr, mergeHelpers,
     decideHelper, explainFrames},
    {"vectorize", "Load and store neighbouring elements 16 bytes at a time",
     Stage::Loops, proposeWide, nullptr, mergeWide, decideWide},
    {"coarsen", "Give each thread of a short kernel the work of several",
     Stage::Loops, proposeCoarse, surveyLaunches, mergeKernels, decideKernel,
     nullptr, coarseStrategies},
    {"register-budget", "Limit a kernel's registers to what measured fastest",
     Stage::Kernels, proposeBudget, nullptr, mergeBudgets, decideBudget,
     nullptr, budgetStrategies, /*OnlyMeasured=*/true},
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
