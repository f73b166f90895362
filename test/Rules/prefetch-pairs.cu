// The toolkit's pairs have copy constructors, and still travel in registers.
//
// RUN: rm -rf %t && mkdir %t && cp %s %t/k.cu
// RUN: cuahead fix %t --rules=prefetch --prefetch-loops=all --prefetch-distance=4 -- -arch=sm_90
// RUN: grep -v '^//' %t/k.cu | FileCheck %s
// RUN: nvcc -arch=sm_90 -Werror all-warnings -ptx %t/k.cu -o - | FileCheck %s --check-prefix=PTX --implicit-check-not=.local
// RUN: nvcc -arch=sm_90 -DBRAIN -Werror all-warnings -ptx %t/k.cu -o - | FileCheck %s --check-prefix=PTX --implicit-check-not=.local

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#ifdef BRAIN
typedef __nv_bfloat162 Pair;
#else
typedef __half2 Pair;
#endif

// CHECK-LABEL: void columns(
// CHECK: cuahead::prefetch<4>
// PTX-LABEL: .entry _Z7columns
// PTX-COUNT-8: ld.global{{(.nc)?}}.{{[ub]}}32
__global__ void columns(const Pair *in, Pair *out, int width, int n) {
  Pair sum = in[threadIdx.x];
  for (int i = 1; i < n; ++i)
    sum = sum + in[i * width + threadIdx.x];
  out[threadIdx.x] = sum;
}

// CHECK-LABEL: void rows(
// CHECK: cuahead::contiguous
// PTX-LABEL: .entry _Z4rows
// PTX: ld.global{{(.nc)?}}.v4
__global__ void rows(const __half2 *in, __half2 *out, int n) {
  __half2 sum = in[0];
  for (int i = 0; i < n; ++i)
    sum = sum + in[threadIdx.x * n + i];
  out[threadIdx.x] = sum;
}
