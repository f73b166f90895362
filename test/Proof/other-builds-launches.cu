// With -DIN_PLACE, each of these launches passes one buffer twice.
//
// RUN: not cuahead check %s --rules=restrict --no-verify --explain -- -arch=sm_90 | FileCheck %s

#include <array>
#include <type_traits>

#ifdef IN_PLACE
#define IS_IN_PLACE true
#else
#define IS_IN_PLACE false
#endif
#define BODY { out[0] = 1, out[1] = in[0]; }

static float *fresh() {
  float *p = nullptr;
  cudaMalloc(&p, 64);
  return p;
}

namespace enumerator {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
enum {
  first,
#ifndef IN_PLACE
  padding,
#endif
  last
};
void run() {
  float *all[] = {fresh(), fresh(), fresh()};
  k<<<1, 1>>>(all[1], all[last]);
}
}

namespace global {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) BODY
static float *source = fresh(), *target =
#ifdef IN_PLACE
    source;
#else
    fresh();
#endif
void run() { k<<<1, 1>>>(source, target); }
}

namespace member_initialiser {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) BODY
struct Pair {
  float *from, *to;
  Pair() : from(fresh()),
#ifdef IN_PLACE
      to(from)
#else
      to(fresh())
#endif
  {}
};
void run() {
  Pair pair;
  k<<<1, 1>>>(pair.from, pair.to);
}
}

namespace default_member {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) BODY
struct Pair {
  float *from = fresh();
#ifdef IN_PLACE
  float *to = from;
#else
  float *to = fresh();
#endif
};
void run() {
  Pair pair;
  k<<<1, 1>>>(pair.from, pair.to);
}
}

namespace member_name {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
#ifdef IN_PLACE
#define TARGET left
#else
#define TARGET right
#endif
void run() {
  struct { float *left, *right; } both = {fresh(), fresh()};
  k<<<1, 1>>>(both.left, both.TARGET);
}
}

namespace loop_header {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
void run() {
  float *a = fresh(), *b = fresh();
#ifdef IN_PLACE
  for (int round = 0; round < 2; ++round)
#endif
  {
    k<<<1, 1>>>(a, b);
    b = a;
  }
}
}

namespace loop_in_macros {
#ifdef IN_PLACE
#define BEGIN_TIMING for (int round = 0; round < 2; ++round) {
#define END_TIMING }
#else
#define BEGIN_TIMING
#define END_TIMING
#endif
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
void run() {
  float *a = fresh(), *b = fresh();
  BEGIN_TIMING;
  k<<<1, 1>>>(a, b);
  b = a;
  END_TIMING;
}
}

namespace policy {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced to an allocation
__global__ void k(float *in, float *out) BODY
struct Apart { static float *pick(float *) { return fresh(); } };
struct Same { static float *pick(float *p) { return p; } };
#ifdef IN_PLACE
using Policy = Same;
#else
using Policy = Apart;
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, Policy::pick(a));
}
}

namespace specialisation {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced
__global__ void k(float *in, float *out) BODY
template <bool InPlace> struct Output { static float *of(float *) { return fresh(); } };
template <> struct Output<true> { static float *of(float *p) { return p; } };
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, Output<IS_IN_PLACE>::of(a));
}
}

namespace conditional {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced
__global__ void k(float *in, float *out) BODY
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, std::conditional_t<IS_IN_PLACE, policy::Same, policy::Apart>::pick(a));
}
}

namespace overload {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced
__global__ void k(float *in, float *out) BODY
static float *choose(float *p, std::true_type) { return p; }
static float *choose(float *, std::false_type) { return fresh(); }
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, choose(a, std::bool_constant<IS_IN_PLACE>()));
}
}

namespace namespace_alias {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}cannot be traced
__global__ void k(float *in, float *out) BODY
namespace copying { static float *output(float *) { return fresh(); } }
namespace reusing { static float *output(float *p) { return p; } }
#ifdef IN_PLACE
namespace backend = reusing;
#else
namespace backend = copying;
#endif
void run() {
  float *a = fresh();
  k<<<1, 1>>>(a, backend::output(a));
}
}

namespace last_element {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}this launch may pass the same buffer
__global__ void k(float *in, float *out) BODY
void run() {
  std::array<float *, 2 - IS_IN_PLACE> stages;
  stages.front() = fresh(), stages.back() = fresh();
  k<<<1, 1>>>(stages.front(), stages.back());
}
}

namespace device_copy {
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}}'cudaMemsetAsync' in code that is not compiled
__global__ void k(float *in, float *out) {
#ifdef IN_PLACE
  cudaMemsetAsync(in, 0, 4);
#endif
  *out = *in;
}
void run() { k<<<1, 1>>>(fresh(), fresh()); }
}

namespace apart {
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in'
__global__ void k(float *in, float *out) BODY
void run() { k<<<1, 1>>>(fresh(), fresh()); }
}

int main() {
  enumerator::run();
  global::run();
  member_initialiser::run();
  default_member::run();
  member_name::run();
  loop_header::run();
  loop_in_macros::run();
  policy::run();
  specialisation::run();
  conditional::run();
  overload::run();
  namespace_alias::run();
  last_element::run();
  device_copy::run();
  apart::run();
}
