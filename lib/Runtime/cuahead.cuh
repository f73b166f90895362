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
//   apart<4>(stores(&y[i], 1), loads(&x[i], 1))   whether loads may go first
//   block_packs(range, reads(x), writes(y))       a loop, 16 bytes at a time
//   load_neighbours<2>(w, at)      w[at] and w[at + 1], with one load
//   Packs<4>, LoadsFirst<4>, InTurn<4>   a launch of a quarter of the blocks
//   prefetch_l2(a[i], &a[i + 4])   a[i], and a hint to fetch the address
//   read_only(a[i])                a[i] of any type, as __ldg loads it
//   get(a, j), at(a, j) += x       a[j] of a small array, or a std::array
//   get(a, i, j), at(a, i, j), at(a, j, &S::x)   the same for a[i][j], a[j].x
//   get_lane<T>(v, j), lane<T>(v, j) += x        the same for ((T *)&v)[j]
//
// Everything outside cuahead::detail is a stable interface.

#ifndef CUAHEAD_CUH
#define CUAHEAD_CUH

#define CUAHEAD_HELPERS_VERSION 7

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

// `#pragma unroll`, for code that the host compiles too.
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

  static constexpr bool ascends = Up;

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

/// Runs the iterations that make whole batches, and leaves the rest in `loop`.
template <int Lookahead, class Loop, class Load, class Body>
CUAHEAD_INLINE void run_ahead(Loop &loop, Load &load, Body &body) {
  static_assert(Lookahead >= 1, "the distance is at least 1");
  typedef typename Loop::Index Index;
  typedef Batch<Lookahead, decltype(load(detail::any<Index>()))> Loaded;

  if (loop.can_multiply_step(Lookahead)) {
    const Distance<Index> span = loop.stride() * Lookahead;
    const Distance<Index> to_last = span - loop.stride();

    // Single iterations, until wide loads are aligned.
    CUAHEAD_NO_UNROLL
    for (int k = 1; k < Loaded::alignment_period; ++k) {
      if (!loop.starts() || loop.room() < span)
        break;
      const auto loaded = load(loop.seen(loop.index));
      if (Loaded::aligned(loaded))
        break;
      loop.enter_known();
      detail::call(loaded, body, Index(loop.index));
      loop.leave();
    }

    // Whole batches: the next one loads while the body runs on this one.
    if (loop.starts() && loop.room() >= to_last) {
      Distance<Index> room = loop.room() - to_last;
      Index lead = loop.index;
      Loaded next;
      detail::fill(next, loop, lead, load);
      CUAHEAD_NO_UNROLL
      for (bool more = true; more; room -= span) {
        const Loaded now = next;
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
  typedef typename Loop::Index Index;
  detail::run_ahead<Lookahead>(loop, load, body);
  for (; loop.enter(); loop.leave())
    detail::call(load(Index(loop.index)), body, Index(loop.index));
}

/// The same if `wanted`. Otherwise the loop runs as it was written.
template <int Lookahead, class Loop, class Load, class Body>
CUAHEAD_INLINE void prefetch_if(bool wanted, Loop loop, Load load, Body body) {
  typedef typename Loop::Index Index;
  if (wanted)
    detail::run_ahead<Lookahead>(loop, load, body);
  for (; loop.enter(); loop.leave())
    detail::call(load(Index(loop.index)), body, Index(loop.index));
}

/// The threads of the running kernel. Zero on the host.
CUAHEAD_INLINE unsigned long long launched_threads() {
#if defined(__CUDA_ARCH__) || defined(CUAHEAD_THREADS_ON_HOST)
  return 1ull * gridDim.x * (gridDim.y * gridDim.z) *
         (blockDim.x * blockDim.y * blockDim.z);
#else
  return 0;
#endif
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

//===-- Batches: whether loads may pass stores ----------------------------===//

namespace detail {

/// Addresses that differ there do differ, even where an index wraps around.
CUAHEAD_INLINE unsigned low_half(const void *address) {
  return static_cast<unsigned>(reinterpret_cast<size_t>(address));
}

struct Walk {
  unsigned address, stride;
  int size;
  /// The fewest iterations from a store to a load that comes after it.
  int soonest;
  bool writes;
  unsigned array;

  /// For prefetch_apart: where its array starts, for every thread of the block.
  CUAHEAD_INLINE Walk in(const void *start) const {
    return {address, stride, size, soonest, writes, low_half(start)};
  }
};

struct Bytes {
  unsigned count;
};
template <class Step> CUAHEAD_INLINE unsigned in_bytes(Step step, size_t size) {
  return static_cast<unsigned>(static_cast<unsigned>(step) * size);
}
CUAHEAD_INLINE unsigned in_bytes(Bytes step, size_t) { return step.count; }

template <class Ty, class Step>
CUAHEAD_INLINE Walk walk(const Ty *address, Step elements, int soonest,
                         bool writes = false) {
  return {low_half(address),
          detail::in_bytes(elements, sizeof(Ty)),
          static_cast<int>(sizeof(Ty)),
          soonest,
          writes,
          0};
}

CUAHEAD_INLINE int least(int a, int b) { return a < b ? a : b; }
CUAHEAD_INLINE int most(int a, int b) { return a < b ? b : a; }

/// Whether Count strides add up without overflow.
template <int Count> CUAHEAD_INLINE bool is_short(unsigned stride) {
  return stride + (1u << 29) / Count < 2 * ((1u << 29) / Count);
}

template <int Count> CUAHEAD_INLINE bool misses(Walk store) {
  return is_short<Count>(store.stride);
}
template <int Count, class... Walks>
CUAHEAD_INLINE bool misses(Walk store, Walk load, Walks... others) {
  // How far the load has moved from the store, at the three corners of all the
  // pairs of iterations in which it comes later.
  const int soon = static_cast<int>(load.soonest * load.stride);
  const int late = static_cast<int>((Count - 1) * load.stride);
  const int both = static_cast<int>((Count - 1) * load.stride -
                                    (Count - 1 - load.soonest) * store.stride);
  const unsigned low = static_cast<unsigned>(least(least(soon, late), both));
  const unsigned high = static_cast<unsigned>(most(most(soon, late), both));
  const bool clear = store.address - load.address - low + store.size - 1 >
                     high - low + store.size + load.size - 2;
  const bool rest = detail::misses<Count>(store, others...);
  return clear & is_short<Count>(load.stride) & rest;
}

/// Whether, over so many steps, it stays between the start of its own array and
/// that of the other's. Two walks that both do so cannot meet.
CUAHEAD_INLINE bool stays_before(Walk own, Walk other, int steps) {
  const long long first = own.address - own.array;
  const long long last = first + 1ll * static_cast<int>(own.stride) * steps;
  return last >= 0 &&
         (first < last ? last : first) + own.size <= other.array - own.array;
}

CUAHEAD_INLINE bool avoids(Walk, Values<>, int) { return true; }
template <class Others>
CUAHEAD_INLINE bool avoids(Walk own, const Others &others, int steps) {
  return (own.writes == others.first.writes ||
          (stays_before(own, others.first, steps) &&
           stays_before(others.first, own, steps))) &&
         detail::avoids(own, others.rest, steps);
}

CUAHEAD_INLINE bool keep_apart(Values<>, int) { return true; }
template <class Walks>
CUAHEAD_INLINE bool keep_apart(const Walks &walks, int steps) {
  return detail::avoids(walks.first, walks.rest, steps) &&
         detail::keep_apart(walks.rest, steps);
}

} // namespace detail

/// The type of a load, given its `decltype`.
template <class Ty> using Value = detail::Plain<Ty>;

/// An access at `address`, which moves by so many elements in each iteration.
/// A load that follows the store within an iteration is a `then_loads`.
template <class Ty, class Step>
CUAHEAD_INLINE detail::Walk stores(const Ty *address, Step elements) {
  return detail::walk(address, elements, 0, true);
}
template <class Ty, class Step>
CUAHEAD_INLINE detail::Walk loads(const Ty *address, Step elements) {
  return detail::walk(address, elements, 1);
}
template <class Ty, class Step>
CUAHEAD_INLINE detail::Walk then_loads(const Ty *address, Step elements) {
  return detail::walk(address, elements, 0);
}

/// In the place of those elements, for a pointer that steps by a pitch.
template <class Step> CUAHEAD_INLINE detail::Bytes bytes(Step count) {
  return {static_cast<unsigned>(count)};
}

/// Whether the loads of Count iterations, from this one on, read nothing that
/// the store writes before them. An update in place passes.
template <int Count, class... Walks>
CUAHEAD_INLINE bool apart(detail::Walk store, Walks... loaded) {
  return detail::misses<Count>(store, loaded...);
}

#if defined(__CUDACC__) || defined(__CUDA__) || defined(CUAHEAD_THREADS_ON_HOST)

/// As prefetch, for a loop in which the whole block meets in every iteration,
/// and stores only after its loads. `walks(i)` returns the `values` of its
/// `stores` and `loads`, each `.in` its array. Loads run early unless one
/// thread's may meet another's stores.
template <int Lookahead, class Loop, class Walks, class Load, class Body>
__device__ __forceinline__ void prefetch_apart(Loop loop, Walks walks,
                                               Load load, Body body) {
  typedef typename Loop::Index Index;
  const bool early =
      loop.starts() &&
      __syncthreads_and(
          loop.ahead(Lookahead) && loop.room() >> 31 == 0 &&
          detail::keep_apart(
              walks(loop.seen(loop.index)),
              static_cast<int>(static_cast<unsigned>(loop.room()) /
                               static_cast<unsigned>(loop.stride()))));
  if (early)
    detail::run_ahead<Lookahead>(loop, load, body);
  for (; loop.enter(); loop.leave()) {
    // The loads have left the body, and with it the barriers before them.
    if (!early)
      __syncthreads();
    detail::call(load(Index(loop.index)), body, Index(loop.index));
  }
}

#endif

//===-- Packs: up to 16 bytes in one access -------------------------------===//

namespace detail {

/// The ways to run iterations, in the order in which a loop uses them. The loop
/// over these is unrolled, so that each gets code of its own.
enum Mode {
  Leading, ///< One by one: up to an aligned address, or all of a short loop.
  Packed,  ///< Neighbours, with one access for all.
  Batched, ///< Where those are not aligned: a thread's own, loads first.
  Single,  ///< The rest, or all where memory overlaps, as they were written.
  Done
};

/// Threads whose iterations are neighbours.
enum Team { Block, SyncedBlock, Grid };

constexpr int longest_batch = 4;

enum Role { Reads = 1, Writes = 2, ReadOnly = 4, Unaligned = 8 };

template <class Ty> struct Minus {
  Ty value;
};

/// A sum that cannot wrap, and the type that its terms have together.
CUAHEAD_INLINE long long sum() { return 0; }
template <class Ty> CUAHEAD_INLINE long long term(Ty value) {
  return static_cast<long long>(value);
}
template <class Ty> CUAHEAD_INLINE long long term(Minus<Ty> negated) {
  return -static_cast<long long>(negated.value);
}
template <class Ty, class... Ts>
CUAHEAD_INLINE long long sum(Ty first, Ts... rest) {
  return detail::term(first) + detail::sum(rest...);
}
template <class... Ts> struct AnyLong {
  static constexpr bool value = false;
};
template <class Ty, class... Ts> struct AnyLong<Ty, Ts...> {
  static constexpr bool value = sizeof(Ty) > 4 || AnyLong<Ts...>::value;
};

template <bool Cached> struct Path {
  template <class Ty> using Result = Ty &;
  template <class Ty> static CUAHEAD_INLINE Ty &to(Ty &object) {
    return object;
  }
};
template <> struct Path<true> {
  template <class Ty> using Result = Plain<Ty>;
  template <class Ty> static CUAHEAD_INLINE Plain<Ty> to(Ty &object) {
    return cuahead::read_only(object);
  }
};

/// Stands for `array` in a loop that subscripts it with `offset + i`. Within a
/// pack or a batch its elements are registers, and elsewhere the array's own.
template <class Ty, bool LongOffset, int Roles> struct View {
  typedef Plain<Ty> Item;
  typedef Path<(Roles & ReadOnly) != 0> Through;
  static constexpr size_t size = sizeof(Ty);
  static constexpr int most_lanes =
      16 % size == 0 ? static_cast<int>(16 / size) : 1;
  static constexpr bool reads = (Roles & Reads) != 0,
                        writes = (Roles & Writes) != 0;
  static constexpr bool wide = (Roles & Unaligned) == 0;

  Ty *array;
  long long offset;
  Mode mode;
  int lane, slot;
  Slot<Item> packed[most_lanes], batched[longest_batch];

  CUAHEAD_INLINE View(Ty *elements, long long first)
      : array(elements), offset(first), mode(Single), lane(0), slot(0) {}

  template <class Subscript>
  CUAHEAD_INLINE typename Through::template Result<Ty> operator[](Subscript j) {
    if (mode == Packed)
      return packed[lane].value;
    if (mode == Batched)
      return batched[slot].value;
    return Through::to(array[j]);
  }

  /// For an array that cannot be aligned when the others are.
  CUAHEAD_INLINE View<Ty, LongOffset, Roles | Unaligned> unaligned() const {
    return {array, offset};
  }

  template <class Index> CUAHEAD_INLINE Item *at(Index i) const {
    return const_cast<Item *>(array) + (offset + static_cast<long long>(i));
  }
  template <class Index> CUAHEAD_INLINE size_t address(Index i) const {
    return reinterpret_cast<size_t>(array) +
           (static_cast<size_t>(offset) + static_cast<size_t>(i)) * size;
  }
  /// Whether a subscript of 32 bits stays where it cannot wrap around.
  template <class Index> CUAHEAD_INLINE bool fits(Index low, Index high) const {
    return LongOffset || sizeof(Index) > 4 ||
           ((offset + static_cast<long long>(low)) |
            (offset + static_cast<long long>(high))) >>
                   31 ==
               0;
  }

  template <int Lanes, class Index> CUAHEAD_INLINE void load_pack(Index i) {
    constexpr int bytes = Lanes > 1 ? Lanes * static_cast<int>(size) : 1;
    typedef typename ChunkOfSize<bytes>::type Chunk;
    if (reads && wide) {
      const Chunk chunk = Through::to(*reinterpret_cast<const Chunk *>(at(i)));
      memcpy(static_cast<void *>(packed), &chunk, bytes);
    } else if (reads) {
      CUAHEAD_UNROLL
      for (int k = 0; k < Lanes; ++k)
        packed[k].value = Through::to(at(i)[k]);
    }
  }
  template <int Lanes, class Index>
  CUAHEAD_INLINE void store_pack(Index i) const {
    constexpr int bytes = Lanes > 1 ? Lanes * static_cast<int>(size) : 1;
    typedef typename ChunkOfSize<bytes>::type Chunk;
    if (writes && wide) {
      Chunk chunk;
      memcpy(&chunk, static_cast<const void *>(packed), bytes);
      *reinterpret_cast<Chunk *>(at(i)) = chunk;
    } else if (writes) {
      CUAHEAD_UNROLL
      for (int k = 0; k < Lanes; ++k)
        at(i)[k] = packed[k].value;
    }
  }
};

/// The views of one loop, in the order of their accesses.
template <class... Vs> struct Views {
  static constexpr int lanes = 16;
  static constexpr bool follows_store = false;

  template <class Word, class Other, class Index>
  CUAHEAD_INLINE bool miss(const Other &, Index, Index) const {
    return true;
  }
  template <class Word, class Index>
  CUAHEAD_INLINE bool independent(Index, Index) const {
    return true;
  }
  template <int Lanes, class Index>
  CUAHEAD_INLINE unsigned excess(Index) const {
    return 0;
  }
  template <int Lanes, class Index>
  CUAHEAD_INLINE unsigned lane_of(Index) const {
    return 0;
  }
  template <int Lanes, class Index>
  CUAHEAD_INLINE void load_pack(Index) const {}
  template <int Lanes, class Index>
  CUAHEAD_INLINE void store_pack(Index) const {}
  template <class Index>
  CUAHEAD_INLINE void load(int, Index, long long) const {}
  template <class Index>
  CUAHEAD_INLINE void store(int, Index, long long) const {}
  CUAHEAD_INLINE void select(Mode, int, int) const {}
};

template <class First, class... Vs> struct Views<First, Vs...> {
  typedef Views<Vs...> Rest;
  /// So many that the widest element fills 16 bytes.
  static constexpr int lanes =
      First::most_lanes < Rest::lanes ? First::most_lanes : Rest::lanes;
  /// Whether any of them is accessed after another is written.
  static constexpr bool follows_store =
      (First::writes && sizeof...(Vs) > 0) || Rest::follows_store;

  First &first;
  Rest rest;

  /// Whether none of these shares written memory with an earlier view, unless
  /// it replaces the element that the same iteration has read. Addresses are
  /// compared modulo a Word, which can only add overlaps.
  template <class Word, class Other, class Index>
  CUAHEAD_INLINE bool miss(const Other &earlier, Index low, Index high) const {
    constexpr Word size = First::size, both = First::size + Other::size;
    const Distance<Index> span = Distance<Index>(high) - Distance<Index>(low);
    const Word count = Word(span) + 1;
    const Word gap = Word(first.address(low)) - Word(earlier.address(low));
    const bool in_place =
        !Other::writes && First::size == Other::size && gap == 0;
    const bool clear = gap + (count * size - 1) >= count * both - 1;
    const bool is_short = span < ~Word(0) / both;
    const bool others = rest.template miss<Word>(earlier, low, high);
    return (!(First::writes || Other::writes) |
            (is_short & (in_place | clear))) &
           others;
  }
  template <class Word, class Index>
  CUAHEAD_INLINE bool independent(Index low, Index high) const {
    const bool own = first.fits(low, high),
               apart = rest.template miss<Word>(first, low, high),
               others = rest.template independent<Word>(low, high);
    return own & apart & others;
  }
  /// Zero if a pack from `i` is aligned in all of them.
  template <int Lanes, class Index>
  CUAHEAD_INLINE unsigned excess(Index i) const {
    return (First::wide ? static_cast<unsigned>(first.address(i) %
                                                (Lanes * First::size))
                        : 0) |
           rest.template excess<Lanes>(i);
  }
  /// Where `i` lies in its pack.
  template <int Lanes, class Index>
  CUAHEAD_INLINE unsigned lane_of(Index i) const {
    return First::wide
               ? static_cast<unsigned>(first.address(i) / First::size % Lanes)
               : rest.template lane_of<Lanes>(i);
  }
  template <int Lanes, class Index>
  CUAHEAD_INLINE void load_pack(Index i) const {
    first.template load_pack<Lanes>(i);
    rest.template load_pack<Lanes>(i);
  }
  template <int Lanes, class Index>
  CUAHEAD_INLINE void store_pack(Index i) const {
    first.template store_pack<Lanes>(i);
    rest.template store_pack<Lanes>(i);
  }
  template <class Index>
  CUAHEAD_INLINE void load(int k, Index i, long long distance) const {
    if (First::reads)
      first.batched[k].value = First::Through::to(first.at(i)[distance]);
    rest.load(k, i, distance);
  }
  template <class Index>
  CUAHEAD_INLINE void store(int k, Index i, long long distance) const {
    if (First::writes)
      first.at(i)[distance] = first.batched[k].value;
    rest.store(k, i, distance);
  }
  CUAHEAD_INLINE void select(Mode mode, int lane, int slot) const {
    first.mode = mode;
    first.lane = lane;
    first.slot = slot;
    rest.select(mode, lane, slot);
  }
};

CUAHEAD_INLINE Views<> views() { return {}; }
template <class First, class... Vs>
CUAHEAD_INLINE Views<First, Vs...> views(First &first, Vs &...rest) {
  return {first, detail::views(rest...)};
}

template <bool Up, class Index>
CUAHEAD_INLINE Index moved(Index i, Distance<Index> by) {
  return Index(Up ? Distance<Index>(i) + by : Distance<Index>(i) - by);
}

/// The iterations that are loaded together.
template <class Index, bool Up, int Fallback, class Touched> struct Pack {
  static_assert(Fallback == 2 || Fallback == longest_batch,
                "a batch has 2 or 4 iterations");
  static constexpr int lanes = Touched::lanes;

  Touched touched;
  Mode mode;
  Index first;
  /// Between the iterations of a batch, and how many there are.
  int stride, count;

  CUAHEAD_INLINE Index lowest() const {
    return Up ? first : detail::moved<Up>(first, lanes - 1);
  }
  CUAHEAD_INLINE long long distance(int k) const {
    return static_cast<long long>(stride) * (Up ? k : -k);
  }
  CUAHEAD_INLINE void load() const {
    if (mode == Packed)
      touched.template load_pack<lanes>(lowest());
    CUAHEAD_UNROLL
    for (int k = 0; k < Fallback; ++k)
      if (mode == Batched && k < count)
        touched.load(k, first, distance(k));
  }
  CUAHEAD_INLINE void store() const {
    if (mode == Packed)
      touched.template store_pack<lanes>(lowest());
  }

  /// A template, since NVRTC wants the type of a member complete at once.
  template <class Whole = Pack> struct Cursor {
    Whole pack;
    int k;

    // nvcc unrolls the loop only if it sees a constant bound.
    CUAHEAD_INLINE bool operator!=(const Cursor &) const {
      return k < (lanes < Fallback ? Fallback : lanes) && k < pack.count &&
             (k < Fallback || pack.mode == Packed);
    }
    CUAHEAD_INLINE Index operator*() const {
      pack.touched.select(pack.mode, (Up ? k : lanes - 1 - k) & (lanes - 1),
                          k & (Fallback - 1));
      return k == 0
                 ? pack.first
                 : detail::moved<Up>(
                       pack.first, pack.mode == Batched ? k * pack.stride : k);
    }
    CUAHEAD_INLINE void operator++() {
      if (pack.mode == Batched)
        pack.touched.store(k & (Fallback - 1), pack.first, pack.distance(k));
      ++k;
    }
  };
  CUAHEAD_INLINE Cursor<> begin() const { return {*this, 0}; }
  CUAHEAD_INLINE Cursor<> end() const { return begin(); }
};

/// The iterations that run in one mode: those of `loop` one by one, or those at
/// `at` and more from `origin`, short of `end_at`.
template <class Loop, int Fallback, class Touched> struct Pass {
  typedef typename Loop::Index Index;

  Loop loop;
  Touched touched;
  Mode mode;
  bool wanted;
  Index origin;
  unsigned at, end_at, stride;

  CUAHEAD_INLINE bool operator!=(const Pass &) {
    return wanted && (mode == Single ? loop.enter() : at < end_at);
  }
  CUAHEAD_INLINE Pack<Index, Loop::ascends, Fallback, Touched>
  operator*() const {
    int count = mode == Packed ? Touched::lanes : 1;
    CUAHEAD_UNROLL
    for (int k = 1; k < Fallback; ++k)
      count += mode == Batched && at + k * stride < end_at;
    return {touched, mode,
            mode == Single ? loop.index
                           : detail::moved<Loop::ascends>(origin, at),
            static_cast<int>(stride), count};
  }
  CUAHEAD_INLINE void operator++() {
    if (mode == Single)
      loop.leave();
    else
      at += stride * (mode == Packed    ? Touched::lanes
                      : mode == Batched ? Fallback
                                        : 1);
  }
  CUAHEAD_INLINE Pass begin() const { return *this; }
  CUAHEAD_INLINE Pass end() const { return *this; }
};

/// A thread's own walk, as a range of passes. Each of those is a range of
/// packs, and each of these a range of iterations.
template <int Fallback, class Loop, class Touched> struct Walking {
  typedef typename Loop::Index Index;
  static constexpr bool up = Loop::ascends;
  static constexpr int lanes = Touched::lanes;

  Loop loop;
  Touched touched;
  int mode;
  /// How many iterations have run by the end of each of the first passes.
  unsigned led, packed, batched;

  CUAHEAD_INLINE void plan() {
    if (sizeof(Index) < 4 || !loop.starts() || loop.room() < lanes - 1 ||
        loop.room() >> 30 != 0 || loop.step != 1)
      return;
    const unsigned trips = static_cast<unsigned>(loop.room()) + 1;
    const Index first = loop.index, last = detail::moved<up>(first, trips - 1);
    const Index beyond = detail::moved<up>(last, 1);
    if ((up ? beyond < last : beyond > last) ||
        !touched.template independent<unsigned>(up ? first : last,
                                                up ? last : first))
      return;
    const unsigned lane = touched.template lane_of<lanes>(first);
    const unsigned before = (up ? lanes - lane : lane + 1) % lanes;
    if (lanes > 1 && touched.template excess<lanes>(detail::moved<up>(
                         first, up ? before : before + lanes - 1)) == 0) {
      led = before;
      packed = before + (trips - before) / lanes * lanes;
    } else {
      batched = trips;
    }
  }

  CUAHEAD_INLINE bool operator!=(const Walking &) const { return mode < Done; }
  CUAHEAD_INLINE Pass<Loop, Fallback, Touched> operator*() const {
    Loop rest = loop;
    rest.index = detail::moved<up>(loop.index, packed);
    return {rest,
            touched,
            Mode(mode),
            mode != Single || batched == 0,
            loop.index,
            mode == Packed ? led : 0,
            mode == Leading  ? led
            : mode == Packed ? packed
                             : batched,
            1};
  }
  CUAHEAD_INLINE void operator++() { ++mode; }
  CUAHEAD_INLINE Walking begin() const {
    Walking planned = *this;
    planned.plan();
    return planned;
  }
  CUAHEAD_INLINE Walking end() const { return *this; }
};

/// The same for one thread of a team. All of them come to the same plan.
template <Team Sharing, int Fallback, class Loop, class Touched>
struct Dealing {
  typedef typename Loop::Index Index;
  /// A row is short, so the low half of its address tells it from another.
  typedef typename UnsignedOfSize<Sharing == Grid ? 8 : 4>::type Word;
  static constexpr int lanes = Touched::lanes;

  Loop loop;
  Touched touched;
  /// This thread's place in its team, and how many threads that has.
  Word rank, threads;
  /// Whether the whole block is the team.
  bool can_meet;
  int mode;
  bool is_long;
  /// How many of the team's iterations run in packs, and in batches.
  unsigned packed, batched;

  CUAHEAD_INLINE Index origin() const {
    return detail::moved<false>(loop.index, Distance<Index>(rank));
  }

  /// A short loop should pay for one comparison. The plan allows for a wrap.
  /// Few large blocks fit at once, so they need more trips to keep threads
  /// busy.
  CUAHEAD_INLINE bool has_enough_trips() const {
    const unsigned trips = Sharing != Grid && threads > 512 ? 3 : 2;
    Loop later = loop;
    later.index = detail::moved<true>(origin(), trips * loop.stride() - 1);
    return sizeof(Index) >= 4 && later.starts();
  }
  CUAHEAD_INLINE void plan() {
    Loop all = loop;
    all.index = origin();
    // Within these limits, 32 bits hold every position and nothing overflows.
    const bool modest =
        all.starts() &
        ((Distance<Index>(all.index) | all.room() / 2) >> 29 == 0) &
        (Sharing != Grid || threads >> 29 == 0);
    const unsigned trips = static_cast<unsigned>(all.room()) + 1,
                   team = static_cast<unsigned>(threads);
    const Index first = Index(static_cast<unsigned>(all.index)),
                last = Index(static_cast<unsigned>(all.index) + trips - 1);
    // A single thread may read what it stored before, and that is no race.
    const bool free = modest & (static_cast<size_t>(loop.step) == threads) &
                      (team > 1) &
                      touched.template independent<Word>(first, last);
    // Packs leave threads idle, which a block can afford and a grid cannot.
    const bool aligned = lanes > 1 &&
                         touched.template excess<lanes>(first) == 0 &&
                         (Sharing != Grid || trips / lanes >= team) &&
                         (Sharing != SyncedBlock || can_meet);
    if (free & aligned)
      packed = trips / lanes * lanes;
    else if (free & (trips > 2 * team))
      batched = trips;
  }
  /// Elements change hands from the packs to the last of the rest.
  CUAHEAD_INLINE void meet() const {
#if defined(__CUDA_ARCH__) || defined(CUAHEAD_THREADS_ON_HOST)
    if (Sharing == SyncedBlock && packed != 0)
      __syncthreads();
#endif
  }

  CUAHEAD_INLINE bool operator!=(const Dealing &) const {
    return mode < Done && (mode == Leading || is_long);
  }
  CUAHEAD_INLINE Pass<Loop, Fallback, Touched> operator*() const {
    Loop rest = loop;
    // In 32 bits, which saves a long counter a register.
    if (packed)
      rest.index = Index(static_cast<unsigned>(loop.index) + packed);
    const unsigned own = static_cast<unsigned>(rank);
    return {rest,
            touched,
            mode == Leading ? Single : Mode(mode),
            mode == Leading
                ? !is_long
                : mode == Packed || (mode == Batched) == (batched != 0),
            origin(),
            mode == Packed ? own * lanes : own,
            mode == Packed ? packed : batched,
            static_cast<unsigned>(threads)};
  }
  CUAHEAD_INLINE void operator++() {
    if (mode == Leading && is_long)
      plan();
    if (mode == Leading || mode == Single)
      meet();
    ++mode;
  }
  CUAHEAD_INLINE Dealing begin() const {
    Dealing first = *this;
    first.is_long = has_enough_trips();
    return first;
  }
  CUAHEAD_INLINE Dealing end() const { return *this; }
};

} // namespace detail

/// An array that a loop subscripts with its counter plus the terms. The result
/// takes the same subscripts, and belongs to that one loop.
#define CUAHEAD_VIEW(name, roles)                                              \
  template <class Ty, class... Terms>                                          \
  CUAHEAD_INLINE detail::View<Ty, detail::AnyLong<Terms...>::value, roles>     \
  name(Ty *array, Terms... terms) {                                            \
    return {array, detail::sum(terms...)};                                     \
  }
CUAHEAD_VIEW(reads, detail::Reads)
/// As `__ldg` reads it.
CUAHEAD_VIEW(reads_cached, detail::Reads | detail::ReadOnly)
/// Every iteration assigns its element, and reads it only after that.
CUAHEAD_VIEW(writes, detail::Writes)
CUAHEAD_VIEW(updates, detail::Reads | detail::Writes)

/// A term that the subscript subtracts.
template <class Ty> CUAHEAD_INLINE detail::Minus<Ty> minus(Ty term) {
  return {term};
}

/// A thread's own neighbouring iterations, upward or downward, in their order.
/// Views that are read before any store come first. Memory that is not aligned
/// is loaded in batches of Fallback: shorter ones take fewer registers.
template <int Fallback = 4, class Loop, class... Vs>
CUAHEAD_INLINE detail::Walking<Fallback, Loop, detail::Views<Vs...>>
thread_packs(Loop loop, Vs &...views) {
  return {loop, detail::views(views...), detail::Leading, 0, 0, 0};
}

#if defined(__CUDACC__) || defined(__CUDA__) || defined(CUAHEAD_THREADS_ON_HOST)

/// A block-stride loop, whose iterations any of its threads could run. All of
/// them must reach it, with the same arguments but for `threadIdx.x`.
template <int Fallback = 4, class Loop, class... Vs>
__device__ __forceinline__
    detail::Dealing<detail::Block, Fallback, Loop, detail::Views<Vs...>>
    block_packs(Loop loop, Vs &...views) {
  return {loop,  detail::views(views...), threadIdx.x, blockDim.x,
          false, detail::Leading,         false,       0,
          0};
}

/// The same between two barriers, for a kernel that touches the loop's memory
/// elsewhere too. Only a block of one row takes packs.
template <int Fallback = 4, class Loop, class... Vs>
__device__ __forceinline__
    detail::Dealing<detail::SyncedBlock, Fallback, Loop, detail::Views<Vs...>>
    synced_block_packs(Loop loop, Vs &...views) {
  return {loop,
          detail::views(views...),
          threadIdx.x,
          blockDim.x,
          blockDim.y * blockDim.z == 1,
          detail::Leading,
          false,
          0,
          0};
}

/// The same for a grid-stride loop.
template <int Fallback = 4, class Loop, class... Vs>
__device__ __forceinline__
    detail::Dealing<detail::Grid, Fallback, Loop, detail::Views<Vs...>>
    grid_packs(Loop loop, Vs &...views) {
  return {loop,
          detail::views(views...),
          size_t(blockIdx.x) * blockDim.x + threadIdx.x,
          size_t(gridDim.x) * blockDim.x,
          false,
          detail::Leading,
          false,
          0,
          0};
}

#endif

//===-- Neighbours: a[i], a[i + 1] and so on, with one access -------------===//

namespace detail {

/// The bytes of one access to so many elements.
template <class Ty, size_t Count> CUAHEAD_INLINE constexpr size_t width_of() {
  return 16 % sizeof(Ty) != 0 ? 1
         : Count * sizeof(Ty) % 16 == 0
             ? 16
             : Count * sizeof(Ty) & (0 - Count * sizeof(Ty));
}

template <class Ty, size_t Count, class Index> struct Neighbours {
  static constexpr size_t width = detail::width_of<Ty, Count>();
  static constexpr int lanes = width < sizeof(Ty) ? 1 : width / sizeof(Ty);
  typedef typename ChunkOfSize<width>::type Chunk;

  Ty *array;
  Index first;
  bool joined;
  Slot<Plain<Ty>> items[Count ? Count : 1];

  CUAHEAD_INLINE Neighbours(Ty *elements, Index index, bool aligned)
      : array(elements), first(index), joined(lanes > 1 && aligned) {}

  template <class Subscript> CUAHEAD_INLINE Ty &operator[](Subscript k) {
    return items[k].value;
  }
  CUAHEAD_INLINE void load() {
    if (joined) {
      CUAHEAD_UNROLL
      for (int k = 0; k < static_cast<int>(Count); k += lanes) {
        const Chunk chunk = *reinterpret_cast<const Chunk *>(&array[first + k]);
        memcpy(static_cast<void *>(items + k), &chunk, width);
      }
    } else {
      CUAHEAD_UNROLL
      for (int k = 0; k < static_cast<int>(Count); ++k)
        items[k].value = array[first + k];
    }
  }
  CUAHEAD_INLINE void store() const {
    if (joined) {
      CUAHEAD_UNROLL
      for (int k = 0; k < static_cast<int>(Count); k += lanes) {
        Chunk chunk;
        memcpy(&chunk, static_cast<const void *>(items + k), width);
        *reinterpret_cast<Chunk *>(&array[first + k]) = chunk;
      }
    } else {
      CUAHEAD_UNROLL
      for (int k = 0; k < static_cast<int>(Count); ++k)
        array[first + k] = items[k].value;
    }
  }
};

} // namespace detail

/// Whether Count elements can be joined at `address`, and at any multiple of
/// `elements` from there.
template <size_t Count, class Ty, class Step>
CUAHEAD_INLINE bool aligned(const Ty *address, Step elements) {
  return (detail::low_half(address) | detail::in_bytes(elements, sizeof(Ty))) %
             detail::width_of<Ty, Count>() ==
         0;
}

/// Registers for `array[first]` and those after it, which `store()` writes.
/// `joined` says that they are aligned, and that no index wraps among them.
template <size_t Count, class Ty, class Index>
CUAHEAD_INLINE detail::Neighbours<Ty, Count, detail::Promoted<Index>>
neighbours(Ty *array, Index first, bool joined) {
  return {array, +first, joined};
}
template <size_t Count, class Ty, class Index>
CUAHEAD_INLINE detail::Neighbours<Ty, Count, detail::Promoted<Index>>
neighbours(Ty *array, Index first) {
  return {array, +first, cuahead::aligned<Count>(array, +first)};
}

/// The same, with the elements' values in them.
template <size_t Count, class Ty, class Index, class... Joined>
CUAHEAD_INLINE detail::Neighbours<Ty, Count, detail::Promoted<Index>>
load_neighbours(Ty *array, Index first, Joined... joined) {
  auto loaded = cuahead::neighbours<Count>(array, first, joined...);
  loaded.load();
  return loaded;
}

//===-- Coarse launches: a thread does the work of several ----------------===//

// A kernel's prototype may be read by the host's compiler.
template <int Factor, char Axis = 'x'> struct InTurn;
template <int Factor, char Axis = 'x'> struct LoadsFirst;
template <int Factor> struct Packs;

#if defined(__CUDACC__) || defined(__CUDA__) || defined(CUAHEAD_THREADS_ON_HOST)

// A launch of fewer threads runs as it was written: the GPU has room for most
// of them at once.
#ifndef CUAHEAD_COARSEN_FROM
#define CUAHEAD_COARSEN_FROM 1000000
#endif

namespace detail {

template <char Axis, class Triple> CUAHEAD_INLINE unsigned &along(Triple &all) {
  static_assert(Axis == 'x' || Axis == 'y' || Axis == 'z', "no such axis");
  return Axis == 'x' ? all.x : Axis == 'y' ? all.y : all.z;
}

/// A launch as it was written, of whose blocks Factor neighbours become one.
template <int Factor, char Axis> struct Coarse {
  static_assert(Factor >= 1 && Factor <= 64, "the factor is from 1 to 64");

  dim3 grid, block;

  CUAHEAD_INLINE Coarse(dim3 blocks, dim3 threads)
      : grid(blocks), block(threads) {}

  /// The grid to launch in its stead.
  CUAHEAD_INLINE dim3 fewer() const {
    dim3 left = grid;
    detail::along<Axis>(left) = (extent() + Factor - 1) / Factor;
    return left;
  }

protected:
  CUAHEAD_INLINE unsigned extent() const {
    dim3 all = grid;
    return detail::along<Axis>(all);
  }
  /// A grid that CUDA would refuse must go on failing.
  CUAHEAD_INLINE bool is_large(double times) const {
    // A multiprocessor holds no more small blocks than blocks of 64.
    const double threads = 1.0 * block.x * block.y * block.z,
                 room = threads < 64 ? 64 : threads;
    return grid.x >> 31 == 0 && (grid.y | grid.z) >> 16 == 0 &&
           extent() >= Factor &&
           room * grid.x * grid.y * grid.z >= times * CUAHEAD_COARSEN_FROM;
  }
  /// The first of the blocks that this one stands for.
  __device__ __forceinline__ uint3 first_block() const {
    uint3 first = blockIdx;
    detail::along<Axis>(first) *= Factor;
    return first;
  }
  __device__ __forceinline__ unsigned end_of(uint3 first) const {
    const unsigned whole = detail::along<Axis>(first) + Factor;
    return whole < extent() ? whole : extent();
  }
};

/// Starts the thread of the next block, which may start Left - 1 more.
template <int Left, char Axis, class Thread> struct Others {
  Thread &thread;
  uint3 &next;
  unsigned end;

  __device__ __forceinline__ void operator()() const {
    const uint3 own = next;
    if (detail::along<Axis>(next) < end) {
      ++detail::along<Axis>(next);
      thread(own, Others<Left - 1, Axis, Thread>{thread, next, end});
    }
  }
};
template <char Axis, class Thread> struct Others<0, Axis, Thread> {
  Thread &thread;
  uint3 &next;
  unsigned end;

  /// No grid is that long. Without the branch, ptxas moves a thread's
  /// arithmetic above the last one's loads, which then wait for it.
  __device__ __forceinline__ void operator()() const {
#ifdef __CUDA_ARCH__
    if (end == ~0u)
      __trap();
#endif
  }
};

} // namespace detail

/// Each of these three is made from a launch's grid and block, and is true if
/// the launch is large enough to gain. The coarse kernel then gets it, on the
/// grid `fewer()`, and calls `run`.
///
/// Here that calls `thread(blockIdx)` for one block after another.
template <int Factor, char Axis> struct InTurn : detail::Coarse<Factor, Axis> {
  CUAHEAD_INLINE InTurn(dim3 blocks, dim3 threads)
      : detail::Coarse<Factor, Axis>(blocks, threads) {}
  /// A block takes Factor times as long, so the last ones must matter little.
  CUAHEAD_INLINE explicit operator bool() const {
    return this->is_large(Factor);
  }

  template <class Thread>
  __device__ __forceinline__ void run(Thread thread) const {
    uint3 own = this->first_block();
    const unsigned end = this->end_of(own);
    CUAHEAD_NO_UNROLL
    do
      thread(own);
    while (++detail::along<Axis>(own) < end);
  }
  /// For threads that meet, or that have shared memory.
  template <class Thread>
  __device__ __forceinline__ void run_synced(Thread thread) const {
    run([&](uint3 own) {
      thread(own);
      __syncthreads();
    });
  }
};

/// Calls `thread(blockIdx, others)` for each block. A thread calls `others()`
/// once its loads are under way, and those of the next blocks run meanwhile.
template <int Factor, char Axis>
struct LoadsFirst : detail::Coarse<Factor, Axis> {
  CUAHEAD_INLINE LoadsFirst(dim3 blocks, dim3 threads)
      : detail::Coarse<Factor, Axis>(blocks, threads) {}
  CUAHEAD_INLINE explicit operator bool() const { return this->is_large(1); }

  template <class Thread>
  __device__ __forceinline__ void run(Thread thread) const {
    uint3 next = this->first_block();
    const unsigned end = this->end_of(next);
    // Again for those after a thread that ended without starting them.
    CUAHEAD_NO_UNROLL
    do
      detail::Others<Factor, Axis, Thread>{thread, next, end}();
    while (detail::along<Axis>(next) < end);
  }
};

/// The `others` of a thread that stands for itself alone.
struct NoOthers {
  __device__ __forceinline__ void operator()() const {}
};

/// A thread's parameter in the place of a pointer that it subscripts with its
/// own index. It is made from that pointer, or from a view of it.
template <class Ty> class Elements {
  Ty *array, *held;

public:
  CUAHEAD_INLINE Elements(Ty *elements) : array(elements), held(nullptr) {}
  template <class Item, bool LongOffset, int Roles>
  CUAHEAD_INLINE Elements(detail::View<Item, LongOffset, Roles> &view)
      : array(view.array),
        held(view.mode == detail::Single ? nullptr : &view[0]) {}

  template <class Subscript> CUAHEAD_INLINE Ty &operator[](Subscript i) const {
    return held ? *held : array[i];
  }
};

/// Calls `thread(i)` for each `i = blockIdx.x * blockDim.x + threadIdx.x`, with
/// the views of up to 16 bytes of neighbours loaded and stored together. The
/// views come in the order of their accesses.
template <int Factor> struct Packs : detail::Coarse<Factor, 'x'> {
  static_assert((Factor & (Factor - 1)) == 0, "the factor is a power of two");

  CUAHEAD_INLINE Packs(dim3 blocks, dim3 threads)
      : detail::Coarse<Factor, 'x'>(blocks, threads) {}
  /// Every index must fit in an int, and enough threads must remain.
  CUAHEAD_INLINE explicit operator bool() const {
    return this->is_large(Factor > 8 ? Factor / 8 : 1) &&
           (1ull * this->grid.x + 2 * Factor) * this->block.x >> 31 == 0;
  }

  template <class Thread, class... Vs>
  __device__ __forceinline__ void run(Thread thread, Vs &...views) const {
    run_below(0x7fffffff, thread, views...);
  }
  /// For threads that touch their elements only if `i < bound`.
  template <class Bound, class Thread, class... Vs>
  __device__ __forceinline__ void run_below(Bound bound, Thread thread,
                                            Vs &...views) const {
    typedef detail::Views<Vs...> Touched;
    typedef decltype(0 + bound) Common;
    constexpr int lanes = Touched::lanes < Factor ? Touched::lanes : Factor,
                  batch = Factor < 4 ? Factor : 4;
    const Touched touched = detail::views(views...);
    const int threads = static_cast<int>(blockDim.x),
              own = static_cast<int>(threadIdx.x),
              launched = static_cast<int>(this->grid.x) * threads,
              first = static_cast<int>(blockIdx.x) * Factor * threads,
              end = first + Factor * threads;
    // Two threads that met in memory would race, so only a thread's own order
    // of accesses can matter.
    const bool free = !Touched::follows_store ||
                      touched.template independent<unsigned>(first, end - 1),
               wide = lanes > 1 && touched.template excess<lanes>(0) == 0;
    const int count = wide ? lanes : batch, step = wide ? 1 : threads;
    CUAHEAD_NO_UNROLL
    for (int i = first + (wide ? own * lanes : own); i < end;
         i += count * threads) {
      const int last = i + (count - 1) * step;
      const bool whole = free && last < launched &&
                         static_cast<Common>(last) < static_cast<Common>(bound);
      if (whole && wide) {
        touched.template load_pack<lanes>(i);
        CUAHEAD_UNROLL
        for (int k = 0; k < lanes; ++k) {
          touched.select(detail::Packed, k, 0);
          run_inside(thread, i + k, static_cast<Common>(bound));
        }
        touched.template store_pack<lanes>(i);
      } else if (whole) {
        CUAHEAD_UNROLL
        for (int k = 0; k < batch; ++k)
          touched.load(k, i, k * threads);
        CUAHEAD_UNROLL
        for (int k = 0; k < batch; ++k) {
          touched.select(detail::Batched, 0, k);
          run_inside(thread, i + k * threads, static_cast<Common>(bound));
          touched.store(k, i, k * threads);
        }
      } else {
        CUAHEAD_NO_UNROLL
        for (int each = i; each <= last && each < launched; each += step) {
          touched.select(detail::Single, 0, 0);
          thread(each);
        }
      }
    }
  }

private:
  /// Tells the compiler that the thread's own test will pass.
  template <class Thread, class Bound>
  static __device__ __forceinline__ void run_inside(Thread &thread, int i,
                                                    Bound bound) {
#ifdef __CUDA_ARCH__
    __builtin_assume(static_cast<Bound>(i) < bound);
#else
    (void)bound;
#endif
    thread(i);
  }
};

#endif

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

  // Its class may overload `&`.
  CUAHEAD_INLINE const char *bytes() const {
    return &reinterpret_cast<const char &>(object);
  }
  CUAHEAD_INLINE Ty read(int j) const {
    Ty lanes[count];
    memcpy(static_cast<void *>(lanes), bytes(), extent);
    return detail::read(lanes, j);
  }
  template <class Change> CUAHEAD_INLINE void update(int j, Change c) const {
    Ty lanes[count];
    memcpy(static_cast<void *>(lanes), bytes(), extent);
    detail::update(lanes, j, c);
    memcpy(const_cast<char *>(bytes()), lanes, extent);
  }
};

/// The type of a class's elements.
template <class Wrapper>
using Wrapped = decltype(detail::by_value(any<Wrapper &>()[0]));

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

/// The value of `array[j]`, for a class that holds nothing but its elements.
template <class Wrapper, class Subscript, int Wrapper::* = nullptr>
CUAHEAD_INLINE detail::Wrapped<Wrapper> get(const Wrapper &array, Subscript j) {
  return detail::LaneView<detail::Wrapped<Wrapper>, const Wrapper>{array}.read(
      static_cast<int>(j));
}

/// `array[j]` of such a class, as a target.
template <class Wrapper, class Subscript, int Wrapper::* = nullptr>
CUAHEAD_INLINE
    detail::Element<detail::LaneView<detail::Wrapped<Wrapper>, Wrapper>>
    at(Wrapper &array, Subscript j) {
  return {{array}, static_cast<int>(j)};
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
#undef CUAHEAD_VIEW

#endif // CUAHEAD_CUH
