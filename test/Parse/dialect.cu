// What nvcc accepts and Clang alone does not.
// RUN: nvcc -arch=sm_90 -ptx %s -o %t.ptx
// RUN: not cuahead check %s --no-verify -- -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90 | FileCheck %s

#if !defined(__NVCC__) || __CUDACC_VER_MAJOR__ < 12
#error "not read as nvcc reads it"
#endif

__managed__ int total;

// CHECK: make 'in' const __restrict__
// CHECK-NOT: make 'newer' const
__global__ void kernel(float *in, float *newer, float *out) {
  auto thread = threadIdx;
  unsigned narrowed[] = {total};
#if __CUDA_ARCH__ >= 900
  newer[0] = 1;
#endif
  __stcs(out, __ldcs(in + thread.x) + narrowed[0] + newer[1]);
}

int main() {
  float *a, *b, *c;
  cudaMalloc(&a, max(64, total)), cudaMalloc(&b, 64), cudaMalloc(&c, 64);
  kernel<<<1, 8>>>(a, b, c);
}

struct Counter {
  int value = 0;
};

__global__ void respelled(int *out) {
  __shared__ Counter counter;
  unsigned long long now;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
  asm volatile("st.global.u64 [%1], %0;" ::"l"(now) "l"(out));
  *out = counter.value + now;
}

__host__ __device__ int twice(int);
__host__ int twice(int value) { return 2 * value; }

__global__ void lax(int4 __restrict__ *out) {
  __syncthreads;
  out->x = twice(1);
}

// The arguments of a declarator may open with a brace.
#ifndef LAST
#define LAST 2
#endif
struct Range { int first, last; };
const Range range({1, LAST});

void spaced(cudaLaunchConfig_t config) { respelled << <config.gridDim, 1>> >(nullptr); }
