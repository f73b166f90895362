#include "Nvcc/LineTable.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuahead {

/// Reads up to the closing quote. nvcc writes a byte that is not printable in
/// octal.
static std::string unquote(StringRef Text) {
  std::string Plain;
  while (!Text.empty() && !Text.starts_with('"')) {
    if (unsigned Byte = 0;
        Text.consume_front("\\") && to_integer(Text.take_front(3), Byte, 8)) {
      Plain += static_cast<char>(Byte);
      Text = Text.substr(3);
    } else {
      Plain += Text.take_front();
      Text = Text.substr(1);
    }
  }
  return Plain;
}

LineTable::LineTable(StringRef Ptx, function_ref<Name(StringRef)> FileOf) {
  for (StringRef Line : split(Ptx, '\n')) {
    auto [Head, Quoted] = Line.ltrim().split('"');
    if (unsigned Number = 0;
        Head.consume_front(".file") && to_integer(Head.trim(), Number))
      Files[Number] = FileOf(unquote(Quoted));
  }
}

void LineTable::moveTo(StringRef Operands) {
  auto Read = [](StringRef Text) {
    Position Numbers{};
    for (unsigned &Each : Numbers) {
      Text = Text.ltrim();
      Text.consumeInteger(10, Each);
    }
    return Numbers;
  };
  auto [Own, Caller] = Operands.split("inlined_at");
  Current = Caller.empty() ? std::vector<Position>() : Chains[Read(Caller)];
  Current.push_back(Read(Own));
  Chains[Current.back()] = Current;
}

bool LineTable::addCurrent(SourceLines &Lines) const {
  for (const Position &Each : Current)
    if (auto File = Files.find(Each[0]); File != Files.end())
      Lines.emplace(File->second, Each[1]);
  return !Current.empty() && Current.back()[1] != 0;
}

} // namespace cuahead
