// A counted loop's own text, which each rule that rewrites loops needs.
#ifndef CUAHEAD_RULES_LOOPS_LOOPTEXT_H
#define CUAHEAD_RULES_LOOPS_LOOPTEXT_H

#include "Model/Claim.h"
#include "Model/Edit.h"
#include "Model/Polynomial.h"

namespace cuahead {

struct LoopText {
  /// What its bound is loaded from must not change.
  std::vector<Claim> BoundClaims;
  /// From the keyword to the closing parenthesis.
  Span Header;
  Span Body;
  /// The parts of the header, without their semicolons.
  Span Test;
  std::optional<Span> Updates;
  /// The line of a `#pragma unroll` above it.
  std::optional<Span> Pragma;
  bool Braced = false;
  /// New statements can stand before it without new braces.
  bool InBlock = false;
  /// The host's compiler would warn of a `#pragma unroll` in it.
  bool OnHostToo = false;
  /// Past the opening brace, and a comment that ends its line.
  unsigned Opening = 0;
  /// White space before the loop, and one level more.
  std::string Indent, IndentStep;
  /// What the file puts before the brace of a loop, and before a pragma.
  std::string BeforeBrace, PragmaIndent;
  /// Comments inside the header, which must survive it.
  std::vector<Span> Comments;
  /// Other declarations and expressions of a `for` initialiser.
  Text Preamble;

  std::string Counter, CounterType;
  /// `cuahead::from<int>(0)`, and `.below(n).by(2)`.
  Text Start, Limit;
  /// The counter's update, if the body ends with it.
  std::optional<Span> CounterUpdate;

  /// Why no iteration can be known to run before its turn.
  std::optional<Reason> Unbatchable;
  /// Why its test and its updates cannot be written twice.
  std::optional<Reason> Unrepeatable;
  /// The trips are `Extent / Step`.
  Polynomial Extent, Step;
  /// It counts up to a remainder, as in `k < n % 4`, and so no further than
  /// this.
  std::optional<int64_t> Leftover;
  /// Roughly, the operations in one iteration.
  int64_t Work = 0;
  /// It lies in another loop, or is a very small part of its function.
  bool Subordinate = false;
  /// The oldest that the unit is compiled for.
  unsigned Architecture = 0;

  LoopText &text() { return *this; }
  const LoopText &text() const { return *this; }
  /// So many levels of indentation.
  std::string steps(unsigned Depth) const;
  /// The start of a new line, so many levels inside the loop's own.
  std::string line(unsigned Depth) const;
  /// A `#pragma unroll`, and the start of its loop's line.
  std::string unrolled(unsigned Depth) const;
  /// The opening brace of a new statement at that depth.
  std::string brace(unsigned Depth) const;
  /// The edits that put `Written` in the place of the loop.
  Edits replace(const Text &Written, bool UsesHelpers) const;

  auto operator<=>(const LoopText &) const = default;
  CUAHEAD_FIELDS(BoundClaims, Header, Body, Test, Updates, Pragma, Braced,
                 InBlock, OnHostToo, Opening, Indent, IndentStep, BeforeBrace,
                 PragmaIndent, Comments, Preamble, Counter, CounterType, Start,
                 Limit, CounterUpdate, Unbatchable, Unrepeatable, Extent, Step,
                 Leftover, Work, Subordinate, Architecture)
};

/// Whether neighbouring threads are only a few elements apart, so that each
/// reads a window around its own.
bool slides(const Polynomial &Position, int64_t PerElement);

/// Makes two readings agree on all that only guides choices.
void mergeFigures(LoopText &Kept, LoopText &Other);

/// Parts of the body, and what stands in their place.
using Cuts = std::map<Span, Text>;

bool covers(const Cuts &Made, const Span &Part);
bool liesInside(const Cuts &Made, const Span &Part);
Text copyWith(const Cuts &Made, Span Rest);
Text join(llvm::ArrayRef<Text> Parts, const std::string &Separator);
size_t widthOf(const Text &Spelled);

} // namespace cuahead

#endif
