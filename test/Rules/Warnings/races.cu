// RUN: not cuahead check %s --rules=race --no-verify --format=json > %t.json
// RUN: jsonschema -i %t.json %source/docs/report.schema.json
// RUN: not cuahead check %s --rules=race --no-verify | FileCheck %s --implicit-check-not=warning:
// RUN: cuahead check %s --rules=misaligned --no-verify
#include <cuda/semaphore>
#include <cuda_fp16.h>

__global__ void ignores_rows(const float *a, const float *y, float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    for (int j = 0; j < n; ++j)
      // CHECK: [[@LINE+3]]:7: warning: several threads update the same 'x[i]' without an atomic [race]
      // CHECK: note: thread (0, 0, 0) of block (0, 0, 0) and thread (0, 1, 0) of block (0, 0, 0) both do
      // CHECK: note: the kernel is launched here
      x[i] += a[i * n + j] * y[j];
}

__device__ void add_to(float &total, float value) {
  float old = total;
  // CHECK: [[@LINE+1]]:3: warning: {{.*}} 'total'
  total = old + value;
}

__global__ void kinds(const float *x, float *sums, int *counts, __half *halves, int n) {
  __shared__ int hits;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  add_to(sums[0], x[i]);
  // CHECK: [[@LINE+1]]:{{.*}} warning: {{.*}} 'counts[i / 2]'
  if (i < n) counts[i / 2]++;
  // CHECK: [[@LINE+2]]:{{.*}} warning: {{.*}} 'sums[1]'
  // CHECK: note: thread (0, 0, 0) of block (0, 0, 0) and thread (0, 0, 0) of block (1, 0, 0)
  if (threadIdx.x == 0) sums[1] += x[i];
  // CHECK: [[@LINE+1]]:{{.*}} warning: {{.*}} 'hits'
  if (threadIdx.x % 32 == 0) ++hits;
  // CHECK: [[@LINE+1]]:{{.*}} warning: {{.*}} 'counts[999]'
  counts[999] |= 1 << threadIdx.x % 32;
  // CHECK: [[@LINE+1]]:{{.*}} warning: {{.*}} 'halves[0]'
  halves[0] += __float2half(x[i]);
}

__global__ void near_misses(const int *bins, const float *x, float *sums, int *counts, int *lock, bool alone, int n) {
  __shared__ float own;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  sums[i] += x[i];
  atomicAdd(sums, x[i]);
  counts[bins[i]]++;
  if (x[i] > 0) counts[0]++;
  if (i == n - 1) sums[1] += 1;
  if (i + 1 - n >= 0) sums[2] += 1;
  if (alone) sums[3] += 1;
  if (threadIdx.x == 0) own += 1;
  counts[1] = 1;
  counts[2] |= 1;
  counts[3] = max(counts[3], 7);
  float before = sums[4];
  __syncthreads();
  sums[4] = before + 1;
  for (int turn = 0; turn < blockDim.x; ++turn) {
    if (threadIdx.x == turn) own += x[i];
    __syncthreads();
  }
  int walked = 0;
  for (int k = 0; k < n; ++k)
    if (k > 5) walked = i;
  sums[walked] += 1;
  switch (i) { case 0: sums[6] += 1; break; case 1: sums[7] += 1; default: sums[8 + i] += 1; }
  // cuahead: off(race) an estimate will do
  counts[4]++;
  while (atomicCAS(lock, 0, 1)) {}
  sums[5] += x[i];
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void in_turn(float *sum) {
  int warp = threadIdx.x / 32;
  for (int turn = 0; turn < warp; ++turn) asm volatile("bar.sync 0;");
  if (threadIdx.x % 32 == 0) *sum += 1;
  for (int turn = warp; turn < blockDim.x / 32; ++turn) asm volatile("bar.sync 0;");
}
__device__ void strided(float *x, int stride, int) { x[threadIdx.x * stride] += 1; }
template <class... Sizes> __global__ void packed(float *x, Sizes... sizes) { strided(x, sizes...); }
__device__ cuda::binary_semaphore<cuda::thread_scope_device> guard(1);
__global__ void locked(float *sum) { guard.acquire(); *sum += 1; guard.release(); }
// Each index is set in a way that a first look would miss.
struct SetOnExit { int &target; __device__ ~SetOnExit() { target = threadIdx.x; } };
__global__ void hidden_writes(float *x, int n) {
  int own = threadIdx.x, table[4] = {}, late = 0, copied = 0, captured = 0, chosen = 0, other = 0;
  table[n & 3] = own;
  { SetOnExit set{late}; }
  memcpy(&copied, &own, sizeof own);
  [&] { captured = own; }();
  *(n ? &chosen : &other) = own;
  x[table[0]]++, x[late]++, x[copied]++, x[captured]++, x[chosen]++;
}
__global__ void first_only(float *sum) { if (threadIdx.x > 0) return; *sum += 1; }
__global__ void serial(float *sum) { *sum += 1; }
__global__ void never_launched(float *sum) { *sum += threadIdx.x; }
// cuahead: off
__global__ void silenced(float *sum) { *sum += 1; }

void run(float *a, float *b, float *c, int *d, int *e, int *f, __half *h, bool alone, int n) {
  ignores_rows<<<(n + 31) / 32, dim3(32, 8)>>>(a, b, c, n);
  kinds<<<2, 64>>>(a, b, d, h, n);
  near_misses<<<2, 64>>>(d, a, b, e, f, alone, n);
  in_turn<<<1, 64>>>(a);
  packed<<<1, 64>>>(a, 1, 0);
  locked<<<1, 64>>>(a);
  hidden_writes<<<1, 64>>>(a, n);
  first_only<<<1, 64>>>(a);
  serial<<<1, 1>>>(a);
  serial<<<n, n>>>(a);
  silenced<<<1, 64>>>(a);
}
