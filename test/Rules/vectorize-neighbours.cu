// RUN: rm -rf %t && mkdir %t && grep -v '^ *//' %s > %t/k.cu
// DEFINE: %{flags} = -arch=sm_90 -std=c++17
// RUN: cuahead fix %t --rules=vectorize --no-verify -- %{flags}
// RUN: FileCheck %s < %t/k.cu
// RUN: nvcc %{flags} -Werror all-warnings -c %t/k.cu -o %t/k.o --keep --keep-dir %t
// RUN: FileCheck %s --check-prefix=PTX --implicit-check-not=.local < %t/k.ptx
// RUN: cuahead check %t/k.cu --rules=vectorize,prefetch --no-verify -- %{flags}

#include <cuda_fp16.h>

// CHECK-LABEL: void opacity
// CHECK:      if (i < n) {
// CHECK-NEXT:   auto rgba_pack = cuahead::load_neighbours<4>(rgba, 4 * i);
// CHECK-NEXT:   y[i] = (rgba_pack[0] + rgba_pack[1] + rgba_pack[2]) * rgba_pack[3];
// CHECK-NEXT: }
// CHECK-NEXT: else
// PTX-LABEL: .entry _Z7opacity
// PTX: ld.global.{{[ub]32|v4.[ub]8}}
__global__ void opacity(const unsigned char *rgba, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = (rgba[4 * i] + rgba[4 * i + 1] + rgba[4 * i + 2]) * rgba[4 * i + 3];
  else
    y[i] = 0;
}

// The test is made once, and the loop is compiled for each answer.
// CHECK-LABEL: void dot_quads
// CHECK:      for (int base = 0, joined = 1; joined >= 0; --joined) {
// CHECK-NEXT:   if (!joined ||
// CHECK:          cuahead::aligned<4>(&w[base + 4 * lane], 128)
// CHECK:          for (; base < n; base += 128) {
// CHECK-NEXT:       const int at = base + 4 * lane;
// CHECK-NEXT:       auto w_pack = cuahead::load_neighbours<4>(w, at, joined);
// CHECK-NEXT:       auto v_pack = cuahead::load_neighbours<4>(v, at, joined);
// CHECK-NEXT:       sum += float(w_pack[0]) * v_pack[0];
// PTX-LABEL: .entry _Z9dot_quads
// PTX: ld.global.v4.{{[ufb]}}32
__global__ void dot_quads(const half *w, const float *v, float *y, int n) {
  const int lane = threadIdx.x;
  float sum = 0;
  for (int base = 0; base < n; base += 128) {
    const int at = base + 4 * lane;
    sum += float(w[at]) * v[at];
    sum += float(w[at + 1]) * v[at + 1];
    sum += float(w[at + 2]) * v[at + 2];
    sum += float(w[at + 3]) * v[at + 3];
  }
  y[lane] = sum;
}

// CHECK-LABEL: void halve
// CHECK:      auto y_pack = cuahead::neighbours<Count>(y, at);
// CHECK-NEXT: auto x_pack = cuahead::load_neighbours<Count>(x, at);
// CHECK-NEXT: #pragma unroll
// CHECK-NEXT: for (int k = 0; k < Count; ++k)
// CHECK-NEXT:   y_pack[k] = x_pack[k] / 2;
// CHECK-NEXT: y_pack.store();
// PTX-LABEL: .entry _Z5halveILi8
// PTX: ld.global.nc.v4
// PTX: st.global.v4
template <int Count>
__global__ void halve(const short *__restrict__ x, short *__restrict__ y) {
  size_t at = size_t(threadIdx.x) * Count;
#pragma unroll
  for (int k = 0; k < Count; ++k)
    y[at + k] = x[at + k] / 2;
}
template __global__ void halve<8>(const short *, short *);
template __global__ void halve<4>(const short *, short *);

// Above the loop `count` is another, and in the inner header `k` goes past the group.
// CHECK-LABEL: void scopes
// CHECK: cuahead::aligned<4>(
// CHECK: load_neighbours<count>(x, i, joined);
// CHECK: ++k, next += x[i + k])
// CHECK-NEXT: sum += x_pack[k];
constexpr int count = 2;
__global__ void scopes(const short *x, int *y, int n) {
  int sum = count, next = 0;
  for (int i = 4 * threadIdx.x; i < n; i += 128) {
    constexpr int count = 4;
    for (int k = 0; k < count; ++k, next += x[i + k]) sum += x[i + k];
  }
  *y = sum + next;
}

// CHECK-LABEL: void commented
// CHECK:      y_pack[3] = 0; // opacity
// CHECK-NEXT: y_pack.store();
__global__ void commented(short *y) {
  for (int k = 0; k < 3; ++k) y[4 * threadIdx.x + k] = 1;
  y[4 * threadIdx.x + 3] = 0; // opacity
}
