// A branch that one pass compiles is still another build's text to the others.
//
// DEFINE: %{check} = not cuahead check %s --rules=restrict --no-verify --explain --
// RUN: %{check} -arch=sm_90 | FileCheck %s
// RUN: %{check} -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90 | FileCheck %s
#include <nv/target>

// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer as 'in' and 'sums'
__global__ void older(float *in, float *out, float *sums) {
#if __CUDA_ARCH__ < 800
  *sums = 2;
#endif
  *out = *in;
}

// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer as 'in' and 'sums'
__global__ void portable(float *in, float *out, float *sums) {
#if defined(__CUDA_ARCH__) && !defined(PORTABLE)
#else
  *sums = 2;
#endif
  *out = *in;
}

// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: this launch may pass the same buffer as 'in' and 'sums'
__global__ void dispatched(float *in, float *out, float *sums) {
  NV_IF_TARGET(NV_PROVIDES_SM_70, (*out = 1;), (*sums = 2;));
  *out = *in;
}

// Neither of the two architectures compiles both branches, and sm_80 does.
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__:
__global__ void between(float *in, float *out, float *sums) {
  float *target = out;
#if __CUDA_ARCH__ >= 800
  target = sums;
#endif
#if __CUDA_ARCH__ < 900
  *target = 2;
#endif
  *out = *in;
}

__host__ __device__ float *either(float *in, float *scratch) {
#if defined(__CUDA_ARCH__) || defined(IN_PLACE)
  return in;
#else
  return scratch;
#endif
}
// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: at this launch 'out' cannot be traced
__global__ void chosen_on_host(float *in, float *out) { *out = *in; }

__host__ __device__ void count(float *sums) {
#ifndef __CUDA_ARCH__
  *sums += 1;
#endif
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ > 0)
#elif defined(OTHER) || !defined __CUDA_ARCH__
  *sums += 1;
#endif
}
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'in' const __restrict__
__global__ void closed(float *in, float *out, float *sums) {
  count(sums);
  *out = *in;
}

float *fresh() {
  float *made;
  cudaMalloc(&made, 64);
  return made;
}

int main() {
  float *a = fresh(), *b = fresh(), *c = fresh();
  older<<<1, 1>>>(a, fresh(), a);
  portable<<<1, 1>>>(a, fresh(), a);
  dispatched<<<1, 1>>>(a, fresh(), a);
  between<<<1, 1>>>(a, fresh(), a);
  chosen_on_host<<<1, 1>>>(b, either(b, fresh()));
  closed<<<1, 1>>>(c, fresh(), c);
}
