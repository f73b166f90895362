// Describes a load or a store as a base plus a polynomial in loop counters,
// thread indices and values that are not looked into.
#ifndef CUAHEAD_ANALYSIS_ACCESS_H
#define CUAHEAD_ANALYSIS_ACCESS_H

#include "Analysis/Dependence.h"
#include "Analysis/Pointer.h"
#include "Model/Certainty.h"
#include "Model/Polynomial.h"

namespace cuahead {

/// Equal factors stand for equal numbers within one iteration, and those that
/// do not vary, within one run of the loop.
struct Formula {
  Polynomial Value;
  /// The true number equals it modulo 2 to this power, since unsigned
  /// arithmetic and narrowing wrap. Signed overflow is undefined, and is not
  /// allowed for.
  unsigned ExactBits = 64;
  /// Of the constants in it.
  Certainty Holds = Certainty::Fixed;
  /// It has no varying part but counters, whatever its constants are.
  bool Regular = true;
  /// A varying part went into it, although a constant may have cancelled that.
  bool HadVaryingPart = false;
  /// The loads that must be stable for its factors not to vary.
  std::set<Location> Inputs;
};

struct Access {
  const clang::Expr *Object = nullptr;
  /// An address.
  Factor Base;
  /// In bytes.
  Formula Offset;
  int64_t Size = 0;
  bool Loads = false, Stores = false;
};

/// As one loop sees them, or with no loop as the whole function does.
class Indices {
public:
  Indices(const Body &Code, const LoopValues *Loop) : Code(Code), Loop(Loop) {}

  /// Of an integer.
  Formula valueOf(const clang::Expr *Value) const;
  Access describe(const clang::Expr *Object) const;

  /// How far the counter moves in an iteration, and in all. For guesses only.
  Polynomial stepOf(const CountedLoop &Counted) const;
  Polynomial extentOf(const CounterTest &Test, bool Descends) const;
  /// The bytes by which an access moves in each iteration, wrapping aside.
  std::optional<int64_t> strideOf(const Access &Made,
                                  const CountedLoop &Counted) const;

private:
  Formula ofOperator(const clang::BinaryOperator &Binary) const;
  Formula ofRead(const clang::Expr *Object) const;
  Formula opaque(const clang::Expr *Value) const;
  std::optional<Factor> counterAt(const clang::Expr *Named) const;
  void locate(const Place &Spelled, Access &Found) const;
  /// Whether the value is the same wherever its variables are in scope.
  bool isTimeless(const clang::Expr *Value) const;
  bool isAcrossWarp(const clang::Expr *Value) const;

  const Body &Code;
  const LoopValues *Loop;
  /// Bounds the expansion of variables that are defined by each other.
  mutable int Budget = 4096;
};

/// The loads and stores through pointers and arrays, outside lambdas.
Expressions accessesIn(const clang::Stmt *Root, const Body &Code);

/// How often the loop runs at most in this build, if that is a constant.
std::optional<int64_t> constantTrips(const clang::Stmt *Loop, const Body &Code);

} // namespace cuahead

#endif
