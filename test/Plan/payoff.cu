// RUN: not cuahead check %s --rules=prefetch --explain -- -arch=sm_90 | FileCheck %s
// RUN: cuahead check %s --rules=vectorize --explain --no-verify --assume-no-alias -- -arch=sm_90 | grep 'not vectorized: it makes at most 3 trips'

#define SUM(name) __global__ void name(float *a, float *out, int n, int stride)

SUM(few_threads) {
  float s = 0;
  // CHECK: [[@LINE+2]]:3: rewrite: prefetch {{.*}} into registers, 32 iterations ahead
  // CHECK: note: its 4096 threads are too few
  for (int i = 0; i < n; ++i) s += a[i * stride + threadIdx.x];
  out[threadIdx.x] = s;
}

SUM(many_threads) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} nvcc can batch its loads
  for (int i = 0; i < n; ++i) s += a[i * stride + threadIdx.x];
  out[threadIdx.x] = s;
}

SUM(short_loop) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} only 8 trips
  for (int i = 0; i < n; ++i) s += a[i * stride + threadIdx.x];
  out[threadIdx.x] = s;
}

SUM(short_inner_loop) {
  for (int lane = threadIdx.x; lane < stride; lane += blockDim.x) {
    float s = 0;
    // CHECK: [[@LINE+1]]:5: rewrite: load 'a[i]' for 4 iterations at once
    for (int i = lane; i < n; i += stride) s += a[i];
    out[lane] = s;
  }
}

// A block of 1024 threads has 64 registers for each.
SUM(large_block) {
  float s = 0;
  // CHECK: [[@LINE+3]]:3: rewrite: prefetch {{.*}} into registers, {{16|32}} iterations ahead
  // CHECK: note: at distance 64, {{.*}} more than a block of 1024 threads allows
  // cuahead: distance(64)
  for (int i = 0; i < n; ++i) s += a[i * stride + threadIdx.x];
  out[threadIdx.x] = s;
}

SUM(grid_stride) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: rewrite: prefetch {{.*}} into registers
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) s += a[i];
  out[threadIdx.x] = s;
}

SUM(table) {
  float s = threadIdx.x;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} a cache is likely to hold it
  for (int i = 0; i < n; ++i) s = s * s + a[i];
  out[threadIdx.x] = s;
}

// A `return` in another build does not hide that `first` is the same for a warp.
SUM(table_past_return) {
#ifdef SHORT_ROWS
  if (threadIdx.x >= n) return;
#endif
  int first;
  first = blockIdx.x;
  float s = threadIdx.x;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} a cache is likely to hold it
  for (int i = 0; i < n; ++i) s = s * s + a[i * stride + first];
  out[threadIdx.x] = s;
}

SUM(large_and_small) {
  float s = 0;
  // CHECK: [[@LINE+1]]:3: rewrite: prefetch {{.*}} iterations ahead, in launches of few threads
  for (int i = 0; i < n; ++i) s += a[((int *)a)[i] * stride + threadIdx.x];
  out[threadIdx.x] = s;
}

SUM(leftovers) {
  int left = n % 4;
  // CHECK: [[@LINE+1]]:3: left alone: {{.*}} it makes at most 3 trips
  for (int i = 0; i < left; ++i) out[threadIdx.x] += a[threadIdx.x * stride + i];
}

int main() {
  float *a, *b;
  cudaMalloc(&a, 1 << 30), cudaMalloc(&b, 4096);
  few_threads<<<32, 128>>>(a, b, 4096, 4096);
  many_threads<<<8192, 128>>>(a, b, 4096, 4096);
  short_loop<<<32, 128>>>(a, b, 8, 4096);
  short_inner_loop<<<32, 128>>>(a, b, 4096, 1024);
  grid_stride<<<128, 256>>>(a, b, 1 << 24, 1);
  table<<<128, 256>>>(a, b, 4096, 1);
  table_past_return<<<128, 256>>>(a, b, 4096, 1);
  large_and_small<<<32, 128>>>(a, b, 4096, 4096);
  large_and_small<<<8192, 128>>>(a, b, 4096, 4096);
  large_block<<<4, 1024>>>(a, b, 4096, 4096);
}
