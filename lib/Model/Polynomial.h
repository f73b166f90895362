// Sums of products of integers whose values are not known: indices, strides and
// trip counts. Coefficients wrap at 64 bits.
#ifndef CUAHEAD_MODEL_POLYNOMIAL_H
#define CUAHEAD_MODEL_POLYNOMIAL_H

#include "Support/Archive.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>

namespace cuahead {

/// One such integer, as a loop sees it.
struct Factor {
  enum class Kind : uint8_t {
    Counter, ///< Of this loop, or of one around it or in it.
    ThreadIndex,
    BlockIndex,
    BlockSize,
    GridSize,
    Parameter, ///< Of a kernel, and never changed.
    Opaque,
  };
  Kind Is = Kind::Opaque;
  /// For the built-in variables: 0 for x.
  unsigned Axis = 0;
  Name Spelling;
  /// Tells apart those that are spelled alike.
  uint64_t Identity = 0;
  /// It may change from one iteration to the next.
  bool Varies = false;
  /// It may differ between the threads of a warp.
  bool AcrossWarp = false;

  auto operator<=>(const Factor &) const = default;
  CUAHEAD_FIELDS(Is, Axis, Spelling, Identity, Varies, AcrossWarp)
};

struct Polynomial {
  /// Sorted factors, to a coefficient that is not zero.
  std::map<std::vector<Factor>, int64_t> Terms;

  static Polynomial constant(int64_t Value);
  static Polynomial variable(Factor Unknown);

  Polynomial operator+(const Polynomial &Other) const;
  Polynomial operator-(const Polynomial &Other) const;
  Polynomial operator*(const Polynomial &Other) const;

  std::optional<int64_t> asConstant() const;
  bool hasFactor(llvm::function_ref<bool(const Factor &)> Matches) const;
  std::optional<int64_t> evaluate(
      llvm::function_ref<std::optional<int64_t>(const Factor &)> ValueOf) const;
  /// `4*i + 16`
  std::string str() const;

  auto operator<=>(const Polynomial &) const = default;
  CUAHEAD_FIELDS(Terms)
};

} // namespace cuahead

#endif
