// A pointer that walks over a local array of vectors.

#include "harness.cuh"

__global__ void pointer_walk(double2 *in, float *out, int n, int count) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  double2 pairs[4];
  for (int i = 0; i < 4; i++)
    pairs[i] = in[i * n + thread];
  double2 *cursor = pairs;
  double sum = 0;
  for (int i = 0; i < count; i++) {
    double2 pair = *cursor++;
    sum += pair.x * pair.y;
  }
  out[thread] = sum;
}

int main() {
  double *in = bench::input<double>(8 << 23, 1);
  float *out = bench::output<float>(1 << 23);
  bench::Timer timer;
  while (timer.next())
    pointer_walk<<<32768, 256>>>((double2 *)in, out, 1 << 23, 4);
  timer.report(out, 1 << 23);
}
