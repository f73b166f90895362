#include "Rules/Loops/LoopText.h"
#include "Rules/Merge.h"

using namespace llvm;

namespace cuahead {

std::string LoopText::steps(unsigned Depth) const {
  std::string Space;
  while (Depth--)
    Space += IndentStep;
  return Space;
}

std::string LoopText::line(unsigned Depth) const {
  return "\n" + Indent + steps(Depth);
}

std::string LoopText::unrolled(unsigned Depth) const {
  return (OnHostToo ? line(Depth) + "CUAHEAD_UNROLL"
                    : (PragmaIndent.empty() ? "\n" : line(Depth)) +
                          "#pragma unroll") +
         line(Depth);
}

std::string LoopText::brace(unsigned Depth) const {
  return (BeforeBrace == " " ? BeforeBrace : line(Depth)) + "{";
}

Edits LoopText::replace(const Text &Written, bool UsesHelpers) const {
  Edits Changes = {{{Body.File, Header.Begin, Body.End},
                    Written,
                    UsesHelpers,
                    /*LaidOut=*/true}};
  if (Pragma)
    Changes.push_back({*Pragma, ""});
  return Changes;
}

bool slides(const Polynomial &Position, int64_t PerElement) {
  constexpr int64_t Window = 8;
  return llvm::any_of(Position.Terms, [&](const auto &Term) {
    return Term.first.size() == 1 &&
           Term.first.front().Is == Factor::Kind::ThreadIndex &&
           Term.first.front().AcrossWarp &&
           std::abs(Term.second) < Window * PerElement;
  });
}

void mergeFigures(LoopText &Kept, LoopText &Other) {
  mergeClaims(Kept.BoundClaims, Other.BoundClaims);
  Other.BoundClaims = Kept.BoundClaims;
  keepFirst(Kept.Unbatchable, Other.Unbatchable);
  Other.Unbatchable = Kept.Unbatchable;
  Other.Work = Kept.Work = std::max(Kept.Work, Other.Work);
  Other.Architecture = Kept.Architecture =
      std::min(Kept.Architecture, Other.Architecture);
  Other.Subordinate = Kept.Subordinate |= Other.Subordinate;
  Other.Extent = Kept.Extent;
  Other.Step = Kept.Step;
  Other.Leftover = Kept.Leftover = std::max(Kept.Leftover, Other.Leftover);
}

bool covers(const Cuts &Made, const Span &Part) {
  return any_of(Made,
                [&](const auto &Cut) { return Cut.first.contains(Part); });
}

bool liesInside(const Cuts &Made, const Span &Part) {
  return any_of(Made, [&](const auto &Cut) {
    return Cut.first != Part && Cut.first.contains(Part);
  });
}

Text copyWith(const Cuts &Made, Span Rest) {
  Text Copied;
  for (const auto &[Part, Replacement] : Made)
    if (Rest.contains(Part) && !liesInside(Made, Part)) {
      Copied += Text(Span{Rest.File, Rest.Begin, Part.Begin}) + Replacement;
      Rest.Begin = Part.End;
    }
  return Copied + Rest;
}

Text join(ArrayRef<Text> Parts, const std::string &Separator) {
  Text Joined;
  for (const Text &Part : Parts)
    Joined += Text(Joined.empty() ? "" : Separator) + Part;
  return Joined;
}

size_t widthOf(const Text &Spelled) {
  size_t Width = 0;
  for (const Piece &Part : Spelled.Pieces)
    Width += Part.Literal.size() + Part.End - Part.Begin;
  return Width;
}

} // namespace cuahead
