#include "Edit/Lines.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead {

static constexpr StringLiteral ByteOrderMark = "\xEF\xBB\xBF";

/// A `#line` in a branch that is skipped has no effect on what follows.
static bool endsBranch(StringRef Line) {
  Line = Line.ltrim();
  return Line.consume_front("#") &&
         (Line.ltrim().starts_with("el") || Line.ltrim().starts_with("endif"));
}

std::string applyKeepingLines(StringRef Source, ArrayRef<Splice> Splices) {
  Splice Whole = joinSplices(Source, Splices, 0, Source.size());
  std::vector<unsigned> Newlines;
  for (auto [Offset, Byte] : enumerate(Source))
    if (Byte == '\n')
      Newlines.push_back(Offset);

  StringRef Rest = Whole.Text;
  Rest.consume_front(ByteOrderMark);
  std::string Result;
  size_t Presumed = 1;
  bool Moved = false, Unsure = false, Continued = false;
  while (!Rest.empty()) {
    StringRef Line =
        Rest.take_front(std::min(Rest.find('\n'), Rest.size()) + 1);
    // Going by its last copied byte leaves copied lines in one run, so no
    // directive lands inside a comment or a raw string among them.
    auto Origins = ArrayRef(Whole.Origins)
                       .slice(Whole.Text.size() - Rest.size(), Line.size());
    auto Copied =
        find_if(reverse(Origins), [](auto Each) { return Each.Copied; });
    unsigned Offset =
        (Copied == Origins.rend() ? Origins.front() : *Copied).Offset;
    size_t Actual = lower_bound(Newlines, Offset) - Newlines.begin() + 1;
    if ((Actual != Presumed || Unsure) && !Continued) {
      Result += "#line " + utostr(Actual) + "\n";
      Presumed = Actual;
      Moved = true;
      Unsure = false;
    }
    Result += Line;
    ++Presumed;
    Unsure |= Moved && endsBranch(Line);
    Continued = Line.rtrim().ends_with("\\");
    Rest = Rest.drop_front(Line.size());
  }
  return Result;
}

std::string presentedAs(StringRef Path, StringRef Text) {
  Text.consume_front(ByteOrderMark);
  std::string Result = "#line 1 \"";
  raw_string_ostream(Result).write_escaped(Path) << "\"\n" << Text;
  return Result;
}

} // namespace cuahead
