// One thread reads what another wrote, through a pointer that promises otherwise.
// RUN: not cuahead check %s --rules=restrict --no-verify -- -arch=sm_90 | FileCheck %s --implicit-check-not=warning:
#include <cooperative_groups.h>
#include <cuda/atomic>
namespace cg = cooperative_groups;
#define R __restrict__

// CHECK: [[@LINE+3]]:{{.*}} warning: 'd' is __restrict__
// CHECK: note: threads read here what others wrote, and restrict lets nvcc move the access across their barrier
// CHECK: note: it is written here
__global__ void reverse(float *R d, float *R out) {
  d[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = d[blockDim.x - 1 - threadIdx.x];
}

// CHECK: [[@LINE+1]]:{{.*}} warning: 'lanes' is __restrict__
__device__ float swap_halves(float *R lanes, float value) {
  lanes[threadIdx.x % 32] = value;
  __syncwarp();
  return lanes[threadIdx.x % 32 ^ 16];
}
__global__ void between_lanes(float *out) { __shared__ float s[32]; out[threadIdx.x] = swap_halves(s, out[threadIdx.x]); }

// CHECK: [[@LINE+1]]:{{.*}} warning: 'sums' is __restrict__
template <class Group> __device__ void fold(const Group &group, double *R sums) {
  for (int half = group.size() / 2; half > 0; half /= 2) {
    group.sync();
    if (group.thread_rank() < half) sums[group.thread_rank()] += sums[group.thread_rank() + half];
  }
}
__global__ void total(double *x) {
  __shared__ double s[256];
  s[threadIdx.x] = x[threadIdx.x];
  fold(cg::this_thread_block(), s);
  if (threadIdx.x == 0) *x = s[0];
}

__global__ void on_local(float *out) {
  extern __shared__ float dynamic[];
  // CHECK: [[@LINE+1]]:{{.*}} warning: 'tile' is __restrict__
  float *R tile = dynamic;
  if (threadIdx.x == 0) tile[0] = out[0];
  asm volatile("bar.sync 0;");
  out[threadIdx.x] = tile[0];
}

// CHECK: [[@LINE+1]]:{{.*}} warning: 'partial' is __restrict__
__global__ void across_grid(float *R partial, float *R out) {
  if (threadIdx.x == 0) partial[blockIdx.x] = 1;
  cg::this_grid().sync();
  if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

// CHECK: [[@LINE+1]]:{{.*}} warning: 'd' is __restrict__
__global__ void permute(const int *R order, float *R d, float *R out) {
  d[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = d[order[threadIdx.x]];
}

// CHECK: [[@LINE+1]]:{{.*}} warning: 'd' is __restrict__
__global__ void row_heads(float *R d, float *R out, int n, int width, int frame) {
  if (frame == 0) return;
  for (int i = threadIdx.x; i < n; i += blockDim.x) d[i] = i;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = d[i - i % width];
}

__global__ void by_ldg(float *d, float *out) {
  d[threadIdx.x] = 1;
  __syncthreads();
  // CHECK: [[@LINE+1]]:{{.*}} warning: '__ldg(d + (threadIdx.x ^ 1))' needs memory that does not change
  out[threadIdx.x] = __ldg(d + (threadIdx.x ^ 1));
}

// CHECK: [[@LINE+2]]:{{.*}} warning: 'x' is __restrict__
// CHECK: note: {{.*}} across their flag and fence
__global__ void solve(const int *R parent, float *R x, int *R ready) {
  const int row = blockIdx.x, p = parent[row];
  float v = 1;
  if (p >= 0) { while (atomicAdd(&ready[p], 0) == 0) {} __threadfence(); v += x[p]; }
  x[row] = v; __threadfence(); atomicExch(&ready[row], 1);
}

// CHECK: [[@LINE+1]]:{{.*}} warning: 'partial' is __restrict__
__global__ void last_block(float *R partial, unsigned *R count, float *R out) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = 1;
    __threadfence();
    last = atomicInc(count, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (last && threadIdx.x == 0)
    for (unsigned i = 0; i < gridDim.x; ++i) *out += partial[i];
}

// CHECK: [[@LINE+1]]:{{.*}} warning: 'message' is __restrict__
__global__ void released(float *R message, int *flag, float *R out) {
  cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
  if (blockIdx.x == 0) { *message = 1; ready.store(1, cuda::memory_order_release); }
  else { while (!ready.load(cuda::memory_order_acquire)) {} out[blockIdx.x] = *message; }
}

void run(float *a, double *b) { between_lanes<<<1, 32>>>(a); total<<<1, 256>>>(b); }

int main() {
  int *parent, *ready; float *x;
  cudaMalloc(&parent, 256); cudaMalloc(&ready, 256); cudaMalloc(&x, 256);
  solve<<<64, 1>>>(parent, x, ready);
}
