// Two loops compete for registers, and a second run still finds nothing to change.
//
// RUN: rm -rf %t && mkdir %t && cp %s %t/k.cu
// RUN: cuahead fix %t --rules=prefetch -- -arch=sm_90 | FileCheck %s
// RUN: cuahead check %t --rules=prefetch -- -arch=sm_90

// CHECK: rewrite: load 'b[i]', 'c[i]'
__global__ void two_loops(const double *a, const double *b, const double *c, double *out, int n, int stride) {
  double s = 0;
  for (int i = 0; i < n; ++i) s += sqrt(a[i * stride + threadIdx.x]);
  for (int i = threadIdx.x; i < n; i += blockDim.x) s += b[i] * c[i];
  out[threadIdx.x] = s;
}
