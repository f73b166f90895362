// A private histogram: a small local array updated at a run-time index.

#include "harness.cuh"

__global__ void indexed_write(int *in, int *out, int n, int count) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int bins[8] = {};
  for (int i = 0; i < count; i++) {
    int bin = in[i * n + thread] & 7;
    bins[bin] += i;
  }
  int checksum = 0;
  for (int b = 0; b < 8; b++)
    checksum ^= bins[b] * (2 * b + 1);
  out[thread] = checksum;
}

int main() {
  int *in = bench::input<int>(16 << 23, 1, 1 << 21);
  int *out = bench::output<int>(1 << 23);
  bench::Timer timer;
  while (timer.next())
    indexed_write<<<32768, 256>>>(in, out, 1 << 23, 16);
  timer.report(out, 1 << 23);
}
