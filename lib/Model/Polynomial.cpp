#include "Model/Polynomial.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace cuahead {

static int64_t wrappingSum(uint64_t A, uint64_t B) {
  return static_cast<int64_t>(A + B);
}

static int64_t wrappingProduct(uint64_t A, uint64_t B) {
  return static_cast<int64_t>(A * B);
}

static void addTerm(Polynomial &Sum, const std::vector<Factor> &Factors,
                    int64_t Coefficient) {
  int64_t &Stored = Sum.Terms[Factors];
  Stored = wrappingSum(Stored, Coefficient);
  if (Stored == 0)
    Sum.Terms.erase(Factors);
}

Polynomial Polynomial::constant(int64_t Value) {
  Polynomial Result;
  addTerm(Result, {}, Value);
  return Result;
}

Polynomial Polynomial::variable(Factor Unknown) {
  Polynomial Result;
  addTerm(Result, {Unknown}, 1);
  return Result;
}

Polynomial Polynomial::operator+(const Polynomial &Other) const {
  Polynomial Sum = *this;
  for (const auto &[Factors, Coefficient] : Other.Terms)
    addTerm(Sum, Factors, Coefficient);
  return Sum;
}

Polynomial Polynomial::operator-(const Polynomial &Other) const {
  return *this + Other * constant(-1);
}

Polynomial Polynomial::operator*(const Polynomial &Other) const {
  Polynomial Product;
  for (const auto &[Left, LeftCoefficient] : Terms)
    for (const auto &[Right, RightCoefficient] : Other.Terms) {
      std::vector<Factor> Factors = Left;
      llvm::append_range(Factors, Right);
      llvm::sort(Factors);
      addTerm(Product, Factors,
              wrappingProduct(LeftCoefficient, RightCoefficient));
    }
  return Product;
}

std::optional<int64_t> Polynomial::asConstant() const {
  return evaluate([](const Factor &) { return std::nullopt; });
}

bool Polynomial::hasFactor(
    llvm::function_ref<bool(const Factor &)> Matches) const {
  return llvm::any_of(Terms, [&](const auto &Term) {
    return llvm::any_of(Term.first, Matches);
  });
}

std::string Polynomial::str() const {
  std::vector<std::string> Parts;
  for (const auto &[Factors, Coefficient] : llvm::reverse(Terms)) {
    std::string &Part = Parts.emplace_back(std::to_string(Coefficient));
    for (const Factor &Each : Factors)
      Part += "*" + (Each.Is == Factor::Kind::Opaque
                         ? "{" + Each.Spelling.str() + "}"
                         : Each.Spelling.str());
  }
  return Parts.empty() ? "0" : llvm::join(Parts, " + ");
}

std::optional<int64_t> Polynomial::evaluate(
    llvm::function_ref<std::optional<int64_t>(const Factor &)> ValueOf) const {
  int64_t Sum = 0;
  for (const auto &[Factors, Coefficient] : Terms) {
    int64_t Product = Coefficient;
    bool Known = true;
    for (const Factor &Each : Factors) {
      std::optional<int64_t> Value = ValueOf(Each);
      Known &= Value.has_value();
      Product = wrappingProduct(Product, Value.value_or(1));
    }
    if (!Known && Product != 0)
      return std::nullopt;
    Sum = wrappingSum(Sum, Product);
  }
  return Sum;
}

} // namespace cuahead
