#include "Analysis/KernelAddresses.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cuahead {

static std::string spellAddress(const FunctionDecl &Kernel) {
  PrintingPolicy Policy = Kernel.getASTContext().getPrintingPolicy();
  Policy.SuppressUnwrittenScope = Policy.PrintAsCanonical = true;
  Policy.AlwaysIncludeTypeForTemplateArgument = true;
  Policy.UseEnumerators = false;
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  if (!Kernel.getDeclContext()
           ->getRedeclContext()
           ->lookup(Kernel.getDeclName())
           .isSingleResult())
    Out << '('
        << Kernel.getASTContext()
               .getPointerType(Kernel.getType().getCanonicalType())
               .getAsString(Policy)
        << ')';
  Out << "&::";
  Kernel.getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
  return Text;
}

std::set<std::string> spellKernelAddresses(const UserDeclarations &Declared) {
  std::set<std::string> Found;
  // nvcc compiles the others whether or not anything names them.
  for (const FunctionDecl *Each : Declared.Functions)
    if (Each->hasAttr<CUDAGlobalAttr>() && Each->isTemplateInstantiation())
      Found.insert(spellAddress(*Each));
  return Found;
}

} // namespace cuahead
