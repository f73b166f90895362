#include "Rules/LocalMemory/Frames.h"
#include "Rules/Candidate.h"
#include "Rules/LocalMemory/LocalMemory.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/FormatVariadic.h"

namespace cuahead {

namespace {

/// The variables and calls of all that runs in the kernel.
local::FrameCauses causesIn(const KernelReport &Kernel,
                            const Conclusion &Settled) {
  std::set<Location> Functions;
  for (const Entry *Instance : Settled.Known.Prover.reaching(Kernel.Where))
    Functions.insert(Instance->Touches.Functions.begin(),
                     Instance->Touches.Functions.end());
  local::FrameCauses All;
  for (Location Function : Functions)
    for (auto [Unit, Made] : Settled.Known.remarksOn(Function, Settled.Origin))
      if (Made->Where == Function) {
        auto Found = Made->Content.as<local::FrameCauses>();
        llvm::append_range(All.Calls, Found.Calls);
        llvm::append_range(All.Variables, Found.Variables);
      }
  return All;
}

/// Whether the PTX shows the variable in the kernel's frame.
bool isInFrame(const local::FrameVariable &Variable,
               const KernelReport &Kernel) {
  return Variable.Bytes <= Kernel.After.Stack && Kernel.Frame &&
         (llvm::set_intersects(Variable.Uses.Accesses,
                               Kernel.Frame->Accesses) ||
          llvm::set_intersects(Variable.Uses.Calls, Kernel.Frame->Calls));
}

using Findings = std::map<Location, Candidate *>;

/// Where the trouble is in a helper, the helper's reason is the variable's.
void takePartnersReason(Candidate &Variable, const Findings &All) {
  for (Location Where : Variable.Offer->Partners) {
    auto Partner = All.find(Where);
    if (Partner == All.end() || Partner->second->active() ||
        !Partner->second->Offer->get<Draft>())
      continue;
    Reason Why = Partner->second->Cause;
    Variable.leave(
        Reason{Why.Where, "it is subscripted in '" +
                              Partner->second->Offer->Function.str() +
                              "', which stays as it is: " + Why.Text});
    return;
  }
}

/// A variable that no frame holds needs no other reason to be left alone.
void clearInnocent(const Findings &All, const Conclusion &Settled) {
  std::set<Location> Examined, InFrame;
  for (const KernelReport &Kernel : Settled.Explained)
    for (const local::FrameVariable &Variable :
         causesIn(Kernel, Settled).Variables) {
      Examined.insert(Variable.Where);
      if (isInFrame(Variable, Kernel) || (Kernel.After.Stack && !Kernel.Frame))
        InFrame.insert(Variable.Where);
    }
  auto IsExplained = [&](const Entry *Runner) {
    return !Runner->Code->Kernel ||
           llvm::any_of(Settled.Explained, [&](const KernelReport &Kernel) {
             return Kernel.Where == Runner->Code->Where;
           });
  };
  for (auto [Where, Variable] : All)
    if (!Variable->active() && Examined.contains(Where) &&
        !InFrame.contains(Where) &&
        !Variable->Offer->Comments.Off.contains(Settled.Origin) &&
        llvm::all_of(Variable->Runners, IsExplained))
      Variable->leave("ptxas keeps it in registers already");
}

std::set<Reason> causesOf(const KernelReport &Kernel, const Findings &All,
                          const Conclusion &Settled) {
  local::FrameCauses Found = causesIn(Kernel, Settled);
  std::set<Reason> Causes(Found.Calls.begin(), Found.Calls.end());
  for (const local::FrameVariable &Variable : Found.Variables)
    if (auto Left = All.find(Variable.Where); Left != All.end() &&
                                              !Left->second->active() &&
                                              isInFrame(Variable, Kernel)) {
      Reason Why = Left->second->Cause;
      Causes.insert(
          {Why.Where,
           llvm::formatv("'{0}' ({1} bytes, declared on line {2}): {3}",
                         Variable.Spelling.text(), Variable.Bytes,
                         Variable.Where.Line, Why.Text)});
    }
  return Causes;
}

Finding explainFrame(const KernelReport &Kernel, const Findings &All,
                     const Conclusion &Settled) {
  const Resources &Uses = Kernel.After;
  Finding Result;
  Result.Key = {Kernel.Where.File, Kernel.Kernel, Settled.Origin, "frame"};
  Result.Where = Result.FunctionStart = Kernel.Where;
  Result.Range = {Kernel.Where.File, Kernel.Where.Offset, Kernel.Where.Offset};
  Result.Kernels = {Kernel.Kernel};
  Result.Message = llvm::formatv(
      "'{0}' has a stack frame of {1} bytes on sm_{2}",
      Kernel.Instance.empty() ? Kernel.Kernel.str() : Kernel.Instance,
      Uses.Stack, Kernel.Architecture);

  std::set<Reason> Causes = causesOf(Kernel, All, Settled);
  Result.Notes.assign(Causes.begin(), Causes.end());

  if (Uses.Spills) {
    std::string Pressure = llvm::formatv(
        "register pressure: {0} bytes are spilled to stay within {1} registers",
        Uses.Spills, Uses.Registers);
    if (Uses.MaxThreads)
      Pressure +=
          llvm::formatv(" under __launch_bounds__({0})", Uses.MaxThreads);
    Result.Notes.push_back({Kernel.Where, Pressure});
  }
  if (Result.Notes.empty())
    Result.Notes.push_back(
        {Kernel.Where, "no variable of this code is known to cause it; look to "
                       "library code, calls that are not inlined, or -G"});
  return Result;
}

} // namespace

void explainFrames(const Conclusion &Settled) {
  Findings All;
  for (Candidate *Each : Settled.Candidates)
    All[Each->Offer->Where] = Each;
  for (Candidate *Each : Settled.Candidates)
    if (!Each->active() && (Each->Cause.Text == local::SubscriptedInCallee ||
                            Each->Cause.Text == RemovesNoLocalMemory))
      takePartnersReason(*Each, All);
  clearInnocent(All, Settled);
  for (const KernelReport &Kernel : Settled.Explained)
    if (Kernel.After.Stack || Kernel.After.Spills)
      Settled.Findings.push_back(explainFrame(Kernel, All, Settled));
}

} // namespace cuahead
