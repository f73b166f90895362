// The shape of a loop's indices and of its work, which guide the choice of what
// to prefetch.
#ifndef CUAHEAD_ANALYSIS_FORMULAS_H
#define CUAHEAD_ANALYSIS_FORMULAS_H

#include "Analysis/LoopValues.h"
#include "Model/Polynomial.h"

namespace cuahead {

class Formulas {
public:
  Formulas(const SourceText &Source, const VariableUses &Uses,
           const CountedLoop &Loop, const LoopValues &Values)
      : Source(Source), Uses(Uses), Loop(Loop), Values(Values) {}

  /// Factors are parameters, `blockDim.x` and its kin, and opaque terms. The
  /// names of those that change from one iteration to the next hold '@', and
  /// those that differ between a warp's threads hold "threadIdx.x".
  Polynomial ofValue(const clang::Expr *Value) const;
  /// In bytes.
  Polynomial ofAddress(const clang::Expr *Object) const;
  Polynomial step() const;
  /// How far the counter moves in all.
  Polynomial extent() const;
  /// Whether the address rises by `Bytes` in every iteration.
  bool advancesBy(const Polynomial &Address, int64_t Bytes) const;
  /// Whether all threads of a block make the same trips.
  bool isUniform() const { return isUniform(Loop); }

private:
  Polynomial ofRead(const clang::Expr *Operand) const;
  Polynomial opaque(const clang::Expr *Value) const;
  bool isUniform(const CountedLoop &Counted) const;
  bool isUniform(const clang::Expr *Value) const;
  bool isUniform(const clang::VarDecl *Variable, const clang::Stmt *At) const;

  const SourceText &Source;
  const VariableUses &Uses;
  const CountedLoop &Loop;
  const LoopValues &Values;
  /// Bounds the expansion of variables that are defined by each other.
  mutable int Budget = 4096;
};

struct Workload {
  int64_t Operations = 0;
  /// It holds a branch, a division or a call, which ptxas keeps loads behind.
  bool Irregular = false;
};

Workload workOf(const clang::Stmt *Body, const SourceText &Source,
                const VariableUses &Uses);

} // namespace cuahead

#endif
