// Hand-written prefetches that do not do what they say:
//   asm("prefetch.global.L2 [%0];" : "=l"(p));     deleted, or fetches nothing
//   asm("prefetch.global.L2 [%0];" :: "r"(p));     half of the address
#include "Analysis/Syntax.h"
#include "Rules/Context.h"
#include "Rules/Prefetch/Prefetch.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace cuahead {

static StringRef faultOf(const GCCAsmStmt &Asm, unsigned Operand,
                         size_t Instructions) {
  if (Operand < Asm.getNumOutputs()) {
    // A longer template may compute the address before it fetches.
    if (Instructions > 1)
      return "";
    if (!Asm.isOutputPlusConstraint(Operand))
      return "this prefetch takes its address as an output, so it fetches "
             "nothing and nvcc may delete it; pass the address as an \"l\" "
             "input";
    if (!Asm.isVolatile())
      return "this prefetch has an output and is not volatile, so nvcc deletes "
             "it where the output is unused; pass the address as an \"l\" "
             "input";
  }
  std::string Constraint =
      Operand < Asm.getNumOutputs() ? Asm.getOutputConstraint(Operand)
      : Operand - Asm.getNumOutputs() < Asm.getNumInputs()
          ? Asm.getInputConstraint(Operand - Asm.getNumOutputs())
          : "";
  return StringRef(Constraint).ends_with("r")
             ? "this prefetch truncates its address to 32 bits; use the "
               "constraint \"l\" in place of \"r\""
             : "";
}

void findBadPrefetches(RuleContext &Context) {
  static const llvm::Regex Prefetch(
      "prefetchu?(\\.global)?\\.L[12][^[;]*\\[ *%([0-9]+)");
  forEachOutsideLambdas<GCCAsmStmt>(
      Context.Code.Function.getBody(), [&](const GCCAsmStmt *Asm) {
        std::string Ptx = Asm->getAsmString();
        SmallVector<StringRef> Parts;
        unsigned Operand = 0;
        if (!Prefetch.match(Ptx, &Parts) || Parts[2].getAsInteger(10, Operand))
          return;
        StringRef Problem = faultOf(*Asm, Operand, StringRef(Ptx).count(';'));
        if (!Problem.empty())
          Context.propose(Asm->getAsmLoc(), Asm->getSourceRange(), "asm", Asm)
              .Content = Fault{Problem.str()};
      });
}

} // namespace cuahead
