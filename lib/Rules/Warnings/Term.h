// The numbers that a kernel computes, as formulas in what its launch and its
// thread supply.
#ifndef CUAHEAD_RULES_WARNINGS_TERM_H
#define CUAHEAD_RULES_WARNINGS_TERM_H

#include "Support/Archive.h"
#include <unordered_map>

namespace cuahead::warnings {

/// A position in a list of terms. A term's operands come before it.
using TermId = unsigned;
inline constexpr TermId Zero = 0, One = 1;

struct Term {
  enum class Kind : uint8_t {
    Constant,
    ThreadIndex, ///< Along the axis `Number`, as are the next three.
    BlockIndex,
    BlockSize,
    GridSize,
    Argument, ///< The trace's argument `Number`.
    Start,    ///< The address of the trace's buffer `Number`.
    Load,     ///< From A in buffer `Number`, after B writes to that.
    Unknown,  ///< Anything, and another thing in each thread.
    Opaque,   ///< The function `Number` of A and B, which is not computed.
    Real,     ///< The same, for floating-point arithmetic.
    Select,   ///< A ? B : C
    Convert,  ///< A in another type.
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Least,
    Greatest,
    Equal,
    Less,
  };
  Kind Is = Kind::Constant;
  TermId A = Zero, B = Zero, C = Zero;
  int64_t Number = 0;
  /// Of the result or, for a comparison, of the operands.
  uint8_t Bits = 64;
  bool Signed = true;
  /// It is made from the index of a thread or of a block.
  bool Indexed = false;
  /// This comparison is a loop's own test.
  bool EndsLoop = false;

  bool operator==(const Term &) const = default;
  CUAHEAD_FIELDS(Is, A, B, C, Number, Bits, Signed, Indexed, EndsLoop)
};

/// What an integer operation makes of two numbers, unless that is undefined.
std::optional<int64_t> fold(const Term &Operation, int64_t Left, int64_t Right);

/// Makes terms, so that equal ones have one position.
class Terms {
public:
  Terms();

  TermId make(Term Wanted);
  TermId constant(int64_t Number) { return make({.Number = Number}); }
  TermId unknown() {
    return make({.Is = Term::Kind::Unknown, .Number = ++Unknowns});
  }
  TermId select(TermId Test, TermId Then, TermId Else) {
    return make({Term::Kind::Select, Test, Then, Else});
  }
  /// `Test` is 0 or 1.
  TermId negation(TermId Test) { return make({Term::Kind::Xor, Test, One}); }

  std::optional<int64_t> constantOf(TermId Id) const;
  const Term &operator[](TermId Id) const { return All[Id]; }
  size_t size() const { return All.size(); }

private:
  std::optional<TermId> simplify(Term &Wanted);

  struct Hash {
    size_t operator()(const Term &Each) const;
  };
  std::vector<Term> All;
  std::unordered_map<Term, TermId, Hash> Positions;
  int64_t Unknowns = 0;
};

} // namespace cuahead::warnings

#endif
