#include "Proof/Value.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

namespace cuahead {

using Number = Value::Number;

/// Offsets and strides stay below this, so that their sums cannot overflow.
static constexpr int64_t Far = int64_t(1) << 40;
/// More offsets than this into one object are kept as a stride.
static constexpr size_t MaxOffsetsPerObject = 4;

static int64_t modulo(int64_t Dividend, int64_t Divisor) {
  return (Dividend % Divisor + Divisor) % Divisor;
}

static int64_t lastOf(const Offsets &At) {
  return At.Base + At.Stride * (At.Count - 1);
}

static Offsets unbounded(int64_t Base, int64_t Stride) {
  return {modulo(Base, Stride), Stride, 0};
}

Offsets Offsets::operator+(const Offsets &Other) const {
  int64_t Step = std::gcd(Stride, Other.Stride), Start = Base + Other.Base;
  if (Count == 0 || Other.Count == 0)
    return unbounded(Start, Step);
  int64_t End = lastOf(*this) + lastOf(Other);
  if (Start < -Far || End > 4 * Far)
    return anywhere();
  return Start == End ? Offsets{Start}
                      : Offsets{Start, Step, (End - Start) / Step + 1};
}

Offsets Offsets::bytes(int64_t Size) const {
  return Size == 1 ? *this : *this + Offsets{0, 1, Size ? Size : Far};
}

bool Offsets::contains(const Offsets &Other) const {
  if (exact())
    return *this == Other;
  return Other.Stride % Stride == 0 && modulo(Other.Base - Base, Stride) == 0 &&
         (Count == 0 || (Other.Count != 0 && Base <= Other.Base &&
                         lastOf(Other) <= lastOf(*this)));
}

bool Offsets::overlaps(int64_t Size, const Offsets &Other,
                       int64_t OtherSize) const {
  if (Count != 0 && Other.Count != 0 &&
      (lastOf(*this) + Size <= Other.Base || lastOf(Other) + OtherSize <= Base))
    return false;
  int64_t Step = std::gcd(Stride, Other.Stride);
  if (Step == 0)
    return true;
  int64_t Gap = modulo(Other.Base - Base, Step);
  return Gap < Size || Step - Gap < OtherSize;
}

bool Offsets::linesUp(const Offsets &Other, int64_t Size) const {
  int64_t Step = std::gcd(Stride, Other.Stride);
  return Step == 0 ? Base == Other.Base
                   : Step >= Size && modulo(Other.Base - Base, Step) == 0;
}

std::optional<int64_t> Value::asConstant() const {
  if (Kind != Number::Constant || !Targets.empty())
    return std::nullopt;
  return Constant;
}

std::optional<int64_t> Value::usualValue() const {
  return Kind == Number::Usual && Targets.empty() ? Constant : asConstant();
}

Value Value::varied() const {
  if (std::optional<int64_t> Known = usualValue())
    return {{}, Number::Usual, *Known};
  return Targets.empty() ? any() : *this;
}

static std::optional<int64_t> parityOf(Number Kind, int64_t Constant) {
  if (Kind == Number::Constant)
    return Constant & 1;
  if (Kind == Number::Even || Kind == Number::Odd)
    return Kind == Number::Odd;
  return std::nullopt;
}

static Value withParity(std::optional<int64_t> Parity) {
  return {{}, !Parity ? Number::Any : *Parity & 1 ? Number::Odd : Number::Even};
}

std::optional<int64_t> Value::parity() const {
  return Targets.empty() ? parityOf(Kind, Constant) : std::nullopt;
}

bool Value::isWild() const {
  return Kind != Number::None && !(Kind == Number::Constant && Constant == 0);
}

bool Value::sharesObjectWith(const Value &Other) const {
  return llvm::any_of(Targets, [&](const Target &Mine) {
    return llvm::is_contained(
        llvm::map_range(Other.Targets, std::mem_fn(&Target::Object)),
        Mine.Object);
  });
}

static bool addTarget(llvm::SmallVectorImpl<Target> &Targets, Target New) {
  auto Same = [&](const Target &Old) { return Old.Object == New.Object; };
  size_t Count = 0;
  int64_t Step = New.At.Stride;
  for (const Target &Old : llvm::make_filter_range(Targets, Same)) {
    if (Old.At.contains(New.At))
      return false;
    ++Count;
    Step = std::gcd(Step, std::gcd(Old.At.Stride, Old.At.Base - New.At.Base));
  }
  if (Count >= MaxOffsetsPerObject)
    New.At = unbounded(New.At.Base, Step);
  llvm::erase_if(Targets, [&](const Target &Old) {
    return Same(Old) && New.At.contains(Old.At);
  });
  Targets.insert(llvm::upper_bound(Targets, New), New);
  return true;
}

bool Value::join(const Value &Other) {
  bool Changed = false;
  for (const Target &New : Other.Targets)
    Changed |= addTarget(Targets, New);
  if (Other.Kind == Number::None ||
      (Kind == Other.Kind && Constant == Other.Constant))
    return Changed;
  if (Kind == Number::None) {
    Kind = Other.Kind;
    Constant = Other.Constant;
    return true;
  }
  auto IsKnown = [](Number Each) {
    return Each == Number::Constant || Each == Number::Usual;
  };
  if (IsKnown(Kind) && IsKnown(Other.Kind) && Constant == Other.Constant)
    return std::exchange(Kind, Number::Usual) != Number::Usual || Changed;
  std::optional<int64_t> Parity = parityOf(Kind, Constant);
  Number Joined = Parity == parityOf(Other.Kind, Other.Constant)
                      ? withParity(Parity).Kind
                      : Number::Any;
  Constant = 0;
  return std::exchange(Kind, Joined) != Joined || Changed;
}

Value Value::blurred() const {
  Value Result = isWild() ? any() : Value();
  for (const Target &Old : Targets)
    addTarget(Result.Targets, {Old.Object, Offsets::anywhere()});
  return Result;
}

Value Value::scrambled() const {
  Value Result = blurred();
  Result.Kind = Number::Any;
  return Result;
}

static Offsets displacement(const Value &Index, int64_t Scale, int64_t Extent) {
  int64_t Stride = std::abs(Scale), Product = 0;
  if (Stride == 0)
    return {};
  if (std::optional<int64_t> Known = Index.asConstant())
    return llvm::MulOverflow(*Known, Scale, Product) || Product < -Far ||
                   Product > Far
               ? Offsets::anywhere()
               : Offsets{Product};
  if (Stride > Far || Extent > Far / Stride)
    return Offsets::anywhere();
  std::optional<int64_t> Parity = Index.parity();
  if (!Parity)
    return {0, Stride, Extent};
  int64_t Count = Extent ? (Extent - *Parity + 1) / 2 : 0;
  return Count == 1 ? Offsets{*Parity * Stride}
                    : Offsets{*Parity * Stride, 2 * Stride, Count};
}

Value Value::indexed(const Value &Index, int64_t Scale, int64_t Extent) const {
  // A distance between two objects leads from one to the other.
  if (!Index.Targets.empty()) {
    Value Mixed = *this;
    Mixed.join(Index);
    return Mixed.scrambled();
  }
  Offsets Distance = displacement(Index, Scale, Extent);
  // An offset from null is no address, unless it is all that there is.
  Value Result = isWild() || (Targets.empty() && Kind != Number::None &&
                              !Index.usualValue())
                     ? any()
                     : Value();
  for (const Target &Old : Targets)
    addTarget(Result.Targets, {Old.Object, Old.At + Distance});
  return Result;
}

/// An unknown integer may be the distance to any object that has escaped.
static Value displaced(const Value &Address, const Value &Distance,
                       int64_t Sign) {
  Value Moved = Address.indexed(Distance, Sign, 0);
  return Distance.usualValue() ? Moved : Moved.scrambled();
}

static Value computeOnAddresses(Operator Kind, const Value &Left,
                                const Value &Right, unsigned Bits) {
  constexpr int64_t LargestAlignment = 4096;
  std::optional<int64_t> Known = Right.usualValue();
  Value Mixed = Left;
  Mixed.join(Right);
  switch (Kind) {
  case Operator::Equal:
  case Operator::NotEqual:
  case Operator::Less:
  case Operator::LessEqual:
    return Value::any();
  case Operator::Convert:
    return Bits == 64 ? Left : Left.scrambled();
  case Operator::Difference:
    return Left.blurred() == Right.blurred() ? Value::any() : Mixed.scrambled();
  case Operator::Add:
    return Left.Targets.empty() ? displaced(Right, Left, 1)
                                : displaced(Left, Right, 1);
  case Operator::Subtract:
    return Right.Targets.empty()
               ? displaced(Left, Right, -1)
               : compute(Operator::Difference, Left, Right, Bits, false);
  case Operator::Remainder:
  case Operator::And:
    if (Known && *Known >= 0 && *Known <= LargestAlignment)
      return Value::any();
    [[fallthrough]];
  default:
    // Rounding an address stays in its object.
    return Known && Kind != Operator::Xor ? Left.blurred() : Mixed.scrambled();
  }
}

static std::optional<int64_t> fold(Operator Kind, const llvm::APSInt &Left,
                                   const llvm::APSInt &Right) {
  auto Bits = [](const llvm::APSInt &Result) {
    return Result.extOrTrunc(64).getSExtValue();
  };
  uint64_t Shift = Right.getLimitedValue();
  switch (Kind) {
  case Operator::Add:
    return Bits(Left + Right);
  case Operator::Subtract:
    return Bits(Left - Right);
  case Operator::Multiply:
    return Bits(Left * Right);
  case Operator::Divide:
  case Operator::Remainder:
    if (Right.isZero())
      return std::nullopt;
    return Bits(Kind == Operator::Divide ? Left / Right : Left % Right);
  case Operator::And:
    return Bits(Left & Right);
  case Operator::Or:
    return Bits(Left | Right);
  case Operator::Xor:
    return Bits(Left ^ Right);
  case Operator::ShiftLeft:
  case Operator::ShiftRight:
    if (Shift >= Left.getBitWidth())
      return std::nullopt;
    return Bits(Kind == Operator::ShiftLeft ? Left << Shift : Left >> Shift);
  case Operator::Equal:
    return Left == Right;
  case Operator::NotEqual:
    return Left != Right;
  case Operator::Less:
    return Left < Right;
  case Operator::LessEqual:
    return Left <= Right;
  case Operator::Convert:
    return Bits(Left);
  case Operator::Difference:
    return std::nullopt;
  }
  return std::nullopt;
}

/// Parity is enough to follow `buffer[step % 2]` and `buffer[1 - current]`.
static Value computeOnParity(Operator Kind, const Value &Left,
                             const Value &Right) {
  std::optional<int64_t> A = Left.parity(), B = Right.parity();
  if (Kind == Operator::Convert)
    return withParity(A);
  if (!A || !B)
    return Value::any();
  switch (Kind) {
  case Operator::Add:
  case Operator::Subtract:
  case Operator::Xor:
    return withParity(*A ^ *B);
  case Operator::And:
    return Right.asConstant() == 1 ? Value::constant(*A) : withParity(*A & *B);
  case Operator::Remainder:
    if (Right.asConstant() == 2 && *A == 0)
      return Value::constant(0);
    return withParity(*B == 0 ? A : std::nullopt);
  case Operator::Equal:
  case Operator::NotEqual:
    return A == B ? Value::any() : Value::constant(Kind == Operator::NotEqual);
  default:
    return Value::any();
  }
}

Value compute(Operator Kind, const Value &Left, const Value &Right,
              unsigned Bits, bool Signed) {
  if (!Left.Targets.empty() || !Right.Targets.empty())
    return computeOnAddresses(Kind, Left, Right, Bits);
  if (Bits == 0 || Bits > 64)
    return Value::any();
  std::optional<int64_t> A = Left.usualValue(), B = Right.usualValue();
  if (!A || (!B && Kind != Operator::Convert))
    return computeOnParity(Kind, Left, Right);
  auto Typed = [&](int64_t Known) {
    return llvm::APSInt(llvm::APInt(64, Known, true).trunc(Bits), !Signed);
  };
  std::optional<int64_t> Result = fold(Kind, Typed(*A), Typed(B.value_or(0)));
  if (!Result)
    return Value::any();
  bool Varies = Left.Kind == Number::Usual || Right.Kind == Number::Usual;
  return {{}, Varies ? Number::Usual : Number::Constant, *Result};
}

} // namespace cuahead
