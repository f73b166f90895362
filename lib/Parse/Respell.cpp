#include "Parse/Respell.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuahead {

/// Overwrites the first group of each match, and pads it with spaces.
static void overwrite(MutableArrayRef<char> Text, StringRef Pattern,
                      StringRef With) {
  Regex Matcher(Pattern);
  SmallVector<StringRef> Groups;
  for (StringRef Rest(Text.data(), Text.size()); Matcher.match(Rest, &Groups);
       Rest = Rest.substr(Groups[1].end() - Rest.begin())) {
    char *Begin = Text.data() + (Groups[1].begin() - Text.data());
    std::fill(copy(With, Begin), Begin + Groups[1].size(), ' ');
  }
}

Files respell(const PassRecord &Failed) {
  Files Changed;
  for (const auto &[File, Seen] : Failed.UserFiles) {
    std::string Text = Seen.Contents;
    MutableArrayRef<char> Whole(Text.data(), Text.size());
    // Some formatters split a launch's brackets.
    overwrite(Whole, "(<<[ \t]+<)[^<]", "<<<");
    overwrite(Whole, "[^>](>>[ \t]+>)[ \t\r\n]*\\(", ">>>");
    for (const Reason &Error : Failed.Errors) {
      if (Error.Where.File != File)
        continue;
      size_t Begin = Error.Where.Offset - (Error.Where.Column - 1);
      MutableArrayRef<char> Line = Whole.slice(
          Begin, StringRef(Text).substr(Begin).split('\n').first.size());
      // nvcc runs no constructor for shared memory; the macro makes it extern.
      if (StringRef(Error.Text).contains("for __shared__ variables"))
        overwrite(Line, "(__shared__)", "__Shared__");
      if (StringRef(Error.Text).contains("inline assembly string"))
        overwrite(Line, "[^%](%)[a-z]", "");
      // To nvcc, it is a statement with no effect.
      if (Error.Text == "builtin functions must be directly called")
        overwrite(Line, "(__syncthreads)[ \t]*;", "0");
      // nvcc gives a function the sides that any of its declarations has.
      if (StringRef(Error.Text)
              .contains("cannot overload __host__ __device__ function"))
        overwrite(Line, "(__host__|__device__)", "__Both__");
      // nvcc ignores it after a typedef's name.
      if (StringRef(Error.Text).starts_with("restrict requires a pointer"))
        overwrite(Line, "(__restrict__)[ \t]*[*&]", "");
      // nvcc needs no comma between the operands of an asm statement.
      if (Error.Text == "expected ')'")
        overwrite(Line, "\"[=+]?[a-z]\"\\([^()]*\\)( )\"[=+]?[a-z]\"\\(", ",");
    }
    if (Text != Seen.Contents)
      Changed[File] = std::move(Text);
  }
  return Changed;
}

} // namespace cuahead
