#include "Rules/LocalMemory/Frames.h"
#include "Rules/Candidate.h"
#include "Rules/LocalMemory/LocalMemory.h"
#include "llvm/Support/FormatVariadic.h"

namespace cuahead {

static Reason blame(const local::FrameVariable &Variable,
                    const Proposal &Offer) {
  std::string Named = llvm::formatv("'{0}' ({1} bytes, declared on line {2})",
                                    Variable.Spelling.text(), Variable.Bytes,
                                    Variable.Where.Line);
  if (const auto *Refused = Offer.get<Refusal>())
    return {Refused->Why.Where, Named + ": " + Refused->Why.Text};
  return {Variable.Where, Named + " was not rewritten; the edit would " +
                              Offer.get<Rewrite>()->Message};
}

/// The variables and calls of all that runs in the kernel.
static std::set<Reason> causesOf(const KernelReport &Kernel,
                                 const Conclusion &Settled) {
  std::map<Location, const Proposal *> Left;
  for (const Candidate *Each : Settled.Candidates)
    if (!Each->active())
      Left[Each->Offer->Where] = Each->Offer;
  std::set<Location> Functions;
  for (const Entry *Instance : Settled.Known.Prover.reaching(Kernel.Where))
    Functions.insert(Instance->Touches.Functions.begin(),
                     Instance->Touches.Functions.end());

  std::set<Reason> Causes;
  for (Location Function : Functions)
    for (auto [Unit, Made] :
         Settled.Known.remarksOn(Function, Settled.Origin)) {
      if (Made->Where != Function)
        continue;
      auto Found = Made->Content.as<local::FrameCauses>();
      Causes.insert(Found.Calls.begin(), Found.Calls.end());
      // One that is larger than the frame cannot be in it.
      for (const local::FrameVariable &Variable : Found.Variables)
        if (Variable.Bytes <= Kernel.After.Stack &&
            Left.contains(Variable.Where))
          Causes.insert(blame(Variable, *Left[Variable.Where]));
    }
  return Causes;
}

static Finding explainFrame(const KernelReport &Kernel,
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

  std::set<Reason> Causes = causesOf(Kernel, Settled);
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

void explainFrames(const Conclusion &Settled) {
  for (const KernelReport &Kernel : Settled.Explained)
    if (Kernel.After.Stack || Kernel.After.Spills)
      Settled.Findings.push_back(explainFrame(Kernel, Settled));
}

} // namespace cuahead
