// Nothing moves in a kernel with a race, or in what it calls, even if the warning is off.
// DEFINE: %{check} = not cuahead check %s --no-verify --explain --prefetch-loops=all
// RUN: %{check} | FileCheck %s --check-prefixes=CHECK,WARNED --implicit-check-not=rewrite:
// RUN: %{check} --rules=restrict,prefetch,vectorize,coarsen | FileCheck %s --implicit-check-not=rewrite: --implicit-check-not=warning:

static __device__ float row_sum(const float *row, int n) {
  float sum = 0;
  // CHECK: [[@LINE+2]]:3: left alone: {{.*}} several threads update the same 'x[i]' without an atomic, so moving an access could change the result [prefetch]
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} several threads update {{.*}} [vectorize]
  for (int j = 0; j < n; ++j) sum += row[j];
  return sum;
}

// CHECK: [[@LINE+2]]:{{.*}} left alone: 'a' not made __restrict__: several threads update
// CHECK: [[@LINE+1]]:{{.*}} left alone: 'x' not made __restrict__: several threads update
static __global__ void racy(float *a, float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // WARNED: [[@LINE+1]]:3: warning: several threads update
  x[i] += row_sum(a + i * n, n);
}

// CHECK: [[@LINE+1]]:{{.*}} left alone: {{.*}} several threads update {{.*}} [coarsen]
static __global__ void racy_pairs(const float *__restrict__ a, float *__restrict__ x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // cuahead: off(race)
  x[i] += a[i];
}

// CHECK: [[@LINE+2]]:{{.*}} rewrite: {{.*}} [coarsen]
// CHECK: [[@LINE+1]]:{{.*}} rewrite: make 'a' const __restrict__
static __global__ void sound(float *a, float *__restrict__ x) { *x = *a; }

int main() {
  float *a, *x;
  cudaMalloc(&a, 1 << 26);
  cudaMalloc(&x, 1 << 26);
  racy<<<128, dim3(32, 8)>>>(a, x, 4096);
  racy_pairs<<<65536, dim3(128, 2)>>>(a, x);
  sound<<<1, 1>>>(a, x);
}
