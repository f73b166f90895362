// Memory that changes while the kernel waits, read through a promise that it does not.
// RUN: not cuahead check %s --rules=restrict --no-verify -- -arch=sm_90 | FileCheck %s --implicit-check-not=warning:
#define R __restrict__

// CHECK: [[@LINE+2]]:{{.*}} warning: 'flag' is __restrict__
// CHECK: note: a loop waits for it to change, and restrict lets nvcc read it once
__global__ void spins(const int *R flag, const int *R which) { while (flag[which[threadIdx.x]] == 0) {} }

// CHECK: [[@LINE+1]]:{{.*}} warning: 'flag' is __restrict__
__device__ void await(const int *R flag) { for (;;) { int seen = *flag; if (seen) break; __nanosleep(20); } }
__global__ void in_helper(int *flag) { await(flag); }

// CHECK: [[@LINE+1]]:{{.*}} warning: 'flag' is __restrict__
__global__ void gives_up(const int *R flag) { for (int tries = 0; tries < 1000 && !*flag; ++tries) {} }

// CHECK: [[@LINE+1]]:{{.*}} warning: 'flag' is __restrict__
__global__ void by_variable(const int *R flag) { bool done = false; while (!done) if (*flag) done = true; }

// CHECK: [[@LINE+1]]:{{.*}} warning: '__ldg(flag)' needs memory that does not change
__global__ void spins_by_ldg(const int *flag) { while (!__ldg(flag)) {} }

__device__ void wait_for_producer() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

// CHECK: [[@LINE+3]]:{{.*}} warning: 'x' is __restrict__
// CHECK: note: restrict lets nvcc read it before this wait for the previous grid
// CHECK: note: it is read here
__global__ void on_parameter(const float *R x, float *R y) { wait_for_producer(); y[threadIdx.x] = x[threadIdx.x]; }

__global__ void on_local(const float *given, float *y) {
  asm volatile("griddepcontrol.wait;");
  // CHECK: [[@LINE+1]]:{{.*}} warning: 'x' is __restrict__
  const float *R x = given;
  y[threadIdx.x] = x[threadIdx.x];
}

// CHECK: [[@LINE+1]]:{{.*}} warning: '__ldg(x + threadIdx.x)' needs memory that does not change
__global__ void by_ldg(const float *x, float *y) { wait_for_producer(); y[threadIdx.x] = __ldg(x + threadIdx.x); }

__global__ void plain(const float *x, float *y) { wait_for_producer(); y[threadIdx.x] = x[threadIdx.x]; }
