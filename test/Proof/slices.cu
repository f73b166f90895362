// Slices of one allocation are apart where the kernel's guards keep it within them.
//
// RUN: %python %S/Inputs/check_names.py %s %t --rules=restrict -- -I%S/Inputs
// RUN: cuahead check %t --rules=restrict --no-verify -- -I%S/Inputs
// RUN: nvcc -ptx -arch=sm_90 -I%S/Inputs %t/slices.cu -o - | FileCheck %s --check-prefix=PTX
// RUN: %python %S/Inputs/check_names.py %s %t.large --rules=restrict -- -I%S/Inputs -DLARGE
// PTX-LABEL: .entry {{.*}}guarded
// PTX: ld.global.nc
//
// Where they may overlap a promise decides, and where they certainly do it does not.
// RUN: not cuahead check %s --rules=restrict --no-verify --explain -- -I%S/Inputs | FileCheck %s --check-prefix=ADVICE
// RUN: not cuahead check %s --rules=restrict --no-verify --explain --assume-no-alias -- -I%S/Inputs | FileCheck %s
// RUN: not cuahead check %s --rules=restrict --no-verify --explain --assume-no-alias -- -I%S/Inputs -DLARGE | FileCheck %s

#include "ballast.cuh"

#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x

__global__ void guarded(int n, float *yes_x, float *yes_y, float *yes_z) {
  INDEX;
  if (i < n)
    yes_z[i] += yes_x[i] * yes_y[i];
}

__global__ void leaves_early(int n, float *yes_x, float *yes_y) {
  INDEX;
  if (i >= n)
    return;
  atomicAdd(&yes_y[i], yes_x[i] + yes_x[n + i]);
}

__global__ void strides(size_t count, float *yes_x, float *yes_y) {
  for (size_t i = threadIdx.x; i < count; i += blockDim.x)
    yes_y[i] = yes_x[i];
}

// ADVICE: [[@LINE+3]]:{{.*}} 'no_x' not made __restrict__: this launch may pass the same buffer
// ADVICE: say so with --assume-no-alias=unguarded
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'no_x' const __restrict__
__global__ void unguarded(float *no_x, float *no_y) { no_y[threadIdx.x] = no_x[threadIdx.x]; }

// CHECK: [[@LINE+1]]:{{.*}} 'no_x' not made __restrict__: this launch may pass the same buffer
__global__ void same_start(int n, float *no_x, float *no_y) {
  INDEX;
  if (i < n)
    no_y[i] = no_x[i];
}

__global__ void one_too_far(int n, float *no_x, float *no_y) {
  INDEX;
  if (i <= n)
    no_y[i] = no_x[i];
}

__global__ void looks_back(int n, float *no_x, float *no_y) {
  INDEX;
  if (i < n)
    no_x[i] = no_y[i - 1];
}

__global__ void negative_start(int n, int first, float *no_x, float *no_y) {
  int i = first + threadIdx.x;
  if (i < n)
    no_x[i] = no_y[i];
}

__global__ void gathers(int n, const int *from, float *no_x, float *no_y) {
  INDEX;
  if (i < n)
    no_y[i] = no_x[from[i]];
}

__global__ void other_length(int n, float *no_x, float *no_y) {
  INDEX;
  if (i < n)
    no_y[i] = no_x[i];
}

__global__ void changed_length(int n, float *no_x, float *no_y) {
  INDEX;
  if (i < n)
    no_y[i] = no_x[i];
}

__global__ void wide_elements(int n, float2 *no_x, float *no_y) {
  INDEX;
  if (i < n)
    no_y[i] = no_x[i].y;
}

__global__ void guard_of_this_build(int n, float *no_x, float *no_y) {
  INDEX;
#ifndef EXACT_GRID
  if (i >= n)
    return;
#endif
  no_y[i] = no_x[i];
}

__global__ void other_branch(int n, float *no_x, float *no_y) {
  INDEX;
  if (i < n)
    no_y[i] = 0;
  else
    no_y[i] = no_x[i];
}

struct Arena {
  float *data() { return start; }
  float *start;
  int length;
  void step() { guarded<<<4, 64>>>(length, data(), data() + length, &data()[2 * length]); }
};

int main(int n, char **words) {
  ballast<20>();
  float *f;
  int *from;
  cudaMalloc(&f, 1 << 20), cudaMalloc(&from, 1 << 20);
  float *const g = f, *second = g + n;
  guarded<<<4, 64>>>(n, g, second, g + 2 * n);
  Arena{f, n}.step();
  leaves_early<<<4, 64>>>(n, f, f + 2 * n);
  strides<<<1, 64>>>(n, f + n, f);
  unguarded<<<1, 64>>>(f, f + n);
  same_start<<<4, 64>>>(n, f, f);
  one_too_far<<<4, 64>>>(n, f, f + n);
  looks_back<<<4, 64>>>(n, f, f + n);
  negative_start<<<1, 64>>>(n, -4, f, f + n);
  gathers<<<4, 64>>>(n, from, f, f + n);
  other_length<<<4, 64>>>(2 * n, f, f + n);
  int m = n;
  float *later = g + m;
  m *= 2;
  changed_length<<<4, 64>>>(m, g, later);
  wide_elements<<<4, 64>>>(n, (float2 *)f, f + n);
  guard_of_this_build<<<4, 64>>>(n, f, f + n);
  other_branch<<<4, 64>>>(n, f, f + n);
}
