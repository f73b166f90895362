// A template argument, a scope or a type picks the buffer, and another build picks another.
//
// RUN: not cuahead check %s --rules=restrict,prefetch --prefetch-loops=all --prefetch-into=registers --no-verify --explain -- -arch=sm_90 | FileCheck %s
#include <array>

#ifndef SCALAR
#define SCALAR int
#endif
#ifndef OUT
#define OUT 1
#endif
namespace input { float *data; }
namespace output { float *data; }
#ifdef OTHER
typedef double real;
typedef unsigned slot_t;
namespace target = input;
#else
typedef float real;
typedef int slot_t;
namespace target = output;
#endif

template <class T> float *&slot() {
  static float *kept;
  return kept;
}
template <class T> struct Pool { static inline float *buffer; };
template <int I> float *numbered;
template <int I> float *fixed;
template <int I> struct Part { float *held; };
struct Whole : Part<0>, Part<1> {};
template <int I> float *pick(std::array<float *, 2> &both) { return std::get<I>(both); }

// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: at this launch 'out' cannot be traced
__global__ void by_get(float *in, float *out) { *out = in[1]; }
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: at this launch {{.*}} cannot be traced
__global__ void by_inner_get(float *in, float *out) { *out = in[1]; }
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void by_static_local(float *in, float *out) { *out = in[1]; }
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void by_static_member(float *in, float *out) { *out = in[1]; }
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void by_variable_template(float *in, float *out) { *out = in[1]; }
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void by_namespace(float *in, float *out) { *out = in[1]; }
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: at this launch {{.*}} cannot be traced
__global__ void by_base(float *in, float *out) { *out = in[1]; }
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void by_sign(float *in, float *out) { *out = in[1]; }
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer
__global__ void by_division(float *in, float *out) { *out = in[1]; }
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in' const __restrict__
__global__ void by_literals(float *in, float *out) { *out = in[1]; }

template <int I> __device__ float stage[64];
__global__ void scan(int n) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: loop not prefetched: 'stage<0>[i]' cannot run ahead: 'stage' is written
  for (int i = 0; i < n; i++)
    stage<OUT>[i + 1] = s += stage<0>[i];
}

void fill(float *&first, float *&second) { cudaMalloc(&first, 64), cudaMalloc(&second, 64); }

int main() {
  std::array<float *, 2> pair, other;
  fill(pair[0], pair[1]), fill(other[0], other[1]);
  by_get<<<1, 1>>>(std::get<0>(pair), std::get<OUT>(pair));
  by_inner_get<<<1, 1>>>(other[0], pick<OUT>(other));
  fill(slot<real>(), slot<double>());
  by_static_local<<<1, 1>>>(slot<real>(), slot<double>());
  fill(Pool<float>::buffer, Pool<double>::buffer);
  by_static_member<<<1, 1>>>(Pool<real>::buffer, Pool<double>::buffer);
  fill(numbered<0>, numbered<1>);
  by_variable_template<<<1, 1>>>(numbered<0>, numbered<OUT>);
  fill(input::data, output::data);
  by_namespace<<<1, 1>>>(input::data, target::data);
  Whole whole;
  fill(whole.Part<0>::held, whole.Part<1>::held);
  by_base<<<1, 1>>>(whole.Part<0>::held, whole.Part<OUT>::held);
  float *a, *b;
  fill(a, b);
  slot_t none = -1;
  by_sign<<<1, 1>>>(a, none < 0 ? b : a);
  const SCALAR one = 1;
  by_division<<<1, 1>>>(a, one / 2 ? a : b);
  fill(fixed<0>, fixed<1>);
  by_literals<<<1, 1>>>(fixed<0>, fixed<1>);
  scan<<<1, 1>>>(63);
}
