#include "Measure/KernelDigests.h"
#include "Analysis/Words.h"
#include "Model/Twin.h"
#include "Support/Path.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuahead {

bool mayDefineKernels(llvm::StringRef Path) {
  return !isHeader(Path) ||
         llvm::is_contained({".cuh", ".h", ".hh", ".hpp", ".hxx", ".inc",
                             ".inl", ".ipp", ".tpp", ".tcc", ".tcu", ".cuinl",
                             ".hip"},
                            llvm::sys::path::extension(Path));
}

KernelDigests digestKernels(llvm::StringRef Path, const std::string &Source) {
  if (!llvm::StringRef(Source).contains("__global__"))
    return {};
  const std::vector<Word> All = lex({}, Source);
  KernelDigests Tokens, Inlined;
  for (auto [Start, Each] : llvm::enumerate(All)) {
    const bool IsKernel = Each.Spelling == "__global__";
    if ((!IsKernel && Each.Spelling != "__forceinline__") ||
        !Each.Directive.empty())
      continue;
    // The last parentheses hold the parameters; others belong to attributes.
    size_t Next = Start + 1, Named = 0;
    for (; Next < All.size() && !isDelimiter(All[Next]); ++Next)
      if (isCallee(All, Next)) {
        if (!All[Next].Spelling.starts_with("__") || !Named)
          Named = Next;
        Next = skipGroup(All, Next + 1, tok::r_paren) - 1;
      }
    // A coarse twin is a part of its kernel.
    if (!Named || !isKind(All, Next, tok::l_brace) ||
        All[Named + 2].Spelling == "cuahead")
      continue;
    std::string &Text =
        (IsKernel ? Tokens : Inlined)[All[Named].Spelling.str()];
    for (const Word &Token :
         Words(All).take_front(skipGroup(All, Next, tok::r_brace)).slice(Named))
      if (Token.Spelling != "const" && Token.Spelling != "__restrict__")
        Text += Token.Spelling.str() + " ";
  }
  for (auto &[Kernel, Text] : Tokens) {
    // A coarsened kernel's body lies there.
    Text += Inlined[threadFunctionOf(Kernel)];
    // A line splice within a token holds the file's line ending.
    std::erase(Text, '\r');
    Text = digest(Path.str() + " " + Text);
  }
  return Tokens;
}

} // namespace cuahead
