// Sums of products of named integers: indices, strides and trip counts. They
// ignore overflow, so they guide choices and never justify an edit alone.
#ifndef CUAHEAD_MODEL_POLYNOMIAL_H
#define CUAHEAD_MODEL_POLYNOMIAL_H

#include "Support/Archive.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>

namespace cuahead {

struct Polynomial {
  /// Sorted factors, to a coefficient that is not zero.
  std::map<std::vector<Name>, int64_t> Terms;

  static Polynomial constant(int64_t Value);
  static Polynomial variable(Name Factor);

  Polynomial operator+(const Polynomial &Other) const;
  Polynomial operator-(const Polynomial &Other) const;
  Polynomial operator*(const Polynomial &Other) const;

  std::optional<int64_t> asConstant() const;
  /// Whether the name of any factor holds `Part`.
  bool mentions(llvm::StringRef Part) const;
  std::optional<int64_t>
  evaluate(llvm::function_ref<std::optional<int64_t>(Name)> ValueOf) const;

  auto operator<=>(const Polynomial &) const = default;
  CUAHEAD_FIELDS(Terms)
};

} // namespace cuahead

#endif
