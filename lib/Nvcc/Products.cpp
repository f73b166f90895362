#include "Nvcc/Products.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuahead {

void Products::read(StringRef Opcode, StringRef Operands) {
  SmallVector<StringRef, 4> Registers;
  SplitString(Operands, Registers, " \t,{}[]");
  StringRef Operation = Opcode.split('.').first;
  Block += Operation == "bra";
  if (Registers.empty())
    return;
  const bool Floating = Opcode.contains(".f") || Opcode.contains(".bf"),
             // One that names its rounding is never fused.
      Free = Floating && !Opcode.contains(".r"), Fused = Operation == "fma",
             Adds =
                 Fused || (Free && (Operation == "add" || Operation == "sub"));
  Sums += Adds;
  for (StringRef Each : drop_begin(Registers)) {
    auto Found = Held.find(Each);
    if (Found == Held.end())
      continue;
    size_t Position = Found->second;
    if (Operation == "neg" || Operation == "mov") {
      Held[Registers.front()] = Position;
      continue;
    }
    ++All[Position].Uses;
    if (Adds && (!Fused || Each.data() == Registers.back().data()))
      Added.emplace_back(Position, Block);
  }
  if (Free && Operation == "mul") {
    Held[Registers.front()] = All.size();
    All.push_back({Block});
  }
}

void Products::count(Resources &Uses) const {
  Uses.Sums = Sums;
  Uses.SumsOfSharedProducts = count_if(Added, [&](const auto &Sum) {
    return All[Sum.first].Uses > 1 || All[Sum.first].Block != Sum.second;
  });
}

} // namespace cuahead
