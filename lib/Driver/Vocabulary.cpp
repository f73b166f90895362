#include "Driver/Vocabulary.h"
#include "Analysis/Words.h"
#include "Support/Disk.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuahead {

/// Outside the bodies of functions, each name that stands as a declared one
/// does.
static void findDefinitions(Words Text, Vocabulary &Made) {
  int Conditions = 0, Depth = 0;
  for (size_t Index = 0; Index < Text.size(); ++Index) {
    const Word &Token = Text[Index];
    if (Token.StartsLine && Token.Kind == tok::hash && Index + 1 < Text.size())
      Conditions += Text[Index + 1].Spelling.starts_with("if") -
                    (Text[Index + 1].Spelling == "endif");
    Depth += (Token.Kind == tok::l_brace) - (Token.Kind == tok::r_brace);
    if (Token.Kind != tok::raw_identifier || Index + 1 == Text.size())
      continue;
    size_t Next = Index + 1;
    bool Function = isCallee(Text, Index);
    if (Function)
      for (Next = skipGroup(Text, Next, tok::r_paren);
           isKind(Text, Next, tok::raw_identifier);)
        ++Next;
    bool HasBody = Function && isKind(Text, Next, tok::l_brace);
    if (HasBody || (Token.Directive.empty() &&
                    is_contained({tok::l_paren, tok::l_square, tok::l_brace,
                                  tok::equal, tok::semi},
                                 Text[Index + 1].Kind)))
      Made.Defined.insert(Token.Spelling);
    if (!HasBody)
      continue;
    Made.IsProgram |= Token.Spelling == "main" && !Conditions &&
                      Token.Directive.empty() && Depth == 0 && Index &&
                      Text[Index - 1].Spelling == "int";
    Words Body = Text.slice(Next, skipGroup(Text, Next, tok::r_brace) - Next);
    if (isBalanced(Body))
      Index = Next + Body.size() - 1;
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
  findDefinitions(lex({}, Bytes), Made);
  return Made;
}

} // namespace cuahead
