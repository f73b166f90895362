#include "Analysis/Sides.h"
#include "llvm/ADT/STLExtras.h"

using namespace clang;

namespace cuahead {

/// Nothing where it depends on the build.
using Outcome = std::optional<bool>;

static constexpr llvm::StringLiteral Architecture = "__CUDA_ARCH__";

static Outcome negated(Outcome Known) {
  return Known ? Outcome(!*Known) : std::nullopt;
}

/// Where the token first stands outside parentheses, or the end.
static size_t findOutermost(Words Test, tok::TokenKind Kind) {
  size_t Index = 0;
  while (Index < Test.size() && Test[Index].Kind != Kind)
    Index = Test[Index].Kind == tok::l_paren
                ? skipGroup(Test, Index, tok::r_paren)
                : Index + 1;
  return Index;
}

/// Of the architecture, which is 0 on the host, with 0 or with another's
/// number.
static Outcome compared(const Word &Operator, const Word &Number, Side Reader) {
  bool WithZero = Number.Spelling == "0", OnHost = Reader != Side::Device;
  if (!OnHost && !WithZero)
    return std::nullopt;
  std::initializer_list<tok::TokenKind>
      Below = {tok::less, tok::lessequal, tok::exclaimequal},
      Equal = {tok::lessequal, tok::equalequal, tok::greaterequal},
      Above = {tok::greater, tok::greaterequal, tok::exclaimequal};
  if (!llvm::is_contained(Below, Operator.Kind) &&
      !llvm::is_contained(Equal, Operator.Kind) &&
      !llvm::is_contained(Above, Operator.Kind))
    return std::nullopt;
  return llvm::is_contained(!OnHost    ? Above
                            : WithZero ? Equal
                                       : Below,
                            Operator.Kind);
}

static Outcome outcomeOf(Words Test, Side Reader) {
  if (Test.empty() || findOutermost(Test, tok::question) < Test.size())
    return std::nullopt;
  for (bool Decisive : {true, false})
    if (size_t Index =
            findOutermost(Test, Decisive ? tok::pipepipe : tok::ampamp);
        Index < Test.size()) {
      Outcome Left = outcomeOf(Test.take_front(Index), Reader),
              Right = outcomeOf(Test.drop_front(Index + 1), Reader);
      if (Left == Decisive || Right == Decisive)
        return Decisive;
      return Left ? Right : std::nullopt;
    }
  auto IsGroup = [](Words Part) {
    return isKind(Part, 0, tok::l_paren) && Part.back().Kind == tok::r_paren &&
           skipGroup(Part, 0, tok::r_paren) == Part.size();
  };
  if (IsGroup(Test))
    return outcomeOf(Test.drop_front().drop_back(), Reader);
  if (Test.size() == 1 && Test[0].Spelling == "__CUDACC__" &&
      Reader == Side::HostCompiler)
    return false;
  if (Test.size() == 1)
    return Test[0].Spelling == Architecture ? Outcome(Reader == Side::Device)
                                            : std::nullopt;
  Words Rest = Test.drop_front();
  if (Test[0].Spelling == "defined")
    return Rest.size() == 1 || IsGroup(Rest) ? outcomeOf(Rest, Reader)
                                             : std::nullopt;
  if (Test[0].Kind == tok::exclaim)
    return Rest.size() == 1 || IsGroup(Rest) || Rest[0].Spelling == "defined"
               ? negated(outcomeOf(Rest, Reader))
               : std::nullopt;
  return Test.size() == 3 && Test[0].Spelling == Architecture
             ? compared(Test[1], Test[2], Reader)
             : std::nullopt;
}

std::vector<Span> branchesClosedTo(Side Reader, Words Text) {
  struct Chain {
    /// One of its earlier branches is taken.
    bool Decided = false;
    std::optional<size_t> Closed;
  };
  std::vector<Span> Found;
  std::vector<Chain> Open;
  for (auto [Index, Token] : llvm::enumerate(Text)) {
    StringRef Directive = Token.Directive;
    if (!startsDirective(Text, Index))
      continue;
    if (Directive.starts_with("if"))
      Open.emplace_back();
    else if (Open.empty() ||
             !(Directive.starts_with("el") || Directive == "endif"))
      continue;
    Chain &Own = Open.back();
    if (std::optional<size_t> Last = std::exchange(Own.Closed, std::nullopt))
      Found[*Last].End = Token.Where.Offset;
    if (Directive == "endif") {
      Open.pop_back();
      continue;
    }
    Outcome Taken = outcomeOf(restOfLine(Text, Index), Reader);
    if (Directive.ends_with("ndef"))
      Taken = negated(Taken);
    if (Own.Decided || Taken == false) {
      Own.Closed = Found.size();
      Found.push_back({Token.Where.File, Token.Where.Offset, ~0U});
    }
    Own.Decided |= Taken == true;
  }
  return Found;
}

} // namespace cuahead
