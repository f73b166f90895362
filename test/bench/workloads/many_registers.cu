// Blocks of 1024 threads that use most of their 64 registers: with many more,
// the launch would fail.

#include "harness.cuh"

__global__ void many_registers(float *in, float *out, int n) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  float moments[40] = {};
  for (int i = thread; i < n; i += stride) {
    float x = in[i], power = 1;
    for (int k = 0; k < 40; k++) {
      power *= x;
      moments[k] += power;
    }
  }
  for (int k = 0; k < 40; k++)
    out[k * stride + thread] = moments[k];
}

int main() {
  float *in = bench::input<float>(1 << 26, 1);
  float *out = bench::output<float>(40 * 264 * 1024);
  bench::Timer timer;
  while (timer.next())
    many_registers<<<264, 1024>>>(in, out, 1 << 26);
  timer.report(out, 40 * 264 * 1024);
}
