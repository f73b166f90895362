// So much arithmetic per load, on a full GPU, that latency is already hidden.

#include "harness.cuh"

__global__ void compute_bound(float *seeds, float *partial, int n) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  float sum = 0;
  for (int i = thread; i < n; i += stride) {
    float x = seeds[i];
    for (int round = 0; round < 200; round++)
      x = 3.7f * x * (1 - x);
    sum += x;
  }
  partial[thread] = sum;
}

int main() {
  float *seeds = bench::input<float>(1 << 25, 1);
  float *partial = bench::output<float>(1056 * 256);
  bench::Timer timer;
  while (timer.next())
    compute_bound<<<1056, 256>>>(seeds, partial, 1 << 25);
  timer.report(partial, 1056 * 256);
}
