// A rewrite that nvcc rejects gives back the text that it had claimed.
// RUN: rm -rf %t && mkdir %t && grep -v '^ *//' %s > %t/k.cu
// RUN: cuahead fix %t --explain -- -arch=sm_90 | FileCheck %s --implicit-check-not='same text'
// RUN: cuahead check %t -- -arch=sm_90

// CHECK: left alone: {{.*}} ptxas keeps it in registers already
// CHECK: rewrite: access 'y[i]', 'x[i]' up to 16 bytes
__global__ void lookup(const int *x, float *y, int n) {
  float levels[4] = {0, 0.5f, 1, float(n)};
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = levels[x[i] & 3];
}
