#include "Analysis/Macros.h"
#include "Analysis/Api.h"
#include <set>

using namespace clang;

namespace cuahead {

Conduct &Conduct::operator|=(const Conduct &Other) {
  Acts |= Other.Acts;
  TakesAddresses |= Other.TakesAddresses;
  Dereferences |= Other.Dereferences;
  Casts |= Other.Casts;
  Captures |= Other.Captures;
  Loops |= Other.Loops;
  MakesPointers |= Other.MakesPointers;
  return *this;
}

void Macros::define(Words Line, bool Active) {
  if (Line.empty())
    return;
  Definition Made{.Active = Active};
  size_t Body = 1;
  if (isKind(Line, 1, tok::l_paren) &&
      Line[0].Spelling.end() == Line[1].Spelling.begin()) {
    Made.TakesArguments = true;
    Body = skipGroup(Line, 1, tok::r_paren);
    for (Words Parameter : argumentsAt(Line, 1))
      if (!Parameter.empty())
        Made.Parameters.push_back(Parameter[0].Kind == tok::ellipsis
                                      ? "__VA_ARGS__"
                                      : Parameter[0].Spelling);
  }
  llvm::append_range(Made.Body, Line.drop_front(Body));
  Definitions[Line[0].Spelling].push_back(std::move(Made));
  if (!Active)
    Configurable.insert(Line[0].Spelling);
}

void Macros::markAsMasking(StringRef Macro) {
  if (!Masking.insert(Macro).second)
    return;
  static const std::vector<Word> Call = lex({}, "(__VA_ARGS__)");
  Word Itself{tok::raw_identifier, Macro};
  Definition Made{.Body = {Itself},
                  .Active = false,
                  .TakesArguments = takesArguments(Macro)};
  if (Made.TakesArguments) {
    Made.Parameters = {"__VA_ARGS__"};
    llvm::append_range(Made.Body, Call);
  }
  Definitions[Macro].push_back(std::move(Made));
  Configurable.insert(Macro);
  Pastings.clear();
}

bool Macros::isConfigurable(StringRef Macro) const {
  return Configurable.contains(Macro) && isDefined(Macro);
}

bool Macros::mayDiffer(StringRef Macro) const {
  return isConfigurable(Macro) || mayExpandTo(Macro, [&](const Word &Inner) {
           return isConfigurable(Inner.Spelling);
         });
}

bool Macros::mayDifferBy(StringRef Macro,
                         llvm::function_ref<bool(const Word &)> Matches) const {
  auto Brings = [&](StringRef Inner) {
    return isConfigurable(Inner) && mayExpandTo(Inner, Matches);
  };
  return isDefined(Macro) &&
         (Brings(Macro) || mayExpandTo(Macro, [&](const Word &Inner) {
            return Brings(Inner.Spelling);
          }));
}

bool Macros::hasSeveralDefinitions(StringRef Macro) const {
  auto Redefined = [&](StringRef Spelling) {
    auto Found = Definitions.find(Spelling);
    return Found != Definitions.end() &&
           llvm::count_if(Found->second, std::mem_fn(&Definition::Active)) > 1;
  };
  return Redefined(Macro) || mayExpandTo(Macro, [&](const Word &Inner) {
           return Redefined(Inner.Spelling);
         });
}

bool Macros::takesArguments(StringRef Macro) const {
  return llvm::any_of(Definitions.at(Macro),
                      std::mem_fn(&Definition::TakesArguments));
}

bool Macros::maySwallowArguments(StringRef Macro) const {
  if (!Masking.contains(Macro) &&
      llvm::any_of(Definitions.at(Macro), [](const Definition &Each) {
        return Each.Active && Each.TakesArguments;
      }))
    return false;
  bool Found = false;
  llvm::StringSet<> Seen;
  forEachExpansion(
      Word{tok::raw_identifier, Macro}, Seen, [&](const Definition &Defined) {
        Words Certain = Words(Defined.Body).take_until([](const Word &Token) {
          return llvm::is_contained(
              {"if", "for", "while", "?", "&&", "||", "sizeof", "#"},
              Token.Spelling);
        });
        Found |=
            !Defined.Active &&
            llvm::any_of(Defined.Parameters, [&](StringRef Each) {
              return !llvm::is_contained(
                  llvm::map_range(Certain, std::mem_fn(&Word::Spelling)), Each);
            });
      });
  return Found;
}

std::vector<Words> Macros::bodiesOf(StringRef Macro, unsigned Depth) const {
  constexpr unsigned MaxDepth = 4;
  std::vector<Words> Bodies;
  for (const Definition &Defined : Definitions.at(Macro)) {
    Words Body = Defined.Body;
    if (Depth < MaxDepth && !Body.empty() && isMacro(Body[0].Spelling) &&
        Body.size() ==
            (isCallee(Body, 0) ? skipGroup(Body, 1, tok::r_paren) : 1))
      llvm::append_range(Bodies, bodiesOf(Body[0].Spelling, Depth + 1));
    else
      Bodies.push_back(Body);
  }
  return Bodies;
}

void Macros::forEachExpansion(
    Words Text, llvm::StringSet<> &Seen,
    llvm::function_ref<void(const Definition &)> Visit) const {
  for (const Word &Each : Text)
    if (auto Found = Definitions.find(Each.Spelling);
        Found != Definitions.end() && Seen.insert(Each.Spelling).second)
      for (const Definition &Defined : Found->second) {
        Visit(Defined);
        forEachExpansion(Defined.Body, Seen, Visit);
      }
}

bool Macros::mayExpandTo(StringRef Macro,
                         llvm::function_ref<bool(const Word &)> Matches) const {
  bool Found = false;
  llvm::StringSet<> Seen;
  forEachExpansion(
      Word{tok::raw_identifier, Macro}, Seen, [&](const Definition &Defined) {
        Found |= llvm::any_of(Defined.Body, [&](const Word &Token) {
          return !llvm::is_contained(Defined.Parameters, Token.Spelling) &&
                 Matches(Token);
        });
      });
  return Found;
}

static bool modifies(const Word &Token) {
  return llvm::is_contained({tok::equal, tok::plusequal, tok::minusequal,
                             tok::starequal, tok::slashequal, tok::percentequal,
                             tok::ampequal, tok::pipeequal, tok::caretequal,
                             tok::lesslessequal, tok::greatergreaterequal,
                             tok::plusplus, tok::minusminus},
                            Token.Kind);
}

/// Whether no operand, unless it is a cast, stands before the operator.
static bool mayBeUnary(Words Text, size_t Index) {
  if (Index < 2)
    return Index == 0 || Text[0].Kind == tok::l_paren;
  if (Text[Index - 1].Kind == tok::r_paren)
    return llvm::is_contained({"*", "int", "unsigned", "long", "short", "char",
                               "size_t", "float", "double"},
                              Text[Index - 2].Spelling);
  return !llvm::is_contained(
      {tok::raw_identifier, tok::r_square, tok::numeric_constant},
      Text[Index - 1].Kind);
}

static bool startsOperand(Words Text, size_t Index) {
  return mayBeUnary(Text, Index) || Text[Index - 1].Kind == tok::r_paren;
}

Mentions Macros::readTokens(Words Text) const {
  Mentions Found;
  Conduct Whole;
  // For each open parenthesis, whether its arguments are harmless.
  std::vector<bool> Harmless = {false};
  for (auto [Index, Token] : llvm::enumerate(Text)) {
    if (Token.Kind == tok::l_paren)
      Harmless.push_back(
          isCallee(Text, Index - 1)
              ? keepsNothing(Text[Index - 1].Spelling) &&
                    !isMacro(Text[Index - 1].Spelling) &&
                    llvm::none_of(
                        Text.slice(Index, skipGroup(Text, Index, tok::r_paren) -
                                              Index),
                        modifies)
              : Harmless.back());
    else if (Token.Kind == tok::r_paren && Harmless.size() > 1)
      Harmless.pop_back();
    bool Called = isCallee(Text, Index) && !isMacro(Token.Spelling);
    Whole.Acts |=
        modifies(Token) || (Called && !isArithmetic(Token.Spelling)) ||
        llvm::is_contained({tok::semi, tok::l_brace, tok::lesslessless},
                           Token.Kind);
    Whole.TakesAddresses |= Token.Kind == tok::amp;
    Whole.Captures |=
        Token.Kind == tok::l_square && isKind(Text, Index + 1, tok::amp);
    Whole.Loops |= llvm::is_contained({"while", "for", "goto"}, Token.Spelling);
    Whole.MakesPointers |=
        Token.Kind == tok::star && (isKind(Text, Index + 1, tok::r_paren) ||
                                    isKind(Text, Index + 1, tok::greater));
    Whole.Casts |= Token.Spelling.ends_with("_cast");
    Whole.Dereferences |= Token.Kind == tok::l_square ||
                          Token.Kind == tok::arrow ||
                          (Token.Kind == tok::star && mayBeUnary(Text, Index));
    if (Token.Kind != tok::raw_identifier)
      continue;
    Found.push_back(
        {{},
         Name(Token.Spelling),
         Token.Where,
         Token.Where.Offset,
         Called,
         Harmless.back() && !Called && !isKind(Text, Index - 1, tok::amp)});
    Found.back().Followed =
        isKind(Text, Index + 1, tok::l_square) ||
        isKind(Text, Index + 1, tok::arrow) ||
        (isKind(Text, Index - 1, tok::star) && startsOperand(Text, Index - 1));
    classifyUse(Text, Index, Found.back());
  }
  for (Mention &Each : Found)
    Each |= Whole;
  return Found;
}

void Macros::addPasted(Words Use, Mentions &Found) const {
  for (StringRef Pasted : pastedBy(Use))
    Found.push_back(
        {{.Acts = true}, Name(Pasted), Use[0].Where, Use[0].Where.Offset});
}

/// In a macro's expansion, other tokens may come to stand beside it.
static void forgetSurroundings(Mention &Found) {
  Found.OnlyRead = Found.StandsAlone = false;
  Found.Receiver = {};
  Found.Launched.clear();
}

Mentions Macros::mentionsOfSkipped(Words Text) const {
  Mentions Found = readTokens(Text);
  Conduct Whole;
  for (auto [Index, Use] : llvm::enumerate(Text)) {
    if (isDefined(Use.Spelling))
      addPasted(useAt(Text, Index), Found);
    llvm::StringSet<> Seen;
    forEachExpansion(Use, Seen, [&](const Definition &Defined) {
      for (Mention Inner : readTokens(Defined.Body)) {
        Whole |= Inner;
        Inner.ActsAt = Use.Where.Offset;
        forgetSurroundings(Inner);
        if (!llvm::is_contained(Defined.Parameters, Inner.Identifier.text()))
          Found.push_back(Inner);
      }
    });
  }
  for (Mention &Each : Found)
    Each |= Whole;
  return Found;
}

const Macros::Alternative &Macros::alternativeOf(StringRef Macro) const {
  // A macro does not expand within itself, and finds this entry empty.
  auto [Entry, New] = Alternatives.try_emplace(Macro);
  Alternative &Stored = Entry->second;
  if (!New)
    return Stored;
  Alternative Made;
  std::set<std::pair<Location, bool>> Known;
  for (const Definition &Defined : Definitions.at(Macro)) {
    for (const Mention &Inner : Defined.Active
                                    ? mentionsOfCompiled(Defined.Body)
                                    : mentionsOfSkipped(Defined.Body))
      if (!llvm::is_contained(Defined.Parameters, Inner.Identifier.text())) {
        if (Known.emplace(Inner.Where, Inner.Harmless).second)
          Made.Named.push_back(Inner);
      } else if (Made.Parameter) {
        *Made.Parameter |= Inner;
        Made.Parameter->Harmless &= Inner.Harmless;
        Made.Parameter->Called |= Inner.Called;
      } else {
        Made.Parameter = Inner;
      }
    if (!Defined.Active)
      continue;
    std::set<StringRef> Used;
    for (auto [Index, Token] : llvm::enumerate(Defined.Body)) {
      if (!isKind(Defined.Body, Index - 1, tok::hash))
        Used.insert(Token.Spelling);
      Made.DropsArgument |= Definitions.contains(Token.Spelling) &&
                            alternativeOf(Token.Spelling).DropsArgument;
    }
    Made.DropsArgument |= llvm::any_of(Defined.Parameters, [&](StringRef Each) {
      return !Used.contains(Each);
    });
  }
  return Stored = std::move(Made);
}

Mentions Macros::mentionsOfCompiled(Words Text) const {
  Mentions Found;
  for (auto [Index, Use] : llvm::enumerate(Text)) {
    if (Use.Kind != tok::raw_identifier || !Definitions.contains(Use.Spelling))
      continue;
    size_t First = Found.size();
    const Alternative &Other = alternativeOf(Use.Spelling);
    llvm::append_range(Found, Other.Named);
    if (llvm::any_of(useAt(Text, Index), [&](const Word &Token) {
          return mayDiffer(Token.Spelling);
        }))
      addPasted(useAt(Text, Index), Found);
    for (Words Argument : argumentsAt(Text, Index + 1)) {
      // Of a call that this build makes too, only the result is handed on.
      bool Compiled = !Other.DropsArgument;
      if (!Other.Parameter ||
          (Compiled &&
           (Other.Parameter->Harmless ||
            (isCallee(Argument, 0) &&
             skipGroup(Argument, 1, tok::r_paren) == Argument.size()))))
        continue;
      for (Mention Named : mentionsOfSkipped(Argument)) {
        if (Compiled && Named.Called)
          continue;
        Named.Harmless =
            (Named.Harmless || (Other.Parameter->Harmless && !Named.Acts)) &&
            !Named.Called;
        Named.Called |= Other.Parameter->Called && Argument.size() == 1;
        Named |= *Other.Parameter;
        if (Other.Parameter->Where)
          Named.Where = Other.Parameter->Where;
        Found.push_back(Named);
      }
    }
    for (Mention &Added : llvm::drop_begin(Found, First)) {
      Added.ActsAt = Use.Where.Offset;
      forgetSurroundings(Added);
      if (!Added.Where)
        Added.Where = Use.Where;
    }
  }
  return Found;
}

} // namespace cuahead
