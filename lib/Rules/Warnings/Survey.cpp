// Traces each kernel, and keeps the steps that a warning could be about.
#include "Rules/Context.h"
#include "Rules/Warnings/Tracer.h"
#include "Rules/Warnings/Warnings.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead::warnings {

/// Unrolled code repeats itself, and every `check` runs what is kept.
static constexpr unsigned MaxPerBuffer = 128, MaxPerSite = 4;

/// Empty if no warning is possible.
static std::vector<bool> stepsToKeep(const Trace &Whole) {
  std::set<BufferId> Promised;
  for (const Step &Each : Whole.Steps)
    if (Each.Through)
      Promised.insert(Each.Into);
  if (Promised.empty() &&
      llvm::none_of(Whole.Steps, [](const Step &Each) { return Each.Named; }))
    return {};
  std::vector<unsigned> ByBuffer(Whole.Buffers.size()),
      BySite(Whole.Sites.size());
  std::vector<bool> Kept;
  for (const Step &Each : Whole.Steps) {
    // A launch may pass any buffer again as the one that is promised.
    bool MayBreakPromise = Whole.Buffers[Each.Into].Shared
                               ? Promised.contains(Each.Into)
                               : Each.Into && !Promised.empty();
    bool Plain =
        Each.Does == Step::Kind::Read || Each.Does == Step::Kind::Write;
    Kept.push_back(
        Each.Guard != Zero &&
        (!Plain || Each.Polls ||
         (MayBreakPromise && ++ByBuffer[Each.Into] <= MaxPerBuffer) ||
         (Each.Named && ++BySite[Each.Named] <= MaxPerSite)));
  }
  return Kept;
}

static void keepSteps(Trace &Whole, const std::vector<bool> &Kept) {
  std::vector<unsigned> Positions;
  std::vector<Step> Steps;
  for (auto [Each, Keep] : llvm::zip(Whole.Steps, Kept)) {
    Positions.push_back(Steps.size());
    if (Keep)
      Steps.push_back(Each);
  }
  for (Promise &Each : Whole.Promises)
    for (unsigned *Edge : {&Each.Begin, &Each.End})
      *Edge = *Edge < Positions.size() ? Positions[*Edge] : Steps.size();
  Whole.Steps = std::move(Steps);
}

static void dropUnusedTerms(Trace &Whole) {
  std::vector<TermId *> Roots;
  for (Step &Each : Whole.Steps) {
    Roots.insert(Roots.end(), {&Each.Guard, &Each.Address});
    if (Each.Mask)
      Roots.push_back(&*Each.Mask);
  }
  std::vector<bool> Used(Whole.Numbers.size());
  Used[Zero] = Used[One] = true;
  for (const TermId *Root : Roots)
    Used[*Root] = true;
  for (size_t Id = Used.size(); Id-- > 0;)
    if (const Term &Each = Whole.Numbers[Id]; Used[Id])
      Used[Each.A] = Used[Each.B] = Used[Each.C] = true;

  std::vector<TermId> Positions;
  std::vector<Term> Numbers;
  for (auto [Each, Keep] : llvm::zip(Whole.Numbers, Used)) {
    Positions.push_back(Numbers.size());
    if (!Keep)
      continue;
    for (TermId *Operand : {&Each.A, &Each.B, &Each.C})
      *Operand = Positions[*Operand];
    Numbers.push_back(Each);
  }
  for (TermId *Root : Roots)
    *Root = Positions[*Root];
  Whole.Numbers = std::move(Numbers);
}

void surveyKernels(const UnitContext &Context) {
  if (!Context.Source.Context.getLangOpts().CUDAIsDevice)
    return;
  for (const FunctionDecl *Kernel : Context.Declared.Functions) {
    if (!Kernel->hasAttr<CUDAGlobalAttr>() || !Kernel->getBody())
      continue;
    Trace Made = Tracer(*Kernel, Context.Source).run();
    std::vector<bool> Kept = stepsToKeep(Made);
    if (Kept.empty())
      continue;
    keepSteps(Made, Kept);
    dropUnusedTerms(Made);
    Context.remark(*Kernel, Draft::of(Made));
  }
}

} // namespace cuahead::warnings
