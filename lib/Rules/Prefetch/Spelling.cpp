#include "Rules/Prefetch/Spelling.h"
#include "Analysis/Constants.h"
#include "Analysis/Precedence.h"

using namespace clang;

namespace cuahead {

static std::string aheadName(const LoopContext &Context,
                             const VarDecl *Walker) {
  return Context.Rule.unusedName(Walker->getName().rtrim('_').str() + "_ahead");
}

/// `i + ahead * step`
static std::string advanced(const LoopContext &Context, const Advance &Walk,
                            const LoopDraft &Drafted) {
  std::string Sum = Walk.Variable->getNameAsString() +
                    (Walk.Down ? " - " : " + ") + Drafted.AheadName;
  if (!Walk.Amount)
    return Sum;
  const SourceText &Source = Context.Rule.Source;
  std::string Amount =
      Source.text(Source.extent(Walk.Amount->getSourceRange())).str();
  bool Tight = !needsParentheses(Walk.Amount, UnaryPrecedence, Source);
  return Sum + " * " + (Tight ? Amount : "(" + Amount + ")");
}

std::string declareAhead(const LoopContext &Context, const Advance &Walk,
                         const LoopDraft &Drafted) {
  const SourceText &Source = Context.Rule.Source;
  std::string Sum = advanced(Context, Walk, Drafted);
  // A narrow one wraps around, and the sum would not.
  if (Source.Context.isPromotableIntegerType(Walk.Variable->getType()) ||
      (Walk.Variable->getType()->isIntegerType() &&
       hasTypeOfBuild(Context.Code.references(Walk.Variable).front(), Source)))
    Sum = "static_cast<decltype(" + Walk.Variable->getNameAsString() + ")>(" +
          Sum + ")";
  return "const auto " + aheadName(Context, Walk.Variable) + " = " + Sum + ";";
}

static std::string counterAhead(const LoopContext &Context,
                                const LoopDraft &Drafted) {
  const Advance &Counter = Context.Counted.Counter;
  std::string Sum = advanced(Context, Counter, Drafted);
  const ASTContext &Types = Context.Rule.Source.Context;
  QualType Type = Counter.Variable->getType();
  if (Type->isPointerType() ||
      (!Types.isPromotableIntegerType(Type) &&
       (!Counter.Amount || Types.getIntegerTypeOrder(
                               Type, Counter.Amount->getType()->isEnumeralType()
                                         ? Types.LongLongTy
                                         : Counter.Amount->getType()) >= 0)))
    return "(" + Sum + ")";
  return "static_cast<" + Drafted.CounterType + ">(" + Sum + ")";
}

static std::optional<std::string> substitute(const LoopContext &Context,
                                             const Expr *Value,
                                             const Span &Written,
                                             const LoopDraft &Drafted) {
  constexpr size_t Longest = 400;
  const SourceText &Source = Context.Rule.Source;
  std::map<Span, std::string> Replaced;
  for (const VarDecl *Variable : namedVariables(Value)) {
    std::string Spelling;
    if (Variable == Context.Counted.Counter.Variable) {
      Spelling = counterAhead(Context, Drafted);
    } else if (!Context.Values.stepsOf(Variable).empty()) {
      if (!Context.Code.fixedValue(Variable))
        return std::nullopt;
      const Expr *Init = Variable->getInit();
      std::optional<Span> Range = Source.span(Init);
      std::optional<std::string> Inner =
          Range && !isa<InitListExpr>(Init)
              ? substitute(Context, Init, *Range, Drafted)
              : std::nullopt;
      if (!Inner || Inner->size() > Longest)
        return std::nullopt;
      bool Converts =
          !Source.Context.hasSameUnqualifiedType(
              Init->IgnoreImpCasts()->getType(), Variable->getType()) ||
          (!Variable->getType()->getContainedAutoType() &&
           !holdsEverywhere(
               certaintyOfType(Context.Code.references(Variable).front(),
                               Source) |
                   certaintyOfType(Init, Source),
               Context.Code.InstancesKnown));
      std::string Type = spellType(Source, *Variable);
      bool Casts = Converts && Variable->getType()->isArithmeticType();
      if (Casts && Type == "auto")
        return std::nullopt;
      Spelling = (Casts ? "static_cast<" + Type + ">(" : "(") + *Inner + ")";
    } else if (std::optional<Advance> Walk = Context.Values.walkOf(Variable)) {
      if (Walk->Pitched)
        return std::nullopt;
      Spelling = aheadName(Context, Variable);
    } else {
      continue;
    }
    for (const Expr *Named : Context.Code.references(Variable)) {
      if (!Context.Code.encloses(Value, Named))
        continue;
      const Stmt *User = Context.Code.parent(Named);
      SourceRange Tokens =
          assignedBy(User) ? User->getSourceRange() : Named->getSourceRange();
      Span Token =
          Source.extent({Source.Sources.getSpellingLoc(Tokens.getBegin()),
                         Source.Sources.getSpellingLoc(Tokens.getEnd())});
      if (!Written.contains(Token))
        return std::nullopt;
      StringRef Around =
          Source.contents(Token.File).slice(Token.Begin - 1, Token.End + 1);
      bool Bracketed = (Token == Written ||
                        (Around.starts_with("[") && Around.ends_with("]"))) &&
                       Spelling.starts_with("(");
      Replaced[Token] =
          Bracketed ? Spelling.substr(1, Spelling.size() - 2) : Spelling;
    }
  }
  std::string Result;
  unsigned Next = Written.Begin;
  for (const auto &[Token, Spelling] : Replaced) {
    Result += Source.text({Written.File, Next, Token.Begin}).str() + Spelling;
    Next = Token.End;
  }
  Result += Source.text({Written.File, Next, Written.End});
  llvm::erase(Result, '\r');
  return Result;
}

std::optional<std::string> spellAhead(const LoopContext &Context,
                                      const Expr *Load, const Span &Written,
                                      const LoopDraft &Drafted) {
  std::optional<std::string> Object =
      substitute(Context, Load, Written, Drafted);
  if (!Object)
    return std::nullopt;
  return Object->starts_with("*") ? Object->substr(1) : "&" + *Object;
}

} // namespace cuahead
