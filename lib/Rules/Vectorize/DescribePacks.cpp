//   for (int i = threadIdx.x; i < n; i += blockDim.x)
//     y[at + i] = f(x[at + i]);
// becomes
//   auto x_pack = cuahead::reads(x, at);
//   auto y_pack = cuahead::writes(y, at);
//   for (auto pass : cuahead::block_packs(range, x_pack, y_pack))
//     for (auto pack : pass) {
//       pack.load();
//       for (int i : pack)
//         y_pack[at + i] = f(x_pack[at + i]);
//       pack.store();
//     }
// This describes the loop. DecidePacks.cpp writes it.
#include "Analysis/Cost.h"
#include "Analysis/Uniformity.h"
#include "Rules/Vectorize/Arrays.h"
#include "Rules/Vectorize/Teams.h"
#include "Rules/Vectorize/Vectorize.h"

using namespace clang;

namespace cuahead {

/// The counter of a pack is a new variable, and nothing else counts along.
static std::optional<Reason> checkHeader(const LoopContext &Context,
                                         const PackDraft &Drafted) {
  const CountedLoop &Counted = Context.Counted;
  auto Because = [&](StringRef Text) {
    return Context.Rule.Source.reason(Counted.Node->getBeginLoc(), Text);
  };
  if (Drafted.Unbatchable)
    return Drafted.Unbatchable;
  if (!isa_and_nonnull<DeclStmt>(Counted.Init) || !Drafted.Preamble.empty() ||
      Drafted.CounterUpdate || !Counted.Walkers.empty())
    return Because("its header does not declare and advance just its counter");
  if (sizeOf(Counted.Counter.Variable->getType(), Context.Code.Context) < 4 ||
      !Counted.Bound->getType()->isIntegerType())
    return Because("it does not count in an int or a wider integer");
  return std::nullopt;
}

static std::optional<Reason> describe(const LoopContext &Context,
                                      PackDraft &Drafted) {
  const Body &Code = Context.Code;
  const CountedLoop &Counted = Context.Counted;
  if (std::optional<Reason> Why = describeLoop(Context, Drafted))
    return Why;
  if (std::optional<Reason> Why = checkHeader(Context, Drafted))
    return Why;
  if (!Drafted.Unstorable)
    Drafted.Unstorable = findHiddenWork(Counted.Body, Code);
  if (Drafted.Shares != Team::Thread) {
    if (std::optional<Reason> Why = findTieToThread(Context, Drafted.Shares))
      return Why;
    if (Drafted.Unstorable)
      return Drafted.Unstorable;
  }
  for (const Stmt *Outer = Counted.Node; (Outer = Code.parent(Outer));)
    Drafted.Repeated |= loopBody(Outer) != nullptr;
  Drafted.Minor = isMinor(Counted.Node, Code);
  Drafted.Ragged = Code.Function.hasAttr<CUDAGlobalAttr>() &&
                   Drafted.Shares == Team::Thread &&
                   Drafted.Extent.hasFactor(std::mem_fn(&Factor::AcrossWarp));
  Drafted.PassName = Context.Rule.unusedName("pass");
  Drafted.PackName = Context.Rule.unusedName("pack");
  return std::nullopt;
}

void proposePacks(RuleContext &Context) {
  const Body &Code = Context.Code;
  std::vector<std::pair<Proposal *, PackDraft>> Drafts;
  llvm::StringMap<int> Declarers;
  forEachLoop(Code, [&](const Stmt *Node, std::string Subject) {
    std::optional<CountedLoop> Counted = asCountedLoop(Node, Code);
    if (!Counted)
      return;
    LoopContext Loop(Context, *Counted);
    std::optional<Team> Shares = teamOf(Loop);
    if (!Shares)
      return;
    PackDraft Drafted;
    Drafted.Shares = *Shares;
    findArrays(Loop, Drafted);
    if (llvm::none_of(Drafted.Arrays, [&](const PackedArray &Each) {
          return Shares != Team::Thread || Each.Scattered;
        }))
      return;
    Proposal &Offer = Context.propose(
        Node->getBeginLoc(), Node->getSourceRange(), std::move(Subject), Node);
    Offer.Headline = "loop not vectorized";
    if (std::optional<Reason> Why = describe(Loop, Drafted)) {
      Offer.Content = Refusal{*Why};
      return;
    }
    for (const PackedArray &Each : Drafted.Arrays)
      ++Declarers[Each.Variable];
    Drafts.emplace_back(&Offer, std::move(Drafted));
  });
  for (auto &[Offer, Drafted] : Drafts) {
    for (const PackedArray &Each : Drafted.Arrays)
      Drafted.InBlock &= Declarers[Each.Variable] == 1;
    Offer->Content = Draft::of(WideDraft{Drafted});
  }
}

} // namespace cuahead
