// A macro supplies an instruction, a fence, a scope or a kernel's name.
//
// RUN: not cuahead check %s --rules=restrict --assume-no-alias --no-verify --explain -- -arch=sm_90 | FileCheck %s
// RUN: cuahead check %s --rules=restrict --no-verify --explain -- -arch=sm_90 | FileCheck %s --check-prefix=NAME
#include <cuda.h>
#include <cuda/barrier>

#ifdef OTHER
#define WAIT "griddepcontrol.wait;"
#define FENCE __threadfence
#define SCOPE cuda::thread_scope_device
#define SHARED volatile
#define NAME "second"
#else
#define WAIT ""
#define FENCE __threadfence_block
#define SCOPE cuda::thread_scope_block
#define SHARED
#define NAME "first"
#endif

// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: cuahead cannot tell the effects of inline asm
__global__ void by_macro(float *in, float *out) {
  asm volatile(WAIT);
  *out = *in;
}

// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: cuahead cannot tell the effects of inline asm
__global__ void by_piece(float *in, float *out) {
  asm volatile(""
#ifdef OTHER
               "membar.gl;"
#endif
  );
  *out = *in;
}

// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: {{.*}} this call in a build that binds it to another function
__global__ void fenced(float *in, float *out) {
  FENCE();
  *out = *in;
}

// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: the function uses a name or a type that another build
__global__ void scoped(float *in, float *out, cuda::barrier<SCOPE> *gate) {
  gate->arrive_and_wait();
  *out = *in;
}

// CHECK: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: the function uses a name or a type that another build
__global__ void cast(float *in, float *out) { *out = *(SHARED float *)in; }

// NAME: [[@LINE+1]]:{{.*}} 'in' not made __restrict__: cuModuleGetFunction finds kernels by name
extern "C" __global__ void second(float *in, float *out) { *out = in[1]; }

int main() {
  float *a, *b;
  cudaMalloc(&a, 64), cudaMalloc(&b, 64);
  second<<<1, 1>>>(a, b);
  CUfunction found;
  cuModuleGetFunction(&found, nullptr, NAME);
  void *arguments[] = {&a, &a};
  cuLaunchKernel(found, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
}
