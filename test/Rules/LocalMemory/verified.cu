// By default ptxas decides, and --explain accounts for the frames that remain.
//
// RUN: rm -rf %t && mkdir %t && grep -v '^ *//' %s > %t/k.cu
// RUN: cuahead fix %t/k.cu --no-verify --diff -- -arch=sm_90 | FileCheck %s --check-prefix=UNJUDGED --allow-empty
// RUN: cuahead fix %t/k.cu --explain -- -arch=sm_90 > %t/report 2>&1
// RUN: FileCheck %s --check-prefix=SOURCE < %t/k.cu
// RUN: FileCheck %s < %t/report

// UNJUDGED-NOT: cuahead::get

#include <cstdio>

// SOURCE: *out = cuahead::get(a, j);
__global__ void gains(const double *in, int j, double *out) {
  double a[4] = {in[0], in[32], in[64], in[96]};
  *out = a[j];
}

// SOURCE: *out = b[j];
// CHECK-DAG: variable b: ptxas keeps it in registers already
__global__ void has_no_frame(int j, int *out) {
  int b[2] = {j, j};
  j = 1;
  if (*out)
    j = 1;
  *out = b[j];
}

// CHECK-DAG: 'large{{.*}}' has a stack frame of 400 bytes on sm_90
// CHECK-DAG: 'counts' (400 bytes, declared on line {{[0-9]+}}): {{.*}}too large
__global__ void large(const int *in, int *out) {
  int counts[100] = {};
  counts[in[0]]++;
  *out = counts[in[1]];
}

// CHECK-DAG: 'prints{{.*}}' has a stack frame of 8 bytes
// CHECK-DAG: 'printf' passes its arguments in local memory
__global__ void prints(int x) { printf("%d", x); }

// CHECK-DAG: math routine 'sin' keeps a small array
__device__ double wave(double x) { return sin(x); }
__global__ void waves(double *x) { *x = wave(*x); }

// CHECK-DAG: register pressure: {{[0-9]+}} bytes are spilled to stay within 32 registers
__global__ void __launch_bounds__(1024, 2) crowded(volatile float *io) {
  float kept[48];
#pragma unroll
  for (int i = 0; i < 48; ++i)
    kept[i] = io[i];
#pragma unroll
  for (int i = 0; i < 48; ++i)
    io[47 - i] = kept[i];
}
