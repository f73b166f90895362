// Works out a trace's terms for one thread of one launch.
#ifndef CUAHEAD_RULES_WARNINGS_THREADS_H
#define CUAHEAD_RULES_WARNINGS_THREADS_H

#include "Proof/Launches.h"
#include "Rules/Warnings/Trace.h"

namespace cuahead::warnings {

/// A bound that is not known, as in `i < n`, is taken to admit this many
/// indices, and so is a block of unknown width.
inline constexpr int64_t AssumedExtent = 3;

using Indices3 = std::array<int64_t, 3>;

/// A launch, in the terms of a trace.
struct Setting {
  Setting(const Trace &Traced, const Function &Kernel,
          const LaunchShape &Shape);

  /// 0 if the trace has no such buffer.
  BufferId bufferOf(Region Place) const;
  /// Makes `Second` start so many bytes after `First`.
  void overlay(BufferId First, BufferId Second, int64_t Distance);

  const Trace &Traced;
  const Function &Kernel;
  std::array<std::optional<int64_t>, 3> Grid, Block;
  std::vector<std::optional<int64_t>> Arguments;
  /// By buffer, an address that is as aligned as its own and far from others.
  std::vector<std::optional<int64_t>> Starts;
};

/// A known number plus one that is not.
struct Number {
  /// What the unknown part is made from. A later kind is known less well.
  enum class Source : uint8_t {
    Nothing,
    Sizes,    ///< Integer arguments, by arithmetic that keeps them large.
    Settings, ///< Anything else that is fixed for the launch.
    Data,     ///< The thread's own elements of buffers that nothing writes.
    Mixed,    ///< A choice that both settings and data have a say in.
    Unclear,
  };
  /// Stands for the unknown part. It is a random number, so sums and products
  /// that are equal have equal symbols. 0 if there is no such part.
  uint64_t Symbol = 0;
  int64_t Known = 0;
  Source From = Source::Nothing;
  /// It is a sum of such elements, as the address of a gather is.
  bool Gathered = false;

  std::pair<uint64_t, int64_t> key() const { return {Symbol, Known}; }
  bool isZero() const { return !Symbol && !Known; }
  bool isTrue() const { return !Symbol && Known; }
  /// As a guard: it holds, or it does for some of the kernel's data.
  bool canHold() const { return isTrue() || (Symbol && From == Source::Data); }
  /// The same, or it does for some arguments.
  bool canBeEnabled() const { return !isZero() && From != Source::Unclear; }
};

/// Whether two guards that can hold do so together.
inline bool holdTogether(const Number &First, const Number &Second) {
  return First.isTrue() || Second.isTrue() || First.key() == Second.key();
}

class Thread {
public:
  Thread(const Setting &Launch, Indices3 Index, Indices3 Block);

  const Number &operator[](TermId Id) const { return Values[Id]; }
  /// `thread (0, 1, 0) of block (0, 0, 0)`
  std::string describe() const;

  Indices3 Index, Block;

private:
  Number evaluate(const Term &Each, const Setting &Launch) const;
  bool isWithin(TermId Index, TermId Bound, const Term &Test,
                const Trace &Traced) const;
  Number compare(const Term &Each, const Trace &Traced) const;

  std::vector<Number> Values;
};

/// A few threads that the launch certainly has, of its first warps and blocks.
/// `Width` stands for the width of a block, where that is not known.
std::vector<Thread> firstThreads(const Setting &Launch, int64_t Width);

} // namespace cuahead::warnings

#endif
