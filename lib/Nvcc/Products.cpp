#include "Nvcc/Products.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace llvm;

namespace cuahead {

Products::Value Products::valueOf(StringRef Operand) const {
  constexpr unsigned Bits = 64;
  Operand = Operand.split('+').first;
  if (unsigned Position = 0;
      to_integer(Operand.rsplit("_param_").second, Position))
    return {Position < Skipped ? 0
                               : uint64_t{1} << (Position - Skipped) % Bits};
  // Past the digit that holds its sign.
  if (Operand.starts_with("0f") || Operand.starts_with("0d"))
    return {uint64_t{1} << xxh3_64bits(Operand.substr(3)) % Bits};
  return Registers.lookup(Operand);
}

uint64_t Products::hashOf(ArrayRef<StringRef> Operands) const {
  uint64_t Hash = 0;
  for (StringRef Each : Operands) {
    Value Given = valueOf(Each);
    Hash += stable_hash_combine(Given.Sources, Given.Depth);
  }
  return Hash;
}

void Products::read(StringRef Opcode, StringRef Text) {
  StringRef Operation = Opcode.split('.').first;
  Block += Operation == "bra";
  auto [First, Rest] =
      Text.ltrim().starts_with("{") ? Text.split('}') : Text.split(',');
  SmallVector<StringRef, 4> Results, Operands;
  SplitString(First, Results, " \t,{}");
  SplitString(Rest, Operands, " \t,{}[]");
  const bool Floating = Opcode.contains(".f") || Opcode.contains(".bf"),
             // One that names its rounding is never fused.
      Free = Floating && !Opcode.contains(".r"), Fused = Operation == "fma",
             Adds =
                 Fused || (Free && (Operation == "add" || Operation == "sub")),
             Copies = Operation == "neg" || Operation == "mov";
  Value Result;
  for (auto [Index, Each] : enumerate(Operands)) {
    Value Given = valueOf(Each);
    Result.Sources |= Given.Sources;
    Result.Depth = std::max(Result.Depth, Given.Depth);
    if (Copies)
      Result.Product = Given.Product;
    if (!Given.Product || Copies)
      continue;
    ++Made[*Given.Product].Uses;
    if (Adds && (!Fused || Index == 2))
      Sums.push_back({*Given.Product, hashOf(Operands) - hashOf(Each), Block});
  }
  Result.Depth += Floating && (Adds || Operation == "mul");
  if (Free && Operation == "mul") {
    Result.Product = Made.size();
    Made.push_back({hashOf(Operands), Block});
  }
  // A test picks a value, and is no part of it.
  if (Operation != "setp" && Operation != "st")
    for (StringRef Each : Results)
      Registers[Each] = Result;
}

uint64_t Products::digest() const {
  std::set<stable_hash> Kinds;
  for (const Sum &Each : Sums) {
    const Product &Added = Made[Each.Product];
    Kinds.insert(stable_hash_combine(
        Added.Factors, Each.Rest, Added.Uses > 1 || Added.Block != Each.Block));
  }
  return stable_hash_combine(to_vector(Kinds));
}

} // namespace cuahead
