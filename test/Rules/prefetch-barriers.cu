// RUN: rm -rf %t && mkdir %t && grep -v '^ *//' %s > %t/k.cu
// DEFINE: %{options} = --rules=prefetch --no-verify -- -arch=sm_90
// RUN: not cuahead check %s --explain %{options} | FileCheck %s --check-prefix=WHY
// RUN: cuahead fix %t %{options} && FileCheck %s < %t/k.cu
// RUN: nvcc -arch=sm_90 -Werror all-warnings -c %t/k.cu -o %t/k.o --keep --keep-dir %t
// RUN: FileCheck %s --check-prefix=PTX < %t/k.ptx
// RUN: cuahead check %t/k.cu %{options}

#define KERNEL(name) __global__ void name(const float *x, float *y, int n, int width)
__shared__ float tile[64];

__device__ float heavy(float own) {
  for (int k = 0; k < 64; ++k) own = own * tile[k] + tile[63 - k] * 2 + k;
  return own;
}

// CHECK-LABEL: KERNEL(tokens)
// CHECK:      cuahead::prefetch_apart<1>(
// CHECK:        cuahead::stores(&y[t], width).in(y),
// CHECK:        cuahead::loads(&x[t], width).in(x)
// CHECK:        [&](int t) { return cuahead::values(x[t]); },
// CHECK:          tile[tid] = x_t;
// PTX-LABEL: .entry _Z6tokens
// PTX: bar.red.and
KERNEL(tokens) {
  const int tid = threadIdx.x;
  // WHY: [[@LINE+1]]:3: rewrite: {{.*}} after a test for overlap [prefetch]
  for (int t = tid; t < n + tid; t += width) {
    __syncthreads();
    tile[tid] = x[t];
    __syncthreads();
    y[t] = heavy(1);
  }
}

// CHECK-LABEL: KERNEL(tiles)
// CHECK:      cuahead::prefetch_if<4>(
// CHECK-NEXT:   cuahead::launched_threads() <= 67584,
__device__ float total;
__global__ void tiles(const float *__restrict__ x, int n) { // KERNEL(tiles)
  float sum = 0;
  // WHY: [[@LINE+1]]:3: rewrite: {{.*}} in launches of few threads
  for (int t = 0; t < n; t += 64) {
    tile[threadIdx.x] = x[t + threadIdx.x];
    __syncthreads();
    sum += tile[63 - threadIdx.x];
    __syncthreads();
  }
  total = sum;
}

KERNEL(light) {
  // WHY: [[@LINE+1]]:3: left alone: {{.*}} would cost a large launch more than it gains
  for (int t = 0; t < n; t += width) {
    tile[threadIdx.x] = x[t + threadIdx.x];
    __syncthreads();
    y[t + threadIdx.x] = tile[63 - threadIdx.x];
    __syncthreads();
  }
}

KERNEL(stores_first) {
  // WHY: [[@LINE+1]]:3: left alone: {{.*}} cannot run ahead
  for (int t = 0; t < n; t += width) {
    y[t + threadIdx.x] = t;
    __syncthreads();
    total = heavy(x[t + threadIdx.x]);
  }
}

// Without one array for all, no thread can tell where the others' accesses lie.
KERNEL(own_arrays) {
  y += threadIdx.x;
  // WHY: [[@LINE+1]]:3: left alone: {{.*}} cannot run ahead
  for (int t = 0; t < n; t += width) {
    tile[threadIdx.x] = x[t + threadIdx.x];
    __syncthreads();
    y[t] = heavy(1);
    __syncthreads();
  }
}

// The block may never meet, so it cannot vote.
KERNEL(meets_sometimes) {
  // WHY: [[@LINE+1]]:3: left alone: {{.*}} cannot run ahead
  for (int t = 0; t < n; t += width) {
    float own = x[t + threadIdx.x];
    if (width > 32) __syncthreads();
    y[t + threadIdx.x] = heavy(own);
  }
}

// The store comes later in the text, and earlier in time.
KERNEL(hands_over) {
  float own = 0;
  // WHY: [[@LINE+1]]:3: left alone: {{.*}} cannot run ahead
  for (int t = 0; t < n; t += width) {
    if (threadIdx.x % 2) {
      __syncwarp();
      own = heavy(own + x[t + threadIdx.x]);
    } else {
      y[t + threadIdx.x] = own;
      __syncwarp();
    }
    __syncthreads();
  }
  total = own;
}
