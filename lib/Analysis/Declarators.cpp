#include "Analysis/Declarators.h"

using namespace clang;

namespace cuahead {
namespace {

bool spells(Words Text, size_t Index, std::initializer_list<StringRef> Any) {
  return Index < Text.size() && llvm::is_contained(Any, Text[Index].Spelling);
}

/// The index past the `<...>` at `Open`, if there is one.
size_t skipAngles(Words Text, size_t Open) {
  if (!isKind(Text, Open, tok::less))
    return Open;
  int Depth = 0;
  for (size_t Index = Open; Index < Text.size() && !isDelimiter(Text[Index]);
       ++Index) {
    if (Text[Index].Kind == tok::l_paren)
      Index = skipGroup(Text, Index, tok::r_paren) - 1;
    else if (spells(Text, Index, {"<"}))
      ++Depth;
    else if (spells(Text, Index, {">", ">>", ">>>"}) &&
             (Depth -= static_cast<int>(Text[Index].Spelling.size())) <= 0)
      return Index + 1;
  }
  return Open;
}

/// Whether one of the words stands outside all brackets.
bool saysAny(Words Head, std::initializer_list<StringRef> Any) {
  for (size_t Index = 0; Index < Head.size();) {
    if (spells(Head, Index, Any))
      return true;
    Index = Head[Index].Kind == tok::l_paren
                ? skipGroup(Head, Index, tok::r_paren)
                : skipAngles(Head, Index + 1);
  }
  return false;
}

/// Whether a brace after `Head` holds declarations, and not code or values.
bool opensScope(Words Head) {
  return saysAny(Head,
                 {"namespace", "extern", "struct", "class", "union", "enum"}) &&
         !saysAny(Head, {"="}) &&
         (Head.back().Kind != tok::r_paren || saysAny(Head, {"namespace"}));
}

class Reader {
public:
  explicit Reader(const Macros &Defined) : Defined(Defined) {}

  void read(Words Text) {
    for (size_t Begin = 0; Begin < Text.size();) {
      Words Head = Text.drop_front(Begin).take_until(isDelimiter);
      size_t End = Begin + Head.size();
      bool Opens = isKind(Text, End, tok::l_brace);
      readHead(Head, Opens);
      Begin = End + 1;
      if (!Opens ||
          (opensScope(Head) && !saysAny(Head, {"struct", "class", "union"})))
        continue;
      Begin = skipGroup(Text, End, tok::r_brace);
      if (opensScope(Head))
        for (size_t Index = End; Index + 1 < Begin; ++Index)
          readDestructor(Text, Index);
    }
  }

  void readMacroUse(Words Text, size_t Index) {
    StringRef Macro = Text[Index].Spelling;
    if (!Defined.mayExpandTo(Macro,
                             [](const Word &Token) {
                               return isDelimiter(Token) ||
                                      Token.Kind == tok::l_paren;
                             }) ||
        !Expanding.insert(Macro).second)
      return;
    size_t First = Found.size();
    for (Words Body : Defined.bodiesOf(Macro))
      read(Body);
    Expanding.erase(Macro);
    // What is given to a macro that declares may be the name.
    if (llvm::any_of(llvm::drop_begin(Found, First),
                     [](const Declarator &Each) {
                       return !Each.Identifier.text().starts_with("__");
                     })) {
      for (Words Argument : argumentsAt(Text, Index + 1))
        read(Argument);
      for (StringRef Pasted : Defined.pastedBy(useAt(Text, Index)))
        Found.push_back({Name(Pasted)});
    }
    for (Declarator &Added : llvm::drop_begin(Found, First))
      Added = {Added.Identifier, Text[Index].Where};
  }

  std::vector<Declarator> Found;

private:
  bool readDestructor(Words Text, size_t Index) {
    if (Text[Index].Kind != tok::tilde || !isCallee(Text, Index + 1))
      return false;
    Found.push_back(
        {Name("~" + Text[Index + 1].Spelling.str()), Text[Index].Where});
    return true;
  }

  /// Returns the index past the name.
  size_t readName(Words Head, size_t Index, bool HasBody) {
    Declarator Made{.Identifier = Name(Head[Index].Spelling),
                    .Where = Head[Index].Where,
                    .Head = Head.vec()};
    if (isKind(Head, Index - 1, tok::coloncolon) &&
        isKind(Head, Index - 2, tok::raw_identifier) &&
        !saysAny(Head, {"using"}))
      Made.Qualifier = Head[Index - 2].Spelling;
    size_t Next = skipAngles(Head, Index + 1);
    if (Head[Index].Spelling == "operator") {
      std::string Spelled = "operator";
      for (Next = Index + 1;
           Next < Head.size() &&
           (Next == Index + 1 || Head[Next].Kind != tok::l_paren);
           ++Next)
        Spelled += Head[Next].Spelling;
      Made.Identifier = Name(Spelled);
    } else if (isCallee(Head, Index)) {
      Made.HasBody = HasBody;
      Made.Parameters.emplace();
      // A brace among the arguments ends the head before its parenthesis.
      Words Inside = useAt(Head, Index).drop_front(2);
      for (const Word &Token : Inside.drop_back(!Inside.empty()))
        Made.Parameters->push_back(Token.Spelling);
    }
    bool Forward = Next == Head.size() && !HasBody &&
                   spells(Head, Index - 1, {"struct", "class", "union"});
    if (!Forward && (Next == Head.size() ||
                     spells(Head, Next, {"(", "=", ",", "[", ":", "final"}) ||
                     spells(Head, Index, {"virtual", "union"})))
      Found.push_back(std::move(Made));
    return Next;
  }

  void readHead(Words Head, bool HasBody) {
    // An explicit instantiation declares nothing new.
    if (saysAny(Head, {"template"}) && !spells(Head, 1, {"<"}) &&
        spells(Head, 0, {"template", "extern"}))
      return;
    bool InValue = false;
    for (size_t Index = 0; Index < Head.size();) {
      const Word &Token = Head[Index];
      if (spells(Head, Index, {"public", "protected", "private"}) &&
          isKind(Head, Index + 1, tok::colon)) {
        Index += 2;
      } else if (Token.Kind == tok::colon || Token.Kind == tok::arrow) {
        break;
      } else if (Token.Kind == tok::l_paren) {
        if (spells(Head, Index + 1, {"*", "&"}) &&
            isKind(Head, Index + 2, tok::raw_identifier))
          Found.push_back({Name(Head[Index + 2].Spelling), Token.Where});
        Index = skipGroup(Head, Index, tok::r_paren);
      } else if (Token.Kind == tok::l_square) {
        Index = skipGroup(Head, Index, tok::r_square);
      } else if (Token.Kind != tok::raw_identifier || InValue) {
        InValue =
            Token.Kind == tok::equal || (InValue && Token.Kind != tok::comma);
        Index = readDestructor(Head, Index) ? Index + 2
                                            : skipAngles(Head, Index + 1);
      } else {
        if (Defined.isDefined(Token.Spelling))
          readMacroUse(Head, Index);
        Index = readName(Head, Index, HasBody);
      }
    }
    for (const Word &Token : Head)
      if (Token.Spelling == "this")
        Found.push_back({Name("this"), Token.Where});
  }

  const Macros &Defined;
  llvm::StringSet<> Expanding;
};

} // namespace

std::vector<Declarator>
findSkippedDeclarators(Words Text, const Macros &Defined,
                       llvm::function_ref<bool(const Location &)> IsSkipped) {
  Reader Search(Defined);
  std::vector<bool> Declares = {true};
  // The compiled words since the last delimiter, and the skipped ones since the
  // last compiled.
  std::vector<Word> Head, Run;
  auto AtDeclaration = [&] {
    return Declares.back() && !saysAny(Head, {"="}) && isBalanced(Head);
  };
  auto EndRun = [&] {
    if (!Run.empty() && AtDeclaration())
      Search.read(Run);
    Run.clear();
  };
  for (auto [Index, Token] : llvm::enumerate(Text)) {
    if (!Token.Directive.empty())
      continue;
    if (IsSkipped(Token.Where)) {
      Run.push_back(Token);
      continue;
    }
    EndRun();
    if (Declares.back() && Defined.isDefined(Token.Spelling) &&
        Defined.mayDiffer(Token.Spelling) && AtDeclaration())
      Search.readMacroUse(Text, Index);
    if (Token.Kind == tok::l_brace)
      Declares.push_back(opensScope(Head));
    else if (Token.Kind == tok::r_brace && Declares.size() > 1)
      Declares.pop_back();
    if (isDelimiter(Token))
      Head.clear();
    else
      Head.push_back(Token);
  }
  EndRun();
  return std::move(Search.Found);
}

} // namespace cuahead
