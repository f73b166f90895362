// Hand-written prefetches that do not do what they say:
//   asm("prefetch.global.L2 [%0];" : "=l"(p));     fetches nothing
//   asm("prefetch.global.L2 [%0];" : "+l"(p));     deleted if p is not used
//   asm("prefetch.global.L2 [%0];" :: "r"(p));     half of the address
#include "Rules/Context.h"
#include "Rules/Warnings/Warnings.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace cuahead::warnings {

/// Whether nothing reads what the asm leaves in a plain variable.
static bool isUnused(const Expr *Output, const GCCAsmStmt &Asm,
                     const Body &Code) {
  const VarDecl *Variable = namedVariable(Output);
  if (!Code.isPlain(Variable) || Code.changesOf(Variable).Captured ||
      findFirst<LabelStmt>(Code.Function.getBody()))
    return false;
  // A loop comes back to the text before the asm.
  const Stmt *From = &Asm;
  for (const Stmt *Outer = &Asm; Outer; Outer = Code.parent(Outer))
    if (loopBody(Outer) &&
        !Code.encloses(loopBody(Outer), Code.declaration(Variable)))
      From = Outer;
  return llvm::all_of(Code.references(Variable), [&](const Expr *Named) {
    return Code.encloses(&Asm, Named) ||
           Code.Source.Sources.isBeforeInTranslationUnit(Named->getBeginLoc(),
                                                         From->getBeginLoc());
  });
}

static bool isDeleted(const GCCAsmStmt &Asm, const Body &Code) {
  for (unsigned Index = 0; Index < Asm.getNumClobbers(); ++Index)
    if (Asm.getClobber(Index) == "memory")
      return false;
  return !Asm.isVolatile() && Asm.getNumOutputs() > 0 &&
         llvm::all_of(Asm.outputs(), [&](const Expr *Output) {
           return isUnused(Output, Asm, Code);
         });
}

/// `Before` is the asm's text up to the prefetch, which may set the operand.
static StringRef faultOfAddress(const GCCAsmStmt &Asm, unsigned Operand,
                                StringRef Before) {
  const unsigned Outputs = Asm.getNumOutputs();
  if (Operand >= Outputs + Asm.getNumInputs())
    return "";
  if (Operand < Outputs && !Asm.isOutputPlusConstraint(Operand) &&
      !Before.contains("%" + std::to_string(Operand)))
    return "this prefetch takes its address as an output, so it fetches "
           "nothing and nvcc may delete it; pass the address as an \"l\" input";
  const std::string Constraint =
      Operand < Outputs ? Asm.getOutputConstraint(Operand)
                        : Asm.getInputConstraint(Operand - Outputs);
  return StringRef(Constraint).ends_with("r")
             ? "this prefetch truncates its address to 32 bits; use the "
               "constraint \"l\" in place of \"r\""
             : "";
}

static std::string faultOf(const GCCAsmStmt &Asm, const Body &Code) {
  // A local address has 32 bits.
  static const llvm::Regex Prefetch(
      "prefetchu?(\\.global)?\\.(L[12]|tensormap)[^[;]*\\[ *(%([0-9]+))?");
  const std::string Ptx = Asm.getAsmString();
  SmallVector<StringRef> Parts;
  StringRef Address;
  bool Fetches = false;
  for (StringRef Rest = Ptx; Address.empty() && Prefetch.match(Rest, &Parts);
       Rest = Rest.substr(Parts[0].end() - Rest.begin())) {
    Fetches = true;
    if (unsigned Operand = 0; !Parts[4].getAsInteger(10, Operand))
      Address = faultOfAddress(
          Asm, Operand, StringRef(Ptx.data(), Parts[0].begin() - Ptx.data()));
  }
  if (!Fetches || Address.contains("output") || !isDeleted(Asm, Code))
    return Address.str();
  return "this prefetch has an output that is unused and is not volatile, so "
         "nvcc deletes it; drop the output, and pass the address as an \"l\" "
         "input" +
         std::string(Address.empty() ? ""
                                     : ", since \"r\" truncates it to 32 bits");
}

void findBadPrefetches(RuleContext &Context) {
  forEachOutsideLambdas<GCCAsmStmt>(
      Context.Code.Function.getBody(), [&](const GCCAsmStmt *Asm) {
        if (std::string Problem = faultOf(*Asm, Context.Code); !Problem.empty())
          Context.propose(Asm->getAsmLoc(), Asm->getSourceRange(), "asm", Asm)
              .Content = Fault{std::move(Problem)};
      });
}

} // namespace cuahead::warnings
