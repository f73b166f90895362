// A table of kernel names that changes may name any kernel.
//
// RUN: not cuahead check %s --no-verify --explain -- -arch=sm_90 | FileCheck %s

#include <cuda.h>

// CHECK: 'in' not made __restrict__: cuModuleGetFunction finds kernels by name
extern "C" __global__ void unlisted(float *in, float *out) { *out = *in; }
// CHECK: make 'in' const __restrict__
static __global__ void internal(float *in, float *out) { *out = *in; }

int main(int count, char **words) {
  float *a, *b;
  cudaMalloc(&a, 4), cudaMalloc(&b, 4);
  unlisted<<<1, 1>>>(a, b);
  internal<<<1, 1>>>(a, b);
  const char *names[] = {"first", "second"};
  names[1] = words[1];
  CUfunction kernel;
  cuModuleGetFunction(&kernel, nullptr, names[count]);
}
