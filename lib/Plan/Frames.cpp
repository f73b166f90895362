#include "Plan/Frames.h"
#include "llvm/Support/FormatVariadic.h"

namespace cuahead {

static Reason blame(const Proposal &Variable) {
  std::string Named = llvm::formatv(
      "'{0}' ({1} bytes, declared on line {2})",
      llvm::StringRef(Variable.Subject).split(' ').second.split(' ').first,
      Variable.Bytes, Variable.Where.Line);
  if (Variable.Refusal)
    return {Variable.Refusal->Where, Named + ": " + Variable.Refusal->Text};
  return {Variable.Where,
          Named + " was not rewritten; the edit would " + Variable.Message};
}

Finding explainFrame(const KernelReport &Kernel,
                     const FrameSuspects &Suspects) {
  const Resources &Uses = Kernel.After;
  Finding Result;
  Result.Key = {Kernel.Where.File, Kernel.Kernel, Rule::LocalMemory, "frame"};
  Result.Where = Result.FunctionStart = Kernel.Where;
  Result.Range = {Kernel.Where.File, Kernel.Where.Offset, Kernel.Where.Offset};
  Result.Kernels = {Kernel.Kernel};
  Result.Message = llvm::formatv(
      "'{0}' has a stack frame of {1} bytes on sm_{2}",
      Kernel.Instance.empty() ? Kernel.Kernel.str() : Kernel.Instance,
      Uses.Stack, Kernel.Architecture);

  std::set<Reason> Causes;
  for (const Proposal *Variable : Suspects.Variables)
    // One that is larger than the frame cannot be in it.
    if (Variable->Origin == Rule::LocalMemory && Variable->Bytes <= Uses.Stack)
      Causes.insert(blame(*Variable));
  for (const DeviceFunction *Function : Suspects.Functions)
    Causes.insert(Function->FrameCalls.begin(), Function->FrameCalls.end());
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

} // namespace cuahead
