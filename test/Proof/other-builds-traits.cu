// A template asks a question of a class, and another build gives another answer.
//
// RUN: not cuahead check %s --rules=restrict --no-verify --explain -- -arch=sm_90 | FileCheck %s

#include <cassert>
#include <type_traits>

#define BODY { out[0] = 1, out[1] = in[0]; }

static float *fresh() {
  float *p = nullptr;
  cudaMalloc(&p, 64);
  return p;
}

#ifndef REUSE
#define REUSE false
#endif
struct Flagged { static constexpr bool reuse = REUSE; };
struct Settled { static constexpr bool reuse = false; };
struct Hooked {
#ifdef OTHER
  static float *choose(float *in) { return in; }
#endif
};
template <class T> struct reuses : std::bool_constant<T::reuse> {};

namespace constant {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static void run(float *a, float *b) {
  k<<<1, 1>>>(a, reuses<Flagged>::value ? a : b);
}
}

namespace settled_constant {
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in' const __restrict__
__global__ void k(float *in, float *out) BODY
static void run(float *a, float *b) {
  k<<<1, 1>>>(a, reuses<Settled>::value ? a : b);
}
}

namespace inherited {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
struct Answer : std::bool_constant<REUSE> {};
static void run(float *a, float *b) {
  k<<<1, 1>>>(a, Answer::value ? a : b);
}
}

namespace enabled {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: at this launch {{.*}} cannot be traced
__global__ void k(float *in, float *out) BODY
template <class T> std::enable_if_t<T::reuse, float *> pick(float *in, float *) { return in; }
template <class T> std::enable_if_t<!T::reuse, float *> pick(float *, float *out) { return out; }
static void run(float *a, float *b) {
  k<<<1, 1>>>(a, pick<Flagged>(a, b));
}
}

namespace detected {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: at this launch {{.*}} cannot be traced
__global__ void k(float *in, float *out) BODY
template <class T> auto pick(T, float *in, float *, int) -> decltype(T::choose(in)) { return in; }
template <class T> float *pick(T, float *, float *out, ...) { return out; }
static void run(float *a, float *b) {
  k<<<1, 1>>>(a, pick(Hooked(), a, b, 0));
}
}

namespace versioned {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: at this launch {{.*}} cannot be traced
__global__ void k(float *in, float *out) BODY
#ifndef OTHER
inline
#endif
namespace old { float *latest(float *, float *out) { return out; } }
#ifdef OTHER
inline
#endif
namespace next { float *latest(float *in, float *) { return in; } }
static void run(float *a, float *b) {
  k<<<1, 1>>>(a, latest(a, b));
}
}

namespace asserted {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
static void run(float *a, float *b) {
  float *out = a;
  assert((out = b));
  k<<<1, 1>>>(a, out);
}
}

namespace may_throw {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
void step() noexcept(!REUSE);
static void run(float *a, float *b) {
  k<<<1, 1>>>(a, noexcept(step()) ? b : a);
}
}

namespace packed {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
#ifdef OTHER
#pragma pack(1)
#endif
struct Entry { char kind; int value; };
static void run(float *a, float *b) {
  k<<<1, 1>>>(a, sizeof(Entry) == 8 ? b : a);
}
}

int main() {
  constant::run(fresh(), fresh());
  settled_constant::run(fresh(), fresh());
  inherited::run(fresh(), fresh());
  enabled::run(fresh(), fresh());
  detected::run(fresh(), fresh());
  versioned::run(fresh(), fresh());
  asserted::run(fresh(), fresh());
  may_throw::run(fresh(), fresh());
  packed::run(fresh(), fresh());
}
