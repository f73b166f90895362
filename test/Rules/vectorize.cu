// RUN: rm -rf %t && mkdir %t && grep -v '^//' %s > %t/k.cu
// DEFINE: %{flags} = -arch=sm_90 -std=c++17
// RUN: cuahead fix %t --rules=vectorize --no-verify -- %{flags}
// RUN: FileCheck %s < %t/k.cu
// RUN: nvcc %{flags} -Werror all-warnings -c %t/k.cu -o %t/k.o --keep --keep-dir %t
// RUN: FileCheck %s --check-prefix=PTX --implicit-check-not=.local < %t/k.ptx
// RUN: cuahead check %t/k.cu --rules=vectorize,prefetch --no-verify -- %{flags}

#include <cuda_bf16.h>
#include <cuda_fp16.h>

// CHECK-LABEL: void add
// CHECK:      auto a_pack = cuahead::reads(a, at);
// CHECK:      auto y_pack = cuahead::writes(y, at);
// CHECK:      for (auto pass : cuahead::block_packs(
// CHECK:        for (auto pack : pass) {
// CHECK-NEXT:     pack.load();
// CHECK:          for (int i : pack)
// CHECK-NEXT: {{^}}        y_pack[at + i] = a_pack[at + i] + b_pack[at + i];
// CHECK-NEXT:     pack.store();
// PTX-LABEL: .entry _Z3add
// PTX-COUNT-2: ld.global.v4
// PTX: st.global.v4
__global__ void add(const float *a, const float *b, float *y, int n) {
  size_t at = size_t(blockIdx.x) * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[at + i] = a[at + i] + b[at + i];
}

// The widest element fills 16 bytes.
// CHECK-LABEL: void widen
// CHECK: cuahead::grid_packs(
// PTX-LABEL: .entry _Z5widen
// PTX: ld.global.{{v4.[ub]8|[ub]32}}
// PTX: st.global.v4
__global__ void widen(const unsigned char *x, float *y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = x[i];
}

// CHECK-LABEL: void peek
// CHECK: cuahead::synced_block_packs(
// PTX-LABEL: .entry _Z4peek
// PTX: bar.sync
// PTX: st.global.v4
// PTX: bar.sync
__global__ void peek(const float *x, float *y, float *own, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[i] = x[i] + 1;
  own[threadIdx.x] = y[threadIdx.x];
}

// A thread keeps the order of its own walk, so the sum may be carried along.
// CHECK-LABEL: void suffix_sums
// CHECK: cuahead::thread_packs(
// CHECK-SAME: down_to(0)
// PTX-LABEL: .entry _Z6suffix
// PTX: ld.global.v4
// PTX: st.global.v4
__host__ __device__ void suffix_sums(const float *x, float *y, int n) {
  float sum = 0;
  for (int i = n - 1; i >= 0; --i) {
    sum += x[i];
    y[i] = sum;
  }
}
__global__ void suffix(const float *x, float *y, int n) {
  suffix_sums(x + threadIdx.x * n, y + threadIdx.x * n, n);
}

// CHECK-LABEL: void square
// CHECK: cuahead::updates(x, at)
// PTX-LABEL: .entry _Z6squareI6__half
// PTX: ld.global.v4
// PTX-LABEL: .entry _Z6squareI13__nv_bfloat16
// PTX: ld.global.v4
template <class T> static __global__ void square(T *x, int n) {
  const size_t at = size_t(blockIdx.x) * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    x[at + i] = x[at + i] * x[at + i];
}
void squares(__half *a, __nv_bfloat16 *b, int rows, int n) {
  square<<<rows, 256>>>(a, n);
  square<<<rows, 256>>>(b, n);
}
