// Follows the floating-point products of one PTX function. nvcc fuses a product
// with the sum that takes it only if it has no other use and lies in the same
// basic block, and a fused one is not rounded.
#ifndef CUAHEAD_NVCC_PRODUCTS_H
#define CUAHEAD_NVCC_PRODUCTS_H

#include "Model/Finding.h"
#include "llvm/ADT/StringMap.h"

namespace cuahead {

class Products {
public:
  /// At a label.
  void startBlock() { ++Block; }
  void read(llvm::StringRef Opcode, llvm::StringRef Operands);
  /// Sets the figures for sums.
  void count(Resources &Uses) const;

private:
  struct Product {
    unsigned Block = 0, Uses = 0;
  };
  /// By register, positions in `All`.
  llvm::StringMap<size_t> Held;
  std::vector<Product> All;
  /// The products that are added, each with the block of its sum.
  std::vector<std::pair<size_t, unsigned>> Added;
  unsigned Block = 0, Sums = 0;
};

} // namespace cuahead

#endif
