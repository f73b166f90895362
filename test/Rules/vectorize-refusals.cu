// RUN: not cuahead check %s --rules=vectorize --prefetch-loops=all --no-verify --explain -- -arch=sm_90 | FileCheck %s

#define KERNEL(name) __global__ void name(const float *x, float *y, int n, int c)

KERNEL(sums) {
  float sum = 0;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'sum' gathers a thread's own iterations
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += x[i];
  y[threadIdx.x] = sum;
}

KERNEL(own_factor) {
  float factor = x[threadIdx.x];
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'factor' may differ from thread to thread
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i] * factor;
}

struct Own {
  int thread = threadIdx.x;
};
KERNEL(own_filler) {
  Own all[2] = {};
  int own = all[1].thread;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'own' may differ from thread to thread
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i] + own;
}

KERNEL(skipped_by_some) {
  if (threadIdx.x >= c) return;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} some threads may not reach it
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i];
}

KERNEL(stores_some) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} not every iteration touches it
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    if (x[i] > 0) y[i] = x[i];
}

KERNEL(ends_early) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} it may end early
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    if (x[i] < 0) break;
    y[i] = x[i];
  }
}

KERNEL(counts) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'atomicAdd' may do more than compute
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(y, x[i]);
}

// No barrier can hold a whole grid.
KERNEL(peeks_in_grid) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} may touch the same memory outside the loop
  for (int i = t; i < n; i += gridDim.x * blockDim.x) y[i] = x[i];
  y[t] += 1;
}

// Each reads the element that it has just stored, under another name.
__device__ float ping[4096], pong[4096];
KERNEL(chosen_array) {
  float *row = ping + threadIdx.x * n;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} 'ping' may be in global memory
  for (int i = 1; i < n; ++i) row[i] += (c ? ping : pong)[threadIdx.x * n + i - 1];
}
KERNEL(static_array) {
  static float table[4096];
  float *row = table + threadIdx.x * n;
  // CHECK: [[@LINE+1]]:3: rewrite: access 'row[i]', 'table[{{.*}} a test of alignment and overlap
  for (int i = 1; i < n; ++i) row[i] += table[threadIdx.x * n + i - c];
}

KERNEL(running_sum) {
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} is what another iteration stores
  for (int i = 1; i < n; ++i) y[threadIdx.x * n + i] += y[threadIdx.x * n + i - 1];
}
