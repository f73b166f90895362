// Tells which floating-point products of a PTX function are rounded before they
// are added. nvcc fuses a product with its sum unless it has other uses or lies
// in another basic block, and of two products it picks either.
#ifndef CUAHEAD_NVCC_PRODUCTS_H
#define CUAHEAD_NVCC_PRODUCTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include <optional>
#include <vector>

namespace cuahead {

class Products {
public:
  /// So many leading parameters are passed over, so that a twin's are numbered
  /// as its kernel's.
  void skipParameters(unsigned Count) { Skipped = Count; }
  /// At a label.
  void startBlock() { ++Block; }
  void read(llvm::StringRef Opcode, llvm::StringRef Operands);
  /// Of the kinds of such sum that it has, however often it repeats each.
  uint64_t digest() const;

private:
  /// Known by what it is made from, since registers are named anew each time.
  struct Value {
    /// A bit for each parameter, and for each constant's hash.
    uint64_t Sources = 0;
    /// The longest chain of floating-point operations behind it.
    unsigned Depth = 0;
    /// Its position in `Made`, if it is a product that may still be fused.
    std::optional<size_t> Product;
  };
  struct Product {
    uint64_t Factors = 0;
    unsigned Block = 0, Uses = 0;
  };
  struct Sum {
    size_t Product = 0;
    /// What the product is added to.
    uint64_t Rest = 0;
    unsigned Block = 0;
  };

  Value valueOf(llvm::StringRef Operand) const;
  /// The same in any order.
  uint64_t hashOf(llvm::ArrayRef<llvm::StringRef> Operands) const;

  llvm::StringMap<Value> Registers;
  std::vector<Product> Made;
  std::vector<Sum> Sums;
  unsigned Block = 0, Skipped = 0;
};

} // namespace cuahead

#endif
