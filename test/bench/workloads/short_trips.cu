// Three iterations per thread: too few for any batch.

#include "harness.cuh"

__global__ void short_trips(float *planes, float *out, int n, int count) {
  int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  float brightest = 0;
  for (int plane = 0; plane < count; plane++) {
    brightest = fmaxf(brightest, planes[plane * n + pixel]);
  }
  out[pixel] = brightest;
}

int main() {
  float *planes = bench::input<float>(3 << 24, 1);
  float *out = bench::output<float>(1 << 24);
  bench::Timer timer;
  while (timer.next())
    short_trips<<<65536, 256>>>(planes, out, 1 << 24, 3);
  timer.report(out, 1 << 24);
}
