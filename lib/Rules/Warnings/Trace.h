// What one thread of a kernel does to memory, in order, with its calls inlined
// and the first trips of its loops unrolled. A warning must be certain, so it
// names threads whose steps, worked out for a launch, show the fault.
#ifndef CUAHEAD_RULES_WARNINGS_TRACE_H
#define CUAHEAD_RULES_WARNINGS_TRACE_H

#include "Model/Location.h"
#include "Model/Rule.h"
#include "Rules/Warnings/Term.h"

namespace cuahead::warnings {

/// Positions in a trace's lists. The first of each list stands for none.
using BufferId = unsigned;
using PromiseId = unsigned;
using SiteId = unsigned;

/// Text that a warning may be about.
struct Site {
  Name Spelling;
  Location Where;
  Span Range;
  /// As in `Proposal`.
  Name Function;
  Location FunctionWhere, FunctionStart;
  Directives Comments;
  CUAHEAD_FIELDS(Spelling, Where, Range, Function, FunctionWhere, FunctionStart,
                 Comments)
};

/// A variable outside the thread, or what a kernel's pointer leads to.
struct Buffer {
  Name Spelling;
  /// The parameter that is or holds the pointer, and the offset in it.
  std::optional<unsigned> Parameter;
  int64_t Offset = 0;
  /// What a variable's declaration guarantees.
  int64_t Alignment = 1;
  bool Shared = false;
  bool MayBeWritten = false;
  CUAHEAD_FIELDS(Spelling, Parameter, Offset, Alignment, Shared, MayBeWritten)
};

/// One life of a `__restrict__` pointer, or one call of `__ldg`.
struct Promise {
  SiteId Made = 0;
  /// That of the pointer which this one was made from.
  PromiseId Outer = 0;
  /// The steps for which it holds.
  unsigned Begin = 0, End = 0;
  bool ByLoad = false;

  bool covers(unsigned Position) const {
    return Begin <= Position && Position < End;
  }
  CUAHEAD_FIELDS(Made, Outer, Begin, End, ByLoad)
};

struct Step {
  enum class Kind : uint8_t {
    Read,
    Write,
    Observe, ///< A volatile read, or an atomic whose result is used.
    Signal,  ///< A volatile or atomic write.
    Barrier, ///< Of a block, or of some of its lanes.
    GridBarrier,
    Fence,
    AwaitGrid, ///< The wait for the grid that was launched before.
    Ordering,  ///< A loop or unseen code that may make threads take turns.
  };
  Kind Does = Kind::Read;
  Location Where;
  /// Whether the thread makes it.
  TermId Guard = One;
  TermId Address = Zero;
  BufferId Into = 0;
  PromiseId Through = 0;
  /// Set for an update and for a wide access.
  SiteId Named = 0;
  /// What a wide access needs of its address, or 0.
  int64_t Alignment = 0;
  /// It writes what it made of the old value.
  bool Updates = false;
  /// For an update that may be repeated without harm, as `|=` may: its operand.
  std::optional<TermId> Mask;
  /// A loop repeats this read until its value changes.
  bool Polls = false;

  bool writes() const { return Does == Kind::Write || Does == Kind::Signal; }
  bool accesses() const {
    return writes() || Does == Kind::Read || Does == Kind::Observe;
  }
  CUAHEAD_FIELDS(Does, Where, Guard, Address, Into, Through, Named, Alignment,
                 Updates, Mask, Polls)
};

struct Trace {
  std::vector<Term> Numbers;
  /// The names of integer parameters; empty for a member of one.
  std::vector<Name> Arguments;
  std::vector<Buffer> Buffers;
  std::vector<Promise> Promises;
  std::vector<Site> Sites;
  std::vector<Step> Steps;

  /// A promise, and those of the pointers that its own was made from.
  llvm::SmallVector<PromiseId, 4> promisesFrom(PromiseId Innermost) const {
    llvm::SmallVector<PromiseId, 4> All;
    for (PromiseId Id = Innermost; Id; Id = Promises[Id].Outer)
      All.push_back(Id);
    return All;
  }
  auto promisesOf(const Step &Access) const {
    return promisesFrom(Access.Through);
  }
  CUAHEAD_FIELDS(Numbers, Arguments, Buffers, Promises, Sites, Steps)
};

} // namespace cuahead::warnings

#endif
