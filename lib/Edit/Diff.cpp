#include "Edit/Diff.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <dtl/dtl.hpp>

using namespace llvm;

namespace cuahead {
namespace {

constexpr size_t ContextLines = 3;

struct Line {
  char Sign;
  /// With its line ending, if it has one.
  std::string_view Text;
};

std::vector<std::string_view> splitLines(StringRef Text) {
  std::vector<std::string_view> Lines;
  for (; !Text.empty(); Text = Text.drop_front(Lines.back().size()))
    Lines.push_back(
        Text.take_front(std::min(Text.find('\n'), Text.size()) + 1));
  return Lines;
}

/// Within each change, what is removed comes before what is added.
std::vector<Line> compare(StringRef Before, StringRef After) {
  dtl::Diff<std::string_view> Comparison(splitLines(Before), splitLines(After));
  Comparison.compose();
  std::vector<Line> Lines, Added;
  for (const auto &[Text, Edit] : Comparison.getSes().getSequence()) {
    if (Edit.type == dtl::SES_COMMON)
      append_range(Lines, std::exchange(Added, {}));
    if (Edit.type == dtl::SES_ADD)
      Added.push_back({'+', Text});
    else
      Lines.push_back({Edit.type == dtl::SES_DELETE ? '-' : ' ', Text});
  }
  append_range(Lines, Added);
  return Lines;
}

/// As git writes a path.
void printPath(raw_ostream &Out, const std::string &Path) {
  auto Special = [](unsigned char Byte) {
    return Byte < ' ' || Byte == '"' || Byte == '\\';
  };
  if (none_of(Path, Special)) {
    Out << Path << (StringRef(Path).contains(' ') ? "\t\n" : "\n");
    return;
  }
  Out << '"';
  for (unsigned char Byte : Path)
    if (Special(Byte))
      Out << format("\\%03o", Byte);
    else
      Out << Byte;
  Out << "\"\n";
}

size_t countExcept(ArrayRef<Line> Lines, char Sign) {
  return count_if(Lines, [&](const Line &Each) { return Each.Sign != Sign; });
}

} // namespace

void printDiff(raw_ostream &Out, StringRef Path,
               std::optional<StringRef> Before, StringRef After) {
  printPath(Out << "--- ", Before ? "a/" + Path.str() : "/dev/null");
  printPath(Out << "+++ ", "b/" + Path.str());

  std::vector<Line> Lines = compare(Before.value_or(""), After);
  std::vector<std::pair<size_t, size_t>> Hunks;
  for (auto [Index, Each] : enumerate(Lines)) {
    if (Each.Sign == ' ')
      continue;
    size_t Begin = Index - std::min(Index, ContextLines);
    if (Hunks.empty() || Begin > Hunks.back().second)
      Hunks.emplace_back(Begin, 0);
    Hunks.back().second = std::min(Index + ContextLines + 1, Lines.size());
  }

  size_t Old = 0, New = 0, Printed = 0;
  for (auto [Begin, End] : Hunks) {
    ArrayRef<Line> Hunk = ArrayRef(Lines).slice(Begin, End - Begin);
    Old += Begin - Printed;
    New += Begin - Printed;
    size_t OldCount = countExcept(Hunk, '+'), NewCount = countExcept(Hunk, '-');
    Out << formatv("@@ -{0},{1} +{2},{3} @@\n", Old + (OldCount > 0), OldCount,
                   New + (NewCount > 0), NewCount);
    for (const Line &Each : Hunk) {
      Out << Each.Sign << Each.Text;
      if (!Each.Text.ends_with('\n'))
        Out << "\n\\ No newline at end of file\n";
    }
    Old += OldCount;
    New += NewCount;
    Printed = End;
  }
}

} // namespace cuahead
