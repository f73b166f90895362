// The forward sweep of many tridiagonal systems, one thread each.

#include "harness.cuh"

__global__ void tridiagonal(float *upper, float *lower, float *sweep, int rows,
                            int systems) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  sweep[id] = 1;
  for (int row = 1; row < rows; row++) {
    sweep[row * systems + id] =
        upper[row * systems + id] /
        (4.0f + lower[row * systems + id] * sweep[(row - 1) * systems + id]);
  }
}

int main() {
  float *upper = bench::input<float>(4096 * 8192, 1);
  float *lower = bench::input<float>(4096 * 8192, 2);
  float *sweep = bench::output<float>(4096 * 8192);
  bench::Timer timer;
  while (timer.next())
    tridiagonal<<<64, 128>>>(upper, lower, sweep, 4096, 8192);
  timer.report(sweep, 4096 * 8192);
}
