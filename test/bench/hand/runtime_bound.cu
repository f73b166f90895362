// workloads/runtime_bound.cu, with loops that run to the extent of the array.

#include "harness.cuh"

__global__ void runtime_bound(float *in, float *out, int n, int count) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  float items[8], total = 0;
#pragma unroll
  for (int i = 0; i < 8; i++)
    if (i < count) {
      items[i] = in[i * n + thread];
      total += items[i];
    }
#pragma unroll
  for (int i = 0; i < 8; i++)
    if (i < count) {
      out[i * n + thread] = items[i] * total;
    }
}

int main() {
  float *in = bench::input<float>(7 << 23, 1);
  float *out = bench::output<float>(7 << 23);
  bench::Timer timer;
  while (timer.next())
    runtime_bound<<<32768, 256>>>(in, out, 1 << 23, 7);
  timer.report(out, 7 << 23);
}
