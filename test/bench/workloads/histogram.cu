// One histogram per block, counted with atomics in shared memory.

#include "harness.cuh"

__global__ void histogram(int *samples, unsigned *counts, int n) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    atomicAdd(&bins[samples[i] & 255], 1u);
  }
  __syncthreads();
  counts[blockIdx.x * 256 + threadIdx.x] = bins[threadIdx.x];
}

int main() {
  int *samples = bench::input<int>(1 << 27, 1, 1 << 21);
  unsigned *counts = bench::output<unsigned>(240 * 256);
  bench::Timer timer;
  while (timer.next())
    histogram<<<240, 256>>>(samples, counts, 1 << 27);
  timer.report(counts, 240 * 256);
}
