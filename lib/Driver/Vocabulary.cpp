#include "Driver/Vocabulary.h"
#include "Analysis/Words.h"
#include "Support/Disk.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuahead {

/// A function's name has a body after its parameters. A variable's stands
/// before `=` or `;`, outside all brackets.
static void findDefinitions(Words Text, StringSet<> &Defined) {
  for (size_t Index = 0; Index < Text.size(); ++Index) {
    if (Text[Index].Kind != tok::raw_identifier)
      continue;
    size_t Next = Index + 1;
    bool Function = isCallee(Text, Index);
    if (Function)
      for (Next = skipGroup(Text, Next, tok::r_paren);
           isKind(Text, Next, tok::raw_identifier);)
        ++Next;
    if (Function
            ? isKind(Text, Next, tok::l_brace) ||
                  isKind(Text, Next, tok::colon) ||
                  isKind(Text, Next, tok::arrow)
            : isKind(Text, Next, tok::equal) || isKind(Text, Next, tok::semi))
      Defined.insert(Text[Index].Spelling);
    if (Function && isKind(Text, Next, tok::l_brace) &&
        isBalanced(
            Text.slice(Next, skipGroup(Text, Next, tok::r_brace) - Next)))
      Index = skipGroup(Text, Next, tok::r_brace) - 1;
  }
}

const Vocabulary &Vocabularies::of(StringRef File) {
  auto [Entry, New] = Known.try_emplace(File);
  Vocabulary &Made = Entry->second;
  if (!New)
    return Made;
  std::string Bytes = expectedToOptional(readFile(File)).value_or("");
  auto InWord = [](char Letter) { return isAlnum(Letter) || Letter == '_'; };
  for (StringRef Rest = StringRef(Bytes).drop_until(InWord); !Rest.empty();
       Rest = Rest.drop_while(InWord).drop_until(InWord))
    Made.Used.insert(Rest.take_while(InWord));
  findDefinitions(lex({}, Bytes), Made.Defined);
  return Made;
}

} // namespace cuahead
