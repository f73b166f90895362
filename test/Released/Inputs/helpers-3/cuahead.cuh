// cuahead.cuh: helpers for code that cuahead rewrote. C++11, host and device.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loads issued 16 iterations ahead of their use, into registers:
//
//   for (int i = t; i < n; i += step)
//     sum += a[i] * b[i];
//
//   cuahead::prefetch<16>(cuahead::from<int>(t).below(n).by(step),
//       [&](int i) { return cuahead::values(a[i], b[i]); },
//       [&](int i, float a_i, float b_i) { sum += a_i * b_i; });
//
// The distance is free to edit: more hides more latency and takes more
// registers. The results are the same at any distance.
//
//   prefetch_l2(a[i], &a[i + 4])   a[i], and a hint to fetch the address
//   read_only(a[i])                a[i] of any type, as __ldg loads it
//   get(a, j), at(a, j) += x       a[j] of a small array kept in registers
//   get(a, i, j), at(a, i, j), at(a, j, &S::x)   the same for a[i][j], a[j].x
//   get_lane<T>(v, j), lane<T>(v, j) += x        the same for ((T *)&v)[j]
//
// Everything outside cuahead::detail is a stable interface.

#ifndef CUAHEAD_CUH
#define CUAHEAD_CUH

#define CUAHEAD_HELPERS_VERSION 3

// NVRTC has no such headers, and declares size_t and memcpy itself.
#ifndef __CUDACC_RTC__
#include <stddef.h>
#include <string.h>
#endif

#if defined(__CUDACC__) || defined(__CUDA__)
#define CUAHEAD_INLINE __host__ __device__ __forceinline__
#else
#define CUAHEAD_INLINE inline
#endif

#ifdef __CUDA_ARCH__
#define CUAHEAD_UNROLL _Pragma("unroll")
#define CUAHEAD_NO_UNROLL _Pragma("unroll 1")
#else
#define CUAHEAD_UNROLL
#define CUAHEAD_NO_UNROLL
#endif

// No name below is a single capital: programs often make macros of those, and
// NVRTC cannot set a macro aside.
namespace cuahead {

//===-- Ranges: the iterations of a counted loop --------------------------===//

namespace detail {

template <class Ty> CUAHEAD_INLINE Ty any();
template <class Ty> CUAHEAD_INLINE Ty by_value(Ty);

/// Ty without reference or qualifiers.
template <class Ty> using Plain = decltype(detail::by_value(any<Ty &>()));

/// The type that the built-in operators compute with in place of Ty.
template <class Ty> using Promoted = decltype(+any<Ty>());

template <size_t Bytes> struct UnsignedOfSize {
  typedef unsigned type;
};
template <> struct UnsignedOfSize<8> {
  typedef unsigned long long type;
};
#ifdef __SIZEOF_INT128__
template <> struct UnsignedOfSize<16> {
  typedef __uint128_t type;
};
#endif

/// Holds the distance between any two values of Ty.
template <class Ty> using Distance = typename UnsignedOfSize<sizeof(Ty)>::type;

template <class Ty> CUAHEAD_INLINE constexpr bool is_signed() {
  return static_cast<Ty>(-1) < static_cast<Ty>(1);
}

template <class Ty> CUAHEAD_INLINE constexpr Distance<Ty> largest() {
  return ~Distance<Ty>(0) >>
         (8 * (sizeof(Distance<Ty>) - sizeof(Ty)) + is_signed<Ty>());
}

/// How far `index` can move with its loop's test still true, given that it is
/// true now. Stops where a narrow index would overflow or wrap.
template <bool Up, bool Inclusive, class Ty, class Bound>
CUAHEAD_INLINE Distance<Ty> reach(Ty index, Bound bound) {
  typedef decltype(index + bound) Common;
  // Another build may have a floating bound, and then nothing runs ahead.
  if (static_cast<Common>(0.5) != 0)
    return 0;
  const Common low = Up ? Common(index) : Common(bound);
  const Common high = Up ? Common(bound) : Common(index);
  const Distance<Common> to_bound =
      Distance<Common>(high) - Distance<Common>(low) - !Inclusive;
  if (sizeof(Ty) == sizeof(Common) && is_signed<Ty>() == is_signed<Common>())
    return Distance<Ty>(to_bound);
  const Distance<Ty> smallest = is_signed<Ty>() ? ~largest<Ty>() : 0;
  const Distance<Ty> to_limit =
      Up ? largest<Ty>() - Distance<Ty>(index) : Distance<Ty>(index) - smallest;
  return to_bound < to_limit ? Distance<Ty>(to_bound) : to_limit;
}

template <bool Up, bool Inclusive, class Ty, class Bound>
CUAHEAD_INLINE Distance<Ty *> reach(Ty *index, Bound bound) {
  const size_t here = reinterpret_cast<size_t>(index);
  const size_t end = reinterpret_cast<size_t>(bound);
  return ((Up ? end - here : here - end) - !Inclusive) / sizeof(Ty);
}

enum Test { Strict, Inclusive, Unequal };

/// `for (; index TEST bound; index += step)`, or `-= step` unless Up. Variable
/// is the index's type, or a reference to it.
template <class Variable, class Bound, class Step, bool Up, Test Kind>
struct Range {
  typedef Plain<Variable> Index;
  typedef decltype(true ? +any<Index>() : any<Bound>()) Common;

  Variable index;
  Bound bound;
  Step step;

  template <class AnyStep>
  CUAHEAD_INLINE Range<Variable, Bound, Promoted<AnyStep>, Up, Kind>
  by(AnyStep s) const {
    return {index, bound, +s};
  }

  /// `count` if the iteration that many after the first one certainly exists,
  /// and `count * step` does not overflow. Otherwise 0.
  CUAHEAD_INLINE int ahead(int count) const {
    return count > 0 && can_multiply_step(count) && starts() &&
                   room() >= stride() * Distance<Index>(count)
               ? count
               : 0;
  }

  // The rest is what prefetch() asks of a range.

  CUAHEAD_INLINE bool can_multiply_step(int count) const {
    return step > 0 && Distance<Step>(step) <= largest<Step>() / count &&
           Distance<Step>(step) <= ~Distance<Index>(0) / count;
  }
  CUAHEAD_INLINE Distance<Index> stride() const {
    return Distance<Index>(step);
  }
  /// Whether another iteration exists, with the index moving toward the bound.
  CUAHEAD_INLINE bool starts() const {
    const Common low = Up ? Common(index) : Common(bound);
    const Common high = Up ? Common(bound) : Common(index);
    return Kind == Inclusive ? low <= high : low < high;
  }
  /// The distance from that iteration's index to the furthest certain one.
  CUAHEAD_INLINE Distance<Index> room() const {
    return detail::reach<Up, Kind == Inclusive>(index, bound);
  }
  /// The loop's own test.
  CUAHEAD_INLINE bool enter() {
    return Kind == Unequal ? Common(index) != Common(bound) : starts();
  }
  /// The index that the body will see, for a loop variable `i`.
  CUAHEAD_INLINE Index seen(Index i) const { return i; }
  /// The loop variable one whole iteration after `i`.
  CUAHEAD_INLINE Index after(Index i) const {
    return Up ? static_cast<Index>(i + step) : static_cast<Index>(i - step);
  }
  /// What the loop does between its body and its test.
  CUAHEAD_INLINE void leave() { index = after(index); }
  /// enter(), for an iteration that is known to exist.
  CUAHEAD_INLINE void enter_known() {}
};

/// `while (index-- > 0)`, with the members of Range.
template <class Variable> struct Countdown {
  typedef Plain<Variable> Index;

  Variable index;

  /// As Range::ahead, for a range made from the value that the body sees.
  CUAHEAD_INLINE int ahead(int count) const {
    return count > 0 && index > 0 &&
                   Distance<Index>(index) >= Distance<Index>(count)
               ? count
               : 0;
  }

  CUAHEAD_INLINE bool can_multiply_step(int) const { return true; }
  CUAHEAD_INLINE Distance<Index> stride() const { return 1; }
  CUAHEAD_INLINE bool starts() const { return index > 0; }
  CUAHEAD_INLINE Distance<Index> room() const {
    return Distance<Index>(index) - 1;
  }
  CUAHEAD_INLINE bool enter() { return index-- > 0; }
  CUAHEAD_INLINE Index seen(Index i) const { return after(i); }
  CUAHEAD_INLINE Index after(Index i) const {
    return static_cast<Index>(i - 1);
  }
  CUAHEAD_INLINE void leave() {}
  CUAHEAD_INLINE void enter_known() { --index; }
};

/// A loop's first index, waiting for its test.
template <class Variable> struct Start {
  template <class AnyBound, bool Up, Test Kind>
  using To = Range<Variable, Promoted<AnyBound>, int, Up, Kind>;

  Variable index;

  /// `i < n`, upward.
  template <class AnyBound>
  CUAHEAD_INLINE To<AnyBound, true, Strict> below(AnyBound n) const {
    return {index, +n, 1};
  }
  /// `i <= n`, upward.
  template <class AnyBound>
  CUAHEAD_INLINE To<AnyBound, true, Inclusive> through(AnyBound n) const {
    return {index, +n, 1};
  }
  /// `i != n`, upward.
  template <class AnyBound>
  CUAHEAD_INLINE To<AnyBound, true, Unequal> until(AnyBound n) const {
    return {index, +n, 1};
  }
  /// `i > n`, downward.
  template <class AnyBound>
  CUAHEAD_INLINE To<AnyBound, false, Strict> above(AnyBound n) const {
    return {index, +n, 1};
  }
  /// `i >= n`, downward.
  template <class AnyBound>
  CUAHEAD_INLINE To<AnyBound, false, Inclusive> down_to(AnyBound n) const {
    return {index, +n, 1};
  }
  /// `i != n`, downward.
  template <class AnyBound>
  CUAHEAD_INLINE To<AnyBound, false, Unequal> down_until(AnyBound n) const {
    return {index, +n, 1};
  }
  /// `while (i-- > 0)`: the body sees the decremented value.
  CUAHEAD_INLINE Countdown<Variable> countdown() const { return {index}; }
};

} // namespace detail

/// Starts a range at an integer or a pointer. Follow it with below, through,
/// until, above, down_to or down_until and an optional by; or with countdown.
/// Conversions and wrapping are those of the loop written out.
template <class Ty> CUAHEAD_INLINE detail::Start<Ty> from(Ty first) {
  return {first};
}

/// As from, but counts in `variable`, which keeps the loop's final value.
template <class Ty> CUAHEAD_INLINE detail::Start<Ty &> resume(Ty &variable) {
  return {variable};
}

//===-- Prefetch into registers -------------------------------------------===//

namespace detail {

struct Skipped {
  template <class Ty> CUAHEAD_INLINE operator Ty() const { return Ty(); }
};

template <class Ty> struct Contiguous {
  const Ty *address;
};

template <class Ty, bool Wide = 8 % sizeof(Ty) == 0> struct Run {
  typedef Contiguous<Ty> type;
  static CUAHEAD_INLINE type at(const Ty *address) { return {address}; }
};
template <class Ty> struct Run<Ty, false> {
  typedef Ty type;
  static CUAHEAD_INLINE type at(const Ty *address) { return *address; }
};

template <class... Ts> struct Values {};
template <class Ty, class... Ts> struct Values<Ty, Ts...> {
  Ty first;
  Values<Ts...> rest;
};

CUAHEAD_INLINE Values<> pack() { return {}; }
template <class Ty, class... Ts>
CUAHEAD_INLINE Values<Ty, Ts...> pack(const Ty &first, const Ts &...rest) {
  return {first, detail::pack(rest...)};
}

/// A union, so that Ty needs no default constructor.
template <class Ty, bool Trivial = __is_trivially_copyable(Ty)> union Slot {
  Ty value;
  CUAHEAD_INLINE Slot() {}
};
/// `__half2` has a copy constructor, which a union does not inherit.
template <class Ty> union Slot<Ty, false> {
  Ty value;
  CUAHEAD_INLINE Slot() {}
  CUAHEAD_INLINE Slot(const Slot &other) : value(other.value) {}
};

/// One value from each of Lookahead iterations.
template <int Lookahead, class Ty> struct Stream {
  Slot<Ty> slots[Lookahead];

  static constexpr int alignment_period = 1;
  static CUAHEAD_INLINE bool aligned(const Ty &) { return true; }

  CUAHEAD_INLINE void set(int k, const Ty &value) { slots[k].value = value; }
  CUAHEAD_INLINE void finish() {}
  CUAHEAD_INLINE Ty get(int k) const { return slots[k].value; }
};

#ifdef __GNUC__
#define CUAHEAD_MAY_ALIAS __attribute__((may_alias))
#else
#define CUAHEAD_MAY_ALIAS
#endif

/// What one load instruction brings.
template <class Word, int Count> struct alignas(sizeof(Word) * Count) Words {
  Word words[Count];
} CUAHEAD_MAY_ALIAS;
template <int Bytes> struct ChunkOfSize {
  typedef Words<unsigned, Bytes / 4> type;
};
template <> struct ChunkOfSize<2> {
  typedef Words<unsigned short, 1> type;
};
template <> struct ChunkOfSize<1> {
  typedef Words<unsigned char, 1> type;
};

/// Lookahead neighbouring elements. They stay packed until the body needs them,
/// because unpacking would wait for the load.
template <int Lookahead, class Ty> struct Stream<Lookahead, Contiguous<Ty>> {
  static constexpr int size = sizeof(Ty);
  static constexpr int bytes = Lookahead * size;
  // The width divides a batch, so that every batch is aligned as the first is.
  static constexpr int width = bytes % 16 == 0 ? 16 : bytes & -bytes;
  typedef typename ChunkOfSize<width>::type Chunk;

  Chunk chunks[bytes / width];
  const Ty *addresses[Lookahead];

  static constexpr int alignment_period = width / size;
  static CUAHEAD_INLINE bool aligned(Contiguous<Ty> element) {
    return reinterpret_cast<size_t>(element.address) % width == 0;
  }

  CUAHEAD_INLINE void set(int k, Contiguous<Ty> element) {
    addresses[k] = element.address;
  }
  CUAHEAD_INLINE void finish() {
    // The second test fails where an unsigned subscript wraps in this batch.
    if (aligned({addresses[0]}) &&
        addresses[Lookahead - 1] - addresses[0] == Lookahead - 1) {
      CUAHEAD_UNROLL
      for (int c = 0; c < bytes / width; ++c)
        chunks[c] = reinterpret_cast<const Chunk *>(addresses[0])[c];
    } else {
      CUAHEAD_UNROLL
      for (int k = 0; k < Lookahead; ++k) {
        const Ty element = *addresses[k];
        memcpy(reinterpret_cast<char *>(chunks) + k * size, &element, size);
      }
    }
  }
  CUAHEAD_INLINE Ty get(int k) const {
    Slot<Ty> slot;
    memcpy(static_cast<void *>(&slot),
           reinterpret_cast<const char *>(chunks) + k * size, size);
    return slot.value;
  }
};

/// The values of Lookahead iterations, stream by stream.
template <int Lookahead, class Loaded> struct Batch {
  static constexpr int alignment_period = 1;
  static CUAHEAD_INLINE bool aligned(Loaded) { return true; }

  CUAHEAD_INLINE void set(int, Loaded) {}
  CUAHEAD_INLINE void finish() {}
  template <class Body, class... Args>
  CUAHEAD_INLINE void call(int, Body &body, Args... args) const {
    body(args...);
  }
};

template <int Lookahead, class Ty, class... Ts>
struct Batch<Lookahead, Values<Ty, Ts...>> {
  typedef Stream<Lookahead, Ty> First;
  typedef Batch<Lookahead, Values<Ts...>> Rest;

  First first;
  Rest rest;

  // Both are about the first stream that has wide loads.
  static constexpr int alignment_period = First::alignment_period > 1
                                              ? First::alignment_period
                                              : Rest::alignment_period;
  static CUAHEAD_INLINE bool aligned(const Values<Ty, Ts...> &loaded) {
    return First::alignment_period > 1 ? First::aligned(loaded.first)
                                       : Rest::aligned(loaded.rest);
  }

  CUAHEAD_INLINE void set(int k, const Values<Ty, Ts...> &loaded) {
    first.set(k, loaded.first);
    rest.set(k, loaded.rest);
  }
  CUAHEAD_INLINE void finish() {
    first.finish();
    rest.finish();
  }
  template <class Body, class... Args>
  CUAHEAD_INLINE void call(int k, Body &body, Args... args) const {
    rest.call(k, body, args..., first.get(k));
  }
};

template <class Ty> CUAHEAD_INLINE Ty fetch(const Ty &value) { return value; }
template <class Ty> CUAHEAD_INLINE Ty fetch(Contiguous<Ty> element) {
  return *element.address;
}

/// Calls the body on one iteration's values, with the types of Batch::call.
template <class Body, class... Args>
CUAHEAD_INLINE void call(Values<>, Body &body, Args... args) {
  body(args...);
}
template <class Ty, class... Ts, class Body, class... Args>
CUAHEAD_INLINE void call(const Values<Ty, Ts...> &loaded, Body &body,
                         Args... args) {
  detail::call(loaded.rest, body, args..., detail::fetch(loaded.first));
}

/// Loads Lookahead iterations from loop variable `lead` on, and moves it past
/// them.
template <int Lookahead, class Loaded, class Loop, class Load>
CUAHEAD_INLINE void fill(Batch<Lookahead, Loaded> &batch, const Loop &loop,
                         typename Loop::Index &lead, Load &load) {
  CUAHEAD_UNROLL
  for (int k = 0; k < Lookahead; ++k) {
    batch.set(k, load(loop.seen(lead)));
    lead = loop.after(lead);
  }
  batch.finish();
}

} // namespace detail

/// What a load function returns. The body gets them after the index.
template <class... Ts>
CUAHEAD_INLINE detail::Values<Ts...> values(Ts... loaded) {
  return detail::pack(loaded...);
}

/// The value `*address`, where the address rises by one element each
/// iteration. Such a stream is read up to 16 bytes at a time. The load function
/// must then have no side effects, and the body no barrier: threads reach an
/// aligned address after different numbers of iterations. Elements of other
/// than 1, 2, 4 or 8 bytes are loaded one by one.
template <class Ty>
CUAHEAD_INLINE typename detail::Run<Ty>::type contiguous(const Ty *address) {
  return detail::Run<Ty>::at(address);
}

/// Stands for a load that is not made: `i < m ? b[i] : skipped()`.
CUAHEAD_INLINE detail::Skipped skipped() { return {}; }

/// Runs `body(i, loaded...)` for each i of the range, where `load(i)` returns
/// `values(loaded...)`. Both run once per iteration and in order, but loads run
/// up to 2 * Lookahead iterations early, so the body must not change what they
/// read. Nothing is loaded for an iteration that does not exist.
template <int Lookahead, class Loop, class Load, class Body>
CUAHEAD_INLINE void prefetch(Loop loop, Load load, Body body) {
  static_assert(Lookahead >= 1, "the distance is at least 1");
  typedef typename Loop::Index Index;
  typedef detail::Batch<Lookahead, decltype(load(detail::any<Index>()))> Batch;

  if (loop.can_multiply_step(Lookahead)) {
    const detail::Distance<Index> span = loop.stride() * Lookahead;
    const detail::Distance<Index> to_last = span - loop.stride();

    // Single iterations, until wide loads are aligned.
    CUAHEAD_NO_UNROLL
    for (int k = 1; k < Batch::alignment_period; ++k) {
      if (!loop.starts() || loop.room() < span)
        break;
      const auto loaded = load(loop.seen(loop.index));
      if (Batch::aligned(loaded))
        break;
      loop.enter_known();
      detail::call(loaded, body, Index(loop.index));
      loop.leave();
    }

    // Whole batches: the next one loads while the body runs on this one.
    if (loop.starts() && loop.room() >= to_last) {
      detail::Distance<Index> room = loop.room() - to_last;
      Index lead = loop.index;
      Batch next;
      detail::fill(next, loop, lead, load);
      CUAHEAD_NO_UNROLL
      for (bool more = true; more; room -= span) {
        const Batch now = next;
        more = room >= span;
        if (more)
          detail::fill(next, loop, lead, load);
        CUAHEAD_UNROLL
        for (int k = 0; k < Lookahead; ++k) {
          loop.enter_known();
          now.call(k, body, Index(loop.index));
          loop.leave();
        }
      }
    }
  }

  for (; loop.enter(); loop.leave())
    detail::call(load(Index(loop.index)), body, Index(loop.index));
}

//===-- Prefetch into a cache ---------------------------------------------===//

namespace detail {

// Volatile asm would cost the kernel its read-only loads, and other asm is
// deleted unless its output is used. So the value passes through the asm.
template <int Level, class Ty>
CUAHEAD_INLINE Ty with_hint(Ty value, const void *address) {
#ifdef __CUDA_ARCH__
  constexpr int count = (sizeof(Ty) + 3) / 4;
  unsigned words[count] = {};
  memcpy(words, &value, sizeof(Ty));
  if (Level == 1)
    asm("prefetch.global.L1 [%1];" : "+r"(words[0]) : "l"(address));
  else
    asm("prefetch.global.L2 [%1];" : "+r"(words[0]) : "l"(address));
  // The hint must survive whichever part of the value is used.
  CUAHEAD_UNROLL
  for (int k = 1; k < count; ++k)
    asm("" : "+r"(words[k]) : "r"(words[0]));
  memcpy(static_cast<void *>(&value), words, sizeof(Ty));
#else
  (void)address;
#endif
  return value;
}

} // namespace detail

/// Returns `value`, and asks for the global memory at `address` to be cached.
template <class Ty>
CUAHEAD_INLINE Ty prefetch_l1(Ty value, const void *address) {
  return detail::with_hint<1>(value, address);
}
template <class Ty>
CUAHEAD_INLINE Ty prefetch_l2(Ty value, const void *address) {
  return detail::with_hint<2>(value, address);
}

//===-- Read-only loads ---------------------------------------------------===//

namespace detail {

template <size_t Bytes> struct WordOfSize {
  typedef unsigned char type;
};
template <> struct WordOfSize<2> {
  typedef unsigned short type;
};
template <> struct WordOfSize<4> {
  typedef unsigned type;
};
template <> struct WordOfSize<8> {
  typedef unsigned long long type;
};
#ifdef __CUDA_ARCH__
template <> struct WordOfSize<16> {
  typedef uint4 type;
};
#endif

} // namespace detail

/// `__ldg` for any plain type. Nothing may write `object` during the kernel.
template <class Ty> CUAHEAD_INLINE Ty read_only(const Ty &object) {
#ifdef __CUDA_ARCH__
  typedef
      typename detail::WordOfSize<(alignof(Ty) < 16 ? alignof(Ty) : 16)>::type
          Word;
  constexpr int count = sizeof(Ty) / sizeof(Word);
  Word words[count];
  CUAHEAD_UNROLL
  for (int k = 0; k < count; ++k)
    words[k] = __ldg(reinterpret_cast<const Word *>(&object) + k);
  detail::Slot<Ty> slot;
  memcpy(static_cast<void *>(&slot), words, sizeof(Ty));
  return slot.value;
#else
  return object;
#endif
}

//===-- Small arrays in registers -----------------------------------------===//
//
// Registers cannot be indexed, so one run-time subscript moves an array to
// local memory. These touch every element at a constant subscript and select.
// The host just subscripts, unless a test defines CUAHEAD_SELECT_ON_HOST.

#if defined(__CUDA_ARCH__) || defined(CUAHEAD_SELECT_ON_HOST)
#define CUAHEAD_SELECTS 1
#else
#define CUAHEAD_SELECTS 0
#endif

namespace detail {

/// By value: a choice between two addresses would keep the array in memory.
template <class Ty> CUAHEAD_INLINE Ty choose(bool take, Ty candidate, Ty kept) {
  if (take)
    kept = candidate;
  return kept;
}

template <class Ty, size_t Extent>
CUAHEAD_INLINE Ty read(const Ty (&a)[Extent], int j) {
#if CUAHEAD_SELECTS
  Ty result = a[0];
  if (sizeof(Ty) < 4 && sizeof(a) <= 8) {
    // Narrow elements that share a word are one shift away (little-endian).
    typename UnsignedOfSize<(sizeof(a) <= 4 ? 4 : 8)>::type word = 0;
    memcpy(&word, a, sizeof(a) <= 8 ? sizeof(a) : 0);
    word >>= j * static_cast<int>(8 * sizeof(Ty));
    memcpy(static_cast<void *>(&result), &word,
           sizeof(Ty) < 4 ? sizeof(Ty) : 1);
  } else {
    CUAHEAD_UNROLL
    for (int k = 1; k < static_cast<int>(Extent); ++k)
      result = detail::choose(j == k, a[k], result);
  }
  return result;
#else
  return a[j];
#endif
}

/// Calls `change(a[j])`. The call is compiled once for each element.
template <class Ty, size_t Extent, class Change>
CUAHEAD_INLINE void update(Ty (&a)[Extent], int j, Change change) {
#if CUAHEAD_SELECTS
  CUAHEAD_UNROLL
  for (int k = 0; k < static_cast<int>(Extent); ++k) {
    Ty element = a[k];
    if (j == k)
      change(element);
    a[k] = element;
  }
#else
  change(a[j]);
#endif
}

template <class Ty, size_t Extent> struct ArrayView {
  typedef Ty Item;
  Ty (&array)[Extent];

  CUAHEAD_INLINE Ty read(int j) const { return detail::read(array, j); }
  template <class Change> CUAHEAD_INLINE void update(int j, Change c) const {
    detail::update(array, j, c);
  }
};

template <class Ty, class Record, size_t Extent> struct MemberView {
  typedef Ty Item;
  typedef Ty Record::*Member;
  Record (&array)[Extent];
  Member member;

  CUAHEAD_INLINE Ty read(int j) const { return detail::read(array, j).*member; }
  template <class Change> CUAHEAD_INLINE void update(int j, Change c) const {
    Ty members[Extent];
    CUAHEAD_UNROLL
    for (int k = 0; k < static_cast<int>(Extent); ++k)
      members[k] = array[k].*member;
    detail::update(members, j, c);
    CUAHEAD_UNROLL
    for (int k = 0; k < static_cast<int>(Extent); ++k)
      array[k].*member = members[k];
  }
};

template <class Ty, class Object> struct LaneView {
  typedef Ty Item;
  // Code that never runs may view an object that is smaller than a lane.
  static constexpr bool fits = sizeof(Ty) <= sizeof(Object);
  static constexpr size_t count = fits ? sizeof(Object) / sizeof(Ty) : 1;
  static constexpr size_t extent = fits ? count * sizeof(Ty) : sizeof(Object);
  Object &object;

  CUAHEAD_INLINE Ty read(int j) const {
    Ty lanes[count];
    memcpy(static_cast<void *>(lanes), &object, extent);
    return detail::read(lanes, j);
  }
  template <class Change> CUAHEAD_INLINE void update(int j, Change c) const {
    Ty lanes[count];
    memcpy(static_cast<void *>(lanes), &object, extent);
    detail::update(lanes, j, c);
    memcpy(static_cast<void *>(&object), lanes, extent);
  }
};

// One instruction per element beats a select to read and another to write.
#define CUAHEAD_IN_PLACE(op)                                                   \
  template <class Operand>                                                     \
  CUAHEAD_INLINE Item operator op(Operand operand) const {                     \
    view.update(j, [&](Item &element) { element op operand; });                \
    return view.read(j);                                                       \
  }
// Dearer operators run once.
#define CUAHEAD_ON_A_COPY(op)                                                  \
  template <class Operand>                                                     \
  CUAHEAD_INLINE Item operator op(Operand operand) const {                     \
    Item element = view.read(j);                                               \
    element op operand;                                                        \
    return *this = element;                                                    \
  }

/// The target of an assignment. Its operators return values, not references.
template <class View> struct Element {
  typedef typename View::Item Item;
  View view;
  int j;

  CUAHEAD_INLINE Item operator=(Item value) const {
    view.update(j, [&](Item &element) { element = value; });
    return value;
  }
  CUAHEAD_IN_PLACE(+=)
  CUAHEAD_IN_PLACE(-=)
  CUAHEAD_IN_PLACE(&=)
  CUAHEAD_IN_PLACE(|=)
  CUAHEAD_IN_PLACE(^=)
  CUAHEAD_ON_A_COPY(*=)
  CUAHEAD_ON_A_COPY(/=)
  CUAHEAD_ON_A_COPY(%=)
  CUAHEAD_ON_A_COPY(<<=)
  CUAHEAD_ON_A_COPY(>>=)
  CUAHEAD_INLINE Item operator++() const {
    view.update(j, [](Item &element) { ++element; });
    return view.read(j);
  }
  CUAHEAD_INLINE Item operator--() const {
    view.update(j, [](Item &element) { --element; });
    return view.read(j);
  }
  CUAHEAD_INLINE Item operator++(int) const {
    const Item before = view.read(j);
    ++*this;
    return before;
  }
  CUAHEAD_INLINE Item operator--(int) const {
    const Item before = view.read(j);
    --*this;
    return before;
  }
};

} // namespace detail

/// The value of `array[j]`.
template <class Ty, size_t Extent, class Subscript>
CUAHEAD_INLINE Ty get(const Ty (&array)[Extent], Subscript j) {
  return detail::read(array, static_cast<int>(j));
}

/// `array[j]` as the target of =, a compound assignment, ++ or --.
template <class Ty, size_t Extent, class Subscript>
CUAHEAD_INLINE detail::Element<detail::ArrayView<Ty, Extent>>
at(Ty (&array)[Extent], Subscript j) {
  return {{array}, static_cast<int>(j)};
}

/// `array[j].*member` as such a target.
template <class Record, size_t Extent, class Subscript, class Ty>
CUAHEAD_INLINE detail::Element<detail::MemberView<Ty, Record, Extent>>
at(Record (&array)[Extent], Subscript j, Ty Record::*member) {
  return {{array, member}, static_cast<int>(j)};
}

/// The value of `array[i][j]`.
template <class Ty, size_t OuterExtent, size_t Extent, class OuterIndex,
          class Subscript>
CUAHEAD_INLINE Ty get(const Ty (&array)[OuterExtent][Extent], OuterIndex i,
                      Subscript j) {
  return detail::LaneView<Ty, const Ty[OuterExtent][Extent]>{array}.read(
      static_cast<int>(i) * static_cast<int>(Extent) + static_cast<int>(j));
}

/// `array[i][j]` as such a target.
template <class Ty, size_t OuterExtent, size_t Extent, class OuterIndex,
          class Subscript>
CUAHEAD_INLINE detail::Element<detail::LaneView<Ty, Ty[OuterExtent][Extent]>>
at(Ty (&array)[OuterExtent][Extent], OuterIndex i, Subscript j) {
  return {{array},
          static_cast<int>(i) * static_cast<int>(Extent) + static_cast<int>(j)};
}

/// The value of `((Ty *)&object)[j]`.
template <class Ty, class Object, class Subscript>
CUAHEAD_INLINE detail::Plain<Ty> get_lane(const Object &object, Subscript j) {
  return detail::LaneView<detail::Plain<Ty>, const Object>{object}.read(
      static_cast<int>(j));
}

/// `((Ty *)&object)[j]` as the target of =, a compound assignment, ++ or --.
template <class Ty, class Object, class Subscript>
CUAHEAD_INLINE detail::Element<detail::LaneView<detail::Plain<Ty>, Object>>
lane(Object &object, Subscript j) {
  return {{object}, static_cast<int>(j)};
}

} // namespace cuahead

#undef CUAHEAD_IN_PLACE
#undef CUAHEAD_INLINE
#undef CUAHEAD_MAY_ALIAS
#undef CUAHEAD_NO_UNROLL
#undef CUAHEAD_ON_A_COPY
#undef CUAHEAD_SELECTS
#undef CUAHEAD_UNROLL

#endif // CUAHEAD_CUH
