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

enum class InFrame : uint8_t { No, Perhaps, Yes };

InFrame isInFrame(const local::FrameVariable &Variable,
                  const KernelReport &Kernel) {
  if (Variable.Bytes > Kernel.After.Stack)
    return InFrame::No;
  if (!Kernel.Frame)
    return InFrame::Perhaps;
  const FrameUses &Uses = *Kernel.Frame;
  if (llvm::set_intersects(Variable.Subscripts, Uses.Accesses) ||
      llvm::set_intersects(Variable.Loans, Uses.Calls) ||
      (llvm::set_intersects(Variable.Loans, Uses.Accesses) &&
       llvm::set_intersects(Variable.InCallees, Uses.Accesses)))
    return InFrame::Yes;
  return Uses.Untraced ? InFrame::Perhaps : InFrame::No;
}

using Findings = std::map<Location, Candidate *>;

/// Where the trouble is in a helper, the helper's fate is the variable's.
void takePartnersReason(Candidate &Variable, const Findings &All) {
  const Candidate *Helper = nullptr;
  for (Location Where : Variable.Offer->Partners)
    if (auto Partner = All.find(Where); Partner != All.end() &&
                                        Partner->second->Offer->get<Draft>() &&
                                        (!Helper || Helper->active()))
      Helper = Partner->second;
  if (!Helper)
    return;
  std::string Subscripted =
      "it is subscripted in '" + Helper->Offer->Function.str() + "', which ";
  if (!Helper->active())
    Variable.leave(
        Reason{Helper->Report.Cause.Where,
               Subscripted + "stays as it is: " + Helper->Report.Cause.Text});
  else if (Variable.Report.Cause.Text == local::SubscriptedInCallee)
    Variable.leave(Subscripted + "gets the edit");
}

/// A variable that no frame holds needs no other reason to be left alone.
void clearInnocent(const Findings &All, const Conclusion &Settled) {
  std::map<Location, bool> Innocent;
  for (const KernelReport &Kernel : Settled.Explained)
    for (const local::FrameVariable &Variable :
         causesIn(Kernel, Settled).Variables)
      Innocent.try_emplace(Variable.Where, true).first->second &=
          isInFrame(Variable, Kernel) == InFrame::No;
  auto IsExplained = [&](const Entry *Runner) {
    return Runner->Launched.UnseenOnlyOnHost ||
           llvm::any_of(Settled.Explained, [&](const KernelReport &Kernel) {
             return Kernel.Where == Runner->Code->Where;
           });
  };
  for (auto [Where, Variable] : All)
    if (!Variable->active() && Innocent[Where] &&
        !Variable->Offer->Comments.Off.contains(Settled.Origin) &&
        llvm::all_of(Variable->Runners, IsExplained))
      Variable->forgo(AlreadyInRegisters.str());
}

/// Those that the PTX shows, or failing any, those that it does not rule out.
/// `Largest` is set if a variable is among them.
std::set<Reason> causesOf(const KernelReport &Kernel, const Findings &All,
                          const Conclusion &Settled, Reason &Largest) {
  local::FrameCauses Found = causesIn(Kernel, Settled);
  std::set<Reason> Causes(Found.Calls.begin(), Found.Calls.end());
  // Of a template's variable, the largest instance that fits is the likeliest.
  llvm::sort(Found.Variables, [](const auto &Left, const auto &Right) {
    return Left.Bytes > Right.Bytes;
  });
  std::set<Location> Blamed;
  for (InFrame Needed : {InFrame::Yes, InFrame::Perhaps}) {
    for (const local::FrameVariable &Variable : Found.Variables) {
      auto Left = All.find(Variable.Where);
      if ((Left != All.end() && Left->second->active()) ||
          isInFrame(Variable, Kernel) != Needed ||
          !Blamed.insert(Variable.Where).second)
        continue;
      Reason Why =
          Left != All.end()
              ? Left->second->Report.Cause
              : Reason{Variable.Where, "the rule was not asked to edit it"};
      Reason Cause{
          Why.Where,
          llvm::formatv("{0}'{1}' ({2} bytes, declared on line {3}): {4}",
                        Needed == InFrame::Yes ? "" : "perhaps ",
                        Variable.Spelling.text(), Variable.Bytes,
                        Variable.Where.Line, Why.Text)};
      if (Largest.Text.empty())
        Largest = Cause;
      Causes.insert(Cause);
    }
    if (!Causes.empty() || Kernel.After.Spills)
      break;
  }
  return Causes;
}

Finding explainFrame(const KernelReport &Kernel, const Findings &All,
                     const Conclusion &Settled) {
  const Resources &Uses = Kernel.After;
  Finding Result;
  Result.Key = {Kernel.Where.File, Kernel.Kernel, Settled.Origin,
                FrameSubject.str()};
  Result.Where = Result.FunctionStart = Kernel.Where;
  Result.Range = {Kernel.Where.File, Kernel.Where.Offset, Kernel.Where.Offset};
  Result.Kernels = {Kernel.Kernel};
  Result.KernelPlaces = {Kernel.Where};
  Result.Message = llvm::formatv(
      "'{0}' has a stack frame of {1} bytes on sm_{2}",
      Kernel.Instance.empty() ? Kernel.Kernel.str() : Kernel.Instance,
      Uses.Stack, Kernel.Architecture);

  std::set<Reason> Causes = causesOf(Kernel, All, Settled, Result.Cause);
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
    if (!Each->active() &&
        (Each->Report.Cause.Text == local::SubscriptedInCallee ||
         Each->Report.Cause.Text == RemovesNoLocalMemory))
      takePartnersReason(*Each, All);
  clearInnocent(All, Settled);
  for (const KernelReport &Kernel : Settled.Explained)
    if (Kernel.After.Stack || Kernel.After.Spills)
      Settled.Findings.push_back(explainFrame(Kernel, All, Settled));
}

} // namespace cuahead
