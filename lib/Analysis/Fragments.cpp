#include "Analysis/Fragments.h"

using namespace clang;

namespace cuahead {
namespace {

bool isControl(const Word &Token) {
  return llvm::is_contained(
      {"if", "else", "for", "while", "do", "switch", "try"}, Token.Spelling);
}

bool isOperator(const Word &Token) {
  return tok::getPunctuatorSpelling(Token.Kind) && !isDelimiter(Token) &&
         !llvm::is_contained({"(", ")", ",", "#", "##", "::"}, Token.Spelling);
}

bool startsWithElse(Words Text) {
  return !Text.empty() && Text.front().Spelling == "else";
}

bool areStatements(Words Text) {
  return Text.empty() ||
         (isBalanced(Text) && !startsWithElse(Text) &&
          (isDelimiter(Text.back()) || Text.back().Kind == tok::colon));
}

bool isOperand(Words Text) {
  auto IsPunctuation = [](const Word &Token) {
    return tok::getPunctuatorSpelling(Token.Kind);
  };
  return !Text.empty() && isBalanced(Text) && !isControl(Text.front()) &&
         Text.front().Spelling != "_Pragma" &&
         (!IsPunctuation(Text.back()) ||
          llvm::is_contained({")", "]", "}", ">", "++", "--"},
                             Text.back().Spelling)) &&
         (!IsPunctuation(Text.front()) ||
          (Text.size() > 1 &&
           llvm::is_contained({"(", "[", "{", "::", "-", "+", "!", "~", "*",
                               "&", "++", "--", "#"},
                              Text.front().Spelling)));
}

/// As `3 - 1` is, which the operators around it may take apart.
bool isLoose(Words Text) {
  for (size_t Index = 0; Index < Text.size(); ++Index)
    if (Text[Index].Kind == tok::l_paren)
      Index = skipGroup(Text, Index, tok::r_paren) - 1;
    else if (Text[Index].Kind == tok::l_square)
      Index = skipGroup(Text, Index, tok::r_square) - 1;
    else if (Index > 0 && Index + 1 < Text.size() &&
             llvm::is_contained({"+", "-", "*", "/", "%", "<<", ">>", "&", "|",
                                 "^", "?", "&&", "||", "==", "!=", "<=", ">="},
                                Text[Index].Spelling))
      return true;
  return false;
}

class Finder {
public:
  explicit Finder(Words Compiled) : Compiled(Compiled) {}

  void readBranch(Words Text, const Span &Branch) {
    Words Own = within(Compiled, Branch), All = within(Text, Branch);
    std::vector<Word> Skipped;
    if (Own.empty()) {
      llvm::copy_if(All, std::back_inserter(Skipped),
                    [](const Word &Token) { return Token.Directive.empty(); });
      for (const Word &Token : All)
        if (Token.Directive == "include" && Token.Spelling == "include")
          Found.push_back(
              {.Where = Token.Where, .Joined = Branch, .Includes = true});
    }
    Words Code = Own.empty() ? Words(Skipped) : Own;
    size_t Before = indexAt(Branch.Begin), After = indexAt(Branch.End);
    // A skipped pragma would govern the loop that follows.
    if (Code.empty() && llvm::any_of(All, [](const Word &Token) {
          return Token.Directive == "pragma" && Token.Spelling == "unroll";
        }))
      add(All.front().Where, {}, Before, Before);
    if (Code.empty() || (areStatements(Code) && followsStatement(Before)))
      return;
    // Between its two ends, a compiled branch is as certain as any code.
    add(All.front().Where, Code, Before, Before);
    if (After != Before)
      add(All.front().Where, Code, After, After);
  }

  void readMacroUse(size_t Index, const Macros &Defined) {
    std::vector<Words> Bodies = Defined.bodiesOf(Compiled[Index].Spelling);
    size_t End = Defined.takesArguments(Compiled[Index].Spelling) &&
                         isKind(Compiled, Index + 1, tok::l_paren)
                     ? skipGroup(Compiled, Index + 1, tok::r_paren)
                     : Index + 1;
    bool StandsAlone = isKind(Compiled, End, tok::semi) &&
                       (followsStatement(Index) || followsHeader(Index));
    if (isKind(Compiled, Index + 1, tok::l_paren) &&
        Defined.maySwallowArguments(Compiled[Index].Spelling)) {
      add(Compiled[Index].Where, {}, Index, End);
      Found.back().Governs = true;
    }
    if (!llvm::all_of(Bodies, isOperand) &&
        !(StandsAlone && llvm::all_of(Bodies, isBalanced)) &&
        !(followsStatement(Index) && llvm::all_of(Bodies, areStatements)))
      for (Words Body : Bodies)
        add(Compiled[Index].Where, Body, Index, End);
    else if (!StandsAlone && Bodies.size() > 1 &&
             llvm::all_of(Bodies, isOperand) && llvm::any_of(Bodies, isLoose))
      add(Compiled[Index].Where, {}, Index, End);
  }

  std::vector<Fragment> Found;

private:
  static Words within(Words Text, const Span &Range) {
    auto From = [&](unsigned Offset) {
      return llvm::partition_point(
          Text, [&](const Word &Token) { return Token.Where.Offset < Offset; });
    };
    return {From(Range.Begin), From(Range.End)};
  }

  size_t indexAt(unsigned Offset) const {
    return within(Compiled, {{}, 0, Offset}).size();
  }

  bool followsStatement(size_t Index) const {
    return Index == 0 || isDelimiter(Compiled[Index - 1]) ||
           Compiled[Index - 1].Kind == tok::colon;
  }

  /// As `else` and `if (test)` are.
  bool followsHeader(size_t Index) const {
    for (int Depth = 0; Index-- > 0;) {
      Depth += (Compiled[Index].Kind == tok::r_paren) -
               (Compiled[Index].Kind == tok::l_paren);
      if (Depth <= 0 && Compiled[Index].Kind != tok::l_paren)
        return isControl(Compiled[Index]);
    }
    return false;
  }

  /// `Code` stands in the place of the compiled words [Begin, End).
  void add(Location Where, Words Code, size_t Begin, size_t End) {
    // An `else` joins the statement that has ended.
    if (startsWithElse(Code) && Begin > 0)
      --Begin;
    while (Begin > 0 && !isDelimiter(Compiled[Begin - 1]))
      --Begin;
    while (End < Compiled.size() && !isDelimiter(Compiled[End]))
      ++End;
    auto Offset = [&](size_t Index) {
      return Index < Compiled.size() ? Compiled[Index].Where.Offset : ~0U;
    };
    // At the start of a block, it joins the brace.
    Found.push_back({Where,
                     {Where.File, Offset(Begin), Offset(End) + (Begin == End)},
                     llvm::any_of(Code, isControl),
                     !isBalanced(Code),
                     llvm::any_of(Code, isOperator)});
  }

  Words Compiled;
};

} // namespace

std::vector<Fragment> findFragments(Words Text, Words Compiled,
                                    ArrayRef<Span> Branches,
                                    const Macros &Defined) {
  Finder Search(Compiled);
  for (const Span &Branch : Branches)
    Search.readBranch(Text, Branch);
  for (auto [Index, Token] : llvm::enumerate(Compiled))
    if (Defined.isDefined(Token.Spelling) && Defined.mayDiffer(Token.Spelling))
      Search.readMacroUse(Index, Defined);
  return std::move(Search.Found);
}

} // namespace cuahead
