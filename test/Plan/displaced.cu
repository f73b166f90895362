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

// Nor does a loop displace the groups on either side of it.
// CHECK: rewrite: join 'x[4 * t]', 'y[4 * t + k]'
// CHECK: rewrite: load 'w[blockIdx.x * n + i]' for 4 iterations
__global__ void around(const short *x, const float *w, float *y, int n) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = x[4 * t] + x[4 * t + 1] + x[4 * t + 2] + x[4 * t + 3];
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += w[blockIdx.x * n + i];
  for (int k = 0; k < 4; ++k) y[4 * t + k] = sum;
}
