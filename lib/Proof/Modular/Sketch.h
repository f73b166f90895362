// What can be told of a function's instructions without running them.
#ifndef CUAHEAD_PROOF_MODULAR_SKETCH_H
#define CUAHEAD_PROOF_MODULAR_SKETCH_H

#include "Model/Code.h"
#include "llvm/ADT/DenseMap.h"

namespace cuahead::modular {

/// A local whose address goes nowhere is a variable: it is kept after the
/// registers, so that order matters to it.
struct Sketch {
  explicit Sketch(const Function &Code);

  /// The register that stands for what an operand points to, or `NoRegister`.
  Register variableAt(size_t Position, size_t Operand) const {
    return Variables.lookup_or({Position, Operand}, NoRegister);
  }

  struct Constant {
    int64_t Number;
    Certainty Holds;
  };
  /// By position, an index, a right operand, a number of bytes or a branch's
  /// test.
  llvm::DenseMap<size_t, Constant> Constants;
  /// By position, the new buffer that a store alone is given.
  llvm::DenseMap<size_t, Register> FreshBuffers;
  std::vector<size_t> Labels;
  /// By local, whether it is a variable.
  std::vector<bool> IsVariable;
  int FrameSize = 0;

private:
  llvm::DenseMap<std::pair<size_t, size_t>, Register> Variables;

  void findVariables(const Function &Code);
  void findConstants(const Function &Code);
};

} // namespace cuahead::modular

#endif
