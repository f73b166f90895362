// Tells a declaration from a call, and a call's arguments, by tokens alone.
#include "Analysis/Macros.h"

using namespace clang;

namespace cuahead {

/// The index of the `a` of `a::b::name`.
static size_t startOfQualifier(Words Text, size_t Index) {
  while (isKind(Text, Index - 1, tok::coloncolon) &&
         isKind(Text, Index - 2, tok::raw_identifier))
    Index -= 2;
  return Index;
}

/// Whether the two words are of one line of code, or of lines with no directive
/// between them.
static bool areUnbroken(const Word &First, const Word &Last) {
  return First.Directive.empty() && First.Where.File == Last.Where.File &&
         First.Where.Offset <= Last.Where.Offset &&
         !StringRef(First.Spelling.begin(),
                    Last.Where.Offset - First.Where.Offset)
              .contains('#');
}

bool Macros::followsType(Words Text, size_t Index) const {
  static constexpr std::array Verbs = {
      "return", "else",     "new",       "throw",    "do",           "case",
      "delete", "template", "and",       "or",       "not",          "xor",
      "compl",  "bitand",   "bitor",     "not_eq",   "and_eq",       "or_eq",
      "xor_eq", "co_await", "co_return", "co_yield", "__extension__"};
  auto IsType = [&](size_t At) {
    return isKind(Text, At, tok::raw_identifier) &&
           !isDefined(Text[At].Spelling) &&
           !llvm::is_contained(Verbs, Text[At].Spelling);
  };
  size_t Start = startOfQualifier(Text, Index), Type = Start - 1;
  // In `return ::f()`, the keyword looks like a qualifier.
  if (Start != Index && !IsType(Start))
    return false;
  // `a * f(x)` is a product, unless a keyword shows that `a` is a type.
  while (isKind(Text, Type, tok::star) || isKind(Text, Type, tok::amp))
    --Type;
  return IsType(Type) && areUnbroken(Text[Type], Text[Index]) &&
         (Type == Start - 1 ||
          llvm::is_contained({"void", "char", "int", "float", "double"},
                             Text[Type].Spelling));
}

Arity Macros::arityAt(Words Text, size_t Open) const {
  Words Group = Text.slice(Open, skipGroup(Text, Open, tok::r_paren) - Open);
  auto Expands = [](const Word &Token) {
    return Token.Kind == tok::ellipsis || Token.Kind == tok::comma;
  };
  if (!isBalanced(Group) || !areUnbroken(Group.front(), Group.back()))
    return {};
  unsigned Count = Group.size() > 2, Depth = 0;
  bool Angled = false;
  for (const Word &Token : Group) {
    Depth += llvm::is_contained({tok::l_paren, tok::l_brace, tok::l_square},
                                Token.Kind);
    Depth -= llvm::is_contained({tok::r_paren, tok::r_brace, tok::r_square},
                                Token.Kind);
    if (Depth != 1)
      continue;
    if (Token.Kind == tok::ellipsis ||
        (isDefined(Token.Spelling) &&
         (mayDiffer(Token.Spelling) || takesArguments(Token.Spelling) ||
          mayExpandTo(Token.Spelling, Expands))))
      return {};
    Count += Token.Kind == tok::comma;
    Angled |= Token.Kind == tok::less;
  }
  // Some of the commas may be between a template's arguments.
  return {Angled ? 1 : Count, Count};
}

/// The parenthesis around the word, or the size of the text if there is none.
static size_t parenthesisAround(Words Text, size_t Index) {
  for (int Depth = 0; Index > 0 && !isDelimiter(Text[Index]); --Index) {
    Depth +=
        (Text[Index].Kind == tok::r_paren) - (Text[Index].Kind == tok::l_paren);
    if (Depth < 0)
      return Index;
  }
  return Text.size();
}

/// The name before the parentheses that the word ends an argument in.
static StringRef calleeAround(Words Text, size_t Index) {
  if (!isKind(Text, Index + 1, tok::comma) &&
      !isKind(Text, Index + 1, tok::r_paren))
    return "";
  size_t Open = parenthesisAround(Text, Index);
  return Open < Text.size() ? Text[Open - 1].Spelling : "";
}

/// Whether it ends an argument of `swap`, `move` or `exchange`.
static bool isGivenAway(Words Text, size_t Index) {
  if (isKind(Text, Index + 1, tok::period) && Index + 2 < Text.size())
    return Text[Index + 2].Spelling == "swap";
  return llvm::is_contained({"swap", "move", "exchange", "memcpy", "memmove"},
                            calleeAround(Text, Index));
}

/// Whether the name is of a class, in `Class &r` or `Class *p`, and the block
/// that follows assigns `r` or `*p`.
static bool hasObjectReplaced(Words Text, size_t Index) {
  size_t Next =
      isKind(Text, Index + 1, tok::less)
          ? skipGroup(Text.take_front(Index + 32), Index + 1, tok::greater)
          : Index + 1;
  bool Pointer = isKind(Text, Next, tok::star);
  if ((!Pointer && !isKind(Text, Next, tok::amp) &&
       !isKind(Text, Next, tok::ampamp)) ||
      !isKind(Text, Next + 1, tok::raw_identifier))
    return false;
  size_t End = Next + Text.drop_front(Next).take_until(isDelimiter).size();
  int Depth = isKind(Text, End, tok::l_brace) ? 0 : 1;
  for (size_t At = End; At < Text.size(); ++At) {
    Depth += (Text[At].Kind == tok::l_brace) - (Text[At].Kind == tok::r_brace);
    if (Depth <= 0)
      break;
    if (Text[At].Spelling == Text[Next + 1].Spelling &&
        (Pointer
             ? Text[At - 1].Kind == tok::star
             : !llvm::is_contained({tok::period, tok::arrow,
                                    tok::raw_identifier, tok::star, tok::amp},
                                   Text[At - 1].Kind)) &&
        (isKind(Text, At + 1, tok::equal) || isGivenAway(Text, At)))
      return true;
  }
  return false;
}

/// Whether it ends what an `auto &` is bound to, whose class then goes unnamed.
static bool isBoundToAuto(Words Text, size_t Index) {
  if (!isKind(Text, Index + 1, tok::semi) &&
      !isKind(Text, Index + 1, tok::r_paren))
    return false;
  for (; Index > 1 && !isDelimiter(Text[Index]) &&
         Text[Index].Kind != tok::l_paren;
       --Index)
    if (Text[Index - 1].Spelling == "auto" &&
        llvm::is_contained({tok::amp, tok::ampamp}, Text[Index].Kind))
      return Text[Index - 2].Spelling != "const";
  return isKind(Text, 1, tok::amp) && Index <= 1 && Text[0].Spelling == "auto";
}

/// The word that names what the parenthesis calls or launches.
static size_t calleeOf(Words Text, size_t Open) {
  size_t Before = Open - 1;
  if (Text[Before].Kind != tok::greatergreatergreater)
    return Before;
  while (Before > 0 && Text[Before].Kind != tok::lesslessless &&
         !isDelimiter(Text[Before]))
    --Before;
  return Before > 0 && Text[Before].Kind == tok::lesslessless ? Before - 1
                                                              : Open;
}

/// Whether nothing before the word chooses its scope or its object.
static bool standsAlone(Words Text, size_t Index) {
  return isKind(Text, Index, tok::raw_identifier) &&
         (Index == 0 ||
          !llvm::is_contained({tok::period, tok::arrow, tok::coloncolon},
                              Text[Index - 1].Kind));
}

/// The index of the `a` of `a.b->name`.
static size_t startOfSelection(Words Text, size_t Index) {
  while ((isKind(Text, Index - 1, tok::period) ||
          isKind(Text, Index - 1, tok::arrow)) &&
         isKind(Text, Index - 2, tok::raw_identifier))
    Index -= 2;
  return Index;
}

void Macros::classifyArgument(Words Text, size_t Index, Mention &Found) const {
  size_t Start = startOfSelection(Text, Index);
  if (Start == 0 || Index + 1 == Text.size() ||
      !areUnbroken(Text[Start - 1], Text[Index + 1]) ||
      llvm::any_of(Text.slice(Start - 1, Index - Start + 1),
                   [&](const Word &Each) { return isDefined(Each.Spelling); }))
    return;
  tok::TokenKind Before = Text[Start - 1].Kind, After = Text[Index + 1].Kind;
  bool Starts = Before == tok::l_paren || Before == tok::comma,
       Ends = After == tok::r_paren || After == tok::comma;
  bool IsCast = Before == tok::r_paren && isKind(Text, Start - 2, tok::star);
  size_t Open = parenthesisAround(Text, Index);
  size_t Callee = Open < Text.size() ? calleeOf(Text, Open) : Index;
  bool InMacro = isDefined(Text[Callee].Spelling);
  // After these, a subscript may declare an array.
  bool MayDeclare =
      llvm::is_contained({tok::raw_identifier, tok::star, tok::greater},
                         Before) &&
      Start == Index;
  Found.OnlyRead =
      (After == tok::l_square && !MayDeclare) || After == tok::arrow ||
      (IsCast && Ends) ||
      (Starts && !InMacro &&
       llvm::is_contained(
           {tok::plus, tok::minus, tok::equalequal, tok::exclaimequal}, After));
  if (Starts && Ends && Callee != Index && !InMacro &&
      standsAlone(Text, Callee) && areUnbroken(Text[Callee], Text[Index]))
    Found.Receiver = Name(Text[Callee].Spelling);
}

void Macros::readLaunch(Words Text, size_t Index, Mention &Found) const {
  size_t Open = skipGroup(Text, Index + 1, tok::greatergreatergreater);
  if (!standsAlone(Text, Index) || isDefined(Text[Index].Spelling) ||
      !isKind(Text, Open, tok::l_paren) ||
      !areUnbroken(Text[Index], Text[Open]))
    return;
  std::vector<Words> Arguments = argumentsAt(Text, Open);
  if (Arity Given = arityAt(Text, Open);
      Given.Least == Arguments.size() && Given.Most == Given.Least)
    for (Words Each : Arguments)
      Found.Launched.push_back(Each.size() == 1 && !isDefined(Each[0].Spelling)
                                   ? Name(Each[0].Spelling)
                                   : Name());
}

void Macros::classifyUse(Words Text, size_t Index, Mention &Found) const {
  Found.StandsAlone = standsAlone(Text, Index);
  Found.IsLabel = isKind(Text, Index + 1, tok::colon) &&
                  (Index == 0 || isDelimiter(Text[Index - 1]) ||
                   Text[Index - 1].Kind == tok::colon);
  if (Found.Called) {
    Found.Declared = followsType(Text, Index);
    Found.Arguments = arityAt(Text, Index + 1);
    return;
  }
  if (isKind(Text, Index + 1, tok::lesslessless))
    readLaunch(Text, Index, Found);
  classifyArgument(Text, Index, Found);
  size_t After = Index + 1;
  while (isKind(Text, After, tok::l_square))
    After = skipGroup(Text, After, tok::r_square);
  Found.Replaced =
      (isKind(Text, After, tok::equal) && !followsType(Text, Index)) ||
      isGivenAway(Text, After - 1) || hasObjectReplaced(Text, Index) ||
      isBoundToAuto(Text, After - 1);
  if (StringRef Macro = calleeAround(Text, After - 1); isDefined(Macro))
    Found.Replaced |= mayExpandTo(
        Macro, [](const Word &Token) { return Token.Kind == tok::equal; });
  Found.Selected = isKind(Text, Index - 1, tok::period) ||
                   isKind(Text, Index - 1, tok::arrow);
}

} // namespace cuahead
