// ptxas picks a kernel's registers without knowing its launch. A measurement
// may find that it runs faster with more, or with fewer.
//
//   __global__ void forces(...)        __global__ void __maxnreg__(96)
//   forces(...)

#include "Rules/RegisterBudget/RegisterBudget.h"
#include "Nvcc/Flags.h"
#include "Rules/Candidate.h"
#include "Rules/Context.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cuahead {
namespace {

constexpr int64_t LargestBlock = 1024, Warp = 32;

struct BudgetDraft {
  Span Identifier;
  /// Unset for a pack.
  std::optional<unsigned> Parameters;
  /// `__maxnreg__` came with CUDA 12.4.
  bool HasMaxnreg = false;
  CUAHEAD_FIELDS(Identifier, Parameters, HasMaxnreg)
};

/// As Parse/nvcc-dialect.cuh spells `__maxnreg__`.
bool isLimit(const Attr *Given) {
  const auto *Note = dyn_cast<AnnotateAttr>(Given);
  return isa<CUDALaunchBoundsAttr>(Given) ||
         (Note && Note->getAnnotation() == "maxnreg");
}

std::optional<Reason> findOwnLimit(const FunctionDecl &Written,
                                   const SourceText &Source) {
  auto Limits = [](const Word &Token) {
    return llvm::is_contained({"maxnreg", "launch_bounds"},
                              Token.Spelling.trim('_'));
  };
  for (const FunctionDecl *Each : Written.redecls()) {
    Location Where = Source.locate(Each->getLocation());
    if (llvm::any_of(Each->attrs(), isLimit))
      return Reason{Where, "it has bounds of its own"};
    // An attribute may follow the parameters too.
    Words Head = Source.Inactive.codeIn({Where.File, Where.Offset, ~0U})
                     .take_until(isDelimiter);
    for (Words Part : {Source.Inactive.wordsUpTo(Where, false), Head})
      if (llvm::any_of(Part, [&](const Word &Token) {
            return Limits(Token) ||
                   Source.Inactive.macros().mayExpandTo(Token.Spelling, Limits);
          }))
        return Reason{Where, "it may have bounds of its own in another build"};
  }
  if (Source.Inactive.mayDeclare(Written.getNameAsString()))
    return Source.reason(Written.getLocation(),
                         "another build may declare it with bounds of its own");
  return std::nullopt;
}

/// Tells it from the overloads and specialisations before it in its file.
std::string subjectOf(const FunctionDecl &Written, const UnitContext &Context) {
  Location Own = Context.Source.locate(Written.getLocation());
  size_t Earlier =
      llvm::count_if(Context.Declared.Kernels, [&](const FunctionDecl *Other) {
        if (Other->getDeclName() != Written.getDeclName() ||
            !Other->doesThisDeclarationHaveABody() ||
            plainName(*Other) != plainName(Written))
          return false;
        Location Where = Context.Source.locate(Other->getLocation());
        return Where.File == Own.File && Where < Own;
      });
  return Earlier ? "registers " + std::to_string(Earlier + 1) : "registers";
}

/// The lowest `-maxrregcount` of the units that compile it.
unsigned limitOfBuild(const Candidate &Offered, const Evidence &Known) {
  unsigned Lowest = RegisterBudget::Most;
  for (const Entry *Kernel : Offered.Runners)
    for (const Argument &Flag :
         argumentsOf(Known.Prover.links().unitOf(*Kernel->Code).Compile)) {
      std::string Text = Flag.Option + "=" + Flag.Value.value_or("");
      StringRef Count =
          StringRef(Text).split("maxrregcount").second.ltrim("= ");
      if (unsigned Limit = 0; !Count.consumeInteger(10, Limit) && Limit)
        Lowest = std::min(Lowest, Limit);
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

void proposeBudget(RuleContext &Context) {
  if (!Context.Code.Function.hasAttr<CUDAGlobalAttr>())
    return;
  const SourceText &Source = Context.Source;
  const FunctionDecl &Written = writtenFunction(Context.Code.Function);
  Proposal &Offer =
      Context.propose(Written.getLocation(), Written.getLocation(),
                      subjectOf(Written, Context));
  Offer.Headline = "no register budget";
  // The budget that `fix` wrote must not make its own choice stale.
  Offer.Fingerprint.clear();
  SourceLocation Start = Written.getQualifierLoc()
                             ? Written.getQualifierLoc().getBeginLoc()
                             : Written.getLocation();
  std::optional<Span> Identifier = Source.span({Start, Written.getLocation()});
  std::optional<Reason> Why = findOwnLimit(Written, Source);
  if (!Why && (!Identifier || Written.getLocation().isMacroID()))
    Why = {Offer.Where, "a macro writes its declaration"};
  if (!Why && Source.Inactive.specifiersMayDiffer(
                  Offer.Where, /*IsParameter=*/false, [](const Word &Token) {
                    return Token.Spelling == "__global__";
                  }))
    Why = {Offer.Where, "it may be no kernel in another build"};
  if (Why) {
    Offer.Content = Refusal{*Why};
    return;
  }
  BudgetDraft Drafted{*Identifier};
  if (llvm::none_of(Written.parameters(),
                    std::mem_fn(&ParmVarDecl::isParameterPack)))
    Drafted.Parameters = Written.getNumParams();
  Drafted.HasMaxnreg =
      Source.Context.Idents.get("__maxnreg__").hasMacroDefinition();
  Offer.Fingerprint =
      fingerprint(Source, Source.extent(Written.getSourceRange()));
  Offer.Content = Draft::of(Drafted);
}

bool mergeBudgets(Draft &Into, const Draft &From) {
  auto Kept = Into.as<BudgetDraft>();
  Kept.HasMaxnreg &= From.as<BudgetDraft>().HasMaxnreg;
  Into = Draft::of(Kept);
  return true;
}

void decideBudget(Candidate &Offered, const Circumstances &Given) {
  auto Drafted = Offered.Offer->get<Draft>()->as<BudgetDraft>();
  Offered.Report.Tunable = true;
  Offered.Report.Parameters = Drafted.Parameters;
  auto Chosen = Offered.Chosen
                    ? tacticAs<RegisterBudget>(Offered.Chosen->Strategy)
                    : std::nullopt;
  if (!Chosen)
    return Offered.leave("only a measurement by 'cuahead tune' can choose one");
  const unsigned Registers = Chosen->Registers;
  if (unsigned Limit = limitOfBuild(Offered, Given.Known); Registers > Limit)
    return Offered.leave(llvm::formatv(
        "{0} registers would override -maxrregcount={1}", Registers, Limit));

  const Needs Launches = needsOf(Offered);
  constexpr int64_t FullMultiprocessor = 2048;
  if (threadsThatFit(Registers) <
      (Launches.Residency ? FullMultiprocessor
                          : Launches.Block.value_or(LargestBlock))) {
    // It is safe still if the kernel takes as many today.
    if (!Given.Verified || Offered.Offer->ForUnseenInstances ||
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
