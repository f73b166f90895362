#include "Rules/Warnings/Term.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/Support/MathExtras.h"

namespace cuahead::warnings {

using enum Term::Kind;

static std::optional<uint64_t> unwrapped(const Term &Operation, uint64_t Left,
                                         uint64_t Right) {
  const auto SignedLeft = static_cast<int64_t>(Left),
             SignedRight = static_cast<int64_t>(Right);
  const bool Below = Operation.Signed ? SignedLeft < SignedRight : Left < Right;
  switch (Operation.Is) {
  case Convert:
    return Left;
  case Add:
    return Left + Right;
  case Subtract:
    return Left - Right;
  case Multiply:
    return Left * Right;
  case Divide:
  case Remainder:
    if (Right == 0 || (SignedLeft == INT64_MIN && SignedRight == -1))
      return std::nullopt;
    if (Operation.Is == Divide)
      return Operation.Signed ? SignedLeft / SignedRight : Left / Right;
    return Operation.Signed ? SignedLeft % SignedRight : Left % Right;
  case And:
    return Left & Right;
  case Or:
    return Left | Right;
  case Xor:
    return Left ^ Right;
  case ShiftLeft:
  case ShiftRight:
    if (Right >= Operation.Bits)
      return std::nullopt;
    if (Operation.Is == ShiftLeft)
      return Left << Right;
    return Operation.Signed ? SignedLeft >> Right : Left >> Right;
  case Least:
    return Below ? Left : Right;
  case Greatest:
    return Below ? Right : Left;
  case Equal:
    return Left == Right;
  case Less:
    return Below;
  default:
    return std::nullopt;
  }
}

std::optional<int64_t> fold(const Term &Operation, int64_t Left,
                            int64_t Right) {
  std::optional<uint64_t> Result = unwrapped(Operation, Left, Right);
  if (!Result)
    return std::nullopt;
  return Operation.Signed
             ? llvm::SignExtend64(*Result, Operation.Bits)
             : *Result & llvm::maskTrailingOnes<uint64_t>(Operation.Bits);
}

size_t Terms::Hash::operator()(const Term &Each) const {
  return llvm::hash_combine(Each.Is, Each.A, Each.B, Each.C, Each.Number);
}

Terms::Terms() {
  constant(0);
  constant(1);
}

std::optional<int64_t> Terms::constantOf(TermId Id) const {
  return All[Id].Is == Constant ? std::optional(All[Id].Number) : std::nullopt;
}

std::optional<TermId> Terms::simplify(Term &Wanted) {
  if (Wanted.Is == Constant)
    return std::nullopt;
  std::optional<int64_t> Left = constantOf(Wanted.A),
                         Right = constantOf(Wanted.B);
  if (Wanted.Is == Select) {
    if (const Term &Else = All[Wanted.C];
        Else.Is == Select && Else.A == Wanted.A)
      Wanted.C = Else.C;
    if (Wanted.C == Wanted.A)
      Wanted.C = Zero;
    if (Left || Wanted.B == Wanted.C)
      return Left == 0 ? Wanted.C : Wanted.B;
    return Wanted.B == One && Wanted.C == Zero ? std::optional(Wanted.A)
                                               : std::nullopt;
  }
  if (Left && Right)
    if (std::optional<int64_t> Folded = fold(Wanted, *Left, *Right))
      return constant(*Folded);
  if ((Wanted.Is == Add || Wanted.Is == Subtract) && Right == 0)
    return Wanted.A;
  if (const Term &Inner = All[Wanted.A];
      Wanted.Is == Xor && Inner.Is == Xor && Inner.B == Wanted.B)
    return Inner.A;
  return std::nullopt;
}

TermId Terms::make(Term Wanted) {
  if (std::optional<TermId> Simpler = simplify(Wanted))
    return *Simpler;
  Wanted.Indexed = Wanted.Is == ThreadIndex || Wanted.Is == BlockIndex ||
                   (Wanted.Is != Constant &&
                    (All[Wanted.A].Indexed || All[Wanted.B].Indexed ||
                     All[Wanted.C].Indexed));
  auto [Entry, New] = Positions.try_emplace(Wanted, All.size());
  if (New)
    All.push_back(Wanted);
  return Entry->second;
}

} // namespace cuahead::warnings
