// A small local array read at a run-time index.

#include "harness.cuh"

__global__ void indexed_read(int *in, float *out) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  double options[4];
  for (int i = 0; i < 4; i++)
    options[i] = in[thread] * 0.5 + in[i];
  int pick = in[thread] & 3;
  out[thread] = options[pick];
}

int main() {
  int *in = bench::input<int>(1 << 23, 1, 1 << 21);
  float *out = bench::output<float>(1 << 23);
  bench::Timer timer;
  while (timer.next())
    indexed_read<<<32768, 256>>>(in, out);
  timer.report(out, 1 << 23);
}
