#include "Measure/KernelDigests.h"
#include "Analysis/Words.h"

using namespace clang;

namespace cuahead {

KernelDigests digestKernels(llvm::StringRef Path, const std::string &Source) {
  if (!llvm::StringRef(Source).contains("__global__"))
    return {};
  const std::vector<Word> All = lex({}, Source);
  KernelDigests Tokens;
  for (auto [Start, Each] : llvm::enumerate(All)) {
    if (Each.Spelling != "__global__" || !Each.Directive.empty())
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
    std::string &Text = Tokens[All[Named].Spelling.str()];
    for (const Word &Token :
         Words(All).take_front(skipGroup(All, Next, tok::r_brace)).slice(Named))
      if (Token.Spelling != "const" && Token.Spelling != "__restrict__")
        Text += Token.Spelling.str() + " ";
  }
  // A line splice within a token holds the file's line ending.
  for (std::string &Text : llvm::make_second_range(Tokens)) {
    std::erase(Text, '\r');
    Text = digest(Path.str() + " " + Text);
  }
  return Tokens;
}

} // namespace cuahead
