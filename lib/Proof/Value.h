// What a register or a word of memory may hold, over all runs.
#ifndef CUAHEAD_PROOF_VALUE_H
#define CUAHEAD_PROOF_VALUE_H

#include "Model/Code.h"
#include "llvm/ADT/SmallVector.h"

namespace cuahead {

using ObjectId = unsigned;

/// The byte offsets Base + k * Stride, for k below Count, or for every integer
/// k if Count is 0.
struct Offsets {
  int64_t Base = 0, Stride = 0, Count = 1;

  static Offsets anywhere() { return {0, 1, 0}; }
  /// The `Size` bytes at these offsets, or all later ones if `Size` is 0.
  Offsets bytes(int64_t Size) const;

  bool exact() const { return Count == 1; }
  Offsets operator+(const Offsets &Other) const;
  bool contains(const Offsets &Other) const;
  bool overlaps(int64_t Size, const Offsets &Other, int64_t OtherSize) const;
  /// Whether accesses of `Size` bytes at the two either coincide or miss.
  bool linesUp(const Offsets &Other, int64_t Size) const;
  auto operator<=>(const Offsets &) const = default;
};

struct Target {
  ObjectId Object = 0;
  Offsets At;
  auto operator<=>(const Target &) const = default;
};

/// An address in one of `Targets`, or a number. Used as an address, any number
/// but zero may point to anything that has escaped.
struct Value {
  enum class Number : uint8_t {
    None,
    Constant,
    Usual, ///< `Constant` here, and anything in another build or instance.
    Even,
    Odd,
    Any,
  };

  llvm::SmallVector<Target, 1> Targets;
  Number Kind = Number::None;
  int64_t Constant = 0;

  static Value any() { return {{}, Number::Any}; }
  static Value constant(int64_t Known) { return {{}, Number::Constant, Known}; }
  static Value address(ObjectId Object) { return {{{Object, {}}}}; }

  std::optional<int64_t> asConstant() const;
  /// The same, or a usual one. It may guide a guess and nothing else.
  std::optional<int64_t> usualValue() const;
  /// 0 or 1.
  std::optional<int64_t> parity() const;
  bool isWild() const;
  bool sharesObjectWith(const Value &Other) const;

  /// Widens this to cover `Other` too; whether it changed.
  bool join(const Value &Other);
  /// What is left of it if other builds may compute another number.
  Value varied() const;
  /// Somewhere in the same objects.
  Value blurred() const;
  /// Anything that could be made from the bits of this.
  Value scrambled() const;
  /// This plus `Scale` times an index, which is below `Extent` unless that is
  /// 0.
  Value indexed(const Value &Index, int64_t Scale, int64_t Extent) const;

  bool operator==(const Value &) const = default;
};

Value compute(Operator Kind, const Value &Left, const Value &Right,
              unsigned Bits, bool Signed);

} // namespace cuahead

#endif
